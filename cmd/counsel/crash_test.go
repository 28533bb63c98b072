//go:build unix

package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/counsel/counsel/engine"
	"github.com/counsel/counsel/engine/history"
	"github.com/counsel/counsel/testdata/pgtest"
)

var (
	crashFull = flag.Bool("crash.full", false, "run TestCrash with 32 processes, 2,000 consults and 200 kills or more")
	crashSeed = flag.Uint64("crash.seed", 1, "the seed of TestCrash's order of requests and moments of kills")
)

// crashRun is many processes that consult on one store, some of them killed.
type crashRun struct {
	*sandbox
	store string

	mu sync.Mutex
	// acks are the results that processes printed, by question.
	acks map[string]string
	// owed is the number of kills still to land, and typical how long a process lives.
	owed, kills int
	typical     time.Duration
}

// ask is one request. Each has a question of its own, so none is answered from the store.
type ask struct {
	artifact int
	question string
}

// Every tenth artifact is asked about five times at once, for three rounds.
const hotEvery, hotAsks = 10, 5

// TestCrash checks that under kill -9 no acknowledged event is lost, no round is
// spent twice, and the log stays whole.
func TestCrash(t *testing.T) {
	t.Parallel()
	processes, consults, kills := 8, 40, 20
	if *crashFull {
		processes, consults, kills = 32, 2000, 400
	}
	r := &crashRun{sandbox: newSandbox(t), acks: map[string]string{}, owed: kills, typical: 100 * time.Millisecond}
	r.store = r.useNewStore()
	r.config(modelsConfig(r.home, "m", "a", "b", "c"))
	for _, name := range []string{"m", "a", "b", "c"} {
		r.write(filepath.Join(r.home, name+".reply"), verdictReply(name, "BLOCK"))
	}
	follower := r.follow()
	defer follower.stop()

	var asks []ask
	for artifact := range consults {
		for i := range hotAsks {
			if i == 0 || artifact%hotEvery == 0 {
				asks = append(asks, ask{artifact, fmt.Sprintf("question %d.%d", artifact, i)})
			}
		}
	}
	queue := make(chan int)
	var wg sync.WaitGroup
	for range processes {
		wg.Go(func() {
			for i := range queue {
				// Aiming at the first four fifths leaves room for the kills that come too late.
				r.askUntilAnswered(asks[i], rand.New(rand.NewPCG(*crashSeed, uint64(i))), max(len(asks)*4/5-i, 1))
			}
		})
	}
	for i := range asks {
		queue <- i
	}
	close(queue)
	wg.Wait()

	log := r.events()
	t.Logf("%d processes at once, %d consults, %d requests, %d kills, %d calls cut off, %d events",
		processes, consults, len(asks), r.kills, len(eventsNamed(log, "fail")), len(log))
	if r.kills < kills/2 {
		t.Errorf("only %d kills landed", r.kills)
	}
	r.checkAcks(log, consults)
	for i, seen := range follower.await(len(log)) {
		if i >= len(log) || seen.Seq != int64(i+1) || seen.Hash != log[i].Hash {
			t.Fatalf("the follower's event %d is not the log's: %+v", i+1, seen)
		}
	}
	r.must("counsel", "verify")
	for _, damage := range []struct{ statement, want string }{
		{"UPDATE events SET data = replace(data, 'BLOCK', 'LGTM') WHERE stream = '%s'", "was edited"},
		{"DELETE FROM events WHERE stream = '%s' AND n = 1", "is missing"},
	} {
		if err := pgtest.Tamper(t.Context(), r.store, fmt.Sprintf(damage.statement, log[0].Consult)); err != nil {
			t.Fatal(err)
		}
		if out := r.run("counsel", "verify"); out.status != 1 || !strings.Contains(out.stdout, damage.want) {
			t.Errorf("after %s: %+v", damage.statement, out)
		}
	}
}

