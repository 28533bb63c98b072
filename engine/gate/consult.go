package gate

import (
	"cmp"
	"context"

	"github.com/counsel/counsel/engine"
)

// Review says how the advisors of shut gates are asked.
type Review struct {
	// Backend replaces the configured one.
	Backend string
	// Question is added, as context, to each gate's standing question.
	Question string
	// OnDispatch, if set, is told just before a backend is called for a gate.
	OnDispatch func(g Gate, consult string)
}

// Consult runs one consult for each shut gate that an advisor can open, and then
// checks again. Each LGTM leaves a sign-off in the working tree, which counts
// here even where the index or a commit is checked.
//
// One gate's error does not keep the others from their consults. Their results
// are stored, so calling again repeats none.
func (k *Keeper) Consult(ctx context.Context, opts Options, review Review) (*Report, error) {
	requests, err := k.requests(ctx, opts, review)
	if err != nil {
		return nil, err
	}
	results := map[string]*engine.Result{}
	for _, req := range requests {
		result, failed := engine.New(k.p).Consult(ctx, req)
		results[req.Gate], err = result, cmp.Or(err, failed)
	}
	if err != nil {
		return nil, err
	}
	record := k.logger(ctx, opts)
	report, err := k.check(ctx, opts, results)
	record(report)
	return report, err
}

func (k *Keeper) requests(ctx context.Context, opts Options, review Review) ([]engine.Request, error) {
	in, err := k.inspect(ctx, opts)
	if err != nil {
		return nil, err
	}
	defer in.close()
	report, err := in.report(true)
	if err != nil {
		return nil, err
	}
	var requests []engine.Request
	for _, g := range report.Shut() {
		if g.OwnerOnly || g.held {
			continue
		}
		req := engine.Request{
			Trigger: string(in.rule(g.Name).Trigger), Gate: g.Name, Question: review.Question,
			Base: opts.Base, Head: opts.Head, Staged: opts.Staged, Call: engine.Call{Backend: review.Backend},
		}
		if review.OnDispatch != nil {
			req.OnDispatch = func(id string) { review.OnDispatch(g, id) }
		}
		requests = append(requests, req)
	}
	return requests, nil
}

// ExitCode is the status that the counsel command exits with: 0 passed, 3 shut.
// After Consult it is 6 if the owner must decide; and where no gate is shut for
// any other reason, 75 for an advisor that is unavailable or 5 for one that has
// yet to answer.
func (r *Report) ExitCode() int {
	const shut, waiting, escalated, unavailable = 3, 5, 6, 75
	seen := map[int]bool{}
	for _, g := range r.Shut() {
		code := shut
		if g.Consult != nil {
			code = g.Consult.ExitCode()
		}
		if code != waiting && code != escalated && code != unavailable {
			code = shut
		}
		seen[code] = true
	}
	for _, code := range []int{escalated, shut, unavailable, waiting} {
		if seen[code] {
			return code
		}
	}
	return 0
}
