package engine

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/counsel/counsel/engine/fault"
	"github.com/counsel/counsel/engine/history"
)

// successors is written out here, apart from the machine, so that the test does
// not take the machine's word for what is legal.
var successors = map[string]string{
	"":            "requested",
	"requested":   "validated rejected",
	"validated":   "packaged",
	"packaged":    "dispatched arbitrating",
	"dispatched":  "returned unavailable deferred",
	"returned":    "disputed",
	"disputed":    "packaged",
	"arbitrating": "arbitrated deferred",
	"arbitrated":  "escalated",
	"escalated":   "resolved",
	"unavailable": "packaged validated returned deferred waived",
	"deferred":    "packaged validated waived",
	"waived":      "packaged validated",
}

// TestNoSequenceGetsAFourthRound throws seeded random requests at one artifact.
func TestNoSequenceGetsAFourthRound(t *testing.T) {
	t.Parallel()
	reached := map[string]bool{}
	for seed := range uint64(30) {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			f, random := newFixture(t), rand.New(rand.NewPCG(seed, 0))
			var ids []string
			for range 80 {
				r, err := f.randomRequest(random, ids)
				if err != nil {
					if fault.From(err).Kind == fault.Runtime {
						t.Fatal(err)
					}
					continue
				}
				if r.Round > 3 {
					t.Fatalf("round %d", r.Round)
				}
				if r.State != Rejected && !slices.Contains(ids, r.ID) {
					ids = append(ids, r.ID)
				}
			}
			f.checkLog(reached)
			f.verify()
		})
	}
	if len(reached) != 14 {
		t.Errorf("the sequences reached only %v", reached)
	}
}

func (f fixture) randomRequest(random *rand.Rand, ids []string) (*Result, error) {
	ctx := f.t.Context()
	one := func(of ...string) string { return of[random.IntN(len(of))] }
	move := random.IntN(20)
	if len(ids) == 0 || move < 5 {
		req := tradeoff(one("plan", "./plan", "x/../PLAN"), one("a", "b", "c", "d", "e", "f"), one("q1", "q2"))
		req.Trigger = one("3", "3", "3", "3", "3", "4", "8")
		return f.Consult(ctx, req)
	}
	id := ids[len(ids)-1]
	if random.IntN(10) == 0 {
		id = one(ids...)
	}
	switch move {
	case 5, 6:
		return f.Rebut(ctx, id, Rebuttal{Reason: "r", Evidence: one("e1", "e2", "e3"), Arbitrate: random.IntN(4) == 0})
	case 7:
		return f.Defer(ctx, id)
	case 8:
		return f.Retry(ctx, id, Call{})
	case 9:
		return f.Waive(ctx, id, "risk")
	case 10:
		return f.Resolve(ctx, id, Decision{Approve: random.IntN(2) == 0, Reason: "r"})
	}
	reply := "VERDICT: " + one("BLOCK", "BLOCK", "BLOCK", "PROCEED-WITH-FIXES", "LGTM", "unsure")
	return f.Answer(ctx, id, Answer{As: one("inbox-1", "inbox-2", "inbox-3"), Reply: strings.NewReader(reply)})
}

func (f fixture) checkLog(reached map[string]bool) {
	f.t.Helper()
	states := map[string]string{}
	spent, mayRestart := 0, true
	for e, err := range history.New(f.project).Log(f.t.Context(), "") {
		if err != nil {
			f.t.Fatal(err)
		}
		if e.From != states[e.Consult] {
			f.t.Fatalf("event %d leaves %q, but the log last had %q", e.Seq, e.From, states[e.Consult])
		}
		if e.From != e.To && !slices.Contains(strings.Fields(successors[e.From]), e.To) {
			f.t.Fatalf("event %d goes from %q to %q", e.Seq, e.From, e.To)
		}
		states[e.Consult], reached[e.To] = e.To, true
		var data struct {
			Verdict   Verdict
			Contested bool
		}
		if err := json.Unmarshal(e.Data, &data); err != nil {
			f.t.Fatal(err)
		}
		switch e.Event {
		case "validate":
			if !mayRestart {
				f.t.Fatalf("event %d restarts the count, after neither an LGTM nor the owner", e.Seq)
			}
			spent, mayRestart = 0, false
		case "dispatch", "arbitrate":
			if spent == 3 || e.Round <= spent || (e.Round == 3) != (e.Event == "arbitrate") {
				f.t.Fatalf("event %d is a %s in round %d, after round %d was spent", e.Seq, e.Event, e.Round, spent)
			}
		case "return", "decide":
			spent, mayRestart = e.Round, data.Verdict == LGTM && !data.Contested
		case "resolve":
			mayRestart = true
		}
	}
	for id, state := range states {
		if r := f.must(f.Show(f.t.Context(), id)); string(r.State) != state {
			f.t.Fatalf("%s is %s, but its log ends in %s", id, r.State, state)
		}
	}
}
