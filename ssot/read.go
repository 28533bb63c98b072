package ssot

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/uptrace/bun"
)

// minPrefix is the shortest start of an id that Read accepts.
const minPrefix = 4

// pageSize bounds the rows that an iterator holds.
const pageSize = 256

// Read returns the stream with that id, or the only one whose id starts so, with
// its events, checked against their hashes.
func (l *Log) Read(ctx context.Context, id string) (Stream, []Event, error) {
	var found []Stream
	if len(id) >= minPrefix && strings.Trim(id, "abcdefghijklmnopqrstuvwxyz0123456789") == "" {
		// The project is matched on an expression, to keep the planner on the id's index.
		err := l.db.NewSelect().Model(&found).Where("id BETWEEN ? AND ?", id, id+strings.Repeat("z", 16)).
			Where("project || '' = ?", l.project).Limit(2).Scan(ctx)
		if err != nil {
			return Stream{}, nil, classify(err)
		}
	}
	if len(found) != 1 {
		return Stream{}, nil, fmt.Errorf("%q is %w", id, ErrNotFound)
	}
	events, err := l.EventsOf(ctx, found[0])
	if err != nil {
		return Stream{}, nil, err
	}
	return found[0], events, CheckChain(found[0], events)
}

// EventsOf returns a stream's events up to the head as it was read, unchecked.
func (l *Log) EventsOf(ctx context.Context, s Stream) ([]Event, error) {
	var events []Event
	err := l.db.NewSelect().Model(&events).Where("stream = ? AND n <= ?", s.ID, s.Length).Order("n").Scan(ctx)
	return events, classify(err)
}

// Claimants returns the ids of the streams that hold any of the claims, sorted.
func (l *Log) Claimants(ctx context.Context, claims []string) ([]string, error) {
	ids, err := l.claimants(ctx, l.db, claims)
	return ids, classify(err)
}

func (l *Log) claimants(ctx context.Context, db bun.IDB, claims []string) ([]string, error) {
	if len(claims) == 0 {
		return nil, nil
	}
	var ids []string
	err := db.NewSelect().Table("claims").Column("stream").Where("project = ? AND claim IN (?)", l.project, bun.List(claims)).Scan(ctx, &ids)
	slices.Sort(ids)
	return slices.Compact(ids), err
}

// Events yields the project's events after a sequence number, oldest first.
func (l *Log) Events(ctx context.Context, after int64) iter.Seq2[Event, error] {
	return pages(func(last *Event, page *[]Event) error {
		if last != nil {
			after = last.Seq
		}
		return l.db.NewSelect().Model(page).Where("project = ? AND seq > ?", l.project, after).Order("seq").Limit(pageSize).Scan(ctx)
	})
}

// Tasks yields the streams that are tasks, the last updated first. An empty
// status means any.
func (l *Log) Tasks(ctx context.Context, status string) iter.Seq2[Stream, error] {
	return pages(func(last *Stream, page *[]Stream) error {
		q := l.db.NewSelect().Model(page).Where("project = ? AND status <> ''", l.project)
		if status != "" {
			q.Where("status = ?", status)
		}
		if last != nil {
			q.Where("(updated_at, id) < (?, ?)", last.UpdatedAt, last.ID)
		}
		return q.Order("updated_at DESC", "id DESC").Limit(pageSize).Scan(ctx)
	})
}

// pages yields rows a page at a time, holding no connection in between, so that
// the consumer may use the store too. fetch gets the last row of the page before.
func pages[T any](fetch func(last *T, page *[]T) error) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var last *T
		for {
			var page []T
			if err := fetch(last, &page); err != nil {
				var zero T
				yield(zero, classify(err))
				return
			}
			for _, row := range page {
				if !yield(row, nil) {
					return
				}
			}
			if len(page) < pageSize {
				return
			}
			last = &page[len(page)-1]
		}
	}
}
