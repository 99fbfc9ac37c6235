package queue

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/fault"
	"docket/internal/input"
	"docket/queries"
)

// MaxWaitSeconds limits a long poll.
const MaxWaitSeconds = 300

// Pulled is an issue that a pull agent has claimed.
type Pulled struct {
	Issue    *queries.Issue
	Comments []queries.Comment
	Run      queries.Run
}

// Pull claims the next issue of the pull agent that asks, waiting up to the
// given time for one. It returns nil if there is none. Who asks is looked up
// before every try.
func (qu *Queue) Pull(ctx context.Context, who func() (access.Actor, error), waitSeconds int32) (*Pulled, error) {
	if err := input.Range("wait_seconds", &waitSeconds, 0, MaxWaitSeconds); err != nil {
		return nil, err
	}
	giveUp := time.After(seconds(waitSeconds))
	var ready <-chan struct{}
	for {
		actor, err := who()
		if err != nil {
			return nil, err
		}
		if actor.AgentID == nil || actor.RunID != nil {
			return nil, fault.New(fault.Forbidden, "Only a pull agent's own token can claim. Make one on the agent's page.")
		}
		if ready == nil && waitSeconds > 0 {
			var leave func()
			ready, leave = qu.watch(*actor.AgentID)
			defer leave()
		}
		claimed, err := qu.attempt(ctx, claim{puller: actor.AgentID, slots: 1}, (*claim).pull)
		if err != nil {
			return nil, err
		}
		for _, start := range claimed.Starts {
			row, err := qu.store.GetRun(ctx, start.RunID)
			return &Pulled{start.Issue, start.Comments, row.Run}, err
		}
		if waitSeconds == 0 {
			return nil, nil
		}
		select {
		case <-giveUp:
			return nil, nil
		case <-ctx.Done():
			return nil, nil
		case <-qu.listener.Stopped():
			return nil, nil
		case <-time.After(claimed.Again):
		case <-ready:
		}
	}
}

func (c *claim) pull(ctx context.Context) error {
	row, err := c.q.GetAgent(ctx, *c.puller)
	if err != nil {
		return err
	}
	agent := row.Agent
	if agent.AdapterType != queries.AdapterTypePull {
		return fault.New(fault.Forbidden, "Docket starts the runs of %s itself. Only a pull agent claims.", agent.Name)
	}
	c.Again = time.Hour // the lookout minds what falls due
	if ready, err := c.q.AgentsWithReady(ctx, []uuid.UUID{agent.ID}); err != nil || len(ready) == 0 {
		return err
	}
	if err := c.q.Together(ctx, func(q *queries.Queries) {
		_ = q.AwaitCompany(ctx, agent.CompanyID)
		c.lockCompanies(ctx, q, &agent.CompanyID)
	}); err != nil {
		return err
	}
	if err := c.run(ctx); err != nil || len(c.Starts) > 0 {
		return err
	}
	if co := c.companies[agent.CompanyID]; co == nil || co.Room > 0 {
		return nil // a pause or its own limits hold it back
	}
	// The company's room is kept for it when its turn comes, so it had better look again soon.
	c.againIn(200 * time.Millisecond)
	return c.q.MarkAsking(ctx, agent.ID)
}

// Renew extends the lease of a pulled run.
func (qu *Queue) Renew(ctx context.Context, actor access.Actor, id uuid.UUID) (queries.Run, error) {
	return qu.changeRun(ctx, actor, id, func(q *queries.Queries, run queries.Run) error {
		if run.AdapterType != queries.AdapterTypePull {
			return nil // it already lasts until its timeout
		}
		return q.RenewPulledRun(ctx, id)
	})
}

// Verdict is an agent's own account of how its run ended.
type Verdict struct {
	Outcome           queries.Outcome `json:"outcome" required:"true" enum:"succeeded,failed,later" doc:"failed spends an attempt; later spends none and rests the agent."`
	Output            string          `json:"output" doc:"What the run produced. The first and last 512 KB are kept."`
	RetryAfterSeconds *int32          `json:"retry_after_seconds" doc:"With later: how long to rest. Default 60."`
}

// Finish ends a pulled or accepted run. The token, which the caller came with, is masked in its output.
func (qu *Queue) Finish(ctx context.Context, actor access.Actor, id uuid.UUID, verdict Verdict, token string) (queries.Run, error) {
	if err := errors.Join(
		input.Choice("outcome", &verdict.Outcome, queries.OutcomeSucceeded, queries.OutcomeFailed, queries.OutcomeLater),
		input.Range("retry_after_seconds", verdict.RetryAfterSeconds, 1, 86400),
	); err != nil {
		return queries.Run{}, err
	}
	return qu.changeRun(ctx, actor, id, func(q *queries.Queries, run queries.Run) error {
		if run.AdapterType == queries.AdapterTypeShell {
			return fault.New(fault.Conflict, "A shell run ends when its command exits: 0 for succeeded, 75 for later.")
		}
		if err := appendOutput(ctx, q, run, verdict.Output, token); err != nil {
			return err
		}
		result := Result{Outcome: verdict.Outcome, RetryAfter: seconds(*cmp.Or(verdict.RetryAfterSeconds, new(int32)))}
		return end(ctx, q, []Ending{{id, result}}, (*queries.Queries).WakeWorkers)
	})
}

// changeRun lets a run's own agent, or an owner, change it while it is live.
func (qu *Queue) changeRun(ctx context.Context, actor access.Actor, id uuid.UUID, change func(*queries.Queries, queries.Run) error) (queries.Run, error) {
	return queries.Write(ctx, qu.store, func(q *queries.Queries) (queries.Run, error) {
		row, err := findRun(ctx, q, actor, id)
		if err != nil {
			return queries.Run{}, err
		}
		own := actor.IsAgent(&row.Run.AgentID) && (actor.RunID == nil || *actor.RunID == id)
		if !own && !actor.Owner {
			return queries.Run{}, fault.New(fault.Forbidden, "Only the agent that holds a run can renew or finish it.")
		}
		if err := q.LockRun(ctx, id); err != nil {
			return queries.Run{}, err
		}
		if row, err = q.GetRun(ctx, id); err != nil {
			return queries.Run{}, err
		}
		if !row.Live {
			return queries.Run{}, fault.New(fault.Conflict, "This run is over: it was finished or cancelled, or its lease expired. Stop working on it.")
		}
		if err := change(q, row.Run); err != nil {
			return queries.Run{}, err
		}
		row, err = q.GetRun(ctx, id)
		return row.Run, err
	})
}
