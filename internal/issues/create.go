package issues

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/fault"
	"docket/internal/input"
	"docket/internal/words"
	"docket/queries"
)

// Draft is an issue to be filed.
type Draft struct {
	Title           string           `json:"title" required:"true" doc:"Up to 500 characters."`
	Description     string           `json:"description" doc:"Markdown, up to 256 KB."`
	Priority        queries.Priority `json:"priority" doc:"low, medium (the default), high or critical; or 1 to 4."`
	Status          queries.Status   `json:"status" enum:"open,done,failed,cancelled" doc:"Default open."`
	AssignedAgentID *uuid.UUID       `json:"assigned_agent_id" doc:"Without an agent the issue waits."`
	DueAt           *time.Time       `json:"due_at" doc:"Not before this time (RFC 3339, with a zone). Never a deadline."`
	BlockedBy       []uuid.UUID      `json:"blocked_by" doc:"Ids of issues that must be done first."`
	IdempotencyKey  string           `json:"idempotency_key" doc:"A repeat of this key in the company returns the first issue."`

	// MaxAttempts overrides the agent's, if it is not zero.
	MaxAttempts int32 `json:"-"`
}

// Clean tidies the draft, fills in its defaults and checks it.
func (d *Draft) Clean() error {
	d.Priority, d.Status = cmp.Or(d.Priority, queries.PriorityMedium), cmp.Or(d.Status, queries.StatusOpen)
	var keyErr error
	if len(d.IdempotencyKey) > 255 {
		keyErr = fault.Field("idempotency_key", "This is over the limit of 255 bytes.")
	}
	return errors.Join(
		input.Line("title", &d.Title, MaxTitle), input.Text("description", d.Description),
		CleanPriority(&d.Priority), cleanStatus(&d.Status), cleanBlockers(&d.BlockedBy),
		keyErr, input.Storable("idempotency_key", d.IdempotencyKey),
	)
}

// Filed is an issue that was filed, now or by an earlier request with the same key.
type Filed struct {
	Issue
	New bool
}

// Create files an issue.
func (s *Service) Create(ctx context.Context, actor access.Actor, company uuid.UUID, draft Draft) (Filed, error) {
	filed, err := s.file(ctx, actor, company, []Draft{draft}, func(_ int, err error) error { return err })
	if err != nil {
		return Filed{}, err
	}
	return filed[0], nil
}

// CreateMany files all of the drafts, in order, or none. A fault names the draft, as issues[3].
func (s *Service) CreateMany(ctx context.Context, actor access.Actor, company uuid.UUID, drafts []Draft) ([]Filed, error) {
	return s.file(ctx, actor, company, drafts, func(i int, err error) error {
		return fault.Within(fmt.Sprintf("issues[%d]", i), err)
	})
}

func (s *Service) file(ctx context.Context, actor access.Actor, company uuid.UUID, drafts []Draft, blame func(int, error) error) ([]Filed, error) {
	if err := actor.Require(access.File, company); err != nil {
		return nil, err
	}
	if len(drafts) == 0 || len(drafts) > MaxBatch {
		return nil, fault.Field("issues", "A batch holds 1 to %s issues, and this has %s.", words.Number(MaxBatch), words.Number(len(drafts)))
	}
	for i := range drafts {
		if err := drafts[i].Clean(); err != nil {
			return nil, blame(i, err)
		}
	}
	return queries.Write(ctx, s.store, func(q *queries.Queries) ([]Filed, error) {
		if err := checkDrafts(ctx, q, company, drafts, blame); err != nil {
			return nil, err
		}
		filed, err := Insert(ctx, q, company, actor.Name, drafts)
		if err != nil || actor.AgentID == nil {
			return filed, err
		}
		return filed, meter(ctx, q, company, *actor.AgentID, filed)
	})
}

