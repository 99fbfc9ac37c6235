package api

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"docket/internal/fault"
	"docket/internal/input"
	"docket/internal/issues"
	"docket/queries"
)

// Issue is an issue.
type Issue struct {
	issues.Record
	BlockedBy []uuid.UUID `json:"blocked_by" nullable:"false"`
}

func issueOf(i issues.Issue) Issue { return Issue{issues.RecordOf(i.Issue), i.BlockedBy()} }

func issueOrFault(i issues.Issue, err error) (Issue, error) { return issueOf(i), err }

// IssueStanding is an issue, and where it stands.
type IssueStanding struct {
	Issue
	Position      *int    `json:"position" doc:"Its place in its agent's line, from 1. Null unless it is ready and among the first 1,000."`
	WaitingReason *string `json:"waiting_reason" doc:"Why it has not started. Null unless it is open."`
}

// FiledIssue answers 201 for a new issue, and 200 for one that existed.
type FiledIssue struct {
	Issue
	isNew bool
}

func (f FiledIssue) status() int { return createdOrRepeated(f.isNew) }

// FiledIssues answers 201 if any of the issues is new.
type FiledIssues struct {
	List[Issue]
	anyNew bool
}

func (f FiledIssues) status() int { return createdOrRepeated(f.anyNew) }

type issueFilter struct {
	Status          string           `json:"status" doc:"open, in_progress, done, failed or cancelled; or the finer ready, scheduled, blocked or unassigned. Several may be joined by commas."`
	Priority        queries.Priority `json:"priority"`
	AssignedAgentID *uuid.UUID       `json:"assigned_agent_id"`
	Query           string           `json:"q" doc:"Words that begin words of the title, or #number."`
}

func (f issueFilter) filter() (issues.Filter, error) {
	filter := issues.Filter{Priority: f.Priority, AgentID: f.AssignedAgentID, Query: f.Query}
	allowed := append(queries.AllStatusValues(), "ready", "scheduled", "blocked", "unassigned", "running")
	for word := range strings.FieldsFuncSeq(f.Status, func(r rune) bool { return r == ',' }) {
		status := queries.Status(word)
		if err := input.Choice("status", &status, allowed...); err != nil {
			return filter, err
		}
		filter.States = append(filter.States, issues.StatesOf(status)...)
	}
	slices.Sort(filter.States)
	filter.States = slices.Compact(filter.States)
	return filter, nil
}

type issueQuery struct {
	issueFilter
	pageQuery
}

type batchBody struct {
	Issues []issues.Draft `json:"issues" required:"true" doc:"Up to 10,000."`
}

type bulkBody struct {
	Filter          *issueFilter                `json:"filter" required:"true" doc:"Which issues. {} is all of them."`
	Action          issues.Action               `json:"action" enum:"cancel,retry"`
	Priority        input.Opt[queries.Priority] `json:"priority"`
	AssignedAgentID input.Opt[*uuid.UUID]       `json:"assigned_agent_id"`
	DueAt           input.Opt[*time.Time]       `json:"due_at"`
}

type commentBody struct {
	Body string `json:"body" required:"true" doc:"Markdown, up to 256 KB."`
}

var actionSummaries = map[issues.Action]string{
	issues.Bump:    "Raise an issue's priority one level",
	issues.Lower:   "Drop an issue's priority one level",
	issues.RunNext: "Pin an issue ahead of its agent's whole line",
	issues.Unpin:   "Undo run-next",
	issues.RunNow:  "Clear due_at and any retry delay",
	issues.Cancel:  "Cancel an issue, and stop its run",
	issues.Retry:   "Reopen a finished issue with fresh attempts",
	issues.Release: "Drop an issue's failed and cancelled blockers",
}