// askUntilAnswered asks again after each kill, as an agent would. left is how many
// requests remain to share the kills that are owed.
func (r *crashRun) askUntilAnswered(a ask, random *rand.Rand, left int) {
	for attempt := 0; ; attempt++ {
		var stdout, stderr bytes.Buffer
		cmd := r.command("counsel", "consult", "--json", "--trigger", "tradeoff", "--option", "x", "--option", fmt.Sprint("y", a.artifact), "--question", a.question)
		cmd.Stdout, cmd.Stderr = &stdout, &stderr
		r.mu.Lock()
		doomed, after := random.IntN(left) < r.owed && attempt < 3, time.Duration(random.Float64()*float64(r.typical))
		r.mu.Unlock()
		start := time.Now()
		if err := cmd.Start(); err != nil {
			r.tb.Error(err)
			return
		}
		if doomed {
			time.AfterFunc(after, func() { _ = cmd.Process.Kill() })
		}
		_ = cmd.Wait()
		status := cmd.ProcessState.ExitCode()

		r.mu.Lock()
		// A result counts even if its process was killed just after printing it.
		acknowledged := strings.HasSuffix(stdout.String(), "}\n")
		if acknowledged {
			r.acks[a.question] = stdout.String()
			r.typical += (time.Since(start) - r.typical) / 8
		}
		if status == -1 {
			r.kills, r.owed = r.kills+1, r.owed-1
		} else if status != 3 && status != 6 {
			r.tb.Errorf("%s: exit status %d\n%s%s", a.question, status, &stdout, &stderr)
		}
		r.mu.Unlock()
		if acknowledged || status != -1 {
			return
		}
	}
}

func eventsNamed(log []history.Event, name string) (found []history.Event) {
	for _, e := range log {
		if e.Event == name {
			found = append(found, e)
		}
	}
	return found
}

// checkAcks holds the acknowledgements against the log, without the engine's help.
func (r *crashRun) checkAcks(log []history.Event, consults int) {
	type round struct {
		consult string
		n       int
	}
	asked, spentOn := map[string]string{}, map[round]string{}
	escalated, retried, claimed := map[string]bool{}, map[round]bool{}, map[round]bool{}
	for _, e := range log {
		switch e.Event {
		case "request", "dispute", "resubmit":
			asked[e.Consult] = unmarshal[struct{ Question string }](r.tb, string(e.Data)).Question
		case "return", "decide":
			if _, twice := spentOn[round{e.Consult, e.Round}]; twice {
				r.tb.Errorf("round %d of %s was spent twice", e.Round, e.Consult)
			}
			spentOn[round{e.Consult, e.Round}] = asked[e.Consult]
		case "retry":
			retried[round{e.Consult, e.Round}] = true
		case "escalate":
			escalated[e.Consult] = true
		}
	}
	for question, printed := range r.acks {
		ack := unmarshal[engine.Result](r.tb, printed)
		in := round{ack.ID, ack.Round}
		paidFor, logged := spentOn[in]
		if ack.State == engine.Escalated {
			logged = escalated[ack.ID]
		} else if !ack.Stored {
			// A panel that was cut off after a vote is finished by the next request, whatever that asks.
			logged = logged && (paidFor == question || retried[in]) && !claimed[in]
			claimed[in] = true
		}
		if !logged {
			r.tb.Errorf("%s was acknowledged as %s in round %d of %s, which the log has for %q", question, ack.State, ack.Round, ack.ID, paidFor)
		}
	}
	hot := consults / hotEvery
	if len(asked) != consults || len(spentOn) != consults+2*hot || len(escalated) != hot || len(r.acks) != consults+(hotAsks-1)*hot {
		r.tb.Errorf("%d artifacts, %d of them hot, have %d consults, %d rounds, %d escalations and %d results",
			consults, hot, len(asked), len(spentOn), len(escalated), len(r.acks))
	}
}

