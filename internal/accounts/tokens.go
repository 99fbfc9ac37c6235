package accounts

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/agents"
	"docket/internal/audit"
	"docket/internal/input"
	"docket/queries"
)

// CreateToken returns a new API token: a company's with the given role, or with nil an owner's.
func (s *Service) CreateToken(ctx context.Context, actor access.Actor, company *uuid.UUID, name string, role queries.Role) (string, error) {
	if err := actor.RequireAdmin(company); err != nil {
		return "", err
	}
	var roleErr error
	if company == nil {
		role = queries.RoleOwner
	} else {
		roleErr = cleanCompanyRole(&role)
	}
	if err := errors.Join(input.Line("name", &name, 100), roleErr); err != nil {
		return "", err
	}
	return s.issue(ctx, actor, queries.InsertTokenParams{Name: name, Role: role, CompanyID: company})
}

// CreateAgentToken returns a new token that acts as the agent.
func (s *Service) CreateAgentToken(ctx context.Context, actor access.Actor, agentID uuid.UUID) (string, error) {
	agent, err := agents.Find(ctx, s.store.Queries, actor, access.Administer, agentID)
	if err != nil {
		return "", err
	}
	return s.issue(ctx, actor, queries.InsertTokenParams{Name: agent.Name, Role: queries.RoleAgent, CompanyID: &agent.CompanyID, AgentID: &agentID})
}

func (s *Service) issue(ctx context.Context, actor access.Actor, params queries.InsertTokenParams) (string, error) {
	token := access.NewToken()
	params.Hash, params.CreatedBy = access.Hash(token), actor.UserID
	return token, s.store.Write(ctx, func(q *queries.Queries) error {
		if err := q.InsertToken(ctx, params); err != nil {
			return err
		}
		return audit.Record(ctx, q, actor, params.CompanyID, "created the %s token %s", params.Role, params.Name)
	})
}

// Tokens lists a company's tokens, or with nil the owners'.
func (s *Service) Tokens(ctx context.Context, actor access.Actor, company *uuid.UUID) ([]queries.ListTokensRow, error) {
	if err := actor.RequireAdmin(company); err != nil {
		return nil, err
	}
	return s.store.ListTokens(ctx, company)
}

// RevokeToken deletes a company's token, or with nil an owner's.
func (s *Service) RevokeToken(ctx context.Context, actor access.Actor, company *uuid.UUID, id uuid.UUID) error {
	if err := actor.RequireAdmin(company); err != nil {
		return err
	}
	return s.store.Write(ctx, func(q *queries.Queries) error {
		name, err := q.DeleteToken(ctx, id, company)
		if err != nil {
			return err
		}
		return audit.Record(ctx, q, actor, company, "revoked the token %s", name)
	})
}
