package main

import (
	"context"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"

	"docket/db"
	"docket/db/embedded"
	"docket/queries"
)

type databaseFlags struct {
	DatabaseURL string `env:"DOCKET_DATABASE_URL,DATABASE_URL" placeholder:"URL" help:"A PostgreSQL to use instead of Docket's own."`
	DataDir     string `default:"${data_dir}" type:"path" help:"Where Docket keeps its own PostgreSQL, and the homes of agents."`
}

// withDatabase gives a short command the database as it is, starting Docket's own if it must.
func (f databaseFlags) withDatabase(ctx context.Context, use func(*db.DB) error) error {
	address := f.DatabaseURL
	if address == "" {
		forgetPostgresEnvironment()
		borrowed, release, err := embedded.Borrow(ctx, embedded.Config{Dir: f.DataDir})
		if err != nil {
			return err
		}
		defer release()
		address = borrowed
	}
	database, err := db.Open(ctx, address)
	if err != nil {
		return err
	}
	defer database.Close()
	return use(database)
}

// withStore gives a short command the migrated database.
func (f databaseFlags) withStore(ctx context.Context, use func(*queries.Store) error) error {
	return f.withDatabase(ctx, func(database *db.DB) error {
		if err := database.Migrate(ctx); err != nil {
			return err
		}
		return use(queries.NewStore(database))
	})
}

// running returns the address of a database that something else keeps running.
func (f databaseFlags) running(ctx context.Context) (string, error) {
	if f.DatabaseURL != "" {
		return f.DatabaseURL, nil
	}
	forgetPostgresEnvironment()
	return embedded.Attach(ctx, f.DataDir)
}

// forgetPostgresEnvironment drops the PG variables, such as PGSERVICE and PGCHANNELBINDING.
// They describe some other server, and would be applied to Docket's own.
func forgetPostgresEnvironment() {
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "PG") {
			_ = os.Unsetenv(name)
		}
	}
}

func withMigrated(ctx context.Context, address string, use func(*queries.Store) error) error {
	return databaseFlags{DatabaseURL: address}.withStore(ctx, use)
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
	isWeb := err == nil && parsed.Host != "" && (parsed.Scheme == "http" || parsed.Scheme == "https")
	if !isWeb || strings.Trim(parsed.Path, "/") != "" || parsed.RawQuery != "" {
		return "", fmt.Errorf("--public-url must be a scheme and a host with no path, such as https://docket.example.com, not %q", f.PublicURL)
	}
	return parsed.Scheme + "://" + strings.ToLower(parsed.Host), nil
}
