// Package adopted says how far recorded use lets a skill be trusted. Routing and suggestions both ask it.
package adopted

import (
	"context"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"github.com/counsel/counsel/engine/fault"
	"github.com/counsel/counsel/engine/internal/workspace"
	"github.com/counsel/counsel/ssot/adoption"
	"github.com/counsel/counsel/ssot/sqlite"
)

// The sources of a suggestion.
const (
	Local      = "local"
	MentalHint = "mental-hint"
	External   = "external"
)

// Neutral is the confidence in a skill of which nothing is known.
const Neutral = 0.5

// What graduation takes.
const (
	ReadyConfidence = 0.85
	ReadyUses       = 5
	ReadyPercent    = 80
)

// Start is the confidence in a suggestion that has never been used.
func Start(source string) float64 {
	switch source {
	case Local:
		return 0.8
	case MentalHint:
		return 0.6
	default:
		return Neutral
	}
}

// Confidence has as its odds the square of successes over failures, after two imagined uses that are split so as to give
// Start. The square lets four successes in five reach ReadyConfidence from any source; the source fades as uses add up.
func Confidence(t adoption.Tally) float64 {
	start := Start(t.Source)
	imagined := 2 * math.Sqrt(start) / (math.Sqrt(start) + math.Sqrt(1-start))
	good, bad := float64(t.Successes)+imagined, float64(t.Uses-t.Successes)+2-imagined
	return good * good / (good*good + bad*bad)
}

// Ready reports whether a skill has proved itself.
func Ready(t adoption.Tally) bool {
	return t.Uses >= ReadyUses && 100*t.Successes >= ReadyPercent*t.Uses && Confidence(t) >= ReadyConfidence
}

// Open opens the project's adoption records, and creates the file if need be. The caller closes it.
func Open(ctx context.Context, w *workspace.Workspace) (*adoption.Store, error) {
	path, err := w.StateFile(adoption.FileName)
	if err != nil {
		return nil, err
	}
	store, err := adoption.Open(ctx, path)
	return store, Explain(w, err)
}

// OpenExisting is Open for a reader: where nothing was ever recorded, it returns nil and creates nothing.
func OpenExisting(ctx context.Context, w *workspace.Workspace) (*adoption.Store, error) {
	if _, err := os.Stat(filepath.Join(w.StateDir(), adoption.FileName)); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return Open(ctx, w)
}

// Tallies returns the tallies of the named skills, or of all if none is named.
func Tallies(ctx context.Context, w *workspace.Workspace, skills ...string) ([]adoption.Tally, error) {
	store, err := OpenExisting(ctx, w)
	if store == nil {
		return nil, err
	}
	defer store.Close()
	tallies, err := store.Tallies(ctx, skills...)
	return tallies, Explain(w, err)
}

// Explain turns a failure of the adoption file into an error for the user.
func Explain(w *workspace.Workspace, err error) error {
	path := filepath.Join(w.StateDir(), adoption.FileName)
	switch {
	case errors.Is(err, sqlite.ErrNewer):
		return fault.New(fault.Newer, "store_newer", "%s: %w", path, err).WithHint("upgrade counsel")
	case sqlite.IsDamaged(err):
		return fault.New(fault.Runtime, "adoption_damaged", "%s is damaged: %w", path, err).
			WithHint("move it away, and `counsel import` an export if you have one: it holds only the record of which skills helped")
	case sqlite.IsBusy(err):
		return fault.New(fault.Unavailable, "store_busy", "%s is locked by another process", path).WithHint("try again")
	case sqlite.IsReadOnly(err):
		return fault.New(fault.Unavailable, "store_read_only", "%s: %w", path, err).WithHint("make it and its folder writable")
	default:
		return err
	}
}
