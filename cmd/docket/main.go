// Docket is a priority queue and scheduler for the work of AI agents.
// This package is the only reader of flags and the environment.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"

	"docket/db/embedded"
)

// version is set by `task package`.
var version string

type cli struct {
	Version kong.VersionFlag `env:"-" help:"Print the version."`

	Serve     serveCommand     `cmd:"" help:"Migrate, then run the console, the API and the heartbeat."`
	Worker    workerCommand    `cmd:"" help:"Run the heartbeat alone."`
	Demo      demoCommand      `cmd:"" help:"Serve a sample company from a throwaway database."`
	Migrate   migrateCommand   `cmd:"" help:"Bring the database's schema up to date."`
	LoginLink loginLinkCommand `cmd:"" help:"Print a link that signs a user in once."`
	Token     struct {
		Create tokenCommand `cmd:"" help:"Print a new owner API token."`
	} `cmd:"" help:"Manage API tokens."`
	DB databaseCommands `cmd:"" name:"db" help:"Reach the database."`
}

func main() {
	slog.SetDefault(slog.New(slog.NewTextHandler(os.Stderr, nil)))
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)

	if len(os.Args) == 1 {
		os.Args = append(os.Args, "--help")
	}
	parsed := kong.Parse(&cli{},
		kong.Name("docket"), kong.Description("A priority queue and scheduler for the work of AI agents."),
		kong.DefaultEnvars("DOCKET"), kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Vars{"version": "docket " + currentVersion(), "data_dir": embedded.DefaultDir()},
	)
	if err := parsed.Run(); err != nil && (ctx.Err() == nil || !errors.Is(err, context.Canceled)) {
		// A program that Docket handed over to has said what went wrong itself.
		if exit, handedOver := errors.AsType[*exec.ExitError](err); handedOver && errors.Unwrap(err) == nil {
			os.Exit(max(exit.ExitCode(), 1))
		}
		fmt.Fprintln(os.Stderr, "docket:", err)
		os.Exit(1)
	}
}

func currentVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok {
		return info.Main.Version
	}
	return version
}
