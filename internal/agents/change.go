package agents

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/audit"
	"docket/internal/companies"
	"docket/internal/fault"
	"docket/internal/input"
	"docket/internal/words"
	"docket/queries"
)

// Change describes a new agent, or alters one.
type Change struct {
	Name    input.Opt[string]              `json:"name" doc:"Unique in the company."`
	Adapter input.Opt[queries.AdapterType] `json:"adapter_type" enum:"shell,http,pull"`
	Config  ConfigChange                   `json:"adapter_config"`
}

// setup is the part of an agent that a Change alters.
type setup struct {
	name    string
	adapter queries.AdapterType
	config  Config
}

// apply checks the change and the actor's right to it, and returns the result as stored.
func (c Change) apply(ctx context.Context, q *queries.Queries, actor access.Actor, agent queries.Agent) (setup, []byte, error) {
	s := setup{name: agent.Name, adapter: agent.AdapterType}
	s.config, _ = ParseConfig(agent.AdapterConfig) // saving repairs a value of the wrong type
	c.Name.Apply(&s.name)
	c.Adapter.Apply(&s.adapter)
	c.Config.apply(&s.config)

	adapterErr := input.Choice("adapter_type", &s.adapter, queries.AllAdapterTypeValues()...)
	if !actor.Owner && (c.Config.ownersOnly() || adapterErr == nil && s.adapter != agent.AdapterType) {
		return s, nil, fault.New(fault.Forbidden, "Only an owner can set what an agent runs or calls. An admin can add pull agents and change limits.")
	}
	if err := errors.Join(input.Line("name", &s.name, 100), adapterErr, s.config.check(s.adapter)); err != nil {
		return s, nil, err
	}
	if s.adapter == queries.AdapterTypePull && agent.ID == uuid.Nil && !c.Adapter.Set && s.config.Command+s.config.URL != "" {
		return s, nil, fault.Field("adapter_type", "Say which adapter this is for: shell for a command, http for a url.")
	}
	if taken, err := q.AgentNameTaken(ctx, agent.CompanyID, s.name, agent.ID); err != nil {
		return s, nil, err
	} else if taken {
		return s, nil, &fault.Error{Code: fault.Conflict, Field: "name", Message: "This company already has an agent of that name."}
	}
	stored, err := json.Marshal(s.config)
	return s, stored, err
}

// Create adds an agent to a company. Without an adapter it is a pull agent.
func (s *Service) Create(ctx context.Context, actor access.Actor, company uuid.UUID, change Change) (Agent, error) {
	return queries.Write(ctx, s.store, func(q *queries.Queries) (Agent, error) {
		if _, err := companies.Find(ctx, q, actor, access.Administer, company); err != nil {
			return Agent{}, err
		}
		blank := queries.Agent{CompanyID: company, AdapterType: queries.AdapterTypePull, AdapterConfig: []byte("{}")}
		made, stored, err := change.apply(ctx, q, actor, blank)
		if err != nil {
			return Agent{}, err
		}
		agent, err := q.InsertAgent(ctx, queries.InsertAgentParams{CompanyID: company, Name: made.name, AdapterType: made.adapter, AdapterConfig: stored})
		if err != nil {
			return Agent{}, err
		}
		if err := audit.Record(ctx, q, actor, &company, "added the agent %s", agent.Name); err != nil {
			return Agent{}, err
		}
		return Find(ctx, q, actor, access.Read, agent.ID)
	})
}

// Update alters an agent. Changing what it runs or calls ends its rest.
func (s *Service) Update(ctx context.Context, actor access.Actor, id uuid.UUID, change Change) (Agent, error) {
	return s.alter(ctx, actor, id, func(q *queries.Queries, agent queries.Agent) (string, error) {
		after, stored, err := change.apply(ctx, q, actor, agent)
		if err != nil {
			return "", err
		}
		before := setup{name: agent.Name, adapter: agent.AdapterType}
		before.config, _ = ParseConfig(agent.AdapterConfig)
		target, limits := after.changedTarget(before), after.changedLimits(before)
		if len(target) > 0 {
			if err := Wake(ctx, q, id); err != nil {
				return "", err
			}
		}
		var deed string
		if changed := append(target, limits...); len(changed) > 0 {
			deed = fmt.Sprintf("changed %s of the agent %s", words.List(changed, "and"), after.name)
		}
		return deed, q.UpdateAgent(ctx, queries.UpdateAgentParams{
			ID: id, Name: after.name, AdapterType: after.adapter, KnownKeys: configKeys, AdapterConfig: stored,
		})
	})
}

