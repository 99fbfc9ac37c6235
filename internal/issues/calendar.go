package issues

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/paging"
	"docket/queries"
)

// ScheduledBetween returns the first few open issues that fall due between each bound and the next.
func (s *Service) ScheduledBetween(ctx context.Context, actor access.Actor, company uuid.UUID, bounds []time.Time, limit int32) ([][]Heading, error) {
	if err := actor.Require(access.Read, company); err != nil {
		return nil, err
	}
	filter := Filter{States: []queries.State{queries.StateScheduled}, QueueOrder: true}
	return queries.Read(ctx, s.store, func(q *queries.Queries) ([][]Heading, error) {
		periods := make([][]Heading, len(bounds)-1)
		for i := range periods {
			keys, err := filter.browse(ctx, q, company, paging.Key{Time: bounds[i], Number: -1}, limit)
			if err != nil {
				return nil, err
			}
			keys = slices.DeleteFunc(keys, func(key paging.Key) bool { return !key.Time.Before(bounds[i+1]) })
			dated, err := q.ListDated(ctx, queries.ListDatedParams{CompanyID: company, Since: bounds[i], Until: bounds[i+1], PageSize: limit})
			if err != nil {
				return nil, err
			}
			if periods[i], err = headingsByNumber(ctx, q, append(numbersOf(keys), dated...)); err != nil {
				return nil, err
			}
		}
		return periods, nil
	})
}
