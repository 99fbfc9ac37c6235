package schedules

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"docket/internal/fault"
	"docket/internal/words"
	"docket/queries"
)

const (
	// maxCatchUp is how many missed occurrences are created or logged one by one.
	maxCatchUp = 1000
	// An occurrence less late than this has not been missed.
	lateness = time.Minute
	author   = "Schedule"
)

// Fire creates the issues of standing schedules that are due. Each schedule
// has its own transaction, so one that fails holds up no other.
func (s *Service) Fire(ctx context.Context) error {
	failed := []uuid.UUID{}
	var errs []error
	for {
		var id uuid.UUID
		err := s.store.Write(ctx, func(q *queries.Queries) error {
			due, err := q.LockDueSchedule(ctx, failed)
			if err != nil {
				return err
			}
			id = due.Schedule.ID
			return fire(ctx, q, Schedule{due.Schedule}, due.Now)
		})
		switch {
		case id == uuid.Nil && errors.Is(err, pgx.ErrNoRows):
			return errors.Join(errs...)
		case id == uuid.Nil:
			return err
		case err != nil:
			failed, errs = append(failed, id), append(errs, fmt.Errorf("schedule %s: %w", id, err))
		}
	}
}

func fire(ctx context.Context, q *queries.Queries, s Schedule, now time.Time) error {
	p, err := Change{}.plan(s, now)
	if err != nil {
		// Only SQL can store such a schedule. It stays paused until someone repairs it.
		reason := "Error, so the schedule was paused: " + fault.Of(err).Error()
		return errors.Join(plan{Schedule: s}.skip(ctx, q, reason, *s.NextAt), q.AdvanceSchedule(ctx, s.NextAt, true, s.ID))
	}
	due, err := p.due(ctx, q, now, "No worker was running")
	if err != nil {
		return err
	}

	missed := 0
	for missed < len(due) && now.Sub(due[missed]) >= lateness {
		missed++
	}
	switch p.CatchUp {
	case queries.CatchUpAll:
		missed = 0
	case queries.CatchUpLatest:
		missed = min(missed, max(len(due)-1, 0))
	case queries.CatchUpNone:
	}
	if err := p.skip(ctx, q, fmt.Sprintf("No worker was running, and catch-up is %q.", p.CatchUp), due[:missed]...); err != nil {
		return err
	}
	if due = due[missed:]; p.Overlap == queries.OverlapSkip && len(due) > 0 {
		busy, err := q.PreviousIssueUnfinished(ctx, p.ID, due[0])
		if err != nil {
			return err
		}
		allowed := 1
		if busy {
			allowed = 0
		}
		if err := p.skip(ctx, q, "The previous issue was still unfinished.", due[allowed:]...); err != nil {
			return err
		}
		due = due[:allowed]
	}
	if _, err := p.create(ctx, q, author, due); err != nil {
		return err
	}
	return q.AdvanceSchedule(ctx, p.nextAfter(p.rule, now), false, p.ID)
}

// due returns the newest occurrences that have come and not been handled.
// Any older ones share one entry in the log, which begins with the excuse.
func (p plan) due(ctx context.Context, q *queries.Queries, now time.Time, excuse string) ([]time.Time, error) {
	if p.NextAt == nil {
		return nil, nil
	}
	var due []time.Time
	var oldest time.Time
	older := 0
	for at := range p.after(p.rule, p.NextAt.Add(-time.Microsecond)) {
		if at.After(now) {
			break
		}
		if due = append(due, at); len(due) > maxCatchUp {
			if older++; older == 1 {
				oldest = due[0]
			}
			due = due[1:]
		}
	}
	if older == 0 {
		return due, nil
	}
	return due, p.skip(ctx, q, fmt.Sprintf("%s for %s from this one on, too many to list.", excuse, words.Count(older, "occurrence")), oldest)
}

// skipPaused logs what fell due during a pause.
func (p plan) skipPaused(ctx context.Context, q *queries.Queries, now time.Time) error {
	const excuse = "The schedule was paused"
	due, err := p.due(ctx, q, now, excuse)
	if err != nil {
		return err
	}
	return p.skip(ctx, q, excuse+".", due...)
}
