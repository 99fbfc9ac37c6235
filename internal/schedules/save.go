package schedules

import (
	"context"
	"time"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/companies"
	"docket/internal/issues"
	"docket/queries"
)

// Saved is a schedule, and what saving it did to issues.
type Saved struct {
	Schedule
	// New is false if the company already had this very schedule.
	New bool
	Effect
}

// Effect counts what happened to a schedule's issues.
type Effect struct {
	Created   int `json:"created"`
	Existing  int `json:"existing" doc:"Occurrences that had their issue already."`
	Updated   int `json:"updated"`
	Cancelled int `json:"cancelled"`
}

// Create adds a schedule, and seeds it if asked. The same template and rule
// sent again reach the same schedule, so no occurrence is created twice.
func (s *Service) Create(ctx context.Context, actor access.Actor, company uuid.UUID, change Change) (Saved, error) {
	return queries.Write(ctx, s.store, func(q *queries.Queries) (saved Saved, err error) {
		if _, err := companies.Find(ctx, q, actor, access.Edit, company); err != nil {
			return saved, err
		}
		p, now, err := checked(ctx, q, change, blank(company))
		if err != nil {
			return saved, err
		}
		before, isNew, err := twinOrNew(ctx, q, p.Schedule)
		if err != nil {
			return saved, err
		}
		if p.ID = before.ID; before.Standing {
			p.Schedule = before // a repeat leaves it standing, and as it has been set since
		}
		saved.New = isNew
		if saved.Schedule, err = store(ctx, q, before, p, now); err != nil {
			return saved, err
		}
		saved.Effect, err = p.create(ctx, q, actor.Name, p.seed)
		return saved, err
	})
}

func checked(ctx context.Context, q *queries.Queries, change Change, base Schedule) (plan, time.Time, error) {
	now, err := q.Now(ctx)
	if err != nil {
		return plan{}, now, err
	}
	p, err := change.plan(base, now)
	if err == nil {
		err = issues.CheckReferences(ctx, q, p.CompanyID, issues.Draft{AssignedAgentID: p.AssignedAgentID})
	}
	return p, now, err
}

func twinOrNew(ctx context.Context, q *queries.Queries, s Schedule) (_ Schedule, isNew bool, err error) {
	if err := q.LockScheduleTitle(ctx, s.CompanyID, s.Title); err != nil {
		return s, false, err
	}
	identity := queries.InsertScheduleParams{
		CompanyID: s.CompanyID, Title: s.Title, Description: s.Description, Priority: s.Priority,
		AssignedAgentID: s.AssignedAgentID, Cron: s.Cron, Timezone: s.Timezone,
	}
	twins, err := q.LockTwinSchedules(ctx, queries.LockTwinSchedulesParams(identity))
	if err != nil {
		return s, false, err
	}
	for _, twin := range twins {
		// Two standing schedules with dates of their own are two schedules.
		if !twin.Standing || !s.Standing || s.sameDates(Schedule{twin}) {
			return Schedule{twin}, false, nil
		}
	}
	row, err := q.InsertSchedule(ctx, identity)
	return Schedule{row}, true, err
}

func (s Schedule) sameDates(other Schedule) bool {
	same := func(a, b *time.Time) bool { return a == b || a != nil && b != nil && a.Equal(*b) }
	return same(s.StartsAt, other.StartsAt) && same(s.EndsAt, other.EndsAt)
}

func (s Schedule) sameTiming(other Schedule) bool {
	return s.Cron == other.Cron && s.Timezone == other.Timezone && s.sameDates(other)
}

// store writes the plan over the schedule as it was.
func store(ctx context.Context, q *queries.Queries, before Schedule, p plan, now time.Time) (Schedule, error) {
	resumed := before.Paused && !p.Paused
	if resumed && before.Standing && p.sameTiming(before) {
		if err := (plan{Schedule: before, rule: p.rule}).skipPaused(ctx, q, now); err != nil {
			return Schedule{}, err
		}
	}
	if p.NextAt = before.NextAt; !p.Standing {
		p.NextAt = nil
	} else if resumed || !before.Standing || !p.sameTiming(before) {
		p.NextAt = p.nextAfter(p.rule, now)
	}
	row, err := q.UpdateSchedule(ctx, queries.UpdateScheduleParams{
		ID: p.ID, Title: p.Title, Description: p.Description, Priority: p.Priority, AssignedAgentID: p.AssignedAgentID,
		Cron: p.Cron, Timezone: p.Timezone, StartsAt: p.StartsAt, EndsAt: p.EndsAt, Standing: p.Standing,
		CatchUp: p.CatchUp, Overlap: p.Overlap, Paused: p.Paused, NextAt: p.NextAt,
	})
	return Schedule{row}, err
}

// Update alters a schedule, treats its seeded issues as the change says, and seeds more if it has a count.
func (s *Service) Update(ctx context.Context, actor access.Actor, id uuid.UUID, change Change) (Saved, error) {
	return queries.Write(ctx, s.store, func(q *queries.Queries) (saved Saved, err error) {
		before, err := lock(ctx, q, actor, id)
		if err != nil {
			return saved, err
		}
		p, now, err := checked(ctx, q, change, before)
		if err != nil {
			return saved, err
		}
		if saved.Schedule, err = store(ctx, q, before, p, now); err != nil {
			return saved, err
		}
		if saved.Effect, err = p.treatSeeded(ctx, q, actor, change.Seeded.Value, before, now); err != nil {
			return saved, err
		}
		seeded, err := p.create(ctx, q, actor.Name, p.seed)
		saved.Created, saved.Existing = saved.Created+seeded.Created, seeded.Existing
		return saved, err
	})
}

// Delete removes a schedule and its log. Its issues stay, though the seeded ones can be cancelled.
func (s *Service) Delete(ctx context.Context, actor access.Actor, id uuid.UUID, seeded Treatment) (Effect, error) {
	return queries.Write(ctx, s.store, func(q *queries.Queries) (Effect, error) {
		schedule, err := lock(ctx, q, actor, id)
		if err != nil {
			return Effect{}, err
		}
		if err := seeded.clean(Keep, Cancel); err != nil {
			return Effect{}, err
		}
		effect, err := plan{Schedule: schedule}.treatSeeded(ctx, q, actor, seeded, schedule, time.Time{})
		if err != nil {
			return effect, err
		}
		return effect, q.DeleteSchedule(ctx, id)
	})
}

// Run creates the issue of one occurrence by hand: a skipped one, or with nil an extra one now.
func (s *Service) Run(ctx context.Context, actor access.Actor, id uuid.UUID, at *time.Time) (issues.Filed, error) {
	return queries.Write(ctx, s.store, func(q *queries.Queries) (filed issues.Filed, err error) {
		schedule, err := lock(ctx, q, actor, id)
		if err != nil {
			return filed, err
		}
		p, now, err := checked(ctx, q, Change{}, schedule)
		if err != nil {
			return filed, err
		}
		// Whole seconds make one issue of a double click.
		when := now.Truncate(time.Second)
		if at != nil {
			when = at.Truncate(time.Microsecond)
		}
		effect, err := p.create(ctx, q, actor.Name, []time.Time{when})
		if err != nil {
			return filed, err
		}
		logged, err := q.OccurrencesBetween(ctx, id, when, when)
		if err != nil {
			return filed, err
		}
		filed.New = effect.Created > 0
		filed.Issue, err = issues.Load(ctx, q, actor, *logged[0].IssueID)
		return filed, err
	})
}
