package queue

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/adapters"
	"docket/internal/fault"
	"docket/internal/input"
	"docket/internal/lifecycle"
	"docket/internal/settings"
	"docket/internal/transcript"
	"docket/internal/wire"
	"docket/queries"
)

// Renew extends the lease of a pulled run.
func (qu *Queue) Renew(ctx context.Context, actor access.Actor, id uuid.UUID) (Run, error) {
	return qu.changeRun(ctx, actor, id, func(q *queries.Queries, run queries.Run) error {
		if !adapters.Of(run.AdapterType).Pulls() && !run.Interrupted {
			return nil // it already lasts until its timeout
		}
		if run.Interrupted {
			return q.DetachRuns(ctx, []uuid.UUID{id}) // its agent has shown that it is at work
		}
		config, err := configOf(ctx, q, run.AgentID)
		if err != nil {
			return err
		}
		return q.RenewPulledRun(ctx, adapters.PullLease.Duration(config).Seconds(), id)
	})
}

// Finish ends a pulled or accepted run. The token, which the caller came with, is masked in its output.
func (qu *Queue) Finish(ctx context.Context, actor access.Actor, id uuid.UUID, verdict wire.Verdict, token string) (Run, error) {
	const day = 24 * 60 * 60
	if err := errors.Join(
		input.Choice("outcome", &verdict.Outcome, lifecycle.OutcomeSucceeded, lifecycle.OutcomeFailed, lifecycle.OutcomeLater),
		input.Range("retry_after_seconds", verdict.RetryAfterSeconds, 1, day),
	); err != nil {
		return Run{}, err
	}
	ending := Ending{RunID: id, Outcome: verdict.Outcome}
	if verdict.RetryAfterSeconds != nil {
		ending.RetryAfter = seconds(*verdict.RetryAfterSeconds)
	}
	return qu.changeRun(ctx, actor, id, func(q *queries.Queries, run queries.Run) error {
		if adapters.Of(run.AdapterType).RunsCommands {
			return fault.New(fault.Conflict, "A shell run ends when its command exits: 0 for succeeded, 75 for later.")
		}
		if err := saveSentOutput(ctx, q, run, verdict.Output, token); err != nil {
			return err
		}
		if err := endRuns(ctx, q, []Ending{ending}); err != nil {
			return err
		}
		return q.WakeWorkers(ctx)
	})
}

// saveSentOutput stores the text that an agent sent with its verdict.
func saveSentOutput(ctx context.Context, q *queries.Queries, run queries.Run, text, token string) error {
	if text == "" {
		return nil
	}
	config, err := configOf(ctx, q, run.AgentID)
	if err != nil {
		return err
	}
	output := transcript.New(token)
	output.Hide(adapters.Of(run.AdapterType).Known().Secrets(config)...)
	_, _ = output.Write([]byte(text))
	output.Close()
	return saveOutput(ctx, q, []Output{{RunID: run.ID, Update: output.Unsaved()}})
}

func configOf(ctx context.Context, q *queries.Queries, agent uuid.UUID) (settings.Values, error) {
	row, err := q.GetAgent(ctx, agent)
	return settings.Parse(row.Agent.AdapterConfig), err
}

// changeRun lets a run's own agent, or an owner, change it while it is live.
func (qu *Queue) changeRun(ctx context.Context, actor access.Actor, id uuid.UUID, change func(*queries.Queries, queries.Run) error) (Run, error) {
	return queries.Write(ctx, qu.store, func(q *queries.Queries) (Run, error) {
		run, err := findRun(ctx, q, actor, id)
		if err != nil {
			return Run{}, err
		}
		own := actor.IsAgent(&run.AgentID) && (actor.RunID == nil || *actor.RunID == id)
		if !own && !actor.Owner {
			return Run{}, fault.New(fault.Forbidden, "Only the agent that holds a run can renew or finish it.")
		}
		if err := q.LockRun(ctx, id); err != nil {
			return Run{}, err
		}
		locked, err := q.GetRun(ctx, id)
		if err != nil {
			return Run{}, err
		}
		if !locked.Live {
			return Run{}, fault.New(fault.Conflict, "This run is over: it was finished or cancelled, or its lease expired. Stop working on it.")
		}
		if err := change(q, locked.Run); err != nil {
			return Run{}, err
		}
		return findRun(ctx, q, actor, id)
	})
}