// changedTarget names, without values, what changed of that which only owners may see.
func (s setup) changedTarget(before setup) []string {
	var changed []string
	for i, same := range []bool{
		s.adapter == before.adapter, s.config.Command == before.config.Command, s.config.Cwd == before.config.Cwd,
		maps.Equal(s.config.Env, before.config.Env), s.config.URL == before.config.URL, maps.Equal(s.config.Headers, before.config.Headers),
	} {
		if !same {
			changed = append(changed, []string{"adapter_type", "command", "cwd", "env", "url", "headers"}[i])
		}
	}
	return changed
}

func (s setup) changedLimits(before setup) []string {
	var changed []string
	for _, field := range [][3]string{
		{"the name", before.name, s.name},
		{"max_issues_per_tick", companies.Number(before.config.MaxIssuesPerTick), companies.Number(s.config.MaxIssuesPerTick)},
		{"max_concurrent_runs", companies.Number(before.config.MaxConcurrentRuns), companies.Number(s.config.MaxConcurrentRuns)},
		{"timeout_seconds", companies.Number(before.config.TimeoutSeconds), companies.Number(s.config.TimeoutSeconds)},
		{"max_attempts", companies.Number(before.config.MaxAttempts), companies.Number(s.config.MaxAttempts)},
		{"lease_seconds", companies.Number(before.config.LeaseSeconds), companies.Number(s.config.LeaseSeconds)},
		{"run_every_tick", fmt.Sprint(before.config.RunEveryTick), fmt.Sprint(s.config.RunEveryTick)},
	} {
		if field[1] != field[2] {
			changed = append(changed, fmt.Sprintf("%s (%s to %s)", field[0], field[1], field[2]))
		}
	}
	return changed
}

// SetPause pauses or resumes an agent. Resuming also ends its rest.
func (s *Service) SetPause(ctx context.Context, actor access.Actor, id uuid.UUID, pause companies.Pause) (Agent, error) {
	return s.alter(ctx, actor, id, func(q *queries.Queries, agent queries.Agent) (string, error) {
		now, err := q.Now(ctx)
		if err == nil {
			err = pause.Check("until", now)
		}
		if err == nil && !pause.On {
			err = Wake(ctx, q, id)
		}
		if err != nil {
			return "", err
		}
		return pause.Deed("the agent " + agent.Name), q.PauseAgent(ctx, pause.On, pause.Until, id)
	})
}

// Wake ends an agent's rest and forgets its failures.
func Wake(ctx context.Context, q *queries.Queries, id uuid.UUID) error {
	return q.SetAgentHealth(ctx, queries.SetAgentHealthParams{AgentID: id})
}

// alter runs an admin's change on the locked agent, and logs the deed that it returns.
func (s *Service) alter(ctx context.Context, actor access.Actor, id uuid.UUID, change func(*queries.Queries, queries.Agent) (deed string, err error)) (Agent, error) {
	return queries.Write(ctx, s.store, func(q *queries.Queries) (Agent, error) {
		if _, err := Find(ctx, q, actor, access.Administer, id); err != nil {
			return Agent{}, err
		}
		agent, err := q.LockAgent(ctx, id)
		if err != nil {
			return Agent{}, err
		}
		deed, err := change(q, agent)
		if err == nil && deed != "" {
			err = audit.Record(ctx, q, actor, &agent.CompanyID, "%s", deed)
		}
		if err != nil {
			return Agent{}, err
		}
		return Find(ctx, q, actor, access.Read, id)
	})
}

// Delete removes an agent. Its issues stay, unassigned.
func (s *Service) Delete(ctx context.Context, actor access.Actor, id uuid.UUID) error {
	return s.store.Write(ctx, func(q *queries.Queries) error {
		agent, err := Find(ctx, q, actor, access.Administer, id)
		if err != nil {
			return err
		}
		if agent.AdapterType != queries.AdapterTypePull {
			if err := actor.RequireOwner(); err != nil {
				return err
			}
		}
		if err := q.ActAs(ctx, actor.Name); err != nil {
			return err
		}
		if err := q.DeleteAgent(ctx, id); err != nil {
			return err
		}
		return audit.Record(ctx, q, actor, &agent.CompanyID, "deleted the agent %s", agent.Name)
	})
}
