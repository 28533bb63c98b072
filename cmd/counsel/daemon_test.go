//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"github.com/counsel/counsel/cmd/internal/daemon"
)

// live is a sandbox whose daemon is stopped at the end of the test.
type live struct {
	*sandbox
	counsel string
}

func withDaemon(s *sandbox, counsel string) live {
	s.tb.Cleanup(func() {
		stop := exec.Command(counsel, "daemon", "stop") // the test's context has ended
		stop.Dir, stop.Env = s.dir, s.env
		if out, err := stop.CombinedOutput(); err != nil {
			s.tb.Errorf("daemon stop: %v\n%s", err, out)
		}
	})
	return live{s, counsel}
}

func newLive(t *testing.T) live {
	t.Parallel()
	l := withDaemon(newSandbox(t), "counsel")
	l.skill("deploy", "Deploy a release of the service to production.")
	l.skill("rollback", "Restore the previous release after an outage in production.")
	return l
}

func (l live) skill(id, description string) {
	l.write(filepath.Join(".claude", "skills", id, "SKILL.md"), "---\ndescription: "+description+"\n---\n")
}

func (l live) decode(into any, args ...string) {
	l.tb.Helper()
	if err := json.Unmarshal([]byte(l.must(l.counsel, args...)), into); err != nil {
		l.tb.Fatal(err)
	}
}

func (l live) daemon(verb string, flags ...string) (s daemon.Status) {
	l.tb.Helper()
	l.decode(&s, append([]string{"daemon", verb, "--json"}, flags...)...)
	return s
}

// recommend returns the brief, which says stale if the daemon was wanted and did not answer.
func (l live) recommend(prompt string, flags ...string) string {
	l.tb.Helper()
	return l.must(l.counsel, append([]string{"advisor_recommend", "--format", "text", "--prompt", prompt}, flags...)...)
}

func (l live) expect(got, want string) {
	l.tb.Helper()
	if !strings.Contains(got, want) {
		l.tb.Fatalf("got %q, want it to hold %q", got, want)
	}
}

func (l live) signal(pid int, signal syscall.Signal) {
	l.tb.Helper()
	if pid <= 0 {
		l.tb.Fatal("no daemon to signal")
	}
	if err := syscall.Kill(pid, signal); err != nil {
		l.tb.Fatal(err)
	}
}

func (l live) until(what string, holds func() bool) {
	l.tb.Helper()
	for start := time.Now(); !holds(); time.Sleep(2 * time.Millisecond) {
		if time.Since(start) > 30*time.Second {
			l.tb.Fatalf("timed out waiting until %s", what)
		}
	}
}

func (l live) untilState(state daemon.State) {
	l.tb.Helper()
	l.until("the daemon is "+string(state), func() bool { return l.daemon("status").State == state })
}

// writing reports whether a process holds the writer's lease.
func (l live) writing() bool {
	leases, _ := filepath.Glob(filepath.Join(l.dir, ".git", "counsel", "*-lease"))
	if len(leases) == 0 {
		return false
	}
	probe := flock.New(leases[0])
	defer probe.Close()
	free, err := probe.TryRLock()
	return err == nil && !free
}

const deployPrompt = "deploy the service"

