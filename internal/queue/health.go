package queue

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"docket/internal/events"
	"docket/internal/gate"
	"docket/internal/lifecycle"
	"docket/queries"
)

// updateHealth saves the health of each agent that had trouble. It returns the
// others that succeeded, whose health one statement can restore together.
func updateHealth(ctx context.Context, q *queries.Queries, byAgent map[uuid.UUID][]Ending) (untroubled []uuid.UUID, err error) {
	var troubled []uuid.UUID
	for agent, endings := range byAgent {
		switch {
		case slices.ContainsFunc(endings, Ending.troubling):
			troubled = append(troubled, agent)
		case slices.ContainsFunc(endings, Ending.succeeded):
			untroubled = append(untroubled, agent)
		}
	}
	// One order for everyone, so that two workers do not deadlock.
	slices.SortFunc(troubled, func(a, b uuid.UUID) int { return bytes.Compare(a[:], b[:]) })
	for _, agent := range troubled {
		if err := recordTrouble(ctx, q, agent, byAgent[agent]); err != nil {
			return nil, err
		}
	}
	return untroubled, nil
}

func (e Ending) succeeded() bool { return e.Outcome == lifecycle.OutcomeSucceeded }

// troubling leaves out a worker's expired lease, which says more of the worker than of the agent.
func (e Ending) troubling() bool {
	switch e.Outcome {
	case lifecycle.OutcomeFailed, lifecycle.OutcomeTimedOut, lifecycle.OutcomeLater:
		return true
	default:
		return e.ownLease
	}
}

// recordTrouble applies an agent's endings to its health, in the order in which they came.
func recordTrouble(ctx context.Context, q *queries.Queries, agent uuid.UUID, endings []Ending) error {
	row, err := q.LockAgentHealth(ctx, agent)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil // the agent was deleted
	} else if err != nil {
		return err
	}
	health := gate.Health{Failures: row.Failures, Rests: row.Rests, RestingUntil: row.RestingUntil, RateLimited: row.RateLimited}
	for _, ending := range endings {
		switch {
		case ending.succeeded():
			health.Succeeded()
		case ending.Outcome == lifecycle.OutcomeLater:
			health.AskedToWait(row.Now, ending.RetryAfter)
		case ending.troubling():
			health.Failed(row.Now)
		}
	}
	err = q.SetAgentHealth(ctx, queries.SetAgentHealthParams{
		AgentID:      agent,
		Failures:     health.Failures,
		Rests:        health.Rests,
		RestingUntil: health.RestingUntil,
		RateLimited:  health.RateLimited,
	})
	if firstRest := row.Rests == 0 && health.Rests > 0; err != nil || !firstRest {
		return err
	}
	resting, err := q.GetAgent(ctx, agent)
	if err != nil {
		return err
	}
	return events.Record(ctx, q, events.Event{
		Kind:    events.AgentResting,
		Actor:   events.Docket,
		Company: &resting.Agent.CompanyID,
		Subject: resting.Agent.Name,
		New:     events.Time(health.RestingUntil),
	})
}
