package api

import (
	"context"
	"net/http"
	"time"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/issues"
	"docket/internal/queue"
	"docket/queries"
)

// Run is one attempt at an issue.
type Run struct {
	ID             uuid.UUID        `json:"id"`
	IssueID        *uuid.UUID       `json:"issue_id" nullable:"true"`
	AgentID        uuid.UUID        `json:"agent_id"`
	Attempt        int32            `json:"attempt"`
	Outcome        *queries.Outcome `json:"outcome" doc:"succeeded, failed, later, timed_out, expired, cancelled or handed_back. Null while it runs."`
	ExitCode       *int32           `json:"exit_code"`
	Error          string           `json:"error"`
	StartedAt      time.Time        `json:"started_at"`
	FinishedAt     *time.Time       `json:"finished_at"`
	LeaseExpiresAt time.Time        `json:"lease_expires_at"`
	DeadlineAt     time.Time        `json:"deadline_at" doc:"When it times out."`
}

func runOf(r queries.Run) Run {
	return Run{r.ID, r.IssueID, r.AgentID, r.Attempt, r.Outcome, r.ExitCode, r.Error, r.StartedAt, r.FinishedAt, r.LeaseExpiresAt, r.DeadlineAt}
}

// RunWithOutput is a run and what it printed.
type RunWithOutput struct {
	Run
	Output string `json:"output"`
}

// Claim is an issue and its run. Without one the answer is 204.
type Claim struct {
	Issue *issues.Brief `json:"issue"`
	Run   *Run          `json:"run"`
}

func (c Claim) status() int {
	if c.Run == nil {
		return http.StatusNoContent
	}
	return http.StatusOK
}

type claimBody struct {
	WaitSeconds int32 `json:"wait_seconds" doc:"How long to wait for an issue, up to 300. Default 0."`
}

func (h *handlers) routeRuns() {
	route(h, "POST /agents/me/claim", "claim", "Claim the next issue, as a pull agent", h.claim, http.StatusOK, http.StatusNoContent)
	route(h, "GET /issues/{id}/runs", "list-runs", "List an issue's runs, newest first", func(ctx context.Context, c call, in pageQuery) (List[Run], error) {
		page, err := h.Queue.RunsOfIssue(ctx, c.actor, c.id, in.request())
		return listOf(page, runOf), err
	})
	route(h, "GET /runs/{id}", "get-run", "Get a run with its output", func(ctx context.Context, c call, _ none) (RunWithOutput, error) {
		run, err := h.Queue.Run(ctx, c.actor, c.id, queue.WholeOutput)
		return RunWithOutput{runOf(run.Run), run.Output}, err
	})
	route(h, "POST /runs/{id}/renew", "renew-run", "Extend a run's lease", h.renew)
	route(h, "POST /runs/{id}/finish", "finish-run", "End a pulled or accepted run", h.finish)
}

func (h *handlers) claim(ctx context.Context, c call, in claimBody) (Claim, error) {
	// A long poll can outlast its token.
	recheck := func() (access.Actor, error) { return h.Accounts.ByToken(ctx, c.token) }
	pulled, err := h.Queue.Pull(ctx, recheck, in.WaitSeconds)
	if pulled == nil {
		return Claim{}, err
	}
	return Claim{issues.BriefOf(pulled.Issue, pulled.Comments), new(runOf(pulled.Run))}, err
}

func (h *handlers) renew(ctx context.Context, c call, _ none) (Run, error) {
	run, err := h.Queue.Renew(ctx, c.actor, c.id)
	return runOf(run), err
}

func (h *handlers) finish(ctx context.Context, c call, in queue.Verdict) (Run, error) {
	run, err := h.Queue.Finish(ctx, c.actor, c.id, in, c.token)
	return runOf(run), err
}
