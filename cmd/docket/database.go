package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"

	"docket/db"
	"docket/db/embedded"
)

type databaseCommands struct {
	URL     urlCommand     `cmd:"" name:"url" help:"Print the running database's connection string."`
	Shell   shellCommand   `cmd:"" help:"Open psql on the database."`
	Dump    dumpCommand    `cmd:"" help:"Write a backup of the database to a file."`
	Restore restoreCommand `cmd:"" help:"Fill the database from a backup."`
}

type urlCommand struct{ databaseFlags }

func (c urlCommand) Run(ctx context.Context) error {
	address, err := c.running(ctx)
	if err == nil {
		fmt.Println(address)
	}
	return err
}

type shellCommand struct {
	databaseFlags
	Arguments []string `arg:"" optional:"" help:"Arguments for psql, after --."`
}

func (c shellCommand) Run(ctx context.Context) error {
	return c.withExisting(ctx, func(database *db.DB) error {
		// Ctrl-C reaches psql by itself, and there only cancels a query.
		signal.Notify(make(chan os.Signal, 1), os.Interrupt)
		psql, err := c.client(context.WithoutCancel(ctx), database, "psql", c.Arguments...)
		if err != nil {
			return err
		}
		psql.Stdin, psql.Stdout, psql.Stderr = os.Stdin, os.Stdout, os.Stderr
		return psql.Run()
	})
}

type dumpCommand struct {
	databaseFlags
	File string `arg:"" type:"path" help:"The file to write. It holds the agents' secrets, so only you can read it."`
}

func (c dumpCommand) Run(ctx context.Context) error {
	return c.withExisting(ctx, func(database *db.DB) error {
		dump, err := c.client(ctx, database, "pg_dump", "--format=custom", "--no-owner", "--no-privileges")
		if err != nil {
			return err
		}
		// It is written aside and renamed, so that a failure leaves an earlier backup whole.
		draft, err := os.CreateTemp(filepath.Dir(c.File), ".docket-dump-")
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", c.File, errors.Unwrap(err))
		}
		defer func() { _ = os.Remove(draft.Name()) }()
		dump.Stdout = draft
		if err := errors.Join(runClient(dump), draft.Sync(), draft.Close()); err != nil {
			return err
		}
		if err := os.Rename(draft.Name(), c.File); err != nil {
			return fmt.Errorf("cannot write %s: %w", c.File, errors.Unwrap(err))
		}
		fmt.Println("The backup is in", c.File)
		return nil
	})
}

type restoreCommand struct {
	databaseFlags
	File string `arg:"" type:"existingfile" help:"A file that docket db dump wrote."`
}

func (c restoreCommand) Run(ctx context.Context) error {
	return c.withDatabase(ctx, func(database *db.DB) error {
		var used bool
		if err := database.QueryRow(ctx, "SELECT to_regclass('goose_db_version') IS NOT NULL").Scan(&used); err != nil {
			return fmt.Errorf("cannot read the database: %w", err)
		}
		if used {
			return errors.New("this database is in use already, and a restore never overwrites one: give a new --data-dir, or an empty database")
		}
		restore, err := c.client(ctx, database, "pg_restore", "--single-transaction", "--no-owner", "--no-privileges", c.File)
		if err != nil {
			return err
		}
		if err := runClient(restore); err != nil {
			return err
		}
		if err := database.Migrate(ctx); err != nil {
			return err
		}
		fmt.Println("The backup is restored. Start Docket on it as usual.")
		return nil
	})
}

// withExisting is withDatabase for the commands to which a new, empty database would be a nasty surprise.
func (f databaseFlags) withExisting(ctx context.Context, use func(*db.DB) error) error {
	if f.DatabaseURL == "" && !embedded.HasDatabase(f.DataDir) {
		return fmt.Errorf("there is no database in %s: give the --data-dir or the --database-url that Docket runs with", f.DataDir)
	}
	return f.withDatabase(ctx, use)
}

// client prepares one of PostgreSQL's programs, in a version that suits the server, to run on the database.
func (f databaseFlags) client(ctx context.Context, database *db.DB, name string, args ...string) (*exec.Cmd, error) {
	program, err := embedded.Client(ctx, f.DataDir, name, database.Version)
	if err != nil {
		return nil, err
	}
	address, password := database.ClientAddress()
	command := exec.CommandContext(ctx, program, append([]string{"--dbname", address}, args...)...)
	if password != "" {
		command.Env = append(os.Environ(), "PGPASSWORD="+password) // an argument would show in ps
	}
	return command, nil
}

func runClient(command *exec.Cmd) error {
	var complaint strings.Builder
	command.Stderr = &complaint
	if err := command.Run(); err != nil {
		firstLine, _, _ := strings.Cut(complaint.String(), "\n")
		return errors.New(cmp.Or(firstLine, filepath.Base(command.Path)+" failed: "+err.Error()))
	}
	return nil
}
