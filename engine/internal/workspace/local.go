package workspace

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/counsel/counsel/engine/fault"
	"github.com/counsel/counsel/ssot/sqlite"
)

// Local is a database that stays in the state folder even when the store is a
// server, because hooks or routing use it. S is its store type.
type Local[S any] struct {
	File    string
	Connect func(ctx context.Context, path string) (*S, error)
	// DamagedCode and DamagedHint describe a file that is corrupt.
	DamagedCode, DamagedHint string
}

// Open opens the database, and creates it if need be. The caller closes it.
func (l Local[S]) Open(ctx context.Context, w *Workspace) (*S, error) {
	path, err := w.StateFile(l.File)
	if err != nil {
		return nil, err
	}
	store, err := l.Connect(ctx, path)
	return store, l.Explain(w, err)
}

// OpenExisting is Open for a reader: where nothing was ever recorded, it returns
// nil and creates nothing.
func (l Local[S]) OpenExisting(ctx context.Context, w *Workspace) (*S, error) {
	if _, err := os.Stat(filepath.Join(w.state, l.File)); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return l.Open(ctx, w)
}

// Explain turns a failure of the database into an error for the user, and passes
// anything else through.
func (l Local[S]) Explain(w *Workspace, err error) error {
	path := filepath.Join(w.state, l.File)
	switch {
	case errors.Is(err, sqlite.ErrNewer):
		return fault.New(fault.Newer, "store_newer", "%s: %w", path, err).WithHint("upgrade counsel")
	case sqlite.IsDamaged(err):
		return fault.New(fault.Runtime, l.DamagedCode, "%s is damaged: %w", path, err).WithHint("%s", l.DamagedHint)
	case sqlite.IsBusy(err):
		return fault.New(fault.Unavailable, "store_busy", "%s is locked by another process", path).WithHint("try again")
	case sqlite.IsReadOnly(err):
		return fault.New(fault.Unavailable, "store_read_only", "%s: %w", path, err).WithHint("make it and its folder writable")
	}
	return err
}
