// Package ssot is the single source of truth: an append-only log of events,
// chained by hash within each stream, and a summary of each stream for listing.
// It knows what a stream is, but not what its events mean.
//
// It is not part of the Go API that counsel offers; use package engine.
package ssot

import (
	"context"
	_ "embed"
	"errors"
	"fmt"

	"github.com/uptrace/bun"
	"github.com/uptrace/bun/dialect/sqlitedialect"

	"github.com/counsel/counsel/ssot/sqlite"
)

// What can be wrong with a store. Match them with errors.Is.
var (
	ErrNotFound    = errors.New("not in the store")
	ErrConflict    = errors.New("changed by another process")
	ErrDamaged     = errors.New("the store is damaged")
	ErrReadOnly    = errors.New("the store cannot be written")
	ErrUnavailable = errors.New("the store is unavailable")
	ErrNewer       = sqlite.ErrNewer
)

//go:embed migrations/sqlite/001_log.sql
var sqliteV1 string

// Store is an open database, which may hold several projects.
type Store struct {
	db *bun.DB
}

// Open opens the store at a file path, and creates or migrates it if need be.
func Open(ctx context.Context, location string) (*Store, error) {
	db, err := sqlite.Open(ctx, location, sqlite.Options{Migrations: []string{sqliteV1}})
	if err != nil {
		return nil, classify(err)
	}
	return &Store{db: bun.NewDB(db, sqlitedialect.New())}, nil
}

// Close releases the database.
func (s *Store) Close() error { return s.db.Close() }

// Log is one project's part of a store.
type Log struct {
	db      *bun.DB
	project string
}

// Log returns a project's part of the store.
func (s *Store) Log(project string) *Log { return &Log{db: s.db, project: project} }

// Rehome moves everything of one project to another, after what that holds. It
// serves a project whose lasting id was not known at first.
func (s *Store) Rehome(ctx context.Context, from, to string) error {
	return classify(s.db.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
		count, err := reserve(ctx, tx, from, 0)
		if err != nil {
			return err
		}
		last, err := reserve(ctx, tx, to, count)
		if err != nil {
			return err
		}
		_, err = tx.NewUpdate().Table("events").Set("project = ?, seq = seq + ?", to, last-count).Where("project = ?", from).Exec(ctx)
		if err != nil {
			return err
		}
		for _, table := range []string{"streams", "claims"} {
			if _, err := tx.NewUpdate().Table(table).Set("project = ?", to).Where("project = ?", from).Exec(ctx); err != nil {
				return err
			}
		}
		_, err = tx.NewDelete().Table("projects").Where("id = ?", from).Exec(ctx)
		return err
	}))
}

// classify marks a driver's error with what it means for the user.
func classify(err error) error {
	switch {
	case sqlite.IsDamaged(err):
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	case sqlite.IsReadOnly(err):
		return fmt.Errorf("%w: %w", ErrReadOnly, err)
	case sqlite.IsBusy(err):
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return err
}
