// Package dbtest gives each test a database of its own, on a real PostgreSQL
// that it starts for the test binary.
package dbtest

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"docket/db"
	"docket/db/embedded"
)

var (
	server *embedded.Server
	admin  *db.DB
	dir    string
	serial atomic.Int64
	start  = sync.OnceValue(startServer)
)

// Main is the TestMain of a package that uses databases. The server starts
// when a test first asks for one, and the checks run once it has stopped.
func Main(m *testing.M, checks ...func() error) {
	code := m.Run()
	if admin != nil {
		admin.Close()
	}
	if server != nil {
		server.Stop()
	}
	_ = os.RemoveAll(dir)
	for _, check := range checks {
		if err := check(); err != nil && code == 0 {
			fmt.Fprintln(os.Stderr, err)
			code = 1
		}
	}
	os.Exit(code)
}

func startServer() (err error) {
	ctx := context.Background()
	if dir, err = os.MkdirTemp("", "docket-test-"); err != nil {
		return err
	}
	server, err = embedded.Start(ctx, embedded.Config{
		Dir:      dir,
		Settings: []string{"fsync=off", "max_connections=300"},
		Roles:    []string{"anon", "authenticated", "analyst"}, // as a hosted server has
	})
	if err != nil {
		return err
	}
	template, err := db.Open(ctx, server.URL)
	if err != nil {
		return err
	}
	defer template.Close()
	if err := template.Migrate(ctx); err != nil {
		return err
	}
	admin, err = db.Open(ctx, urlOf("postgres"))
	return err
}

func urlOf(name string) string { return strings.Replace(server.URL, "/docket?", "/"+name+"?", 1) }

// URL returns the address of a new, migrated database.
func URL(t testing.TB) string { return create(t, "docket") }

// EmptyURL returns the address of a new database with no schema.
func EmptyURL(t testing.TB) string { return create(t, "template0") }

// Program returns the path of one of PostgreSQL's tools.
func Program(t testing.TB, name string) string {
	t.Helper()
	must(t, start())
	return server.Program(name)
}

func create(t testing.TB, template string) string {
	t.Helper()
	must(t, start())
	name := fmt.Sprintf("test_%d", serial.Add(1))
	_, err := admin.Exec(t.Context(), "CREATE DATABASE "+name+" TEMPLATE "+template)
	must(t, err)
	t.Cleanup(func() { _, _ = admin.Exec(context.Background(), "DROP DATABASE "+name+" WITH (FORCE)") })
	return urlOf(name)
}

// Open connects to url for the length of the test.
func Open(t testing.TB, url string) *db.DB {
	t.Helper()
	database, err := db.Open(t.Context(), url)
	must(t, err)
	t.Cleanup(database.Close)
	return database
}

// ClockAt returns the statement that stops the database's clock at the given time.
func ClockAt(at time.Time) string {
	const stopped = `CREATE OR REPLACE FUNCTION clock() RETURNS timestamptz LANGUAGE sql STABLE PARALLEL SAFE AS $$SELECT '%s'::timestamptz$$`
	return fmt.Sprintf(stopped, at.Format(time.RFC3339Nano))
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
