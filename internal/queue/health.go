package queue

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"docket/queries"
)

const (
	failuresBeforeRest = 5
	firstRest          = time.Minute
	longestRest        = 30 * time.Minute
	defaultRetryAfter  = time.Minute
)

// judge updates the health of each agent that had trouble, from its results in
// the order they came. It returns the others that succeeded, to be forgiven.
func judge(ctx context.Context, q *queries.Queries, results map[uuid.UUID][]Result) (well []uuid.UUID, err error) {
	var troubled []uuid.UUID
	for agent, list := range results {
		if slices.ContainsFunc(list, Result.troubling) {
			troubled = append(troubled, agent)
		} else if slices.ContainsFunc(list, func(r Result) bool { return r.Outcome == queries.OutcomeSucceeded }) {
			well = append(well, agent)
		}
	}
	// One order for everyone, so that two workers do not deadlock.
	slices.SortFunc(troubled, func(a, b uuid.UUID) int { return bytes.Compare(a[:], b[:]) })
	for _, agent := range troubled {
		row, err := q.LockAgentHealth(ctx, agent)
		if errors.Is(err, pgx.ErrNoRows) {
			continue // the agent was deleted
		} else if err != nil {
			return nil, err
		}
		h := health(row)
		for _, result := range results[agent] {
			h.apply(result)
		}
		if err := q.SetAgentHealth(ctx, queries.SetAgentHealthParams{
			AgentID: agent, Failures: h.Failures, Rests: h.Rests, RestingUntil: h.RestingUntil, RateLimited: h.RateLimited,
		}); err != nil {
			return nil, err
		}
	}
	return well, nil
}

// troubling leaves out a worker's expired lease, which says more of the worker than of the agent.
func (r Result) troubling() bool {
	return r.lapsed || r.Outcome == queries.OutcomeFailed || r.Outcome == queries.OutcomeTimedOut || r.Outcome == queries.OutcomeLater
}

type health queries.LockAgentHealthRow

func (h *health) apply(result Result) {
	switch {
	case result.Outcome == queries.OutcomeSucceeded:
		h.Failures, h.Rests = 0, 0
		if !h.RateLimited {
			h.RestingUntil = nil
		}
	case result.Outcome == queries.OutcomeLater:
		until := h.Now.Add(cmp.Or(result.RetryAfter, defaultRetryAfter))
		if h.RestingUntil == nil || until.After(*h.RestingUntil) {
			h.RestingUntil, h.RateLimited = &until, true
		}
	case result.troubling():
		h.Failures++
		// Runs that were under way when a rest began do not lengthen it.
		if resting := h.RestingUntil != nil && h.RestingUntil.After(h.Now); h.Failures >= failuresBeforeRest && !resting {
			h.RestingUntil, h.RateLimited = new(h.Now.Add(min(firstRest<<min(h.Rests, 5), longestRest))), false
			h.Rests++
		}
	}
}