func TestDaemonRanksAsTheProcessDoes(t *testing.T) {
	l := newLive(t)
	writeSkills(l.sandbox, 40)
	l.write(".claude/skills/deploy/graph-metadata.json", `{"schema_version":1,"edges":{"depends_on":[{"target":"rollback","weight":0.8}]}}`)
	calls := [][]string{
		{"skills", "route", "--explain", "--json", skillRequest}, {"skills", "route", "--json", deployPrompt}, {"skills", "route", "--json", "zzz"},
		{"skills", "search", "--json", "release"}, {"skills", "graph", "--json"}, {"skill_graph_validate"}, {"skill_graph_propagate_enhances"},
		{"skill_graph_query", "--query-type", "orphans"}, {"advisor_recommend", "--format", "text", "--prompt", deployPrompt},
	}
	answers := func() (all string) {
		for _, args := range calls {
			all += l.must(l.counsel, args...)
		}
		return all
	}
	// The daemon follows an edit of the policy, and a variable that it was not started with.
	changes := []func(){
		func() {},
		func() { l.write(".counsel/policy.yaml", "skills: {weights: {graph_causal: 0.3}}\n") },
		func() { l.env = append(l.env, "COUNSEL_SKILLS__WEIGHTS__LEXICAL=2") },
	}
	var served []string
	l.daemon("start")
	for _, change := range changes {
		change()
		served = append(served, answers())
	}
	if got := l.daemon("status").Requests; got != int64(len(calls)*len(changes)) {
		t.Fatalf("the daemon served %d requests of %d", got, len(calls)*len(changes))
	}
	l.must(l.counsel, "daemon", "stop")
	l.env = l.env[:len(l.env)-1]
	l.write(".counsel/policy.yaml", "")
	for i, change := range changes {
		change()
		if own := answers(); own != served[i] || i > 0 && own == served[i-1] {
			t.Errorf("change %d: in process\n%s\nthrough the daemon\n%s", i, own, served[i])
		}
	}
}

func TestDaemonSeesChangesBeforeItsDebounce(t *testing.T) {
	l := newLive(t)
	l.daemon("start", "--debounce", "1h")
	l.skill("haiku", "Compose a haiku poem.")
	l.until("the new skill is routed", func() bool { return strings.Contains(l.recommend("compose a haiku"), "live; use haiku") })
	l.write(filepath.Join(l.home, ".agents/skills/sonnet/SKILL.md"), "---\ndescription: Rhyme a sonnet.\n---\n")
	l.until("a skill in a new root is routed", func() bool { return strings.Contains(l.recommend("rhyme a sonnet"), "live; use sonnet") })

	// Errors are those of the process, and the log has no prompt.
	if out := l.run(l.counsel, "skills", "graph", "dependents", "zebra"); out.status != 64 {
		t.Errorf("an unknown skill: %+v", out)
	}
	status := l.daemon("status")
	if log, err := os.ReadFile(status.Log); err != nil || strings.Contains(string(log), "rhyme") || status.Requests < 2 {
		t.Errorf("%v, %d requests, log:\n%s", err, status.Requests, log)
	}
}

func TestTwentyColdStartsLeaveOneDaemon(t *testing.T) {
	l := newLive(t)
	l.config("daemon: on\n")
	var calls sync.WaitGroup
	for range 20 {
		calls.Go(func() {
			if out := l.run(l.counsel, "skills", "route", deployPrompt); out.status != 0 || !strings.HasPrefix(out.stdout, "deploy") {
				t.Errorf("%+v", out)
			}
		})
	}
	calls.Wait()
	l.untilState(daemon.Running)
	if log, _ := os.ReadFile(l.daemon("status").Log); strings.Count(string(log), "msg=listening") != 1 {
		t.Errorf("log:\n%s", log)
	}
}

func TestOnlyDaemonOnStartsIt(t *testing.T) {
	l := newLive(t)
	l.expect(l.recommend(deployPrompt), "live; use deploy")
	l.config("daemon: on\n")
	l.expect(l.recommend(deployPrompt, "--warm-only"), "stale; use deploy")
	l.expect(l.must(l.counsel, "skill_graph_validate", "--warm-only"), `"degraded": true`)
	l.expect(l.must(l.counsel, "advisor_status"), `"daemonPid": null`)
	if s := l.daemon("status"); s.Running {
		t.Fatalf("%+v", s)
	}

	hook := func() string {
		cmd := l.command(l.counsel, "hook", "claude")
		cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name":"UserPromptSubmit","prompt":%q}`, deployPrompt))
		out, _ := cmd.Output()
		return string(out)
	}
	l.expect(hook(), "Advisor: stale; use deploy")
	l.untilState(daemon.Running)
	l.until("the hook is served", func() bool { return strings.Contains(hook(), "Advisor: live; use deploy") })
	l.expect(l.must(l.counsel, "advisor_status"), fmt.Sprintf(`"daemonPid": %d`, l.daemon("status").PID))
}

