package queue

import (
	"context"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/agents"
	"docket/internal/issues"
	"docket/internal/paging"
	"docket/internal/wire"
	"docket/queries"
)

// Run is one attempt at an issue, or one tick of a scheduler agent.
type Run struct {
	wire.Run
	CompanyID uuid.UUID
	// Interrupted is true while the run waits, until its lease ends, for an agent that Docket lost touch with.
	Interrupted bool
	// OutputDeleted is true if retention has taken what the run printed.
	OutputDeleted bool
}

func runOf(row queries.Run) Run {
	return Run{
		Run: wire.Run{
			ID:             row.ID,
			IssueID:        row.IssueID,
			AgentID:        row.AgentID,
			Attempt:        row.Attempt,
			Outcome:        row.Outcome,
			ExitCode:       row.ExitCode,
			Error:          row.Error,
			StartedAt:      row.StartedAt,
			FinishedAt:     row.FinishedAt,
			LeaseExpiresAt: row.LeaseExpiresAt,
			DeadlineAt:     row.DeadlineAt,
		},
		CompanyID:     row.CompanyID,
		Interrupted:   row.Interrupted && row.Outcome == nil,
		OutputDeleted: row.OutputDeleted,
	}
}

func findRun(ctx context.Context, q *queries.Queries, actor access.Actor, id uuid.UUID) (Run, error) {
	row, err := q.GetRun(ctx, id)
	if err != nil {
		return Run{}, err
	}
	return runOf(row.Run), actor.Require(access.Read, row.Run.CompanyID)
}

// RunsOfIssue lists an issue's runs, newest first.
func (qu *Queue) RunsOfIssue(ctx context.Context, actor access.Actor, issue uuid.UUID, page paging.Request) (paging.Page[Run], error) {
	after, fetch, err := page.Open(paging.Key{Time: paging.Latest})
	if err != nil {
		return paging.Page[Run]{}, err
	}
	rows, err := queries.Read(ctx, qu.store, func(q *queries.Queries) ([]queries.Run, error) {
		if _, err := issues.Find(ctx, q, actor, access.Read, issue); err != nil {
			return nil, err
		}
		return q.RunsOfIssue(ctx, queries.RunsOfIssueParams{IssueID: issue, BeforeTime: after.Time, BeforeID: after.ID, PageSize: fetch})
	})
	runs := make([]Run, len(rows))
	for i, row := range rows {
		runs[i] = runOf(row)
	}
	return paging.Close(runs, fetch, func(r Run) paging.Key { return paging.Key{Time: r.StartedAt, ID: r.ID} }), err
}

// AgentRun is a run in an agent's list. A tick has no issue, so its number is zero.
type AgentRun struct {
	Run
	IssueNumber int64
	IssueTitle  string
}

// RunsOfAgent lists an agent's unfinished runs, then its latest finished ones.
func (qu *Queue) RunsOfAgent(ctx context.Context, actor access.Actor, agent uuid.UUID) ([]AgentRun, error) {
	const shown = 15
	rows, err := queries.Read(ctx, qu.store, func(q *queries.Queries) ([]queries.RunsOfAgentRow, error) {
		if _, err := agents.Find(ctx, q, actor, access.Read, agent); err != nil {
			return nil, err
		}
		return q.RunsOfAgent(ctx, agent, shown)
	})
	runs := make([]AgentRun, len(rows))
	for i, row := range rows {
		runs[i] = AgentRun{Run: runOf(row.Run), IssueNumber: row.IssueNumber, IssueTitle: row.IssueTitle}
	}
	return runs, err
}
