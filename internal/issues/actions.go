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
	"docket/queries"
)

// Action is a change that needs no values.
type Action string

// The actions.
const (
	Bump    Action = "bump"
	Lower   Action = "lower"
	RunNext Action = "run-next"
	Unpin   Action = "unpin"
	RunNow  Action = "run-now"
	Cancel  Action = "cancel"
	Retry   Action = "retry"
	Release Action = "release" // from blockers that failed or were cancelled
)

// Actions lists every action.
var Actions = []Action{Bump, Lower, RunNext, Unpin, RunNow, Cancel, Retry, Release}

// Do takes an action on an issue.
func (s *Service) Do(ctx context.Context, actor access.Actor, id uuid.UUID, action Action) (Issue, error) {
	return s.revise(ctx, actor, id, action == Bump, func(issue Issue) (Change, error) {
		if reason := action.refusal(issue.Status); reason != "" {
			return Change{}, fault.New(fault.Conflict, "#%d %s.", issue.Number, reason)
		}
		return action.change(issue), nil
	})
}

// Unfinished reports whether an issue with the status is waiting or running.
func Unfinished(status queries.Status) bool {
	return status == queries.StatusOpen || status == queries.StatusInProgress
}

func (a Action) refusal(status queries.Status) string {
	switch {
	case a == Retry && status == queries.StatusInProgress:
		return "is running"
	case a == Retry && status == queries.StatusOpen:
		return "is open already"
	case a != Retry && !Unfinished(status):
		return "has finished"
	}
	return ""
}

func (a Action) change(issue Issue) Change {
	level := slices.Index(Priorities, issue.Priority)
	switch a {
	case Bump:
		return Change{Priority: input.Some(Priorities[min(level+1, len(Priorities)-1)])}
	case Lower:
		return Change{Priority: input.Some(Priorities[max(level-1, 0)])}
	case RunNext, Unpin:
		return Change{Pinned: input.Some(a == RunNext)}
	case RunNow:
		return Change{DueAt: input.Some[*time.Time](nil)}
	case Cancel:
		return Change{Status: input.Some(queries.StatusCancelled)}
	case Retry:
		return Change{Status: input.Some(queries.StatusOpen)}
	case Release:
		issue.Blockers = slices.DeleteFunc(slices.Clone(issue.Blockers), DeadEnd)
		return Change{BlockedBy: input.Some(issue.BlockedBy())}
	}
	return Change{}
}

// DeadEnd reports whether a blocker will never be done unless someone reopens it.
func DeadEnd(blocker Link) bool {
	return blocker.State == queries.StateFailed || blocker.State == queries.StateCancelled
}

// Trial files an issue that tests an agent: first in line, tried once, and with no rest to wait out.
func (s *Service) Trial(ctx context.Context, actor access.Actor, agentID uuid.UUID) (Issue, error) {
	return queries.Write(ctx, s.store, func(q *queries.Queries) (Issue, error) {
		agent, err := agents.Find(ctx, q, actor, access.Administer, agentID)
		if err != nil {
			return Issue{}, err
		}
		filed, err := Insert(ctx, q, agent.CompanyID, actor.Name, []Draft{{
			Title: "Test run", Description: "This is a test of the agent's set-up. Reply with one line, and change nothing.",
			Priority: queries.PriorityMedium, Status: queries.StatusOpen, AssignedAgentID: &agentID, MaxAttempts: 1,
		}})
		if err != nil {
			return Issue{}, err
		}
		if err := edit(ctx, q, actor, filed[0].Issue, RunNext.change(filed[0].Issue)); err != nil {
			return Issue{}, err
		}
		if err := agents.Wake(ctx, q, agentID); err != nil {
			return Issue{}, err
		}
		return Load(ctx, q, actor, filed[0].ID)
	})
}
