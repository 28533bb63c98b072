package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/counsel/counsel/advisors/scout"
	"github.com/counsel/counsel/engine/internal/consult"
	"github.com/counsel/counsel/engine/internal/gated"
	"github.com/counsel/counsel/engine/internal/observed"
	"github.com/counsel/counsel/engine/internal/signoff"
	"github.com/counsel/counsel/policies"
	"github.com/counsel/counsel/triggers"
	"github.com/counsel/counsel/triggers/change"
)

// inquiry is a request with what counsel has found out about it.
type inquiry struct {
	Request
	trigger  policies.Trigger
	settings *policies.Settings

	outcome triggers.Outcome
	// material is the artifact given, or else, once the trigger holds, its default.
	material material
	scouted  string
	// gate is set for triggers 5 to 7.
	gate     *gateReview
	warnings []string
}

// investigate judges the trigger, and reads what the advisor is to see.
func (e *Engine) investigate(ctx context.Context, q *inquiry) (err error) {
	if q.Artifact.given() {
		if q.material, err = e.readArtifact(q.Artifact); err != nil {
			return err
		}
	}
	switch q.trigger {
	case policies.UnplannedChange:
		return e.investigateChange(ctx, q)
	case policies.RepeatedFailure:
		return e.investigateFailure(ctx, q)
	case policies.Tradeoff:
		q.investigateOptions()
		return nil
	case policies.SymbolNotFound:
		return e.investigateSymbol(ctx, q)
	case policies.Disagreement:
		return nil
	}
	if q.Artifact.given() {
		return q.investigateGatedArtifact(e.relative)
	}
	return e.investigateSlice(ctx, q)
}

// judge records the outcome, and reports whether a default artifact is needed.
func (q *inquiry) judge(facts triggers.Facts) (needsDefault bool) {
	q.outcome = triggers.Check(q.trigger, facts)
	return q.outcome.Holds && !q.Artifact.given()
}

// readChange returns the current change without its sign-offs, or nil outside git.
func (e *Engine) readChange(ctx context.Context, opts change.Options) (*change.Change, []change.Row, error) {
	if e.w.Repo() == nil {
		return nil, nil, nil
	}
	opts.Env = e.w.Env()
	c, err := change.Read(ctx, e.w.Repo(), opts)
	if err != nil {
		return nil, nil, gated.Fault(err)
	}
	return c, slices.DeleteFunc(slices.Clone(c.Rows), func(row change.Row) bool { return isRecord(row.Path) }), nil
}

func isRecord(path string) bool {
	_, ok := signoff.GateOf(path)
	return ok
}

func (r Request) changeOptions() change.Options {
	return change.Options{Base: r.Base, Head: r.Head, Staged: r.Staged}
}

// changeName is the artifact's name when it is the whole change.
const changeName = "change"

func (e *Engine) investigateChange(ctx context.Context, q *inquiry) error {
	c, rows, err := e.readChange(ctx, q.changeOptions())
	if err != nil {
		return err
	}
	files := triggers.Count{Observed: len(rows)}
	if c == nil {
		// Without git, there is only recorded activity and the caller's word.
		edited, _, err := observed.Edits(ctx, e.w)
		files.Observed = q.recorded(edited, err)
		patched, _ := change.ParsePatch(q.material.content, nil)
		files.Claimed = max(len(q.Scope), len(patched))
	} else {
		defer c.Close()
	}
	if !q.judge(triggers.Facts{Files: files, Planned: strings.TrimSpace(q.Plan) != ""}) {
		return nil
	}
	if c == nil {
		return badInput("empty_artifact", "there is no git repository to read the change from").WithHint("pass the diff with --artifact")
	}
	patch, err := c.Patch(ctx, rows, MaxArtifact)
	if errors.Is(err, change.ErrTooLarge) {
		return tooLarge(changeName)
	}
	q.material = material{subject: consult.Subject{Kind: consult.Change, Name: changeName, Digest: change.Digest(rows)}, content: patch, paths: pathsOf(rows)}
	return err
}

func pathsOf(rows []change.Row) []string {
	paths := make([]string, len(rows))
	for i, row := range rows {
		paths[i] = change.Quote(row.Path)
	}
	return paths
}

