package queue

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/companies"
	"docket/internal/issues"
	"docket/internal/order"
	"docket/internal/words"
	"docket/queries"
)

// Standing is an issue, and where it stands.
type Standing struct {
	issues.Issue
	// Position in its agent's line, from 1. Zero unless it is ready and among the first MaxPosition.
	Position int
	// Reason is one sentence on why it has not started. Empty unless it is open.
	Reason string
}

// Explain says where an issue stands. The sentence writes times with when.
func (qu *Queue) Explain(ctx context.Context, actor access.Actor, id uuid.UUID, when func(time.Time) string) (Standing, error) {
	return queries.ReadNow(ctx, qu.store, func(q *queries.Queries) (Standing, error) {
		issue, err := issues.Load(ctx, q, actor, id)
		standing := Standing{Issue: issue}
		if err != nil {
			return standing, err
		}
		switch issue.State {
		case queries.StateUnassigned:
			standing.Reason = "No agent is assigned, so nothing will start it."
		case queries.StateBlocked:
			standing.Reason = blockedSentence(issue.Blockers)
		case queries.StateScheduled:
			standing.Reason = "Not before " + when(issue.ReadyAt) + "."
			if issue.RetryAt != nil && issue.RetryAt.Equal(issue.ReadyAt) {
				standing.Reason = fmt.Sprintf("Attempt %d failed, and the next is not before %s.", issue.Attempts, when(issue.ReadyAt))
			}
		case queries.StateReady:
			err = standing.inLine(ctx, q, actor, when)
		default:
		}
		return standing, err
	})
}

func blockedSentence(blockers []issues.Link) string {
	var waiting []string
	for _, blocker := range blockers {
		switch blocker.State {
		case queries.StateFailed:
			return fmt.Sprintf("Blocked by #%d, which failed: retry that issue or release this one.", blocker.Number)
		case queries.StateCancelled:
			return fmt.Sprintf("Blocked by #%d, which was cancelled: reopen that issue or release this one.", blocker.Number)
		case queries.StateDone:
		default:
			waiting = append(waiting, fmt.Sprintf("#%d", blocker.Number))
		}
	}
	switch {
	case len(waiting) == 0:
		return "Its blockers have just finished."
	case len(waiting) > 4:
		waiting = append(waiting[:3], fmt.Sprintf("%d more", len(waiting)-3))
	}
	return "Blocked by " + words.List(waiting, "and") + "."
}

func (s *Standing) inLine(ctx context.Context, q *queries.Queries, actor access.Actor, when func(time.Time) string) error {
	view, err := lookAt(ctx, q, actor, *s.AssignedAgentID)
	if err != nil {
		return err
	}
	picks, err := view.replay(ctx, q, MaxPosition)
	if err != nil {
		return err
	}
	s.Position = 1 + slices.IndexFunc(picks, func(pick order.Pick) bool { return pick.ID == s.ID })
	place := fmt.Sprintf("%s in line for %s", words.Ordinal(s.Position), view.agent.Name)
	if s.Position == 0 && len(picks) < MaxPosition {
		s.Reason = "Its last run is still being stopped."
		return nil
	} else if s.Position == 0 {
		place = fmt.Sprintf("More than %s issues are ahead of it for %s", words.Number(MaxPosition), view.agent.Name)
	}

	obstacle, err := view.obstacle(ctx, q, when)
	switch estimate := view.estimate(s.Position - 1); {
	case obstacle != "":
		s.Reason = place + ", but " + obstacle + "."
	case s.Position > 0 && estimate != nil && estimate.Sub(view.agent.Now) >= time.Second:
		s.Reason = place + ", starts in about " + words.Duration(estimate.Sub(view.agent.Now)) + "."
	case view.pace.Running >= view.agent.MaxConcurrentRuns:
		s.Reason = place + ", which is busy with " + words.Count(view.pace.Running, "run") + "."
	case view.agent.AdapterType == queries.AdapterTypePull:
		s.Reason = place + ", which takes issues when it asks for them."
	default:
		s.Reason = place + "."
	}
	return err
}

// obstacle names what keeps the agent from starting anything, if something does.
func (o outlook) obstacle(ctx context.Context, q *queries.Queries, when func(time.Time) string) (string, error) {
	lasting := func(what string, pause companies.Pause) string {
		if pause.Until == nil {
			return what
		}
		return what + " until " + when(*pause.Until)
	}
	switch name, pause := o.agent.Name, o.company.Pause; {
	case pause.On:
		return lasting("the company is paused", pause), nil
	case o.agent.Pause().On:
		return lasting(name+" is paused", o.agent.Pause()), nil
	case o.agent.Rest().On && o.agent.State.RateLimited:
		return lasting(name+" is rate limited", o.agent.Rest()), nil
	case o.agent.Rest().On:
		return lasting(name+" is resting", o.agent.Rest()) + " after " + words.Count(o.agent.State.Failures, "failure") + " in a row", nil
	}
	hasPlace := o.pace.Running < o.agent.MaxConcurrentRuns
	if limit := o.company.CompanyConcurrentRuns; limit != nil && hasPlace {
		if running, err := q.CompanyRunning(ctx, o.company.ID); err != nil || running >= int64(*limit) {
			return "the company is at its cap of " + words.Count(*limit, "run") + " at once", err
		}
	}
	if o.agent.AdapterType == queries.AdapterTypePull {
		return "", nil
	}
	workers, err := q.LiveWorkers(ctx)
	if len(workers) == 0 {
		return "no worker is running", err
	}
	if hasPlace && !slices.ContainsFunc(workers, func(w queries.LiveWorker) bool { return w.Running < w.Slots }) {
		return "every worker slot is in use", nil
	}
	return "", nil
}
