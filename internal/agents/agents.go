// Package agents owns agents: what each runs or calls, its limits and its pause.
package agents

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/companies"
	"docket/internal/paging"
	"docket/queries"
)

// Agent is an agent as of Now, with as much of its Config as the reader may see.
type Agent struct {
	queries.Agent
	Config Config
	State  queries.AgentState
	Now    time.Time

	revealed bool // the reader may see what it runs or calls
}

// ShownAdapter is the adapter type, or "" if the reader may not see it. Anyone
// may know a pull agent, which runs and calls nothing.
func (a Agent) ShownAdapter() queries.AdapterType {
	if a.revealed || a.AdapterType == queries.AdapterTypePull {
		return a.AdapterType
	}
	return ""
}

// Pause returns the pause that a person put on the agent.
func (a Agent) Pause() companies.Pause { return companies.PauseAt(a.Now, a.Paused, a.PausedUntil) }

// Rest returns the pause that failures or "try later" put on the agent.
func (a Agent) Rest() companies.Pause {
	return companies.PauseAt(a.Now, a.State.RestingUntil != nil, a.State.RestingUntil)
}

// Service manages agents.
type Service struct{ store *queries.Store }

// New returns the service.
func New(store *queries.Store) *Service { return &Service{store} }

// Find returns an agent of a company in which the actor has the right.
func Find(ctx context.Context, q *queries.Queries, actor access.Actor, right access.Right, id uuid.UUID) (Agent, error) {
	row, err := q.GetAgent(ctx, id)
	if err != nil {
		return Agent{}, err
	}
	if err := actor.Require(right, row.Agent.CompanyID); err != nil {
		return Agent{}, err
	}
	return present(actor, row), nil
}

func present(actor access.Actor, row queries.GetAgentRow) Agent {
	// What SQL stored with a wrong type shows as unset. A run reports it.
	config, _ := ParseConfig(row.Agent.AdapterConfig)
	row.Agent.AdapterConfig = nil
	return Agent{Agent: row.Agent, Config: config.shownTo(actor), State: row.AgentState, Now: row.Now, revealed: actor.Owner}
}

// Get returns an agent.
func (s *Service) Get(ctx context.Context, actor access.Actor, id uuid.UUID) (Agent, error) {
	return Find(ctx, s.store.Queries, actor, access.Read, id)
}

// List returns a company's agents, by name.
func (s *Service) List(ctx context.Context, actor access.Actor, company uuid.UUID, page paging.Request) (paging.Page[Agent], error) {
	after, fetch, err := page.Open(paging.Key{})
	if err != nil {
		return paging.Page[Agent]{}, err
	}
	rows, err := queries.Read(ctx, s.store, func(q *queries.Queries) ([]queries.ListAgentsRow, error) {
		if _, err := companies.Find(ctx, q, actor, access.Read, company); err != nil {
			return nil, err
		}
		return q.ListAgents(ctx, company, after.Name, fetch)
	})
	agents := make([]Agent, len(rows))
	for i, row := range rows {
		agents[i] = present(actor, queries.GetAgentRow(row))
	}
	return paging.Close(agents, fetch, func(a Agent) paging.Key { return paging.Key{Name: a.Name} }), err
}

// Name is an agent's id and name.
type Name = queries.AgentNamesRow

// Names returns the names of all a company's agents.
func (s *Service) Names(ctx context.Context, actor access.Actor, company uuid.UUID) ([]Name, error) {
	if err := actor.Require(access.Read, company); err != nil {
		return nil, err
	}
	return s.store.AgentNames(ctx, company)
}

// Resting returns the first few of a company's agents that are resting.
func (s *Service) Resting(ctx context.Context, actor access.Actor, company uuid.UUID) ([]Agent, error) {
	if err := actor.Require(access.Read, company); err != nil {
		return nil, err
	}
	rows, err := s.store.RestingAgents(ctx, company)
	agents := make([]Agent, len(rows))
	for i, row := range rows {
		agents[i] = present(actor, queries.GetAgentRow(row))
	}
	return agents, err
}

// RecentOutcomes returns how each agent's last ten runs ended, oldest first.
func (s *Service) RecentOutcomes(ctx context.Context, agents []Agent) (map[uuid.UUID][]queries.Outcome, error) {
	ids := make([]uuid.UUID, len(agents))
	for i, agent := range agents {
		ids[i] = agent.ID
	}
	rows, err := queries.Read(ctx, s.store, func(q *queries.Queries) ([]queries.RecentOutcomesRow, error) {
		return q.RecentOutcomes(ctx, ids)
	})
	outcomes := make(map[uuid.UUID][]queries.Outcome, len(agents))
	for _, row := range slices.Backward(rows) {
		outcomes[row.AgentID] = append(outcomes[row.AgentID], *row.Outcome)
	}
	return outcomes, err
}