// follower is a running `log --follow`.
type follower struct {
	tb   testing.TB
	cmd  *exec.Cmd
	path string
}

func (s *sandbox) follow() follower {
	f := follower{s.tb, s.command("counsel", "log", "--follow", "--json"), filepath.Join(s.home, "followed")}
	file, err := os.Create(f.path)
	if err == nil {
		defer file.Close()
		f.cmd.Stdout = file
		err = f.cmd.Start()
	}
	if err != nil {
		s.tb.Fatal(err)
	}
	return f
}

// await returns what has been printed, once that is so many events or more.
func (f follower) await(count int) (events []history.Event) {
	var data []byte
	for start := time.Now(); bytes.Count(data, []byte("\n")) < count; data, _ = os.ReadFile(f.path) {
		if time.Sleep(20 * time.Millisecond); time.Since(start) > 2*time.Minute {
			f.tb.Fatalf("log --follow has not printed %d events", count)
		}
	}
	for line := range bytes.Lines(data) {
		events = append(events, unmarshal[history.Event](f.tb, string(line)))
	}
	return events
}

func (f follower) stop() {
	if err := errors.Join(f.cmd.Process.Signal(os.Interrupt), f.cmd.Wait()); err != nil {
		f.tb.Errorf("log --follow: %v", err)
	}
}

func (s *sandbox) inbox() []history.Waiting {
	return unmarshal[[]history.Waiting](s.tb, s.must("counsel", "inbox", "--json"))
}

func TestCrashedCallShowsInTheInbox(t *testing.T) {
	t.Parallel()
	s := newSandbox(t).withModel("BLOCK")
	s.useNewStore()
	release, cmd := s.hold(), s.start(tradeoffArgs("x")...)
	s.awaitCalls(1)
	if list := s.inbox(); len(list) > 0 {
		t.Errorf("a live call is in the inbox: %+v", list)
	}
	_, _ = cmd.Process.Kill(), cmd.Wait()
	release()
	if list := s.inbox(); len(list) != 1 || list[0].Needs != history.NeedsRetry || s.run("counsel", "retry", list[0].ID).status != 3 {
		t.Errorf("after the kill: %+v", list)
	}
}

func TestOutageDuringACallLosesNothing(t *testing.T) {
	t.Parallel()
	relay := pgtest.NewRelay(t, pgtest.Store(t))
	s := newSandbox(t).withModel("BLOCK")
	s.env = append(s.env, "COUNSEL_STORE="+relay.URL)
	follower, release := s.follow(), s.hold()
	defer follower.stop()
	finish := s.together(1, func(int) []string { return tradeoffArgs("x") })
	s.awaitCalls(1)
	follower.await(4)
	relay.CutAfter(0)
	release()

	_, password, _ := strings.Cut(strings.Split(relay.URL, "@")[0], "counsel:")
	outcomes := finish()
	for _, command := range []string{"history", "inbox", "stats", "log", "verify", "export"} {
		outcomes = append(outcomes, s.run("counsel", command, "--json"))
	}
	for _, out := range outcomes {
		if out.status != 75 || !strings.Contains(out.stdout, "store_unavailable") || strings.Contains(out.stdout+out.stderr, password) {
			t.Errorf("during the outage: %+v", out)
		}
	}

	relay.Restore()
	list := s.inbox()
	if len(list) != 1 || !strings.Contains(list[0].Reason, "kept") {
		t.Fatalf("after the outage: %+v", list)
	}
	if out := s.run("counsel", "retry", list[0].ID); out.status != 3 || !strings.Contains(out.stdout, "marker-of-m") || callCount(s.home) != 1 {
		t.Errorf("the retry, with %d calls in all: %+v", callCount(s.home), out)
	}
	if events := follower.await(5); len(events) != 5 || events[4].Event != "return" {
		t.Errorf("the follower saw %+v", events)
	}
	s.must("counsel", "verify")
}
