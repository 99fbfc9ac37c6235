package companies

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/input"
	"docket/queries"
)

// Retention is how many days finished issues and run output are kept. Nil is for ever.
type Retention struct{ IssuesDays, OutputDays *int32 }

func (r Retention) check() error {
	return errors.Join(input.Range("keep_issues_days", r.IssuesDays, 1, 36500), input.Range("keep_output_days", r.OutputDays, 1, 36500))
}

// Loss is what a retention setting would delete now.
type Loss struct{ Issues, Runs, OutputBytes int64 }

func cutoff(now time.Time, days int32) time.Time { return now.AddDate(0, 0, -int(days)) }

// Weigh measures what the retention would delete, and deletes nothing.
func (s *Service) Weigh(ctx context.Context, actor access.Actor, id uuid.UUID, retention Retention) (Loss, error) {
	var loss Loss
	if err := actor.Require(access.Administer, id); err != nil {
		return loss, err
	}
	if err := retention.check(); err != nil {
		return loss, err
	}
	now, err := s.store.Now(ctx)
	if err == nil && retention.IssuesDays != nil {
		loss.Issues, err = s.store.CountOldIssues(ctx, id, cutoff(now, *retention.IssuesDays))
	}
	if err == nil && retention.OutputDays != nil {
		var output queries.MeasureOldOutputRow
		output, err = s.store.MeasureOldOutput(ctx, id, cutoff(now, *retention.OutputDays))
		loss.Runs, loss.OutputBytes = output.Runs, output.Bytes
	}
	return loss, err
}

// Prune deletes what is past each company's retention, in short transactions.
func (s *Service) Prune(ctx context.Context) error {
	companies, err := s.store.CompaniesWithRetention(ctx)
	if err != nil {
		return err
	}
	for _, company := range companies {
		if err := errors.Join(
			s.prune(ctx, company.ID, company.KeepIssuesDays, (*queries.Queries).DeleteOldIssues),
			s.prune(ctx, company.ID, company.KeepOutputDays, (*queries.Queries).DeleteOldOutput),
		); err != nil {
			return err
		}
	}
	return nil
}

type deletion func(q *queries.Queries, ctx context.Context, company uuid.UUID, cutoff time.Time, batch int32) (int64, error)

func (s *Service) prune(ctx context.Context, company uuid.UUID, days *int32, deleteOld deletion) error {
	const batch = 1000
	for days != nil {
		deleted, err := queries.Write(ctx, s.store, func(q *queries.Queries) (int64, error) {
			now, err := q.Now(ctx)
			if err != nil {
				return 0, err
			}
			return deleteOld(q, ctx, company, cutoff(now, *days), batch)
		})
		if err != nil || deleted < batch {
			return err
		}
	}
	return nil
}
