package issues

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/fault"
	"docket/internal/input"
	"docket/queries"
)

// Change alters some fields of an issue.
type Change struct {
	Title           input.Opt[string]           `json:"title"`
	Description     input.Opt[string]           `json:"description"`
	Priority        input.Opt[queries.Priority] `json:"priority" doc:"low, medium, high or critical; or 1 to 4."`
	Status          input.Opt[queries.Status]   `json:"status" enum:"open,done,failed,cancelled" doc:"Changing a running issue's status revokes its run. Reopening resets its attempts."`
	AssignedAgentID input.Opt[*uuid.UUID]       `json:"assigned_agent_id"`
	DueAt           input.Opt[*time.Time]       `json:"due_at" doc:"Not before this time. Null runs it now."`
	BlockedBy       input.Opt[[]uuid.UUID]      `json:"blocked_by" doc:"Replaces the list of blockers."`
	Pinned          input.Opt[bool]             `json:"pinned" doc:"Ahead of the whole line until it starts."`
}

func (c *Change) clean() error {
	faults := []error{input.Text("description", c.Description.Value), cleanBlockers(&c.BlockedBy.Value)}
	if c.Title.Set {
		faults = append(faults, input.Line("title", &c.Title.Value, MaxTitle))
	}
	if c.Priority.Set {
		faults = append(faults, CleanPriority(&c.Priority.Value))
	}
	if c.Status.Set {
		faults = append(faults, cleanStatus(&c.Status.Value))
	}
	return errors.Join(faults...)
}

// refusal says why the change cannot be made to an issue as it is, if so.
func (c Change) refusal(status queries.Status, agent *uuid.UUID) string {
	c.Status.Apply(&status)
	switch {
	case status == queries.StatusInProgress && c.AssignedAgentID.Set && !sameAgent(agent, c.AssignedAgentID.Value):
		return "is running, so it cannot change agent"
	case status != queries.StatusOpen && c.Pinned.Value:
		return "is not waiting, so it cannot run next"
	}
	return ""
}

func sameAgent(a, b *uuid.UUID) bool { return a == b || a != nil && b != nil && *a == *b }

// write makes a clean change to locked issues.
func (c Change) write(ctx context.Context, q *queries.Queries, actor access.Actor, ids []uuid.UUID) error {
	if err := q.ActAs(ctx, actor.Name); err != nil {
		return err
	}
	return q.EditIssues(ctx, queries.EditIssuesParams{
		IDs: ids, Title: c.Title.Pointer(), Description: c.Description.Pointer(), Priority: c.Priority.Pointer(),
		Status: c.Status.Pointer(), SetAgent: c.AssignedAgentID.Set, AgentID: c.AssignedAgentID.Value,
		SetDue: c.DueAt.Set, DueAt: c.DueAt.Value, Pinned: c.Pinned.Pointer(),
	})
}

// Update changes an issue.
func (s *Service) Update(ctx context.Context, actor access.Actor, id uuid.UUID, change Change) (Issue, error) {
	return s.Revise(ctx, actor, id, func(Issue) (Change, error) { return change, nil })
}

// Revise makes the change that decide works out from the issue, which is locked meanwhile.
func (s *Service) Revise(ctx context.Context, actor access.Actor, id uuid.UUID, decide func(Issue) (Change, error)) (Issue, error) {
	return s.revise(ctx, actor, id, false, decide)
}

// revise lets an agent through for its own issue if the change is a bump.
func (s *Service) revise(ctx context.Context, actor access.Actor, id uuid.UUID, bump bool, decide func(Issue) (Change, error)) (Issue, error) {
	return queries.Write(ctx, s.store, func(q *queries.Queries) (Issue, error) {
		allowed := func(issue queries.Issue) error {
			if bump && actor.IsAgent(issue.AssignedAgentID) {
				return nil
			}
			return actor.Require(access.Edit, issue.CompanyID)
		}
		// Before the lock too, so that only those who may edit can wait for it.
		unlocked, err := Find(ctx, q, actor, access.Read, id)
		if err = cmp.Or(err, allowed(unlocked)); err != nil {
			return Issue{}, err
		}
		if err := q.LockIssue(ctx, id); err != nil {
			return Issue{}, err
		}
		issue, err := Load(ctx, q, actor, id)
		if err = cmp.Or(err, allowed(issue.Issue)); err != nil {
			return Issue{}, err
		}
		change, err := decide(issue)
		if err == nil {
			err = edit(ctx, q, actor, issue, change)
		}
		if err != nil {
			return Issue{}, err
		}
		return Load(ctx, q, actor, id)
	})
}

func edit(ctx context.Context, q *queries.Queries, actor access.Actor, issue Issue, change Change) error {
	if err := change.clean(); err != nil {
		return err
	}
	if reason := change.refusal(issue.Status, issue.AssignedAgentID); reason != "" {
		return fault.New(fault.Conflict, "#%d %s.", issue.Number, reason)
	}
	named := Draft{AssignedAgentID: change.AssignedAgentID.Value, BlockedBy: change.BlockedBy.Value}
	if err := CheckReferences(ctx, q, issue.CompanyID, named); err != nil {
		return err
	}
	if change.BlockedBy.Set {
		if err := setBlockers(ctx, q, actor, issue, change.BlockedBy.Value); err != nil {
			return err
		}
	}
	return change.write(ctx, q, actor, []uuid.UUID{issue.ID})
}

func setBlockers(ctx context.Context, q *queries.Queries, actor access.Actor, issue Issue, wanted []uuid.UUID) error {
	had := issue.BlockedBy()
	added := slices.DeleteFunc(slices.Clone(wanted), func(id uuid.UUID) bool { return slices.Contains(had, id) })
	removed := slices.DeleteFunc(had, func(id uuid.UUID) bool { return slices.Contains(wanted, id) })
	if len(added)+len(removed) == 0 {
		return nil
	}
	if err := q.RemoveBlockers(ctx, issue.ID, removed); err != nil {
		return err
	}
	if err := q.AddBlockers(ctx, slices.Repeat([]uuid.UUID{issue.ID}, len(added)), added); err != nil {
		return err
	}
	blockers, err := q.BlockersOf(ctx, []uuid.UUID{issue.ID})
	if err != nil {
		return err
	}
	return q.InsertEvent(ctx, queries.InsertEventParams{
		CompanyID: &issue.CompanyID, IssueID: &issue.ID, Actor: actor.Name, Action: "blocked_by",
		OldValue: new(Numbers(issue.Blockers)), NewValue: new(Numbers(blockers)),
	})
}

// Numbers writes links as "#3, #7".
func Numbers(links []Link) string {
	numbers := make([]string, len(links))
	for i, link := range links {
		numbers[i] = fmt.Sprintf("#%d", link.Number)
	}
	return strings.Join(numbers, ", ")
}
