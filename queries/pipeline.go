package queries

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Together makes fn's queries in one round trip. They run in order, each
// seeing what those before it did, and stop at the first error.
//
// It calls fn twice: to collect the queries, which then return nothing, and
// to hand them their results. So fn must only make queries and assign their
// results, and can ignore their errors, the first of which Together returns.
func (q *Queries) Together(ctx context.Context, fn func(*Queries)) error {
	var collected collector
	if fn(New(&collected)); collected.batch.Len() == 0 {
		return nil
	}
	results := q.db.SendBatch(ctx, &collected.batch)
	fn(New(replayer{results: results}))
	return results.Close()
}

// Both embed a nil DBTX, so that a batch within a batch panics.
type (
	collector struct {
		DBTX
		batch pgx.Batch
	}
	replayer struct {
		DBTX
		results pgx.BatchResults
	}
)

func (c *collector) Exec(_ context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	c.batch.Queue(sql, args...)
	return pgconn.CommandTag{}, nil
}

func (c *collector) Query(_ context.Context, sql string, args ...any) (pgx.Rows, error) {
	c.batch.Queue(sql, args...)
	return nil, pgx.ErrNoRows
}

func (c *collector) QueryRow(_ context.Context, sql string, args ...any) pgx.Row {
	c.batch.Queue(sql, args...)
	return noRow{}
}

type noRow struct{}

func (noRow) Scan(...any) error { return pgx.ErrNoRows }

func (r replayer) Exec(context.Context, string, ...any) (pgconn.CommandTag, error) {
	return r.results.Exec()
}

func (r replayer) Query(context.Context, string, ...any) (pgx.Rows, error) { return r.results.Query() }

func (r replayer) QueryRow(context.Context, string, ...any) pgx.Row { return r.results.QueryRow() }
