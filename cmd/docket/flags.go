package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"
	"time"

	"docket/db"
	"docket/db/embedded"
	"docket/internal/adapters"
	"docket/internal/heartbeat"
	"docket/queries"
)

type databaseFlags struct {
	DatabaseURL string `env:"DOCKET_DATABASE_URL,DATABASE_URL" placeholder:"URL" help:"A PostgreSQL to use instead of Docket's own."`
	DataDir     string `default:"${data_dir}" type:"path" help:"Where Docket's own PostgreSQL keeps its data."`
}

// withStore gives a short command the migrated database, starting Docket's own if it must.
func (f databaseFlags) withStore(ctx context.Context, use func(*queries.Store) error) error {
	address := f.DatabaseURL
	if address == "" {
		borrowed, release, err := embedded.Borrow(ctx, embedded.Config{Dir: f.DataDir})
		if err != nil {
			return err
		}
		defer release()
		address = borrowed
	}
	return withMigrated(ctx, address, use)
}

// running returns the address of a database that something else keeps running.
func (f databaseFlags) running(ctx context.Context) (string, error) {
	if f.DatabaseURL != "" {
		return f.DatabaseURL, nil
	}
	return embedded.Attach(ctx, f.DataDir)
}

func withMigrated(ctx context.Context, address string, use func(*queries.Store) error) error {
	database, err := db.Open(ctx, address)
	if err != nil {
		return err
	}
	defer database.Close()
	if err := database.Migrate(ctx); err != nil {
		return err
	}
	return use(queries.NewStore(database))
}

type addressFlags struct {
	Listen    string `default:"127.0.0.1:3100" help:"The address that the server listens on."`
	PublicURL string `placeholder:"URL" help:"Where people and agents reach Docket, if not at --listen: https://docket.example.com."`
}

// publicURL returns the scheme and host that go in links.
func (f addressFlags) publicURL() (string, error) {
	if f.PublicURL == "" {
		host, port, err := net.SplitHostPort(f.Listen)
		if err != nil {
			return "", fmt.Errorf("--listen must be a host and a port, such as 127.0.0.1:3100, not %q", f.Listen)
		}
		if host == "" || net.ParseIP(host).IsUnspecified() {
			host = "127.0.0.1"
		}
		return "http://" + net.JoinHostPort(host, port), nil
	}
	parsed, err := url.Parse(strings.TrimSpace(f.PublicURL))
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" || strings.Trim(parsed.Path, "/")+parsed.RawQuery != "" {
		return "", fmt.Errorf("--public-url must be a scheme and a host with no path, such as https://docket.example.com, not %q", f.PublicURL)
	}
	return parsed.Scheme + "://" + strings.ToLower(parsed.Host), nil
}

type workerFlags struct {
	Slots int           `default:"32" help:"How many runs this process carries out at once."`
	Lease time.Duration `default:"30s" help:"How long after a worker falls silent its runs are given up."`
	Drain time.Duration `default:"30s" help:"How long runs may go on after SIGTERM before they are handed back."`
	RunAs string        `placeholder:"USER" help:"The OS user of shell agents. Under root the default is nobody."`
}

// stopGrace is the time that a stopped command has between SIGTERM and SIGKILL.
const stopGrace = 5 * time.Second

func (f workerFlags) config(publicURL string) (heartbeat.Config, error) {
	switch {
	case f.Slots < 1 || f.Slots > 100_000:
		return heartbeat.Config{}, errors.New("--slots must be from 1 to 100000")
	case f.Lease < time.Second:
		return heartbeat.Config{}, errors.New("--lease must be 1s or more")
	case f.Drain < 0:
		return heartbeat.Config{}, errors.New("--drain cannot be negative")
	}
	account, err := adapters.FindAccount(f.RunAs)
	return heartbeat.Config{
		Slots: f.Slots, Lease: f.Lease, Drain: f.Drain, APIURL: publicURL + "/api", Account: account,
		Shell: adapters.Shell{Account: account, Environ: os.Environ(), Grace: stopGrace}, HTTP: adapters.NewHTTP(),
	}, err
}
