package accounts

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/audit"
	"docket/internal/fault"
	"docket/internal/input"
	"docket/queries"
)

// CompanyRoles are the roles that an admin can give.
var CompanyRoles = []queries.Role{queries.RoleViewer, queries.RoleMember, queries.RoleAdmin}

func cleanCompanyRole(role *queries.Role) error { return input.Choice("role", role, CompanyRoles...) }

// Roster is a company's people, and the invitations still open.
type Roster struct {
	Members     []queries.ListMembersRow
	Invitations []queries.ListInvitationsRow
}

// Roster returns a company's roster.
func (s *Service) Roster(ctx context.Context, actor access.Actor, company uuid.UUID) (roster Roster, err error) {
	if err := actor.Require(access.Administer, company); err != nil {
		return roster, err
	}
	if roster.Members, err = s.store.ListMembers(ctx, company); err != nil {
		return roster, err
	}
	roster.Invitations, err = s.store.ListInvitations(ctx, company)
	return roster, err
}

// Withdraw deletes an invitation that has not been used.
func (s *Service) Withdraw(ctx context.Context, actor access.Actor, company, invitation uuid.UUID) error {
	if err := actor.Require(access.Administer, company); err != nil {
		return err
	}
	return s.store.Write(ctx, func(q *queries.Queries) error {
		if err := found(q.DeleteInvitation(ctx, invitation, company)); err != nil {
			return err
		}
		return audit.Record(ctx, q, actor, &company, "withdrew an invitation link")
	})
}

func found(rows int64, err error) error {
	if err == nil && rows == 0 {
		return fault.Missing()
	}
	return err
}

// SetRole changes a member's role.
func (s *Service) SetRole(ctx context.Context, actor access.Actor, company, user uuid.UUID, role queries.Role) error {
	return s.changeUser(ctx, actor, &company, user, func(q *queries.Queries, email string) (string, error) {
		if err := cleanCompanyRole(&role); err != nil {
			return "", err
		}
		return "gave " + email + " the role " + string(role), found(q.SetMemberRole(ctx, company, user, role))
	})
}

// RemoveMember takes a person out of a company.
func (s *Service) RemoveMember(ctx context.Context, actor access.Actor, company, user uuid.UUID) error {
	return s.changeUser(ctx, actor, &company, user, func(q *queries.Queries, email string) (string, error) {
		return "removed " + email, found(q.DeleteMember(ctx, company, user))
	})
}

// Users lists everyone on the instance.
func (s *Service) Users(ctx context.Context, actor access.Actor) ([]queries.ListUsersRow, error) {
	if err := actor.RequireOwner(); err != nil {
		return nil, err
	}
	return s.store.ListUsers(ctx)
}

// SetOwner makes a user an owner, or no longer one.
func (s *Service) SetOwner(ctx context.Context, actor access.Actor, user uuid.UUID, owner bool) error {
	return s.changeUser(ctx, actor, nil, user, func(q *queries.Queries, email string) (string, error) {
		deed := "made " + email + " an owner"
		if !owner {
			deed = "removed " + email + " from the owners"
		}
		return deed, q.SetOwner(ctx, user, owner)
	})
}

// DeleteUser removes an account, with its sessions and the tokens that it made.
func (s *Service) DeleteUser(ctx context.Context, actor access.Actor, user uuid.UUID) error {
	return s.changeUser(ctx, actor, nil, user, func(q *queries.Queries, email string) (string, error) {
		return "deleted the user " + email, q.DeleteUser(ctx, user)
	})
}

// changeUser changes what a user may do. Afterwards an owner must remain, and
// no credential may outlive the right that it was made with.
func (s *Service) changeUser(ctx context.Context, actor access.Actor, company *uuid.UUID, id uuid.UUID, change func(q *queries.Queries, email string) (deed string, err error)) error {
	if err := actor.RequireAdmin(company); err != nil {
		return err
	}
	return s.store.Write(ctx, func(q *queries.Queries) error {
		if err := q.LockOwners(ctx); err != nil {
			return err
		}
		user, err := q.GetUser(ctx, id)
		if err != nil {
			return err
		}
		deed, err := change(q, user.Email)
		if err != nil {
			return err
		}
		if remains, err := q.OwnerExists(ctx); err != nil {
			return err
		} else if !remains {
			return fault.New(fault.Conflict, "%s is the last owner. Make someone else an owner first.", user.Email)
		}
		return errors.Join(q.RevokeUnbackedCredentials(ctx, id), audit.Record(ctx, q, actor, company, "%s", deed))
	})
}
