// Package db owns the connection to PostgreSQL: the pool, transactions,
// notifications and migrations.
package db

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// DB is a pool of connections to Docket's database.
type DB struct {
	*pgxpool.Pool
	// Pooled is true behind a pooler such as PgBouncer, where neither
	// prepared statements nor LISTEN outlive a transaction.
	Pooled bool
}

// Open connects to the database at url.
func Open(ctx context.Context, url string) (*DB, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The parser's own message can quote the password.
		return nil, errors.New("the database URL is not valid: it should look like postgres://user:password@host:5432/docket")
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = 10
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = 5 * time.Second
	}
	config.AfterConnect = registerTypes

	pooled, err := probe(ctx, config.ConnConfig)
	if err != nil {
		return nil, err
	}
	if pooled {
		config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	return &DB{Pool: pool, Pooled: pooled}, err
}

// probe checks that the server will do, and reports whether a pooler stands
// in front of it: a pooler invents the process id that it gives its clients.
func probe(ctx context.Context, config *pgx.ConnConfig) (pooled bool, err error) {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return false, fmt.Errorf("cannot reach database %q at %s, port %d: %w",
			config.Database, config.Host, config.Port, rootCause(err))
	}
	defer func() { _ = conn.Close(ctx) }()

	var pid uint32
	var version int
	var encoding string
	err = conn.QueryRow(ctx,
		"SELECT pg_backend_pid(), current_setting('server_version_num')::int / 10000, current_setting('server_encoding')",
		pgx.QueryExecModeExec).Scan(&pid, &version, &encoding)
	switch {
	case err != nil:
		return false, fmt.Errorf("cannot query database %q: %w", config.Database, err)
	case version < 15:
		return false, fmt.Errorf("the server is PostgreSQL %d, and Docket needs 15 or later", version)
	case encoding != "UTF8":
		return false, fmt.Errorf("database %q uses the encoding %s, and Docket needs UTF8", config.Database, encoding)
	}
	return pid != conn.PgConn().PID(), nil
}

// rootCause digs the last reason out of pgx's list of connection attempts.
func rootCause(err error) error {
	if list, ok := err.(interface{ Unwrap() []error }); ok {
		causes := list.Unwrap()
		return rootCause(causes[len(causes)-1])
	}
	if cause := errors.Unwrap(err); cause != nil {
		return rootCause(cause)
	}
	return err
}
