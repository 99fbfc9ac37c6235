package api

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/google/uuid"

	"docket/internal/agents"
	"docket/internal/companies"
	"docket/internal/input"
	"docket/internal/order"
	"docket/internal/paging"
	"docket/internal/queue"
	"docket/queries"
)

// Agent is an agent.
type Agent struct {
	ID            uuid.UUID           `json:"id"`
	CompanyID     uuid.UUID           `json:"company_id"`
	Name          string              `json:"name"`
	AdapterType   queries.AdapterType `json:"adapter_type,omitempty" enum:"shell,http,pull" doc:"Others than owners see it only if it is pull."`
	AdapterConfig agents.Config       `json:"adapter_config" doc:"Others than owners see only the limits."`
	Paused        bool                `json:"paused"`
	PausedUntil   *time.Time          `json:"paused_until"`
	RestingUntil  *time.Time          `json:"resting_until" doc:"Set after \"try later\" or five failures in a row."`
	CreatedAt     time.Time           `json:"created_at"`
}

func agentOf(a agents.Agent) Agent {
	return Agent{a.ID, a.CompanyID, a.Name, a.ShownAdapter(), a.Config, a.Pause().On, a.Pause().Until, a.Rest().Until, a.CreatedAt}
}

func agentOrFault(a agents.Agent, err error) (Agent, error) { return agentOf(a), err }

// Upcoming is an issue in an agent's line.
type Upcoming struct {
	Position       int              `json:"position"`
	ID             uuid.UUID        `json:"id"`
	Number         int64            `json:"number"`
	Title          string           `json:"title"`
	Priority       queries.Priority `json:"priority" enum:"low,medium,high,critical"`
	Reason         order.Reason     `json:"reason" enum:"in_order,pinned,starvation_turn,least_failed"`
	EstimatedStart *time.Time       `json:"estimated_start"`
}

// Token is a new token, shown this once.
type Token struct {
	Token string `json:"token"`
}

type pauseBody struct {
	Until *time.Time `json:"until" doc:"Default: until someone resumes."`
}

type queueQuery struct {
	Limit *int32 `json:"limit" doc:"1 to 500. Default 50."`
}

func (h *handlers) routeAgents() {
	route(h, "GET /companies/{id}/agents", "list-agents", "List agents by name", func(ctx context.Context, c call, in pageQuery) (List[Agent], error) {
		page, err := h.Agents.List(ctx, c.actor, c.id, in.request())
		return listOf(page, agentOf), err
	})
	route(h, "POST /companies/{id}/agents", "create-agent", "Add an agent", func(ctx context.Context, c call, in agents.Change) (Agent, error) {
		return agentOrFault(h.Agents.Create(ctx, c.actor, c.id, in))
	}, http.StatusCreated)
	route(h, "GET /agents/{id}", "get-agent", "Get an agent", func(ctx context.Context, c call, _ none) (Agent, error) {
		return agentOrFault(h.Agents.Get(ctx, c.actor, c.id))
	})
	route(h, "PATCH /agents/{id}", "update-agent", "Change an agent; adapter_config is merged", func(ctx context.Context, c call, in agents.Change) (Agent, error) {
		return agentOrFault(h.Agents.Update(ctx, c.actor, c.id, in))
	})
	route(h, "DELETE /agents/{id}", "delete-agent", "Delete an agent; its issues stay, unassigned", func(ctx context.Context, c call, _ none) (*none, error) {
		return nil, h.Agents.Delete(ctx, c.actor, c.id)
	}, http.StatusNoContent)
	route(h, "POST /agents/{id}/pause", "pause-agent", "Pause an agent", func(ctx context.Context, c call, in pauseBody) (Agent, error) {
		return agentOrFault(h.Agents.SetPause(ctx, c.actor, c.id, companies.Pause{On: true, Until: in.Until}))
	})
	route(h, "POST /agents/{id}/resume", "resume-agent", "End an agent's pause or rest", func(ctx context.Context, c call, _ none) (Agent, error) {
		return agentOrFault(h.Agents.SetPause(ctx, c.actor, c.id, companies.Pause{}))
	})
	route(h, "POST /agents/{id}/tokens", "create-agent-token", "Make a token that acts as the agent", func(ctx context.Context, c call, _ none) (Token, error) {
		token, err := h.Accounts.CreateAgentToken(ctx, c.actor, c.id)
		return Token{token}, err
	}, http.StatusCreated)
	route(h, "POST /agents/{id}/test", "test-agent", "File a test issue at the head of the agent's line", func(ctx context.Context, c call, _ none) (Issue, error) {
		return issueOrFault(h.Issues.Trial(ctx, c.actor, c.id))
	}, http.StatusCreated)
	route(h, "GET /agents/{id}/queue", "get-agent-queue", "List what the agent starts next, in true order", h.upNext)
}

func (h *handlers) upNext(ctx context.Context, c call, in queueQuery) (List[Upcoming], error) {
	if err := input.Range("limit", in.Limit, 1, paging.MaxSize); err != nil {
		return List[Upcoming]{}, err
	}
	line, err := h.Queue.UpNext(ctx, c.actor, c.id, int(*cmp.Or(in.Limit, new(int32(paging.DefaultSize)))))
	return wholeList(line, func(u queue.Upcoming) Upcoming {
		return Upcoming{u.Position, u.ID, u.Number, u.Title, u.Priority, u.Reason, u.Estimate}
	}), err
}
