// Package queries holds all of Docket's SQL, a file per subject, beside the
// Go that sqlc makes of it.
//
// Hot lookups are written as LATERAL subqueries with an ORDER BY or OFFSET 0,
// or as "= ANY (ARRAY(...))". That leaves the planner one way to run them,
// whatever it believes about a table's size.
package queries

import (
	"context"
	"time"

	"docket/db"
)

// Store runs queries. Every one runs in a transaction, which gives it a lock
// timeout and turns the database's errors into faults.
type Store struct {
	DB      *db.DB
	options db.Options
}

// NewStore returns a store whose queries PostgreSQL plans as it normally would.
func NewStore(database *db.DB) *Store { return &Store{DB: database} }

// Indexed returns a store for hot queries, each of which has an index made for it. See [db.Options].
func (s Store) Indexed() *Store {
	s.options.Indexed = true
	return &s
}

// WithPatience returns a store whose transactions keep trying for a lock for so long.
func (s Store) WithPatience(patience time.Duration) *Store {
	s.options.Patience = patience
	return &s
}

// Write runs fn in a transaction. It may run more than once.
func (s *Store) Write(ctx context.Context, fn func(*Queries) error) error {
	return asFault(s.DB.Transact(ctx, s.options, func(tx *db.Tx) error { return fn(New(tx)) }))
}

// Write runs fn in a transaction and returns its result. It may run more than once.
func Write[T any](ctx context.Context, s *Store, fn func(*Queries) (T, error)) (T, error) {
	var result T
	err := s.Write(ctx, func(q *Queries) (err error) {
		result, err = fn(q)
		return err
	})
	return result, err
}

// Read runs fn on one snapshot and returns its result.
func Read[T any](ctx context.Context, s *Store, fn func(*Queries) (T, error)) (T, error) {
	reader := *s
	reader.options.ReadOnly = true
	return Write(ctx, &reader, fn)
}

// Now returns the database's time, which is the only one that counts.
func (s *Store) Now(ctx context.Context) (time.Time, error) {
	return Read(ctx, s, func(q *Queries) (time.Time, error) { return q.Now(ctx) })
}

// VacuumCounts clears the folded rows out of issue_count_changes. VACUUM cannot
// run in a transaction, so it skips a locked table in place of a timeout.
func (s *Store) VacuumCounts(ctx context.Context) error {
	return asFault(New(s.DB).VacuumCountChanges(ctx))
}

// Texts converts enum values for a query that takes them as text[].
func Texts[E ~string](values []E) []string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return texts
}

// PromotionBatch is how many due issues one statement makes ready.
const PromotionBatch = 2000

// ReadNow is Read for those who list ready issues. It first promotes what has
// fallen due, in case no worker is there to do it.
func ReadNow[T any](ctx context.Context, s *Store, fn func(*Queries) (T, error)) (T, error) {
	err := s.Indexed().Write(ctx, func(q *Queries) error {
		due, err := q.NextDue(ctx)
		if err != nil || !due.Overdue {
			return err
		}
		_, err = q.PromoteDue(ctx, PromotionBatch)
		return err
	})
	if err != nil {
		var none T
		return none, err
	}
	return Read(ctx, s, fn)
}
