package api

import (
	"context"
	"net/http"
	"time"

	"github.com/google/uuid"

	"docket/internal/companies"
	"docket/internal/depth"
)

// Company is a company.
type Company struct {
	ID        uuid.UUID `json:"id"`
	Name      string    `json:"name"`
	CreatedAt time.Time `json:"created_at"`
}

func companyOf(c companies.Company) Company { return Company{c.ID, c.Name, c.CreatedAt} }

// Heartbeat is a company's settings.
type Heartbeat struct {
	TickIntervalMS         int32      `json:"tick_interval_ms"`
	MaxIssuesPerTick       int32      `json:"max_issues_per_tick"`
	StarvationAfterSeconds *int32     `json:"starvation_after_seconds"`
	CompanyIssuesPerTick   *int32     `json:"company_issues_per_tick"`
	CompanyConcurrentRuns  *int32     `json:"company_concurrent_runs"`
	AgentIssuesPerMinute   int32      `json:"agent_issues_per_minute"`
	Paused                 bool       `json:"paused"`
	PausedUntil            *time.Time `json:"paused_until"`
}

func heartbeatOf(c companies.Company, err error) (Heartbeat, error) {
	return Heartbeat{
		c.TickIntervalMS, c.MaxIssuesPerTick, c.StarvationAfterSeconds, c.CompanyIssuesPerTick, c.CompanyConcurrentRuns,
		c.AgentIssuesPerMinute, c.Pause.On, c.Pause.Until,
	}, err
}

// Depth is the open issues of an agent, by priority.
type Depth struct {
	AgentID *uuid.UUID `json:"agent_id" nullable:"true"`
	Name    string     `json:"name"`
	depth.Levels[int64]
	Total   int64 `json:"total"`
	Ready   int64 `json:"ready" doc:"How many of the total could start now."`
	Running int64 `json:"running" doc:"Issues in progress, which are not in the total."`
}

func depthOf(row depth.Row) Depth {
	return Depth{row.AgentID, row.Name, depth.LevelsOf(func(level int) int64 { return row.Open[level] }), row.Open.Total(), row.Ready.Total(), row.Running}
}

// QueueDepth has an item for each agent.
type QueueDepth struct {
	List[Depth]
	Unassigned Depth `json:"unassigned"`
}

type newCompany struct {
	Name string `json:"name" required:"true"`
}

type historyQuery struct {
	Range   string     `json:"range" enum:"1h,24h,7d,30d" doc:"Default 1h."`
	AgentID *uuid.UUID `json:"agent_id" doc:"Default: the whole company."`
}

func (h *handlers) routeCompanies() {
	route(h, "GET /companies", "list-companies", "List your companies", func(ctx context.Context, c call, _ none) (List[Company], error) {
		all, err := h.Companies.List(ctx, c.actor)
		return wholeList(all, companyOf), err
	})
	route(h, "POST /companies", "create-company", "Create a company", func(ctx context.Context, c call, in newCompany) (Company, error) {
		company, err := h.Companies.Create(ctx, c.actor, in.Name)
		return companyOf(company), err
	}, http.StatusCreated)
	route(h, "GET /companies/{id}/heartbeat", "get-heartbeat", "Get a company's settings", func(ctx context.Context, c call, _ none) (Heartbeat, error) {
		return heartbeatOf(h.Companies.Get(ctx, c.actor, c.id))
	})
	route(h, "PATCH /companies/{id}/heartbeat", "update-heartbeat", "Change a company's settings", func(ctx context.Context, c call, in companies.Change) (Heartbeat, error) {
		return heartbeatOf(h.Companies.Update(ctx, c.actor, c.id, in))
	})
	route(h, "GET /companies/{id}/queue-depth", "get-queue-depth", "Count open issues by agent and priority", h.queueDepth)
	route(h, "GET /companies/{id}/queue-depth/history", "get-queue-depth-history", "Get recorded depth, throughput and waits", func(ctx context.Context, c call, in historyQuery) (depth.History, error) {
		return h.Depth.History(ctx, c.actor, c.id, in.AgentID, in.Range)
	})
}

func (h *handlers) queueDepth(ctx context.Context, c call, _ none) (QueueDepth, error) {
	table, err := h.Depth.Live(ctx, c.actor, c.id)
	return QueueDepth{wholeList(table.Agents, depthOf), depthOf(table.Unassigned)}, err
}
