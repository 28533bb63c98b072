package lineage

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// entry is one line of a reflog.
type entry struct {
	unix    int64
	commit  string
	message string
}

// reflog returns a ref's log, oldest first.
func (t *Tracer) reflog(ctx context.Context, ref string) []entry {
	entries, read := t.reflogs[ref]
	if !read {
		out, _ := t.repo.Line(ctx, "log", "--walk-reflogs", "--no-show-signature", "--max-count=5000", "--date=unix", "--format=%gd %H %gs", ref, "--")
		entries = parseReflog(out)
		t.reflogs[ref] = entries
	}
	return entries
}

// parseReflog reads lines such as "HEAD@{1700000000} 3f2a… commit: subject".
func parseReflog(out string) []entry {
	var entries []entry
	for line := range strings.Lines(out) {
		fields := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 3)
		_, stamp, _ := strings.Cut(fields[0], "@{")
		if unix, err := strconv.ParseInt(strings.TrimSuffix(stamp, "}"), 10, 64); err == nil && len(fields) == 3 {
			entries = append(entries, entry{unix, fields[1], fields[2]})
		}
	}
	slices.Reverse(entries)
	return entries
}

// checkout reads an entry that moved HEAD from one branch or commit to another.
func (e entry) checkout() (from, to string, ok bool) {
	rest, ok := strings.CutPrefix(e.message, "checkout: moving from ")
	from, to, _ = strings.Cut(rest, " to ")
	return from, to, ok
}

// cutFrom follows a branch back through the branches that it was cut
// or renamed from, for as long as that happened after p's time.
func (t *Tracer) cutFrom(ctx context.Context, branch string, p Place) bool {
	seen := map[string]bool{}
	for branch != "" && !seen[branch] {
		seen[branch] = true
		names, parent, at := t.origin(ctx, branch)
		if slices.Contains(names, p.Branch) {
			return true
		}
		if at < p.Time.Unix() {
			return false
		}
		if parent == p.Branch || p.Branch == detached && isCommitID(parent) && p.Worktree == worktree(t.repo) {
			return true
		}
		branch = parent
	}
	return false
}

// isCommitID recognises how the reflog names a detached HEAD that was left.
func isCommitID(name string) bool {
	return len(name) >= 40 && strings.Trim(name, "0123456789abcdef") == ""
}

// origin returns a branch's earlier names, the branch that it was cut from, and when.
func (t *Tracer) origin(ctx context.Context, branch string) (names []string, parent string, at int64) {
	moves := t.reflog(ctx, "HEAD")
	if branch == detached {
		for _, e := range slices.Backward(moves) {
			if from, _, ok := e.checkout(); ok {
				return nil, from, e.unix
			}
		}
		return nil, "", 0
	}
	own := t.reflog(ctx, "refs/heads/"+branch)
	for _, e := range own {
		if source, ok := strings.CutPrefix(e.message, "branch: Created from "); ok {
			parent, at = strings.TrimPrefix(strings.TrimPrefix(branchName(source), "refs/remotes/"), "origin/"), e.unix
		}
		if rename, ok := strings.CutPrefix(e.message, "Branch: renamed "); ok {
			old, _, _ := strings.Cut(rename, " to ")
			names = append(names, branchName(old))
		}
	}
	if len(own) > 0 && parent != "HEAD" || branch == t.def.Branch {
		return names, parent, at
	}
	// It was cut from wherever HEAD was, or is deleted: ask HEAD's own log.
	for _, e := range moves {
		if from, to, ok := e.checkout(); ok && e.unix >= at && (to == branch || slices.Contains(names, to)) {
			return names, from, e.unix
		}
	}
	return names, "", 0
}

// committedSince lists the commits made on some branches since p's time, oldest
// first. HEAD's log still has them after a branch is deleted.
func (t *Tracer) committedSince(ctx context.Context, p Place, counts func(branch string) bool) []string {
	var commits []string
	on := t.Here.Branch
	for _, e := range slices.Backward(t.reflog(ctx, "HEAD")) {
		if e.unix < p.Time.Unix() {
			break
		}
		if from, _, ok := e.checkout(); ok {
			on = from
		} else if strings.HasPrefix(e.message, "commit") {
			if e.commit == p.Head {
				break // The log's times are whole seconds.
			}
			if counts(on) {
				commits = append(commits, e.commit)
			}
		}
	}
	slices.Reverse(commits)
	return commits
}
