// Package queries holds all of Docket's SQL, a file per subject, beside the
// Go that sqlc makes of it.
//
// Lookups are written as LATERAL subqueries with an ORDER BY or OFFSET 0, or
// as "= ANY (ARRAY(...))". That leaves the planner one way to run them,
// whatever it believes about a table's size.
package queries

import (
	"context"

	"docket/db"
)

// Store runs queries, alone or in transactions.
type Store struct {
	*Queries
	DB *db.DB
}

// NewStore returns a store on the database.
func NewStore(database *db.DB) *Store { return &Store{Queries: New(database), DB: database} }

// Write runs fn in a transaction. It may run more than once.
func (s *Store) Write(ctx context.Context, fn func(*Queries) error) error {
	return s.DB.Write(ctx, func(tx *db.Tx) error { return fn(New(tx)) })
}

// Write runs fn in a transaction and returns its result. It may run more than once.
func Write[T any](ctx context.Context, s *Store, fn func(*Queries) (T, error)) (result T, err error) {
	err = s.Write(ctx, func(q *Queries) error {
		result, err = fn(q)
		return err
	})
	return result, err
}

// Read runs fn on one snapshot and returns its result.
func Read[T any](ctx context.Context, s *Store, fn func(*Queries) (T, error)) (result T, err error) {
	err = s.DB.Read(ctx, func(tx *db.Tx) error {
		result, err = fn(New(tx))
		return err
	})
	return result, err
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
func ReadNow[T any](ctx context.Context, s *Store, fn func(*Queries) (T, error)) (result T, err error) {
	err = s.Write(ctx, func(q *Queries) error {
		due, err := q.NextDue(ctx)
		if err == nil && due.Overdue {
			_, err = q.PromoteDue(ctx, PromotionBatch)
		}
		return err
	})
	if err != nil {
		return result, err
	}
	return Read(ctx, s, fn)
}
