package db

import (
	"context"
	"database/sql"
	"embed"
	"fmt"
	"io/fs"
	"regexp"
	"time"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Migrate brings the schema up to date. It refuses a schema that is newer than
// this binary, or that is another application's.
func (db *DB) Migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return fmt.Errorf("cannot read the migrations: %w", err)
	}
	conns := stdlib.OpenDB(*db.unwatched)
	defer func() { _ = conns.Close() }()
	provider, err := goose.NewProvider(goose.DialectPostgres, conns, files)
	if err != nil {
		return fmt.Errorf("cannot read the migrations: %w", err)
	}

	turn, err := awaitTurn(ctx, conns)
	if err != nil {
		return fmt.Errorf("cannot lock the schema: %w", err)
	}
	defer func() { _ = turn.Rollback() }()

	if err := db.checkSchema(ctx, provider, conns); err != nil {
		return err
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("cannot migrate the database: %w", err)
	}
	if err := revokePublicGrants(ctx, conns, files); err != nil {
		return fmt.Errorf("cannot close Docket's tables to public roles: %w", err)
	}
	return nil
}

// awaitTurn returns a transaction that keeps others from migrating until it ends.
// goose's own lock belongs to a session, which does not pass a pooler. Those
// who wait hold no connection, or they could use up the pooler's and leave none to migrate on.
func awaitTurn(ctx context.Context, conns *sql.DB) (*sql.Tx, error) {
	const tryLock = `SELECT pg_try_advisory_xact_lock(hashtext('docket migrations'))
		FROM set_config('idle_in_transaction_session_timeout', '0', true)`
	for {
		tx, err := conns.BeginTx(ctx, nil)
		if err != nil {
			return nil, err
		}
		var locked bool
		err = tx.QueryRowContext(ctx, tryLock).Scan(&locked)
		if locked {
			return tx, nil
		}
		_ = tx.Rollback()
		if err != nil {
			return nil, err
		}
		sleep(ctx, 50*time.Millisecond)
	}
}

func (db *DB) checkSchema(ctx context.Context, provider *goose.Provider, conns *sql.DB) error {
	current, known, err := provider.GetVersions(ctx)
	if err != nil {
		return fmt.Errorf("cannot read the schema's version: %w", err)
	}
	// Every application that uses goose keeps its version in the same table.
	var ours bool
	if err := conns.QueryRowContext(ctx, "SELECT to_regclass('agent_filings') IS NOT NULL").Scan(&ours); err != nil {
		return fmt.Errorf("cannot read the schema: %w", err)
	}
	switch {
	case current > 0 && !ours:
		return fmt.Errorf("database %q holds another application's migrations in goose_db_version: give Docket a database of its own",
			db.unwatched.Database)
	case current > known:
		return fmt.Errorf("the database has schema version %d, and this Docket knows only up to %d: "+
			"run a newer Docket, or restore a backup from before the upgrade", current, known)
	}
	return nil
}

// Some hosts, Supabase among them, grant every new table to the roles behind a
// public API. Anyone could then insert an agent or a token.
const publicGrants = `
	WITH tables AS (SELECT to_regclass(name)::oid AS oid FROM unnest($1::text[]) name),
	sequences AS (SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND refobjid IN (TABLE tables) AND deptype IN ('a', 'i'))
	SELECT coalesce(string_agg(DISTINCT format('REVOKE ALL ON %s FROM %s;', c.oid::regclass,
	                           CASE acl.grantee WHEN 0 THEN 'PUBLIC' ELSE acl.grantee::regrole::text END), ' '), '')
	FROM pg_class c, aclexplode(c.relacl) acl
	WHERE c.oid IN (TABLE tables UNION TABLE sequences) AND acl.grantee <> c.relowner
	  AND (acl.grantee = 0 OR acl.grantee::regrole::text IN ('anon', 'anonymous', 'web_anon', 'authenticated'))`

var createdRelation = regexp.MustCompile(`(?m)^CREATE (?:TABLE|VIEW|SEQUENCE) (\w+)`)

// revokePublicGrants touches only what the migrations made, because the schema may hold others' tables.
func revokePublicGrants(ctx context.Context, conns *sql.DB, files fs.FS) error {
	names := []string{"goose_db_version"}
	paths, _ := fs.Glob(files, "*.sql") // the pattern is valid
	for _, path := range paths {
		migration, err := fs.ReadFile(files, path)
		if err != nil {
			return err
		}
		for _, match := range createdRelation.FindAllSubmatch(migration, -1) {
			names = append(names, string(match[1]))
		}
	}
	var revocations string
	if err := conns.QueryRowContext(ctx, publicGrants, names).Scan(&revocations); err != nil || revocations == "" {
		return err
	}
	_, err := conns.ExecContext(ctx, revocations)
	return err
}
