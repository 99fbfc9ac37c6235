package queue

import (
	"context"
	"math"
	"math/rand/v2"
	"time"

	"github.com/google/uuid"

	"docket/queries"
)

// Result is how a run ended.
type Result struct {
	Outcome    queries.Outcome
	ExitCode   *int32
	Error      string
	RetryAfter time.Duration // with "later"; zero means the default

	lapsed bool // a pull agent let its own lease expire
}

// Ending is the result of a particular run.
type Ending struct {
	RunID uuid.UUID
	Result
}

// Report is what a worker has to tell, saved all at once.
type Report struct {
	Output  []Output
	Endings []Ending
	// Accepted runs go on elsewhere until their agent finishes them.
	Accepted []uuid.UUID
}

// Report saves a worker's report. The result of a run that has already ended is ignored.
func (qu *Queue) Report(ctx context.Context, report Report) error {
	return qu.store.Write(ctx, func(q *queries.Queries) error {
		if err := saveOutput(ctx, q, report.Output); err != nil {
			return err
		}
		if len(report.Accepted) > 0 {
			if err := q.DetachRuns(ctx, report.Accepted); err != nil {
				return err
			}
		}
		return end(ctx, q, report.Endings, (*queries.Queries).Commit)
	})
}

// keptTickRuns is how many runs without an issue a scheduler agent keeps.
const keptTickRuns = 100

// end closes runs, and applies what follows for their issues and agents.
// The last statement shares a round trip with those that follow success.
func end(ctx context.Context, q *queries.Queries, endings []Ending, last func(*queries.Queries, context.Context) error) error {
	closed, err := closeRuns(ctx, q, endings)
	if err != nil {
		return err
	}
	var succeeded, unfinished, cancelled []uuid.UUID
	results := make(map[uuid.UUID][]Result, len(closed))
	for _, ending := range endings {
		run, ok := closed[ending.RunID]
		if !ok {
			continue
		}
		results[run.AgentID] = append(results[run.AgentID], ending.Result)
		switch {
		case run.IssueID == nil:
			if err := q.PruneTickRuns(ctx, run.AgentID, keptTickRuns); err != nil {
				return err
			}
		case ending.Outcome == queries.OutcomeSucceeded:
			succeeded = append(succeeded, *run.IssueID)
		case ending.Outcome == queries.OutcomeCancelled:
			cancelled = append(cancelled, *run.IssueID)
		default:
			unfinished = append(unfinished, *run.IssueID)
		}
	}
	if err := forAny(ctx, cancelled, q.DeleteRunsOfDeletedIssues); err != nil {
		return err
	}
	if err := settle(ctx, q, unfinished); err != nil {
		return err
	}
	well, err := judge(ctx, q, results)
	if err != nil {
		return err
	}
	return q.Together(ctx, func(q *queries.Queries) {
		_ = forAny(ctx, succeeded, q.CompleteIssues)
		_ = forAny(ctx, well, q.ForgiveAgents)
		_ = last(q, ctx)
	})
}

// forAny spares the statement when there is nothing for it to do.
func forAny(ctx context.Context, ids []uuid.UUID, statement func(context.Context, []uuid.UUID) error) error {
	if len(ids) == 0 {
		return nil
	}
	return statement(ctx, ids)
}

// closeRuns takes one statement for each distinct result, and returns the runs that were still open.
func closeRuns(ctx context.Context, q *queries.Queries, endings []Ending) (map[uuid.UUID]queries.EndRunsRow, error) {
	type kind struct {
		outcome queries.Outcome
		exit    int64
		message string
	}
	groups := make(map[kind]*queries.EndRunsParams)
	for _, ending := range endings {
		key := kind{ending.Outcome, math.MinInt64, ending.Error}
		if ending.ExitCode != nil {
			key.exit = int64(*ending.ExitCode)
		}
		if groups[key] == nil {
			groups[key] = &queries.EndRunsParams{Outcome: ending.Outcome, ExitCode: ending.ExitCode, Error: ending.Error}
		}
		groups[key].IDs = append(groups[key].IDs, ending.RunID)
	}
	closed := make(map[uuid.UUID]queries.EndRunsRow, len(endings))
	for _, group := range groups {
		rows, err := q.EndRuns(ctx, *group)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			closed[row.ID] = row
		}
	}
	return closed, nil
}

// settle moves on the issues whose runs have ended. One that someone's
// transaction holds is left for the sweep.
func settle(ctx context.Context, q *queries.Queries, ids []uuid.UUID) error {
	if len(ids) == 0 {
		return nil
	}
	locked, err := q.LockRunningIssues(ctx, ids)
	if err != nil {
		return err
	}
	issues, err := q.LatestOutcomes(ctx, locked)
	if err != nil {
		return err
	}
	var done, failed, returned []uuid.UUID
	for _, issue := range issues {
		switch queries.Outcome(issue.Outcome) {
		case queries.OutcomeSucceeded:
			done = append(done, issue.ID)
		case queries.OutcomeLater, queries.OutcomeHandedBack, queries.OutcomeCancelled:
			returned = append(returned, issue.ID)
		case queries.OutcomeFailed, queries.OutcomeTimedOut, queries.OutcomeExpired:
			if issue.Attempts >= issue.MaxAttempts {
				failed = append(failed, issue.ID)
			} else if err := q.RetryIssue(ctx, retryDelay(issue.Attempts).Seconds(), issue.ID); err != nil {
				return err
			}
		}
	}
	if err := forAny(ctx, done, q.CompleteIssues); err != nil {
		return err
	}
	if err := forAny(ctx, failed, q.FailIssues); err != nil {
		return err
	}
	return forAny(ctx, returned, q.HandBackIssues)
}

// retryDelay is 5 s, 20 s, 80 s and so on up to an hour, give or take a fifth.
func retryDelay(attempts int32) time.Duration {
	seconds := min(5*math.Pow(4, float64(attempts-1)), 3600)
	return time.Duration(seconds * (0.8 + 0.4*rand.Float64()) * float64(time.Second))
}
