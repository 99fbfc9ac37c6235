package db

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// The settings are local to the transaction, so that they pass a pooler.
// The idle timeout frees the locks of a process that froze mid-transaction.
var (
	usualSettings = fmt.Sprintf(`SELECT set_config('lock_timeout', '%d', true),
		set_config('idle_in_transaction_session_timeout', '20s', true), set_config('jit', 'off', true)`, lockTimeout.Milliseconds())
	indexedSettings = usualSettings + `, set_config('plan_cache_mode', 'force_generic_plan', true),
		set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
		set_config('enable_sort', 'off', true), set_config('enable_incremental_sort', 'off', true)`
)

// Tx is a transaction. BEGIN and the settings travel with its first statement,
// which saves two round trips. Only Transact ends it.
type Tx struct {
	conn    *pgx.Conn
	options Options
	begun   pgx.Tx // nil until the first statement
	lastSQL string

	// opening is the batch that began the transaction, until its results have been read.
	opening    pgx.BatchResults
	openingErr error
}

// Exec runs a statement.
func (tx *Tx) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	if tx.isFirst(sql) {
		return tx.begin(ctx, &pgx.QueuedQuery{SQL: sql, Arguments: args}).Exec()
	}
	return tx.begun.Exec(ctx, sql, args...)
}

// Query runs a statement that returns rows.
func (tx *Tx) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	if tx.isFirst(sql) {
		return tx.begin(ctx, &pgx.QueuedQuery{SQL: sql, Arguments: args}).Query()
	}
	return tx.begun.Query(ctx, sql, args...)
}

// QueryRow runs a statement that returns a row.
func (tx *Tx) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	if tx.isFirst(sql) {
		return tx.begin(ctx, &pgx.QueuedQuery{SQL: sql, Arguments: args}).QueryRow()
	}
	return tx.begun.QueryRow(ctx, sql, args...)
}

// SendBatch sends statements in one round trip.
func (tx *Tx) SendBatch(ctx context.Context, batch *pgx.Batch) pgx.BatchResults {
	var sql string
	if batch.Len() > 0 {
		sql = batch.QueuedQueries[0].SQL
	}
	if tx.isFirst(sql) {
		return tx.begin(ctx, batch.QueuedQueries...)
	}
	return tx.begun.SendBatch(ctx, batch)
}

// isFirst readies the connection for a statement, and reports whether that must begin the transaction.
func (tx *Tx) isFirst(sql string) bool {
	tx.lastSQL = sql
	tx.closeOpening()
	return tx.begun == nil
}

// begin sends BEGIN, the settings and the statements, and returns the results of the statements.
func (tx *Tx) begin(ctx context.Context, statements ...*pgx.QueuedQuery) pgx.BatchResults {
	var batch pgx.Batch
	if tx.options.ReadOnly {
		batch.BeginTx(pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly})
	} else {
		batch.BeginTx(pgx.TxOptions{IsoLevel: pgx.ReadCommitted})
	}
	if tx.options.Indexed {
		batch.Queue(indexedSettings)
	} else {
		batch.Queue(usualSettings)
	}
	batch.QueuedQueries = append(batch.QueuedQueries, statements...)
	tx.opening = tx.conn.SendBatch(ctx, &batch)
	tx.begun = tx.opening.Tx()
	// An error in these two comes again with every later result.
	_, _ = tx.opening.Exec()
	_, _ = tx.opening.Exec()
	return tx.opening
}

func (tx *Tx) closeOpening() {
	if tx.opening != nil {
		tx.openingErr = tx.opening.Close()
		tx.opening = nil
	}
}

// underWay reports whether the server has the transaction open.
func (tx *Tx) underWay() bool {
	const idle = 'I'
	tx.closeOpening()
	return tx.begun != nil && tx.conn.PgConn().TxStatus() != idle
}

func (tx *Tx) commit(ctx context.Context) error {
	if !tx.underWay() {
		return tx.openingErr // nil if there was no statement at all
	}
	if err := tx.begun.Commit(ctx); err != nil {
		return fmt.Errorf("committing: %w", err)
	}
	return nil
}

func (tx *Tx) rollBack(ctx context.Context) {
	if tx.underWay() {
		_ = tx.begun.Rollback(ctx) // if that fails the connection is closed, to the same effect
	}
}

// lastQuery is the name that sqlc gave the latest statement, if it has one.
func (tx *Tx) lastQuery() string {
	header, named := strings.CutPrefix(tx.lastSQL, "-- name: ")
	if !named {
		return ""
	}
	name := strings.Fields(header[:min(len(header), 80)])[0]
	return name
}
