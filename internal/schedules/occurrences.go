package schedules

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"docket/internal/issues"
	"docket/queries"
)

// withoutIssue drops the times, given in order, that already have an issue.
func (p plan) withoutIssue(ctx context.Context, q *queries.Queries, times []time.Time) ([]time.Time, error) {
	if len(times) == 0 {
		return nil, nil
	}
	logged, err := q.OccurrencesBetween(ctx, p.ID, times[0], times[len(times)-1])
	made := make(map[int64]bool, len(logged))
	for _, occurrence := range logged {
		made[occurrence.At.UnixMicro()] = occurrence.IssueID != nil
	}
	return slices.DeleteFunc(slices.Clone(times), func(at time.Time) bool { return made[at.UnixMicro()] }), err
}

// create makes an issue for each of the times that has none. The caller holds
// the schedule's lock, and issue and log entry are committed together.
func (p plan) create(ctx context.Context, q *queries.Queries, author string, times []time.Time) (Effect, error) {
	missing, err := p.withoutIssue(ctx, q, times)
	effect := Effect{Created: len(missing), Existing: len(times) - len(missing)}
	if err != nil || len(missing) == 0 {
		return effect, err
	}
	drafts := make([]issues.Draft, len(missing))
	for i, at := range missing {
		if drafts[i], err = p.draft(at, p.rule.Zone); err != nil {
			return effect, err
		}
	}
	filed, err := issues.Insert(ctx, q, p.CompanyID, author, drafts)
	if err != nil {
		return effect, err
	}
	ids := make([]uuid.UUID, len(filed))
	for i, issue := range filed {
		ids[i] = issue.ID
	}
	return effect, q.SaveOccurrences(ctx, queries.SaveOccurrencesParams{ScheduleID: p.ID, Ats: missing, IssueIDs: ids, Reasons: make([]string, len(ids))})
}

// skip logs why the times get no issue.
func (p plan) skip(ctx context.Context, q *queries.Queries, reason string, times ...time.Time) error {
	if len(times) == 0 {
		return nil
	}
	return q.SaveOccurrences(ctx, queries.SaveOccurrencesParams{
		ScheduleID: p.ID, Ats: times, IssueIDs: make([]uuid.UUID, len(times)), Reasons: slices.Repeat([]string{reason}, len(times)),
	})
}
