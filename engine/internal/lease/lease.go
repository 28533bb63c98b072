// Package lease shows other processes that a call to an advisor is still under
// way, and keeps its answer if the store cannot take it.
//
// A lease is a locked file. The operating system drops the lock when its process
// dies, however it dies, which no process id can promise.
package lease

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/counsel/counsel/engine/internal/consult"
	"github.com/counsel/counsel/engine/internal/workspace"
)

// Lease is held from before an attempt is logged until its answers are.
type Lease struct{ lock *flock.Flock }

func name(attempt, suffix string) string {
	return filepath.Join("calls", filepath.Base(attempt)+suffix)
}

// Take locks a new attempt.
func Take(w *workspace.Workspace, attempt string) (*Lease, error) {
	path, err := w.StateFile(name(attempt, ".lock"))
	if err != nil {
		return nil, err
	}
	lock := flock.New(path)
	return &Lease{lock}, lock.Lock()
}

// Release ends the lease. A nil Lease is fine.
func (l *Lease) Release() {
	if l != nil {
		// A file that stays behind is unlocked, and so means the same as none.
		_ = l.lock.Unlock()
		_ = os.Remove(l.lock.Path())
	}
}

// Alive reports whether the attempt's process may still answer. One in another
// clone, whose lock is out of sight, is given until its deadline.
func Alive(w *workspace.Workspace, a *consult.Attempt, now time.Time) bool {
	if now.After(a.Deadline) {
		return false
	}
	if a.Holder != w.CloneID() {
		return true
	}
	lock := flock.New(filepath.Join(w.StateDir(), name(a.ID, ".lock")), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return !free && !errors.Is(err, fs.ErrNotExist)
}

// Keep saves answers that were paid for but could not be logged.
func Keep(w *workspace.Workspace, attempt string, opinions []consult.Opinion) error {
	data, err := json.Marshal(opinions)
	if err != nil {
		return err
	}
	return w.WriteState(name(attempt, ".json"), data)
}

// Kept returns what Keep saved, if anything.
func Kept(w *workspace.Workspace, attempt string) []consult.Opinion {
	var opinions []consult.Opinion
	if data, err := os.ReadFile(filepath.Join(w.StateDir(), name(attempt, ".json"))); err != nil || json.Unmarshal(data, &opinions) != nil {
		return nil
	}
	return opinions
}

// Forget removes what a dead attempt left behind.
func Forget(w *workspace.Workspace, attempt string) {
	for _, suffix := range []string{".lock", ".json"} {
		_ = os.Remove(filepath.Join(w.StateDir(), name(attempt, suffix)))
	}
}