func (h *handlers) routeIssues() {
	route(h, "GET /companies/{id}/issues", "list-issues", "List issues, newest first", h.listIssues)
	route(h, "POST /companies/{id}/issues", "create-issue", "Create an issue", h.createIssue, http.StatusCreated, http.StatusOK)
	route(h, "POST /companies/{id}/issues/batch", "create-issues", "Create many issues, all or none", h.createIssues, http.StatusCreated, http.StatusOK)
	route(h, "POST /companies/{id}/issues/bulk", "change-issues", "Change every issue that matches a filter", h.changeIssues)
	route(h, "GET /issues/{id}", "get-issue", "Get an issue, its place in line and why it waits", h.getIssue)
	route(h, "PATCH /issues/{id}", "update-issue", "Change an issue", func(ctx context.Context, c call, in issues.Change) (Issue, error) {
		return issueOrFault(h.Issues.Update(ctx, c.actor, c.id, in))
	})
	for _, action := range issues.Actions {
		route(h, "POST /issues/{id}/"+string(action), string(action)+"-issue", actionSummaries[action], h.act(action))
	}
	route(h, "GET /issues/{id}/comments", "list-comments", "List comments, oldest first", func(ctx context.Context, c call, in pageQuery) (List[issues.Comment], error) {
		page, err := h.Issues.Comments(ctx, c.actor, c.id, in.request())
		return listOf(page, func(comment issues.Comment) issues.Comment { return comment }), err
	})
	route(h, "POST /issues/{id}/comments", "create-comment", "Comment on an issue", h.comment, http.StatusCreated)
}

func (h *handlers) listIssues(ctx context.Context, c call, in issueQuery) (List[Issue], error) {
	filter, err := in.filter()
	if err != nil {
		return List[Issue]{}, err
	}
	page, err := h.Issues.List(ctx, c.actor, c.id, filter, in.request())
	return listOf(page, issueOf), err
}

func (h *handlers) createIssue(ctx context.Context, c call, in issues.Draft) (FiledIssue, error) {
	filed, err := h.Issues.Create(ctx, c.actor, c.id, in)
	return FiledIssue{issueOf(filed.Issue), filed.New}, err
}

func (h *handlers) createIssues(ctx context.Context, c call, in batchBody) (FiledIssues, error) {
	filed, err := h.Issues.CreateMany(ctx, c.actor, c.id, in.Issues)
	return FiledIssues{
		wholeList(filed, func(f issues.Filed) Issue { return issueOf(f.Issue) }),
		slices.ContainsFunc(filed, func(f issues.Filed) bool { return f.New }),
	}, err
}

func (h *handlers) changeIssues(ctx context.Context, c call, in bulkBody) (issues.BulkResult, error) {
	if in.Filter == nil {
		return issues.BulkResult{}, fault.Field("filter", "Say which issues to change. {} means all of them.")
	}
	filter, err := in.Filter.filter()
	if err != nil {
		return issues.BulkResult{}, fault.Within("filter", err)
	}
	return h.Issues.Apply(ctx, c.actor, c.id, issues.Bulk{
		Filter: &filter, Action: in.Action, Change: issues.Change{Priority: in.Priority, AssignedAgentID: in.AssignedAgentID, DueAt: in.DueAt},
	})
}

func (h *handlers) getIssue(ctx context.Context, c call, _ none) (IssueStanding, error) {
	standing, err := h.Queue.Explain(ctx, c.actor, c.id, func(t time.Time) string { return t.UTC().Format(time.RFC3339) })
	answer := IssueStanding{Issue: issueOf(standing.Issue)}
	if standing.Position > 0 {
		answer.Position = &standing.Position
	}
	if standing.Reason != "" {
		answer.WaitingReason = &standing.Reason
	}
	return answer, err
}

func (h *handlers) act(action issues.Action) handler[none, Issue] {
	return func(ctx context.Context, c call, _ none) (Issue, error) {
		return issueOrFault(h.Issues.Do(ctx, c.actor, c.id, action))
	}
}

func (h *handlers) comment(ctx context.Context, c call, in commentBody) (issues.Comment, error) {
	return h.Issues.Comment(ctx, c.actor, c.id, in.Body)
}
