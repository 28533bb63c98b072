package ssot

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/uptrace/bun"
)

// Write adds events to one stream.
type Write struct {
	// Stream is the head as it was read, with the Summary that the new events lead
	// to. A new stream has only ID, Kind and Summary.
	Stream Stream
	// Events need Time, Name, From, To, Round, Actor and Data.
	Events []Event
	// Claims, unless nil, replace the keys under which Claimants finds the stream.
	Claims []string
}

// Premise is a look-up that a batch was decided on: which streams held any of
// some claims.
type Premise struct {
	Claims  []string
	Holders []string // sorted, as Claimants returns them
}

// Append commits all writes or none, and returns the new heads. It returns
// ErrConflict if a stream has grown since it was read, or the premise no longer
// holds; the caller then reads and decides again.
func (l *Log) Append(ctx context.Context, premise Premise, writes ...Write) ([]Stream, error) {
	heads := make([]Stream, len(writes))
	var events []Event
	for i, w := range writes {
		head, chained, err := l.chain(w)
		if err != nil {
			return nil, err
		}
		heads[i], events = head, append(events, chained...)
	}
	err := l.db.RunInTx(ctx, nil, func(ctx context.Context, tx bun.Tx) error {
		last, err := reserve(ctx, tx, l.project, int64(len(events)))
		if err != nil {
			return err
		}
		if holders, err := l.claimants(ctx, tx, premise.Claims); err != nil {
			return err
		} else if !slices.Equal(holders, premise.Holders) {
			return ErrConflict
		}
		for i, w := range writes {
			if err := saveHead(ctx, tx, &heads[i], w.Stream.Length); err != nil {
				return err
			}
			if err := l.saveClaims(ctx, tx, w); err != nil {
				return err
			}
		}
		for i := range events {
			events[i].Seq = last - int64(len(events)-1-i)
		}
		_, err = tx.NewInsert().Model(&events).Exec(ctx)
		return err
	})
	return heads, classify(err)
}

// chain links a write's events to its stream, and returns the new head.
func (l *Log) chain(w Write) (Stream, []Event, error) {
	head, events := w.Stream, slices.Clone(w.Events)
	s := head.Summary
	texts := append([]string{s.Advisor, s.Artifact, s.Gate, s.Branch, s.Title}, w.Claims...)
	for i := range events {
		e := &events[i]
		head.Length++
		e.Project, e.Stream, e.N = l.project, head.ID, head.Length
		e.Hash = e.digest(head.Head)
		if e.N == 1 {
			head.Project, head.CreatedAt = l.project, e.Time
		}
		head.Head, head.UpdatedAt = e.Hash, e.Time
		texts = append(texts, e.Actor, e.Data)
	}
	// bun would fail on NUL with a syntax error, and quietly change invalid UTF-8.
	if slices.ContainsFunc(texts, func(t string) bool { return !utf8.ValidString(t) || strings.ContainsRune(t, 0) }) {
		return head, nil, fmt.Errorf("write %s: text holds NUL or invalid UTF-8", head.ID)
	}
	return head, events, nil
}

// reserve takes the project's next count sequence numbers and returns the last.
// It also locks the project's row, so that its writers go one at a time.
func reserve(ctx context.Context, tx bun.Tx, project string, count int64) (last int64, err error) {
	err = tx.NewRaw(`INSERT INTO projects (id, last_seq) VALUES (?, ?)
		ON CONFLICT (id) DO UPDATE SET last_seq = projects.last_seq + excluded.last_seq
		RETURNING last_seq`, project, count).Scan(ctx, &last)
	return last, err
}

func saveHead(ctx context.Context, tx bun.Tx, head *Stream, lengthAsRead int) error {
	if lengthAsRead == 0 {
		_, err := tx.NewInsert().Model(head).Exec(ctx)
		return err
	}
	result, err := tx.NewUpdate().Model(head).WherePK().Where("length = ?", lengthAsRead).Exec(ctx)
	if err != nil {
		return err
	}
	if n, err := result.RowsAffected(); err != nil || n == 1 {
		return err
	}
	return ErrConflict
}

type claim struct {
	bun.BaseModel `bun:"table:claims"`

	Stream  string `bun:"stream"`
	Claim   string `bun:"claim"`
	Project string `bun:"project"`
}

func (l *Log) saveClaims(ctx context.Context, tx bun.Tx, w Write) error {
	if w.Claims == nil {
		return nil
	}
	if _, err := tx.NewDelete().Table("claims").Where("stream = ?", w.Stream.ID).Exec(ctx); err != nil || len(w.Claims) == 0 {
		return err
	}
	rows := make([]claim, len(w.Claims))
	for i, c := range w.Claims {
		rows[i] = claim{Stream: w.Stream.ID, Claim: c, Project: l.project}
	}
	_, err := tx.NewInsert().Model(&rows).Exec(ctx)
	return err
}
