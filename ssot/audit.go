package ssot

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/uptrace/bun"
)

// History is all that the store holds of one stream.
type History struct {
	Stream Stream
	Events []Event
	Claims []string
}

// Audit visits every stream of every project in one snapshot, in the order of
// their ids and in bounded memory. It returns what is wrong between streams:
// events that belong to none, and gaps in a project's sequence. visit must not
// use the store.
func (s *Store) Audit(ctx context.Context, visit func(History) error) (problems []string, err error) {
	snapshot := &sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead}
	err = s.db.RunInTx(ctx, snapshot, func(ctx context.Context, tx bun.Tx) error {
		visited := map[string]int64{}
		streams := pages(func(last *Stream, page *[]Stream) error {
			q := tx.NewSelect().Model(page).Order("id").Limit(pageSize)
			if last != nil {
				q.Where("id > ?", last.ID)
			}
			return q.Scan(ctx)
		})
		for stream, err := range streams {
			if err != nil {
				return err
			}
			h := History{Stream: stream}
			if err := tx.NewSelect().Model(&h.Events).Where("stream = ?", stream.ID).Order("n").Scan(ctx); err != nil {
				return err
			}
			if err := tx.NewSelect().Table("claims").Column("claim").Where("stream = ?", stream.ID).Scan(ctx, &h.Claims); err != nil {
				return err
			}
			visited[stream.Project] += int64(len(h.Events))
			if err := visit(h); err != nil {
				return err
			}
		}
		problems, err = checkSequences(ctx, tx, visited)
		return err
	})
	return problems, classify(err)
}

func checkSequences(ctx context.Context, tx bun.Tx, inStreams map[string]int64) ([]string, error) {
	var projects []struct {
		ID      string
		LastSeq int64
		Held    int64
	}
	err := tx.NewRaw(`SELECT id, last_seq,
		(SELECT count(*) FROM events WHERE project = projects.id AND seq BETWEEN 1 AND last_seq) AS held
		FROM projects ORDER BY id`).Scan(ctx, &projects)
	var problems []string
	for _, p := range projects {
		if p.Held != p.LastSeq || inStreams[p.ID] != p.LastSeq {
			problems = append(problems, fmt.Sprintf("project %s has logged %d events, but the log holds %d and its consults, tasks and records hold %d",
				p.ID, p.LastSeq, p.Held, inStreams[p.ID]))
		}
		delete(inStreams, p.ID)
	}
	for id := range inStreams {
		problems = append(problems, fmt.Sprintf("project %s has events, but its counter is missing", id))
	}
	return problems, err
}
