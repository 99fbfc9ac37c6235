package queries

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Together sends the :exec statements that fn makes in one round trip. Within
// fn they return no error; Together returns the first.
func (q *Queries) Together(ctx context.Context, fn func(*Queries)) error {
	held := &pipeline{}
	if fn(New(held)); held.batch.Len() == 0 {
		return nil
	}
	return q.db.SendBatch(ctx, &held.batch).Close()
}

// pipeline collects statements. It has no connection, so a query that wants rows panics.
type pipeline struct {
	DBTX
	batch pgx.Batch
}

func (p *pipeline) Exec(_ context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	p.batch.Queue(sql, args...)
	return pgconn.CommandTag{}, nil
}
