// Package issues owns issues as people handle them: filing, editing, bumping,
// listing and commenting. Their running belongs to package queue.
package issues

import (
	"context"
	"strconv"
	"time"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/fault"
	"docket/internal/input"
	"docket/internal/words"
	"docket/queries"
)

// The limits on what is filed.
const (
	MaxTitle    = 500
	MaxBatch    = 10_000
	MaxBlockers = 100
)

// Link is another issue that one waits for, or holds back.
type Link = queries.BlockersOfRow

// Issue is an issue with its blockers.
type Issue struct {
	queries.Issue
	Blockers []Link
}

// BlockedBy returns the ids of the issue's blockers.
func (i Issue) BlockedBy() []uuid.UUID {
	ids := make([]uuid.UUID, len(i.Blockers))
	for n, blocker := range i.Blockers {
		ids[n] = blocker.ID
	}
	return ids
}

// Record is an issue as the API and http agents receive it.
type Record struct {
	ID              uuid.UUID        `json:"id"`
	Number          int64            `json:"number"`
	CompanyID       uuid.UUID        `json:"company_id"`
	Title           string           `json:"title"`
	Description     string           `json:"description"`
	Priority        queries.Priority `json:"priority" enum:"low,medium,high,critical"`
	Status          queries.Status   `json:"status" enum:"open,in_progress,done,failed,cancelled"`
	State           queries.State    `json:"state" enum:"unassigned,blocked,scheduled,ready,running,done,failed,cancelled" doc:"Status, with open told apart."`
	AssignedAgentID *uuid.UUID       `json:"assigned_agent_id" nullable:"true"`
	DueAt           *time.Time       `json:"due_at" doc:"Not before this time."`
	Pinned          bool             `json:"pinned"`
	Attempts        int32            `json:"attempts"`
	IdempotencyKey  *string          `json:"idempotency_key"`
	CreatedBy       string           `json:"created_by"`
	CreatedAt       time.Time        `json:"created_at"`
	FinishedAt      *time.Time       `json:"finished_at"`
}

// RecordOf returns an issue's record.
func RecordOf(i queries.Issue) Record {
	return Record{
		ID: i.ID, Number: i.Number, CompanyID: i.CompanyID, Title: i.Title, Description: i.Description,
		Priority: i.Priority, Status: i.Status, State: i.State, AssignedAgentID: i.AssignedAgentID, DueAt: i.DueAt,
		Pinned: i.PinnedAt != nil, Attempts: i.Attempts, IdempotencyKey: i.IdempotencyKey,
		CreatedBy: i.CreatedBy, CreatedAt: i.CreatedAt, FinishedAt: i.FinishedAt,
	}
}

// Brief is an issue as its agent receives it.
type Brief struct {
	Record
	Comments []Comment `json:"comments"`
}

// BriefOf returns the brief of a run's issue, or nil for a run without one.
func BriefOf(issue *queries.Issue, comments []queries.Comment) *Brief {
	if issue == nil {
		return nil
	}
	return &Brief{RecordOf(*issue), commentsOf(comments)}
}

// Service manages issues.
type Service struct{ store *queries.Store }

// New returns the service.
func New(store *queries.Store) *Service { return &Service{store} }

// Find returns an issue of a company in which the actor has the right.
func Find(ctx context.Context, q *queries.Queries, actor access.Actor, right access.Right, id uuid.UUID) (queries.Issue, error) {
	issue, err := q.GetIssue(ctx, id)
	if err != nil {
		return issue, err
	}
	return issue, actor.Require(right, issue.CompanyID)
}

// Load returns an issue with its blockers.
func Load(ctx context.Context, q *queries.Queries, actor access.Actor, id uuid.UUID) (Issue, error) {
	issue, err := Find(ctx, q, actor, access.Read, id)
	if err != nil {
		return Issue{}, err
	}
	blockers, err := q.BlockersOf(ctx, []uuid.UUID{id})
	return Issue{issue, blockers}, err
}

func withBlockers(ctx context.Context, q *queries.Queries, rows []queries.Issue) ([]Issue, error) {
	ids := make([]uuid.UUID, len(rows))
	for i, row := range rows {
		ids[i] = row.ID
	}
	links, err := q.BlockersOf(ctx, ids)
	blockers := make(map[uuid.UUID][]Link)
	for _, link := range links {
		blockers[link.IssueID] = append(blockers[link.IssueID], link)
	}
	issues := make([]Issue, len(rows))
	for i, row := range rows {
		issues[i] = Issue{row, blockers[row.ID]}
	}
	return issues, err
}

// IDs returns the ids of a company's issues by their numbers. A number that it lacks is left out.
func (s *Service) IDs(ctx context.Context, actor access.Actor, company uuid.UUID, numbers ...int64) (map[int64]uuid.UUID, error) {
	if err := actor.Require(access.Read, company); err != nil {
		return nil, err
	}
	rows, err := queries.Read(ctx, s.store, func(q *queries.Queries) ([]Heading, error) { return q.IssueHeadings(ctx, numbers) })
	ids := make(map[int64]uuid.UUID, len(rows))
	for _, row := range rows {
		if row.CompanyID == company {
			ids[row.Number] = row.ID
		}
	}
	return ids, err
}

// Priorities lists the priorities from low to critical.
var Priorities = queries.AllPriorityValues()

// CleanPriority reads a priority in place: its name in any case, or 1 (low) to 4 (critical).
func CleanPriority(priority *queries.Priority) error {
	if n, err := strconv.Atoi(input.Trim(string(*priority))); err == nil && n >= 1 && n <= len(Priorities) {
		*priority = Priorities[n-1]
	}
	if input.Choice("priority", priority, Priorities...) != nil {
		return fault.Field("priority", "%q is not a priority. Use low, medium, high or critical, or 1 (low) to 4 (critical).", words.Excerpt(string(*priority)))
	}
	return nil
}

func cleanStatus(status *queries.Status) error {
	if err := input.Choice("status", status, queries.AllStatusValues()...); err != nil {
		return err
	}
	if *status == queries.StatusInProgress {
		return fault.Field("status", "Only a claim sets in_progress. Leave the issue open and assigned, and it starts in its turn.")
	}
	return nil
}

// Get returns an issue with its blockers.
func (s *Service) Get(ctx context.Context, actor access.Actor, id uuid.UUID) (Issue, error) {
	return queries.Read(ctx, s.store, func(q *queries.Queries) (Issue, error) { return Load(ctx, q, actor, id) })
}
