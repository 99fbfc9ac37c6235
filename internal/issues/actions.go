package issues

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"docket/internal/access"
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

// Trial files an issue that tests an agent: first in line, and tried once.
func (s *Service) Trial(ctx context.Context, actor access.Actor, company, agent uuid.UUID) (Issue, error) {
	filed, err := s.Create(ctx, actor, company, Draft{
		Title: "Test run", Description: "This is a test of the agent's set-up. Reply with one line, and change nothing.",
		AssignedAgentID: &agent, MaxAttempts: 1,
	})
	if err != nil {
		return Issue{}, err
	}
	// It may have started already, and then needs no pin.
	return s.Revise(ctx, actor, filed.ID, func(issue Issue) (Change, error) {
		return Change{Pinned: input.Some(issue.Status == queries.StatusOpen)}, nil
	})
}
