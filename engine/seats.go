package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/counsel/counsel/advisors"
	"github.com/counsel/counsel/engine/internal/consult"
	"github.com/counsel/counsel/policies"
)

// builtinScout is the backend of a seat that the scout's own search fills. No
// configured backend is called for it, whatever its name.
const builtinScout = "built-in"

// defaultPanelSize is the number of seats when the user has set no panel.
const defaultPanelSize = 3

func checkBackend(s *policies.Settings, name string) error {
	if _, ok := s.BackendNamed(name); ok || name == "" {
		return nil
	}
	return badInput("unknown_backend", "unknown backend %q", name).WithHint("%s", policies.Choices(name, s.BackendNames()))
}

// seating is who a round goes to.
type seating struct {
	seats    []consult.Seat
	oneModel bool
	warnings []string
}

// seat works out who a round goes to, from the settings as they are now, so that
// a retry picks up a mended config.
func seat(s *policies.Settings, r *consult.Round) (seating, error) {
	var out seating
	b := r.Brief
	preferred, ignored := preferredBackend(s, b.Advisor.Name)
	if ignored != "" && b.Backend == "" {
		out.warnings = append(out.warnings, fmt.Sprintf("the policy prefers backend %q for %s, which your config does not list; it was not used", ignored, b.Advisor.Name))
	}
	if b.Advisor.Name == advisors.Scout && b.Scouted != "" && b.Backend == "" && preferred == "" && r.N < consult.MaxRounds {
		out.seats = []consult.Seat{{Name: advisors.Scout, Backend: builtinScout}}
		return out, nil
	}
	accepted := func(backend string) bool { return len(b.Backends) == 0 || slices.Contains(b.Backends, backend) }
	backends := slices.DeleteFunc(slices.Clone(s.Arbitration.Panel), func(backend string) bool { return !accepted(backend) })
	if r.N < consult.MaxRounds || len(backends) < 2 {
		backend := cmp.Or(b.Backend, preferred, s.Backend)
		if i := slices.IndexFunc(b.Backends, s.Offers); !accepted(backend) && b.Backend == "" && i >= 0 {
			backend = b.Backends[i]
		}
		if !accepted(backend) {
			return out, badInput("backend_not_accepted", "gate %s takes a sign-off only from %s, not from %s", r.Ask.Artifact.Gate, strings.Join(b.Backends, " or "), backend).
				WithHint("add one of those to `backends` in the user config, or ask the owner")
		}
		if err := checkBackend(s, backend); err != nil {
			return out, err
		}
		backends = []string{backend}
		if r.N == consult.MaxRounds {
			backends = slices.Repeat(backends, defaultPanelSize)
		}
	}
	out.seats = keepVoters(r, nameSeats(s, backends))
	out.oneModel = len(out.seats) > 1 && !slices.ContainsFunc(out.seats, func(seat consult.Seat) bool { return seat.Backend != out.seats[0].Backend })
	return out, nil
}

// preferredBackend returns the backend that the settings prefer for an advisor:
// first if the user offers it, second if not.
func preferredBackend(s *policies.Settings, advisor string) (preferred, ignored string) {
	backend := s.Advisors[advisor].Backend
	if backend != "" && !s.Offers(backend) {
		return "", backend
	}
	return backend, ""
}

// nameSeats names each seat for its backend, and numbers those that share one.
func nameSeats(s *policies.Settings, backends []string) []consult.Seat {
	total, seen := map[string]int{}, map[string]int{}
	for _, name := range backends {
		total[name]++
	}
	var seats []consult.Seat
	for _, name := range backends {
		cfg, _ := s.BackendNamed(name)
		seat := consult.Seat{Name: name, Backend: name, Model: cfg.Model, Inbox: cfg.Type == policies.BackendInbox}
		for total[name] > 1 && total[seat.Name] > 0 {
			seen[name]++
			seat.Name = fmt.Sprintf("%s-%d", name, seen[name])
		}
		seats = append(seats, seat)
	}
	return seats
}

// keepVoters keeps the seats that voted in an earlier attempt, even if the panel
// has been changed since, and fills the rest from the new one.
func keepVoters(r *consult.Round, seats []consult.Seat) []consult.Seat {
	if r.Attempt == nil {
		return seats
	}
	kept := slices.DeleteFunc(slices.Clone(r.Attempt.Seats), func(s consult.Seat) bool {
		o := r.Opinion(s.Name)
		return o == nil || o.Verdict == ""
	})
	size := max(len(seats), len(kept)+1)
	for _, seat := range seats {
		if len(kept) < size && !slices.ContainsFunc(kept, func(k consult.Seat) bool { return k.Name == seat.Name }) {
			kept = append(kept, seat)
		}
	}
	return kept
}
