package queue

import (
	"context"
	"time"

	"github.com/google/uuid"

	"docket/queries"
)

// RenewLeases extends the leases of a worker's runs, and returns those that it still holds.
func (qu *Queue) RenewLeases(ctx context.Context, runs []uuid.UUID, lease time.Duration) ([]uuid.UUID, error) {
	return queries.Write(ctx, qu.store, func(q *queries.Queries) ([]uuid.UUID, error) {
		return q.RenewLeases(ctx, lease.Seconds(), runs)
	})
}

// Revoked returns the runs whose issues have been cancelled, changed or deleted.
func (qu *Queue) Revoked(ctx context.Context, runs []uuid.UUID) ([]uuid.UUID, error) {
	return queries.Read(ctx, qu.store, func(q *queries.Queries) ([]uuid.UUID, error) {
		return q.RevokedRuns(ctx, runs)
	})
}

// Sweep ends the runs that nobody is answering for, and repairs what races
// and open transactions have left behind.
func (qu *Queue) Sweep(ctx context.Context) error {
	if err := qu.store.Write(ctx, func(q *queries.Queries) error { return endAbandoned(ctx, q) }); err != nil {
		return err
	}
	const batch = 2000
	return qu.store.Write(ctx, func(q *queries.Queries) error {
		unsettled, err := q.UnsettledIssues(ctx)
		if err != nil {
			return err
		}
		if err := settle(ctx, q, unsettled); err != nil {
			return err
		}
		dependants, err := q.TakeRechecks(ctx, batch)
		if err != nil {
			return err
		}
		return forAny(ctx, dependants, q.RepairStates)
	})
}

func endAbandoned(ctx context.Context, q *queries.Queries) error {
	runs, err := q.LockAbandonedRuns(ctx)
	if err != nil || len(runs) == 0 {
		return err
	}
	endings := make([]Ending, len(runs))
	for i, run := range runs {
		result := Result{Outcome: queries.OutcomeExpired, Error: "The lease expired: whoever held the run stopped renewing it."}
		result.lapsed = run.AdapterType == queries.AdapterTypePull
		if run.Revoked {
			result = Result{Outcome: queries.OutcomeCancelled}
		} else if run.TimedOut {
			result = Result{Outcome: queries.OutcomeTimedOut, Error: "The agent did not finish the run within its timeout."}
		}
		endings[i] = Ending{run.ID, result}
	}
	return end(ctx, q, endings, (*queries.Queries).WakeWorkers)
}

// Patrol checks the stored state of the next few issues that have blockers,
// and returns where to go on. It catches what even the rechecks can miss: a
// blocker finished under a snapshot older than its edge.
func (qu *Queue) Patrol(ctx context.Context, after uuid.UUID) (uuid.UUID, error) {
	const batch = 1000
	return queries.Write(ctx, qu.store, func(q *queries.Queries) (uuid.UUID, error) {
		ids, err := q.DependantsAfter(ctx, after, batch)
		if err != nil {
			return after, err
		}
		var next uuid.UUID
		if len(ids) == batch {
			next = ids[batch-1]
		}
		return next, forAny(ctx, ids, q.RepairStates)
	})
}
