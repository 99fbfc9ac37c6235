package issues

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/agents"
	"docket/internal/fault"
	"docket/internal/input"
	"docket/internal/lifecycle"
	"docket/internal/priority"
	"docket/queries"
)

// Do takes an action on an issue.
func (s *Service) Do(ctx context.Context, actor access.Actor, id uuid.UUID, action lifecycle.Action) (Issue, error) {
	return s.DoAsSeen(ctx, actor, id, action, "")
}

// DoAsSeen is Do for a person who was shown the issue at some priority. A bump or a
// lowering goes from that level, so it moves the issue once however often it is sent.
func (s *Service) DoAsSeen(ctx context.Context, actor access.Actor, id uuid.UUID, action lifecycle.Action, seen priority.Level) (Issue, error) {
	mayEdit := func(issue Issue) error {
		if action == lifecycle.Bump && actor.IsAgent(issue.AssignedAgentID) {
			return nil
		}
		return actor.Require(access.Edit, issue.CompanyID)
	}
	return s.revise(ctx, actor, id, mayEdit, func(issue Issue) (Change, error) {
		if reason := issue.State.Refusal(action); reason != "" {
			return Change{}, fault.New(fault.Conflict, "#%d %s.", issue.Number, reason)
		}
		change := changeOf(action, issue)
		if change.Priority.Set && seen != "" && seen != issue.Priority {
			return Change{}, nil
		}
		return change, nil
	})
}

// changeOf returns what an action does to an issue.
func changeOf(action lifecycle.Action, issue Issue) Change {
	switch action {
	case lifecycle.Bump:
		return Change{Priority: input.Some(issue.Priority.Raised())}
	case lifecycle.Lower:
		return Change{Priority: input.Some(issue.Priority.Lowered())}
	case lifecycle.RunNext, lifecycle.Unpin:
		return Change{Pinned: input.Some(action == lifecycle.RunNext)}
	case lifecycle.RunNow:
		return Change{DueAt: input.Some[*time.Time](nil)}
	case lifecycle.Cancel:
		return Change{Status: input.Some(lifecycle.StatusCancelled)}
	case lifecycle.Retry:
		return Change{Status: input.Some(lifecycle.StatusOpen)}
	case lifecycle.Release:
		var kept []uuid.UUID
		for _, blocker := range issue.Blockers {
			if !blocker.State.DeadEnd() {
				kept = append(kept, blocker.ID)
			}
		}
		return Change{BlockedBy: input.Some(kept)}
	default:
		return Change{}
	}
}

// Stuck reports whether the issue waits for a blocker that failed or was cancelled.
func (i Issue) Stuck() bool {
	return slices.ContainsFunc(i.Blockers, func(blocker Link) bool { return blocker.State.DeadEnd() })
}

// Trial files an issue that tests an agent: first in line, tried once, and with no rest to wait out.
// The key, which may be empty, is its idempotency key.
func (s *Service) Trial(ctx context.Context, actor access.Actor, agentID uuid.UUID, key string) (Issue, error) {
	return queries.Write(ctx, s.store, func(q *queries.Queries) (Issue, error) {
		agent, err := agents.Find(ctx, q, actor, access.Administer, agentID)
		if err != nil {
			return Issue{}, err
		}
		draft := Draft{
			Title:           "Test run",
			Description:     "This is a test of the agent's set-up. Reply with one line, and change nothing.",
			AssignedAgentID: &agentID,
			IdempotencyKey:  key,
		}
		if err := draft.Clean(); err != nil {
			return Issue{}, err
		}
		filed, err := Insert(ctx, q, agent.CompanyID, actor.Name, []Draft{draft})
		if err != nil {
			return Issue{}, err
		}
		trial := filed[0]
		if !trial.New {
			return trial.Issue, nil
		}
		if err := q.LimitAttempts(ctx, trial.ID, new(int32(1))); err != nil {
			return Issue{}, err
		}
		if err := edit(ctx, q, actor, trial.Issue, changeOf(lifecycle.RunNext, trial.Issue)); err != nil {
			return Issue{}, err
		}
		if err := agents.Wake(ctx, q, agentID); err != nil {
			return Issue{}, err
		}
		return Load(ctx, q, actor, trial.ID)
	})
}
