// Package companies owns companies: their heartbeat settings, their pause,
// and how long they keep finished work.
package companies

import (
	"context"
	"time"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/audit"
	"docket/internal/fault"
	"docket/internal/input"
	"docket/queries"
)

// Company is a company and its settings.
type Company struct {
	queries.Company
	Pause Pause
}

func companyAt(now time.Time, row queries.Company) Company {
	return Company{row, PauseAt(now, row.Paused, row.PausedUntil)}
}

// Service manages companies.
type Service struct{ store *queries.Store }

// New returns the service.
func New(store *queries.Store) *Service { return &Service{store} }

// Find returns a company in which the actor has the right.
func Find(ctx context.Context, q *queries.Queries, actor access.Actor, right access.Right, id uuid.UUID) (Company, error) {
	if err := actor.Require(right, id); err != nil {
		return Company{}, err
	}
	row, err := q.GetCompany(ctx, id)
	return companyAt(row.Now, row.Company), err
}

// Get returns a company.
func (s *Service) Get(ctx context.Context, actor access.Actor, id uuid.UUID) (Company, error) {
	return Find(ctx, s.store.Queries, actor, access.Read, id)
}

// List returns the actor's companies, by name.
func (s *Service) List(ctx context.Context, actor access.Actor) ([]Company, error) {
	rows, err := s.store.ListCompanies(ctx, actor.Owner, actor.Companies())
	companies := make([]Company, len(rows))
	for i, row := range rows {
		companies[i] = companyAt(row.Now, row.Company)
	}
	return companies, err
}

const maxName = 100

// Create makes a company with the default settings.
func (s *Service) Create(ctx context.Context, actor access.Actor, name string) (Company, error) {
	if err := actor.RequireOwner(); err != nil {
		return Company{}, err
	}
	if err := input.Line("name", &name, maxName); err != nil {
		return Company{}, err
	}
	return queries.Write(ctx, s.store, func(q *queries.Queries) (Company, error) {
		company, err := q.InsertCompany(ctx, name)
		if err != nil {
			return Company{}, err
		}
		return Company{Company: company}, audit.Record(ctx, q, actor, &company.ID, "created the company %s", name)
	})
}

// Pause is a stop on starting work. A nil Until lasts until someone resumes.
type Pause struct {
	On    bool
	Until *time.Time
}

// PauseAt reads a stored pause at the given time: one that has run out is off.
func PauseAt(now time.Time, paused bool, until *time.Time) Pause {
	if !paused || until != nil && !until.After(now) {
		return Pause{}
	}
	return Pause{true, until}
}

// Check refuses a pause that would be over already.
func (p Pause) Check(field string, now time.Time) error {
	if p.On && p.Until != nil && !p.Until.After(now) {
		return fault.Field(field, "That time has passed. Give a later one, or none to pause until someone resumes.")
	}
	return nil
}

// Deed words the pause for the audit log.
func (p Pause) Deed(subject string) string {
	switch {
	case !p.On:
		return "resumed " + subject
	case p.Until == nil:
		return "paused " + subject
	default:
		return "paused " + subject + " until " + p.Until.UTC().Format("2006-01-02 15:04 UTC")
	}
}
