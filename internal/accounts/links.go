package accounts

import (
	"context"
	"errors"
	"net/mail"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"docket/internal/access"
	"docket/internal/audit"
	"docket/internal/companies"
	"docket/internal/fault"
	"docket/internal/input"
	"docket/queries"
)

const maxEmail = 254

var linkLifetimes = map[queries.LinkKind]time.Duration{
	queries.LinkKindSetup:      7 * 24 * time.Hour,
	queries.LinkKindInvitation: 7 * 24 * time.Hour,
	queries.LinkKindLogin:      time.Hour,
}

func newLink(ctx context.Context, q *queries.Queries, link queries.InsertLinkParams) (string, error) {
	secret := access.NewSecret()
	link.Hash, link.Seconds = access.Hash(secret), linkLifetimes[link.Kind].Seconds()
	return secret, q.InsertLink(ctx, link)
}

func spent(err error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return fault.New(fault.NotFound, "This link has been used, has expired or was withdrawn. Sign in, or ask for a new one.")
	}
	return err
}

// HasOwner reports whether the instance has been set up.
func (s *Service) HasOwner(ctx context.Context) (bool, error) { return s.store.OwnerExists(ctx) }

// SetupLink returns the secret of a link that creates the owner, or "" if there is one already.
func (s *Service) SetupLink(ctx context.Context) (string, error) {
	if exists, err := s.HasOwner(ctx); err != nil || exists {
		return "", err
	}
	return newLink(ctx, s.store.Queries, queries.InsertLinkParams{Kind: queries.LinkKindSetup, Role: queries.RoleOwner})
}

// LoginLink returns the secret of a link that signs a user in once.
func (s *Service) LoginLink(ctx context.Context, email string) (string, error) {
	user, err := s.store.UserByEmail(ctx, cleanEmail(email))
	if errors.Is(err, pgx.ErrNoRows) {
		return "", fault.New(fault.NotFound, "no user has the email %q", cleanEmail(email))
	} else if err != nil {
		return "", err
	}
	return newLink(ctx, s.store.Queries, queries.InsertLinkParams{Kind: queries.LinkKindLogin, UserID: &user.ID, Role: queries.RoleViewer})
}

// UseLoginLink spends a login link and returns a session.
func (s *Service) UseLoginLink(ctx context.Context, secret string) (string, error) {
	return queries.Write(ctx, s.store, func(q *queries.Queries) (string, error) {
		link, err := q.UseLink(ctx, access.Hash(secret), queries.LinkKindLogin)
		if err != nil {
			return "", spent(err)
		}
		return openSession(ctx, q, *link.UserID, true)
	})
}

// Invite returns the secret of a link that lets one person join a company.
func (s *Service) Invite(ctx context.Context, actor access.Actor, company uuid.UUID, role queries.Role) (string, error) {
	return queries.Write(ctx, s.store, func(q *queries.Queries) (string, error) {
		if _, err := companies.Find(ctx, q, actor, access.Administer, company); err != nil {
			return "", err
		}
		if err := cleanCompanyRole(&role); err != nil {
			return "", err
		}
		if err := audit.Record(ctx, q, actor, &company, "made an invitation link for the role %s", role); err != nil {
			return "", err
		}
		return newLink(ctx, q, queries.InsertLinkParams{Kind: queries.LinkKindInvitation, UserID: actor.UserID, CompanyID: &company, Role: role})
	})
}

// Offer is what a setup link or an invitation grants.
type Offer = queries.GetLinkRow

// Inspect returns what a link offers, without spending it.
func (s *Service) Inspect(ctx context.Context, kind queries.LinkKind, secret string) (Offer, error) {
	offer, err := s.store.GetLink(ctx, access.Hash(secret), kind)
	return offer, spent(err)
}

// Newcomer is someone making an account.
type Newcomer struct {
	Name     string `form:"name"`
	Email    string `form:"email"`
	Password string `form:"password"`
}

func (n *Newcomer) clean() error {
	n.Email = cleanEmail(n.Email)
	var emailErr error
	if address, err := mail.ParseAddress(n.Email); err != nil || address.Address != n.Email || len(n.Email) > maxEmail {
		emailErr = fault.Field("email", "Give an email address, such as you@example.com.")
	}
	return errors.Join(input.Line("name", &n.Name, 100), emailErr, checkPassword(n.Password))
}

// Register spends a setup link or an invitation on a new account, and returns
// its session. It never signs in a user who exists already.
func (s *Service) Register(ctx context.Context, kind queries.LinkKind, secret string, newcomer Newcomer) (string, error) {
	if _, err := s.Inspect(ctx, kind, secret); err != nil {
		return "", err
	}
	if err := newcomer.clean(); err != nil {
		return "", err
	}
	hash := s.hasher.hash(newcomer.Password)
	return queries.Write(ctx, s.store, func(q *queries.Queries) (string, error) {
		if err := q.LockOwners(ctx); err != nil {
			return "", err
		}
		link, err := q.UseLink(ctx, access.Hash(secret), kind)
		if err != nil {
			return "", spent(err)
		}
		owner := kind == queries.LinkKindSetup
		user, err := q.InsertUser(ctx, queries.InsertUserParams{Email: newcomer.Email, Name: newcomer.Name, PasswordHash: hash, IsOwner: owner})
		if err != nil {
			return "", err
		}
		actor := access.Actor{Name: user.Name, UserID: &user.ID}
		if owner {
			err = errors.Join(q.DeleteSetupLinks(ctx), audit.Record(ctx, q, actor, nil, "became the first owner"))
		} else {
			err = join(ctx, q, actor, link)
		}
		if err != nil {
			return "", err
		}
		return openSession(ctx, q, user.ID, false)
	})
}

// Accept spends an invitation on someone who is signed in, and returns its company.
func (s *Service) Accept(ctx context.Context, person Person, secret string) (uuid.UUID, error) {
	return queries.Write(ctx, s.store, func(q *queries.Queries) (uuid.UUID, error) {
		link, err := q.UseLink(ctx, access.Hash(secret), queries.LinkKindInvitation)
		if err != nil {
			return uuid.Nil, spent(err)
		}
		return *link.CompanyID, join(ctx, q, person.Actor, link)
	})
}

func join(ctx context.Context, q *queries.Queries, actor access.Actor, link queries.Link) error {
	if err := q.AddMember(ctx, *link.CompanyID, *actor.UserID, link.Role); err != nil {
		return err
	}
	return audit.Record(ctx, q, actor, link.CompanyID, "joined by an invitation for the role %s", link.Role)
}