func TestHungDaemon(t *testing.T) {
	l := newLive(t)
	hung := l.daemon("start").PID
	l.signal(hung, syscall.SIGSTOP)
	l.skill("haiku", "Compose a haiku poem.")
	l.expect(l.recommend("compose a haiku"), "stale; use haiku")
	if s := l.daemon("status"); s.State != daemon.Hung {
		t.Errorf("%+v", s)
	}
	if s := l.daemon("start"); s.State != daemon.Running || s.PID == hung {
		t.Errorf("the hung daemon %d was not replaced: %+v", hung, s)
	}
}

// interrupt starts a daemon, gives it many skills to index, and stops it while it holds the lease.
func (l live) interrupt(skills int) (pid int) {
	pid = l.daemon("start", "--debounce", "1ms").PID
	for attempt := 0; ; attempt++ {
		l.signal(pid, syscall.SIGSTOP)
		writeSkills(l.sandbox, skills)
		l.skill("haiku", fmt.Sprint("Compose a haiku poem. ", attempt))
		l.signal(pid, syscall.SIGCONT)
		for start := time.Now(); !l.writing() && time.Since(start) < 5*time.Second; {
			time.Sleep(200 * time.Microsecond)
		}
		l.signal(pid, syscall.SIGSTOP)
		if time.Sleep(50 * time.Millisecond); l.writing() && strings.Contains(l.must(l.counsel, "advisor_status", "--timeout-ms", "600"), `"freshness": "stale"`) {
			return pid
		} else if attempt == 5 {
			l.tb.Fatal("the daemon was never caught writing")
		}
	}
}

func TestDaemonHungOrKilledDuringReindex(t *testing.T) {
	l := newLive(t)
	pid := l.interrupt(200)

	// While it is stuck with the lease, a read answers from the last index, and a write says to try again.
	l.expect(l.recommend(deployPrompt, "--timeout-ms", "4000"), "stale; use deploy")
	if out := l.run(l.counsel, "advisor_rebuild", "--trusted", "--timeout-ms", "500"); out.status != 75 {
		t.Errorf("a rebuild: %+v", out)
	}

	l.signal(pid, syscall.SIGKILL)
	l.untilState(daemon.Stopped)
	l.expect(l.recommend("compose a haiku"), "live; use haiku")
	l.expect(l.must(l.counsel, "skills", "scan"), "203 loaded, 0 skipped")
	after := l.must(l.counsel, "skills", "route", "--explain", "--json", skillRequest)
	l.must(l.counsel, "skills", "scan", "--force")
	l.daemon("start")
	l.expect(l.must(l.counsel, "skills", "route", "--explain", "--json", skillRequest), after)
}

// copyOf copies the program under test, and appends some bytes to it.
func copyOf(t *testing.T, extra string) string {
	path, err := exec.LookPath("counsel")
	if err != nil {
		t.Fatal(err)
	}
	// A child does the writing: a descriptor of this process could leak into another test's fork, and make the file busy.
	program, copied := filepath.Clean(path), filepath.Join(t.TempDir(), "counsel")
	cmd := exec.CommandContext(t.Context(), "sh", "-c", `cat "$0" - > "$1" && chmod +x "$1"`, program, copied)
	cmd.Stdin = strings.NewReader(extra)
	if err := cmd.Run(); err != nil {
		t.Fatal(err)
	}
	return copied
}

func TestDaemonOfAnotherBuildIsNotUsed(t *testing.T) {
	l := newLive(t)
	same, other := live{l.sandbox, copyOf(t, "")}, live{l.sandbox, copyOf(t, "another build")}
	l.expect(other.must(other.counsel, "version"), l.must(l.counsel, "version"))
	l.daemon("start")
	l.expect(other.recommend(deployPrompt), "stale; use deploy")
	if s := other.daemon("status"); s.State != daemon.OtherBuild || s.Requests != 0 {
		t.Errorf("%+v", s)
	}
	l.expect(same.recommend(deployPrompt), "live; use deploy")

	// It takes over when told to, and leaves once its program has gone.
	other.daemon("start")
	l.untilState(daemon.OtherBuild)
	if err := os.Remove(other.counsel); err != nil {
		t.Fatal(err)
	}
	l.untilState(daemon.Stopped)
}

