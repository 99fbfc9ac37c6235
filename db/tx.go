package db

import (
	"cmp"
	"context"
	"errors"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Every query has an index made for it. These settings hold the planner to
// that index when its statistics lag, as they do after a bulk load, and let
// it plan each statement once. They are local so that they pass a pooler.
// The timeouts free the locks of a process that froze mid-transaction, and
// end the wait for a row that someone's psql holds.
const settings = `SELECT set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
	set_config('enable_sort', 'off', true), set_config('enable_incremental_sort', 'off', true),
	set_config('jit', 'off', true), set_config('plan_cache_mode', 'force_generic_plan', true),
	set_config('idle_in_transaction_session_timeout', '20s', true), set_config('lock_timeout', '5s', true)`

const deadlockDetected = "40P01"

// Write runs fn in a transaction, and again if it lost a deadlock.
func (db *DB) Write(ctx context.Context, fn func(*Tx) error) error {
	for tries := 1; ; tries++ {
		err := db.transact(ctx, pgx.TxOptions{IsoLevel: pgx.ReadCommitted}, fn)
		if pgErr, ok := errors.AsType[*pgconn.PgError](err); !ok || pgErr.Code != deadlockDetected || tries == 3 {
			return err
		}
	}
}

// Read runs fn on one snapshot of the database.
func (db *DB) Read(ctx context.Context, fn func(*Tx) error) error {
	return db.transact(ctx, pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}, fn)
}

func (db *DB) transact(ctx context.Context, options pgx.TxOptions, fn func(*Tx) error) error {
	return db.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		tx := &Tx{conn: conn.Conn(), options: options}
		err := fn(tx)
		tx.closeFirst()
		switch {
		case tx.conn.PgConn().TxStatus() == 'I': // it never began, or fn has committed it
			return cmp.Or(err, tx.firstErr)
		case err != nil:
			_ = tx.begun.Rollback(ctx) // if that fails the connection is closed, to the same effect
			return err
		default:
			return tx.begun.Commit(ctx)
		}
	})
}

// Tx is a transaction that begins in the round trip of its first statement.
type Tx struct {
	conn     *pgx.Conn
	options  pgx.TxOptions
	begun    pgx.Tx
	first    pgx.BatchResults // while the first statement's result is being read
	firstErr error
}

// SendBatch sends statements in one round trip. The last may be COMMIT.
func (tx *Tx) SendBatch(ctx context.Context, batch *pgx.Batch) pgx.BatchResults {
	if tx.closeFirst(); tx.begun != nil {
		return tx.begun.SendBatch(ctx, batch)
	}
	var opening pgx.Batch
	opening.BeginTx(tx.options)
	opening.Queue(settings)
	opening.QueuedQueries = append(opening.QueuedQueries, batch.QueuedQueries...)
	tx.first = tx.conn.SendBatch(ctx, &opening)
	tx.begun = tx.first.Tx()
	// An error in these two comes again with every later result.
	_, _ = tx.first.Exec()
	_, _ = tx.first.Exec()
	return tx.first
}

// Exec runs a statement.
func (tx *Tx) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	if tx.closeFirst(); tx.begun != nil {
		return tx.begun.Exec(ctx, sql, args...)
	}
	return tx.SendBatch(ctx, batchOf(sql, args)).Exec()
}

// Query runs a statement that returns rows.
func (tx *Tx) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	if tx.closeFirst(); tx.begun != nil {
		return tx.begun.Query(ctx, sql, args...)
	}
	return tx.SendBatch(ctx, batchOf(sql, args)).Query()
}

// QueryRow runs a statement that returns a row.
func (tx *Tx) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	if tx.closeFirst(); tx.begun != nil {
		return tx.begun.QueryRow(ctx, sql, args...)
	}
	return tx.SendBatch(ctx, batchOf(sql, args)).QueryRow()
}

func batchOf(sql string, args []any) *pgx.Batch {
	return &pgx.Batch{QueuedQueries: []*pgx.QueuedQuery{{SQL: sql, Arguments: args}}}
}

func (tx *Tx) closeFirst() {
	if tx.first != nil {
		tx.first, tx.firstErr = nil, tx.first.Close()
	}
}