// Insert stores clean drafts within a transaction, and returns an issue for each.
func Insert(ctx context.Context, q *queries.Queries, company uuid.UUID, author string, drafts []Draft) ([]Filed, error) {
	params := queries.InsertIssuesParams{CompanyID: company, CreatedBy: author}
	for _, draft := range drafts {
		params.IDs = append(params.IDs, uuid.Must(uuid.NewV7()))
		params.Titles = append(params.Titles, draft.Title)
		params.Descriptions = append(params.Descriptions, draft.Description)
		params.Priorities = append(params.Priorities, string(draft.Priority))
		params.Statuses = append(params.Statuses, string(draft.Status))
		params.AgentIDs = append(params.AgentIDs, *cmp.Or(draft.AssignedAgentID, &uuid.Nil))
		params.DueAts = append(params.DueAts, *cmp.Or(draft.DueAt, &time.Time{}))
		params.Keys = append(params.Keys, draft.IdempotencyKey)
		params.MaxAttempts = append(params.MaxAttempts, draft.MaxAttempts)
	}
	rows, err := q.InsertIssues(ctx, params)
	if err != nil {
		return nil, err
	}

	// The rows come back in the drafts' order, less those whose key was taken.
	filed := make([]Filed, len(drafts))
	var repeats []string
	var dependants, blockers []uuid.UUID
	for i, draft := range drafts {
		if len(rows) == 0 || rows[0].ID != params.IDs[i] {
			repeats = append(repeats, draft.IdempotencyKey)
			continue
		}
		filed[i], rows = Filed{Issue{Issue: rows[0]}, true}, rows[1:]
		for _, blocker := range draft.BlockedBy {
			dependants, blockers = append(dependants, params.IDs[i]), append(blockers, blocker)
		}
	}
	if len(repeats) == 0 && len(blockers) == 0 {
		return filed, nil
	}
	if err := q.AddBlockers(ctx, dependants, blockers); err != nil {
		return nil, err
	}
	return filed, reload(ctx, q, company, drafts, filed, repeats, slices.Compact(dependants))
}

// reload fills in the first issues of repeated keys, and the issues that blockers have changed.
func reload(ctx context.Context, q *queries.Queries, company uuid.UUID, drafts []Draft, filed []Filed, keys []string, ids []uuid.UUID) error {
	firsts, err := q.IssuesByKey(ctx, company, keys)
	if err != nil {
		return err
	}
	blocked, err := q.IssuesByID(ctx, ids)
	if err != nil {
		return err
	}
	fresh, err := withBlockers(ctx, q, append(firsts, blocked...))
	if err != nil {
		return err
	}
	byID, byKey := make(map[uuid.UUID]Issue), make(map[string]Issue)
	for i, issue := range fresh {
		if byID[issue.ID] = issue; i < len(firsts) {
			byKey[*issue.IdempotencyKey] = issue
		}
	}
	for i := range filed {
		if issue, ok := byID[filed[i].ID]; ok {
			filed[i].Issue = issue
		} else if issue, ok := byKey[drafts[i].IdempotencyKey]; ok {
			filed[i].Issue = issue
		} else if !filed[i].New {
			return fault.New(fault.Conflict, "The issue with this idempotency key was deleted just now. Send the request again.")
		}
	}
	return nil
}

// meter holds an agent to its limit, so that a loop of agents cannot fill the queue.
func meter(ctx context.Context, q *queries.Queries, company, agent uuid.UUID, filed []Filed) error {
	var n int32
	for _, issue := range filed {
		if issue.New {
			n++
		}
	}
	if n == 0 {
		return nil
	}
	settings, err := q.GetCompany(ctx, company)
	if err != nil {
		return err
	}
	limit := settings.Company.AgentIssuesPerMinute
	count, err := q.CountFilings(ctx, agent, n)
	if err != nil || count.Filed <= limit {
		return err
	}
	advice := "Wait and send it again"
	if n > limit {
		advice = "Send smaller batches"
	}
	return &fault.Error{
		Code: fault.TooMany, RetryAfter: time.Duration(count.SecondsLeft) * time.Second,
		Message: fmt.Sprintf("An agent may create %s a minute. %s, or ask an admin to raise agent_issues_per_minute.", words.Count(limit, "issue"), advice),
	}
}
