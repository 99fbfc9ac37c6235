// Package schedules owns recurring issues: a template, a rule, and the log
// that makes each occurrence happen once.
package schedules

import (
	"context"
	"iter"
	"time"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/companies"
	"docket/internal/paging"
	"docket/internal/recurrence"
	"docket/queries"
)

// Mode says when a schedule makes its issues.
type Mode string

// The modes.
const (
	Standing Mode = "standing" // each at its time
	Seed     Mode = "seed"     // a run of them now, dated in the future
)

// Schedule is a schedule.
type Schedule struct{ queries.Schedule }

// Mode returns the schedule's mode.
func (s Schedule) Mode() Mode {
	if s.Standing {
		return Standing
	}
	return Seed
}

// Rule parses the schedule's rule, which SQL may have broken.
func (s Schedule) Rule() (recurrence.Rule, error) { return recurrence.Parse(s.Cron, s.Timezone) }

// Sentence reads the rule back in words.
func (s Schedule) Sentence() string {
	rule, err := s.Rule()
	if err != nil {
		return "The rule cannot be read"
	}
	return rule.Sentence()
}

// after yields the occurrences after a time that lie within the schedule's start and end.
func (s Schedule) after(rule recurrence.Rule, at time.Time) iter.Seq[time.Time] {
	if s.StartsAt != nil && s.StartsAt.After(at) {
		at = s.StartsAt.Add(-time.Microsecond)
	}
	return func(yield func(time.Time) bool) {
		for t := range rule.After(at) {
			if s.EndsAt != nil && t.After(*s.EndsAt) || !yield(t) {
				return
			}
		}
	}
}

func first(times iter.Seq[time.Time], n int) []time.Time {
	var taken []time.Time
	for t := range times {
		if taken = append(taken, t); len(taken) >= n {
			break
		}
	}
	return taken
}

func (s Schedule) nextAfter(rule recurrence.Rule, at time.Time) *time.Time {
	for t := range s.after(rule, at) {
		return &t
	}
	return nil
}

// Service manages schedules.
type Service struct{ store *queries.Store }

// New returns the service.
func New(store *queries.Store) *Service { return &Service{store} }

func find(ctx context.Context, q *queries.Queries, actor access.Actor, right access.Right, id uuid.UUID) (Schedule, error) {
	row, err := q.GetSchedule(ctx, id)
	if err != nil {
		return Schedule{}, err
	}
	return Schedule{row}, actor.Require(right, row.CompanyID)
}

// lock returns a schedule that the actor may edit, locked.
func lock(ctx context.Context, q *queries.Queries, actor access.Actor, id uuid.UUID) (Schedule, error) {
	if _, err := find(ctx, q, actor, access.Edit, id); err != nil {
		return Schedule{}, err
	}
	row, err := q.LockSchedule(ctx, id)
	return Schedule{row}, err
}

// Get returns a schedule.
func (s *Service) Get(ctx context.Context, actor access.Actor, id uuid.UUID) (Schedule, error) {
	return find(ctx, s.store.Queries, actor, access.Read, id)
}

// List returns a company's schedules, newest first.
func (s *Service) List(ctx context.Context, actor access.Actor, company uuid.UUID, page paging.Request) (paging.Page[Schedule], error) {
	after, fetch, err := page.Open(paging.Key{Time: paging.Latest})
	if err != nil {
		return paging.Page[Schedule]{}, err
	}
	rows, err := queries.Read(ctx, s.store, func(q *queries.Queries) ([]queries.Schedule, error) {
		if _, err := companies.Find(ctx, q, actor, access.Read, company); err != nil {
			return nil, err
		}
		return q.ListSchedules(ctx, queries.ListSchedulesParams{CompanyID: company, BeforeTime: after.Time, BeforeID: after.ID, PageSize: fetch})
	})
	schedules := make([]Schedule, len(rows))
	for i, row := range rows {
		schedules[i] = Schedule{row}
	}
	return paging.Close(schedules, fetch, func(s Schedule) paging.Key { return paging.Key{Time: s.CreatedAt, ID: s.ID} }), err
}

// Entry is an occurrence in the log: an issue, or the reason for none.
type Entry = queries.OccurrenceLogRow

// Log returns a schedule's occurrences, latest first.
func (s *Service) Log(ctx context.Context, actor access.Actor, id uuid.UUID, page paging.Request) (paging.Page[Entry], error) {
	after, fetch, err := page.Open(paging.Key{Time: paging.Latest})
	if err != nil {
		return paging.Page[Entry]{}, err
	}
	entries, err := queries.Read(ctx, s.store, func(q *queries.Queries) ([]Entry, error) {
		if _, err := find(ctx, q, actor, access.Read, id); err != nil {
			return nil, err
		}
		return q.OccurrenceLog(ctx, id, after.Time, fetch)
	})
	return paging.Close(entries, fetch, func(e Entry) paging.Key { return paging.Key{Time: e.At} }), err
}
