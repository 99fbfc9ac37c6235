package db

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Options say how a transaction runs.
type Options struct {
	// ReadOnly transactions see one snapshot throughout.
	ReadOnly bool
	// Indexed holds the planner to index scans and to one plan for each statement.
	// It is for hot queries that have an index made for them: their plans then
	// stay right when statistics lag, as they do after a bulk load.
	Indexed bool
	// Patience is how long to keep trying for a lock. Zero means five seconds.
	Patience time.Duration
}

const (
	defaultPatience = 5 * time.Second
	// lockTimeout is how long a statement waits for a lock while it holds a connection.
	lockTimeout = 50 * time.Millisecond
	// longestTransaction ends a wait that the watchdog cannot see, such as on one lost connection.
	longestTransaction = 10 * time.Minute
)

// Transact runs fn in a transaction, and commits unless fn returns an error.
//
// A transaction that meets a lock rolls back and runs again, so fn may run more
// than once and must leave no effect outside the database. Only a few
// connections are spent on those further tries. So however many requests wait
// for a row that someone's psql holds, the rest of the pool stays free.
func (db *DB) Transact(ctx context.Context, options Options, fn func(*Tx) error) error {
	guarded, release := db.watchdog.guard(ctx)
	defer release()
	guarded, cancel := context.WithTimeout(guarded, longestTransaction)
	defer cancel()

	err := db.try(guarded, options, fn)
	if LostLock(err) {
		err = db.retry(guarded, options, fn, err)
	}
	if err != nil && errors.Is(context.Cause(guarded), ErrSilent) {
		return ErrSilent
	}
	return err
}

func (db *DB) retry(ctx context.Context, options Options, fn func(*Tx) error, err error) error {
	waiting, cancel := context.WithTimeout(ctx, cmp.Or(options.Patience, defaultPatience))
	defer cancel()
	for LostLock(err) && waiting.Err() == nil {
		select {
		case <-waiting.Done():
		case db.retryLanes <- struct{}{}:
			// Two that blocked each other must not start again in step.
			sleep(waiting, rand.N(lockTimeout/5))
			err = db.try(ctx, options, fn)
			<-db.retryLanes
		}
	}
	return err
}

func (db *DB) try(ctx context.Context, options Options, fn func(*Tx) error) error {
	return db.AcquireFunc(ctx, func(conn *pgxpool.Conn) error {
		tx := &Tx{conn: conn.Conn(), options: options}
		err := fn(tx)
		if err == nil {
			return tx.commit(ctx)
		}
		tx.rollBack(ctx)
		// Naming the query here spares every caller from saying what it was doing.
		if _, fromServer := errors.AsType[*pgconn.PgError](err); fromServer && tx.lastQuery() != "" {
			return fmt.Errorf("running %s: %w", tx.lastQuery(), err)
		}
		return err
	})
}

// LostLock reports whether a statement gave up waiting for a lock, or lost a deadlock.
func LostLock(err error) bool {
	const lockNotAvailable, deadlockDetected = "55P03", "40P01"
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	return ok && (pgErr.Code == lockNotAvailable || pgErr.Code == deadlockDetected)
}
