package schedules

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/fault"
	"docket/internal/input"
	"docket/internal/issues"
	"docket/internal/words"
	"docket/queries"
)

// Treatment is what a change to a schedule does to its seeded issues that have not started.
type Treatment string

// The treatments.
const (
	Keep   Treatment = "keep"
	Update Treatment = "update"
	Cancel Treatment = "cancel"
)

func (t *Treatment) clean(allowed ...Treatment) error {
	*t = cmp.Or(*t, Keep)
	return input.Choice("seeded", t, allowed...)
}

// CountSeeded counts a schedule's seeded issues that have not started.
func (s *Service) CountSeeded(ctx context.Context, actor access.Actor, id uuid.UUID) (int, error) {
	return queries.Read(ctx, s.store, func(q *queries.Queries) (int, error) {
		if _, err := find(ctx, q, actor, access.Read, id); err != nil {
			return 0, err
		}
		seeded, err := q.SeededIssues(ctx, id)
		return len(seeded), err
	})
}

// treatSeeded cancels the seeded issues, or brings them in line with the plan:
// those that its rule still has are rewritten, and the rest move to its new times.
func (p plan) treatSeeded(ctx context.Context, q *queries.Queries, actor access.Actor, treatment Treatment, before Schedule, now time.Time) (effect Effect, err error) {
	if err := treatment.clean(Keep, Update, Cancel); err != nil || treatment == Keep {
		return effect, err
	}
	seeded, err := q.SeededIssues(ctx, p.ID)
	if err != nil || len(seeded) == 0 {
		return effect, err
	}
	if err := q.ActAs(ctx, actor.Name); err != nil {
		return effect, err
	}

	retimed := treatment == Update && !p.sameTiming(before)
	var times []time.Time
	if retimed {
		if times, err = p.retime(seeded[len(seeded)-1].At, now); err != nil {
			return effect, err
		}
	}
	wanted := make(map[int64]bool, len(times))
	for _, at := range times {
		wanted[at.UnixMicro()] = true
	}

	var rewrites []queries.RetitleIssueParams
	var cancelled []uuid.UUID
	var freed []time.Time
	for _, issue := range seeded {
		if treatment == Cancel || retimed && issue.At.After(now) && !wanted[issue.At.UnixMicro()] {
			cancelled, freed = append(cancelled, issue.ID), append(freed, issue.At)
			continue
		}
		draft, err := p.draft(issue.At, p.rule.Zone)
		if err != nil {
			return effect, err
		}
		rewrites = append(rewrites, queries.RetitleIssueParams{
			ID: issue.ID, Title: draft.Title, Description: draft.Description, Priority: draft.Priority, AssignedAgentID: draft.AssignedAgentID,
		})
	}
	q.RetitleIssue(ctx, rewrites).Exec(func(_ int, rowErr error) { err = cmp.Or(err, rowErr) })
	if err != nil {
		return effect, err
	}
	// The cancelled occurrences are freed, so that they can be seeded afresh.
	if err := errors.Join(q.CancelWaitingIssues(ctx, cancelled), q.DeleteOccurrences(ctx, p.ID, freed)); err != nil {
		return effect, err
	}
	effect, err = p.create(ctx, q, actor.Name, times)
	return Effect{Created: effect.Created, Updated: len(rewrites), Cancelled: len(cancelled)}, err
}

// retime returns the plan's occurrences from now to the end of the last seeded day.
func (p plan) retime(last, now time.Time) ([]time.Time, error) {
	year, month, day := last.In(p.rule.Zone).Date()
	end := time.Date(year, month, day+1, 0, 0, 0, 0, p.rule.Zone)
	var times []time.Time
	for at := range p.after(p.rule, now) {
		if !at.Before(end) {
			break
		}
		if times = append(times, at); len(times) > issues.MaxBatch {
			return nil, fault.Field("seeded", "The new rule fires more than %s times in the seeded days. Cancel those issues instead.", words.Number(issues.MaxBatch))
		}
	}
	return times, nil
}