func TestDaemonExitsByItself(t *testing.T) {
	l := newLive(t)
	for what, cause := range map[string]struct {
		idle, remove string
	}{"idle": {"1ms", "nothing"}, "without its state": {"0", ".git/counsel"}} {
		cmd := l.command(l.counsel, "daemon", "run", "--idle", cause.idle)
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		if cause.idle == "0" {
			l.untilState(daemon.Running)
		}
		if err := os.RemoveAll(filepath.Join(l.dir, cause.remove)); err != nil {
			t.Fatal(err)
		}
		if err := cmd.Wait(); err != nil {
			t.Errorf("%s: %v", what, err)
		}
	}
}

func TestSocketIsPrivateAtAnyDepth(t *testing.T) {
	t.Parallel()
	for _, folder := range []string{".", strings.Repeat("a-deeply-nested-folder/", 12)} {
		s := newSandbox(t)
		s.dir = filepath.Join(s.dir, folder)
		s.write("README.md", "")
		s.must("git", "init", "-q")
		l := withDaemon(s, "counsel")
		l.skill("deploy", "Deploy a release of the service to production.")
		socket := l.daemon("start").Socket
		for _, path := range []string{socket, filepath.Dir(socket)} {
			if info, err := os.Stat(path); err != nil || info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s: %v, %v", path, info, err)
			}
		}
		l.expect(l.recommend(deployPrompt), "live; use deploy")
		l.must(l.counsel, "daemon", "stop")
		if _, err := os.Stat(socket); err == nil {
			t.Errorf("%s is left", socket)
		}
	}
}

func TestWatchPrintsChanges(t *testing.T) {
	l := newLive(t)
	l.must(l.counsel, "skills", "scan")
	l.skill("deploy", "Ship it.")
	log := filepath.Join(l.home, "watch.log")
	out, err := os.Create(log)
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	cmd := l.command(l.counsel, "skills", "watch", "--debounce", "20ms")
	if cmd.Stdout, cmd.Stderr = out, out; cmd.Start() != nil {
		t.Fatal("cannot start")
	}
	printed := func(want string) func() bool {
		return func() bool {
			text, _ := os.ReadFile(log)
			return strings.HasSuffix(string(text), want)
		}
	}
	l.until("it has caught up", printed("updated deploy  .claude/skills/deploy/SKILL.md\nwatching 2 skills\n"))
	if err := os.RemoveAll(filepath.Join(l.dir, ".claude/skills/rollback")); err != nil {
		t.Fatal(err)
	}
	l.until("it prints the removal", printed("skills\nremoved rollback  .claude/skills/rollback/SKILL.md\n"))
	l.signal(cmd.Process.Pid, syscall.SIGINT)
	if err := cmd.Wait(); err != nil {
		t.Errorf("after an interrupt: %v", err)
	}
	if out := l.run(l.counsel, "skills", "watch", "--no-events", "--poll", "0"); out.status != 64 {
		t.Errorf("with nothing to watch by: %+v", out)
	}
}

func TestDaemonOfALaterProtocolIsLeftAlone(t *testing.T) {
	l := newLive(t)
	record := strings.TrimSuffix(l.daemon("start").Log, ".log") + ".json"
	data, err := os.ReadFile(record)
	if err != nil {
		t.Fatal(err)
	}
	l.write(record, strings.Replace(string(data), `"protocol":1,"build":"`, `"protocol":2,"build":"later `, 1))
	if out := l.run(l.counsel, "daemon", "start"); out.status != 69 {
		t.Errorf("%+v", out)
	}
	l.expect(l.recommend(deployPrompt), "stale; use deploy")
}
