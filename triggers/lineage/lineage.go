// Package lineage tells whether the work in front of counsel continues work that
// it saw before, and whether that work has been merged.
//
// Where git cannot tell, because the reflog or a commit is gone, the answer is no.
//
// It is not part of the Go API that counsel offers; use package engine.
package lineage

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/counsel/counsel/policies"
	"github.com/counsel/counsel/triggers/change"
	"github.com/counsel/counsel/triggers/git"
)

// detached stands for the branch when there is none. No branch can have the name.
const detached = "HEAD"

// Place is where work stood at some time. Outside git only Time is set.
type Place struct {
	Branch string    `json:"branch"`
	Head   string    `json:"head,omitempty"`
	Target string    `json:"target,omitempty"` // the default branch's tip
	Time   time.Time `json:"time"`
	// Worktree tells a detached HEAD in a linked worktree from those in the others.
	Worktree string `json:"worktree,omitempty"`
}

// SameBranch reports whether both places are on one branch, or one detached HEAD.
func (p Place) SameBranch(q Place) bool { return p.Branch == q.Branch && p.Worktree == q.Worktree }

// Tracer answers for the present place. It is not safe for concurrent use.
type Tracer struct {
	Here Place

	repo    *git.Repo
	def     change.Default
	reflogs map[string][]entry
	own     []string
}

// New finds the present place. repo is nil outside git.
func New(ctx context.Context, repo *git.Repo, env policies.Env, now time.Time) (*Tracer, error) {
	t := &Tracer{Here: Place{Time: now.UTC()}, repo: repo, reflogs: map[string][]entry{}}
	if repo == nil {
		return t, nil
	}
	def, err := change.DefaultTarget(ctx, repo)
	if err != nil {
		return nil, err
	}
	t.def, t.Here.Target = def, def.Tip
	out, err := repo.Line(ctx, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD")
	head, name, _ := strings.Cut(out, "\n")
	if err != nil { // The branch has no commit yet.
		head = ""
		if name, err = repo.Line(ctx, "symbolic-ref", "HEAD"); err != nil {
			return nil, err
		}
	}
	if name == detached {
		name = cmp.Or(rebasing(repo), env.Get("GITHUB_HEAD_REF"), env.Get("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"),
			env.Get("GITHUB_REF_NAME"), env.Get("CI_COMMIT_REF_NAME"), detached)
	}
	t.Here.Head, t.Here.Branch = head, branchName(name)
	if name == detached {
		t.Here.Worktree = worktree(repo)
	}
	return t, nil
}

// worktree names a linked worktree by its path, since git reuses its own names.
func worktree(repo *git.Repo) string {
	if repo.GitDir == repo.CommonDir {
		return ""
	}
	sum := sha256.Sum256([]byte(repo.Root))
	return hex.EncodeToString(sum[:8])
}

func rebasing(repo *git.Repo) string {
	for _, dir := range []string{"rebase-merge", "rebase-apply"} {
		if name, err := os.ReadFile(filepath.Join(repo.GitDir, dir, "head-name")); err == nil {
			return strings.TrimSpace(string(name))
		}
	}
	return ""
}

func branchName(ref string) string {
	return strings.ToValidUTF8(strings.TrimPrefix(ref, "refs/heads/"), "?")
}

// Continues reports whether the present branch is p's, holds p's unmerged
// commit, or was cut or renamed from p's branch after p's time.
func (t *Tracer) Continues(ctx context.Context, p Place) bool {
	if p.SameBranch(t.Here) || p.Branch == "" {
		return true
	}
	if t.repo == nil {
		return false
	}
	return t.cutFrom(ctx, t.Here.Branch, p) || p.Head != "" && slices.Contains(t.ownCommits(ctx), p.Head)
}

// ownCommits are those of the present branch that the default branch lacks.
func (t *Tracer) ownCommits(ctx context.Context) []string {
	if t.own == nil && t.Here.Target != "" && t.Here.Head != "" {
		out, _ := t.repo.Line(ctx, "rev-list", "--max-count=5000", t.Here.Head, "^"+t.Here.Target, "--")
		t.own = strings.Split(out, "\n")
	}
	return t.own
}

// Merged reports whether the work at p has reached the default branch since, by
// a merge, a rebase or a squash. For work on the default branch, see Landed.
func (t *Tracer) Merged(ctx context.Context, p Place) bool {
	return p.Branch != t.def.Branch && t.reached(ctx, p, func(branch string) bool { return branch == p.Branch })
}

// Landed is Merged for work that began on the default branch itself: it has been
// pushed, or taken to a branch that was then merged. A local commit is neither.
func (t *Tracer) Landed(ctx context.Context, p Place) bool {
	remote := t.def.Ref != t.def.Branch
	return p.Branch == t.def.Branch && t.reached(ctx, p, func(branch string) bool {
		return branch == p.Branch && remote || branch != p.Branch && t.cutFrom(ctx, branch, p)
	})
}

// reached reports whether the default branch has gained p's commit, or one that
// was made since on a branch that carries p's work.
func (t *Tracer) reached(ctx context.Context, p Place, carries func(branch string) bool) bool {
	if t.repo == nil || t.Here.Target == "" || p.Target == t.Here.Target {
		return false
	}
	commits := t.committedSince(ctx, p, carries)
	commits = commits[max(0, len(commits)-8):] // Each costs up to three runs of git.
	if p.Head != "" && p.Target != "" && !t.succeeds(ctx, "merge-base", "--is-ancestor", p.Head, p.Target) {
		commits = append(commits, p.Head)
	}
	return slices.ContainsFunc(commits, func(commit string) bool { return t.inTarget(ctx, commit) })
}

func (t *Tracer) inTarget(ctx context.Context, commit string) bool {
	target := t.Here.Target
	if t.succeeds(ctx, "merge-base", "--is-ancestor", commit, target) {
		return true
	}
	// A squashed branch changes something, yet merging it would change nothing.
	if _, err := t.repo.Run(ctx, "diff-tree", "--quiet", "-r", "--merge-base", target, commit); git.ExitCode(err) != 1 {
		return false
	}
	tree, err := t.repo.Line(ctx, "merge-tree", "--write-tree", target, commit)
	return err == nil && t.succeeds(ctx, "diff-tree", "--quiet", "-r", target, tree)
}

func (t *Tracer) succeeds(ctx context.Context, args ...string) bool {
	_, err := t.repo.Run(ctx, args...)
	return err == nil
}
