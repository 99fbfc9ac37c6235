package db

import (
	"context"
	"embed"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

// Migrate brings the schema up to date. It refuses a schema newer than this binary.
func (db *DB) Migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	conns := stdlib.OpenDB(*db.Config().ConnConfig)
	defer func() { _ = conns.Close() }()
	provider, err := goose.NewProvider(goose.DialectPostgres, conns, files)
	if err != nil {
		return err
	}

	// Servers that start together take turns. The lock belongs to a
	// transaction, because goose's session lock does not pass a pooler.
	return pgx.BeginFunc(ctx, db.Pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, "SELECT pg_advisory_xact_lock(hashtext('docket migrations'))"); err != nil {
			return err
		}
		current, known, err := provider.GetVersions(ctx)
		if err != nil {
			return fmt.Errorf("cannot read the schema's version: %w", err)
		}
		if current > known {
			return fmt.Errorf("the database has schema version %d, and this Docket knows only up to %d: run a newer Docket, or restore a backup from before the upgrade", current, known)
		}
		if _, err := provider.Up(ctx); err != nil {
			return fmt.Errorf("cannot migrate the database: %w", err)
		}
		return nil
	})
}
