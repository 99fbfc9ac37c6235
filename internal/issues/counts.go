package issues

import (
	"context"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/queries"
)

// Counts is how many issues are in each state.
type Counts map[queries.State]int64

// Of adds up the given states, or with none all of them.
func (c Counts) Of(states ...queries.State) (n int64) {
	if len(states) == 0 {
		states = queries.AllStateValues()
	}
	for _, state := range states {
		n += c[state]
	}
	return n
}

// Counts counts by state the issues that have the filter's agent and priority.
func (s *Service) Counts(ctx context.Context, actor access.Actor, company uuid.UUID, filter Filter) (Counts, error) {
	return queries.Read(ctx, s.store, func(q *queries.Queries) (Counts, error) {
		if err := filter.clean(ctx, q, actor, company); err != nil {
			return nil, err
		}
		var priority *queries.Priority
		if filter.Priority != "" {
			priority = &filter.Priority
		}
		rows, err := q.CountByState(ctx, company, filter.AgentID, priority)
		counts := make(Counts, len(rows))
		for _, row := range rows {
			counts[row.State] = row.N
		}
		return counts, err
	})
}

// Count counts the issues that match the whole filter.
func (s *Service) Count(ctx context.Context, actor access.Actor, company uuid.UUID, filter Filter) (int64, error) {
	if filter.Query == "" {
		counts, err := s.Counts(ctx, actor, company, filter)
		return counts.Of(filter.States...), err
	}
	var n int64
	unloaded := func(_ context.Context, _ *queries.Queries, numbers []int64) ([]int64, error) { return numbers, nil }
	for numbers, err := range walk(ctx, s, actor, company, filter, unloaded) {
		if err != nil {
			return 0, err
		}
		n += int64(len(numbers))
	}
	return n, nil
}
