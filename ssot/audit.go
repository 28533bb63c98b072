package ssot

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/uptrace/bun"
)

// Audit visits every stream of every project in one snapshot, in the order of
// their ids and in bounded memory. It returns what is wrong between streams:
// events and claims that belong to none, and gaps in a project's sequence. visit
// must not use the store.
func (s *Store) Audit(ctx context.Context, visit func(History)) (problems []string, err error) {
	err = s.snapshot(ctx, func(tx bun.Tx) error {
		seen := tally{events: map[string]int64{}}
		for after := ""; ; {
			var heads []Stream
			if err := tx.NewSelect().Model(&heads).Where("id > ?", after).Order("id").Limit(pageSize).Scan(ctx); err != nil {
				return err
			}
			if len(heads) == 0 {
				break
			}
			if err := seen.page(ctx, tx, heads, visit); err != nil {
				return err
			}
			after = heads[len(heads)-1].ID
		}
		problems, err = seen.check(ctx, tx)
		return err
	})
	return problems, err
}

// tally counts the rows that were found to belong to a stream.
type tally struct {
	events map[string]int64 // by project
	claims int64
}

func (t *tally) page(ctx context.Context, tx bun.Tx, heads []Stream, visit func(History)) error {
	var rows []claim
	if err := tx.NewSelect().Model(&rows).Where("stream IN (?)", bun.List(ids(heads))).Scan(ctx); err != nil {
		return err
	}
	claims := map[[2]string][]string{}
	for _, row := range rows {
		key := [2]string{row.Project, row.Stream}
		claims[key] = append(claims[key], row.Claim)
	}
	return eachHistory(ctx, tx, heads, nil, func(h History) {
		h.Claims = claims[[2]string{h.Stream.Project, h.Stream.ID}]
		t.claims += int64(len(h.Claims))
		for _, e := range h.Events {
			if e.Project == h.Stream.Project {
				t.events[e.Project]++
			}
		}
		visit(h)
	})
}

func (t *tally) check(ctx context.Context, tx bun.Tx) ([]string, error) {
	counters, err := projects(ctx, tx)
	if err != nil {
		return nil, err
	}
	var problems []string
	var inStreams int64
	for _, n := range t.events {
		inStreams += n
	}
	for _, p := range counters {
		var held int64
		if err := tx.NewRaw("SELECT count(*) FROM events WHERE project = ? AND seq BETWEEN 1 AND ?", p.ID, p.LastSeq).Scan(ctx, &held); err != nil {
			return nil, err
		}
		if held != p.LastSeq || t.events[p.ID] != p.LastSeq {
			problems = append(problems, fmt.Sprintf("project %s has logged %d events, but the log holds %d and its consults, tasks and records hold %d",
				p.ID, p.LastSeq, held, t.events[p.ID]))
		}
		delete(t.events, p.ID)
	}
	for _, id := range slices.Sorted(maps.Keys(t.events)) {
		problems = append(problems, fmt.Sprintf("project %s has events, but its counter is missing", id))
	}
	var events, claims int64
	if err := tx.NewRaw("SELECT (SELECT count(*) FROM events), (SELECT count(*) FROM claims)").Scan(ctx, &events, &claims); err != nil {
		return nil, err
	}
	if events != inStreams || claims != t.claims {
		problems = append(problems, fmt.Sprintf("%d events and %d artifact entries belong to no consult, task or record", events-inStreams, claims-t.claims))
	}
	return problems, nil
}