func (e *Engine) investigateFailure(ctx context.Context, q *inquiry) error {
	facts := triggers.Facts{Failures: triggers.Count{Claimed: q.Failures}}
	if q.Module != "" {
		facts.Module = e.moduleName(q.Module)
		facts.Failures.Observed = q.recorded(observed.Failures(ctx, e.w, q.Module))
	}
	if !q.judge(facts) {
		return nil
	}
	c, rows, err := e.readChange(ctx, q.changeOptions())
	if err != nil {
		return err
	}
	module := facts.Module
	rows = slices.DeleteFunc(rows, func(row change.Row) bool {
		return module != "." && row.Path != module && !strings.HasPrefix(row.Path, module+"/")
	})
	changes := "The module has no changes.\n"
	if c != nil {
		defer c.Close()
	}
	if len(rows) > 0 {
		if changes, err = c.Patch(ctx, rows, MaxArtifact); errors.Is(err, change.ErrTooLarge) {
			return tooLarge(module)
		} else if err != nil {
			return err
		}
	}
	if q.Evidence == "" {
		q.warnings = append(q.warnings, "the architect works from evidence: pass the failing output with --evidence")
	}
	q.material = material{
		subject: consult.Subject{Kind: consult.Module, Name: masked(module), Digest: digest(module, change.Digest(rows), q.Evidence)},
		content: fmt.Sprintf("Module: %s\n\n%s", module, changes), paths: []string{module},
	}
	return nil
}

// recorded lets a consult go on, on what the caller claims, when the record of
// activity cannot be read.
func (q *inquiry) recorded(count int, err error) int {
	if err != nil {
		q.warnings = append(q.warnings, "recorded activity was not used: "+err.Error())
	}
	return count
}

func (e *Engine) moduleName(module string) string {
	for _, from := range []string{e.w.Dir(), e.w.Root()} {
		if place, inside := observed.Locate(e.w, from, module); inside && place.Exists {
			return change.Quote(place.Path)
		}
	}
	return e.relative(module)
}

// distinctOptions are the options that differ in more than case and spacing, sorted.
func distinctOptions(options []string) []string {
	var distinct []string
	for _, o := range options {
		if gist(o) != "" {
			distinct = append(distinct, strings.Join(strings.Fields(o), " "))
		}
	}
	slices.SortStableFunc(distinct, func(a, b string) int { return strings.Compare(gist(a), gist(b)) })
	return slices.CompactFunc(distinct, strings.EqualFold)
}

func optionsMaterial(options []string) material {
	const maxName = 200
	name := masked(strings.Join(options, " | "))
	if runes := []rune(name); len(runes) > maxName {
		name = fmt.Sprintf("%s… (%.8s)", string(runes[:maxName]), digest(gist(name)))
	}
	m := textMaterial(consult.Options, name, "- "+strings.Join(options, "\n- "))
	m.subject.Digest = digest(gist(m.content))
	return m
}

func (q *inquiry) investigateOptions() {
	q.Options = distinctOptions(q.Options)
	if q.judge(triggers.Facts{Options: len(q.Options), Minutes: q.Minutes}) {
		q.material, q.Options = optionsMaterial(q.Options), nil
	}
}

func (e *Engine) investigateSymbol(ctx context.Context, q *inquiry) error {
	facts := triggers.Facts{Symbol: strings.TrimSpace(q.Symbol), Misses: triggers.Count{Claimed: q.Misses}}
	if facts.Symbol != "" {
		facts.Misses.Observed = q.recorded(observed.Misses(ctx, e.w, facts.Symbol))
	}
	needsDefault := q.judge(facts)
	if !q.outcome.Holds {
		return nil
	}
	report, err := scout.Search(ctx, e.w.Root(), facts.Symbol, e.w.Env()...)
	if err != nil {
		return badInput("bad_symbol", "cannot search for the symbol: %w", err).WithHint("give one identifier with --symbol")
	}
	q.scouted = report.Reply()
	if needsDefault {
		// The search is the content, so a later edit to the code is a new question.
		q.material = textMaterial(consult.Symbol, facts.Symbol, report.Listing())
	}
	return nil
}
