// Package db owns the connection to PostgreSQL: the pool, transactions,
// notifications and migrations.
package db

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// DB is a pool of connections to Docket's database.
type DB struct {
	*pgxpool.Pool
	// Pooled is true behind a pooler such as PgBouncer, where neither
	// prepared statements nor LISTEN outlive a transaction.
	Pooled bool
	// Version is the server's major version.
	Version int

	// unwatched connects outside the pool, and out of the watchdog's reach.
	unwatched *pgx.ConnConfig
	watchdog  *watchdog
	// retryLanes has a place for each connection that may be spent on waiting again for a lock.
	retryLanes chan struct{}
}

// Open connects to the database at url.
func Open(ctx context.Context, url string) (*DB, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	version, pooled, err := probe(ctx, config.ConnConfig)
	if err != nil {
		return nil, err
	}
	if pooled {
		config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	db := &DB{
		Pooled:     pooled,
		Version:    version,
		unwatched:  config.ConnConfig.Copy(),
		retryLanes: make(chan struct{}, max(1, config.MaxConns/3)),
	}
	db.watchdog = startWatchdog(config.ConnConfig)
	config.AfterConnect = registerTypes
	db.Pool, err = pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		db.watchdog.stop()
		return nil, fmt.Errorf("cannot open a pool of connections: %w", err)
	}
	return db, nil
}

// Close closes every connection.
func (db *DB) Close() {
	db.Pool.Close()
	db.watchdog.stop()
}

// probe checks that the server will do, and reports whether a pooler stands
// in front of it: a pooler invents the process id that it gives its clients.
func probe(ctx context.Context, config *pgx.ConnConfig) (version int, pooled bool, err error) {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return 0, false, fmt.Errorf("cannot reach database %q at %s, port %d: %w",
			config.Database, config.Host, config.Port, lastCause(err))
	}
	defer func() { _ = conn.Close(ctx) }()

	const facts = `SELECT pg_backend_pid(), current_setting('server_version_num')::int / 10000, current_setting('server_encoding')`
	var pid uint32
	var encoding string
	err = conn.QueryRow(ctx, facts, pgx.QueryExecModeExec).Scan(&pid, &version, &encoding)
	switch {
	case err != nil:
		return 0, false, fmt.Errorf("cannot query database %q: %w", config.Database, err)
	case version < 15:
		return 0, false, fmt.Errorf("the server is PostgreSQL %d, and Docket needs 15 or later", version)
	case encoding != "UTF8":
		return 0, false, fmt.Errorf("database %q uses the encoding %s, and Docket needs UTF8", config.Database, encoding)
	}
	return version, pid != conn.PgConn().PID(), nil
}

// lastCause digs the last reason out of pgx's list of connection attempts.
func lastCause(err error) error {
	switch wrapper := err.(type) { //nolint:errorlint // it walks the chain itself
	case interface{ Unwrap() []error }:
		causes := wrapper.Unwrap()
		return lastCause(causes[len(causes)-1])
	case interface{ Unwrap() error }:
		if cause := wrapper.Unwrap(); cause != nil {
			return lastCause(cause)
		}
	}
	return err
}
