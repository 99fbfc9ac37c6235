package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"docket/db/dbtest"
	"docket/internal/fixture"
)

func TestServeWithNoSetUp(t *testing.T) {
	t.Parallel()
	dir := dataDir(t)
	token := run(t, "token", "create", "--data-dir", dir) // before any server or user
	fixture.True(t, regexp.MustCompile(`^dk_\w+$`).MatchString(token), "only a token is printed: "+token)
	refuses(t, "no database is running", "db", "url", "--data-dir", dir)

	server, url := serve(t, "--data-dir", dir)
	status, _ := request("GET", server.await(`owner: (\S+)\n`), "", "")
	fixture.Equal(t, status, 200)
	refuses(t, "another `docket serve` is using", "serve", "--data-dir", dir, "--listen", "127.0.0.1:0")
	refuses(t, "no user has the email", "login-link", "x@example.com", "--data-dir", dir)
	fixture.Contains(t, run(t, "migrate", "--data-dir", dir), "up to date")

	w := fixture.At(t, run(t, "db", "url", "--data-dir", dir))
	w.Expect("off UTC on on ", "SELECT concat_ws(' ', current_setting('is_superuser'), current_setting('timezone'), current_setting('fsync'), current_setting('synchronous_commit'), current_setting('listen_addresses'))")
	w.Exec("INSERT INTO users (email, name, password_hash) VALUES ('x@example.com', 'X', '')")
	fixture.Contains(t, run(t, "login-link", "X@example.com", "--data-dir", dir, "--public-url", url), url+"/login/")

	for range 50 {
		status, body := request("POST", url+"/api/companies/"+w.Company.String()+"/issues", token, `{"title": "acknowledged"}`)
		fixture.Equal(t, fmt.Sprint(status, body[:6]), `201{"id":`)
	}
	postgres := postmaster(dir)
	fixture.Check(t, syscall.Kill(postgres, syscall.SIGKILL))
	fixture.Eventually(t, "PostgreSQL to be started again", func() bool {
		status, _ := request("GET", url+"/healthz", "", "")
		return status == 200 && postmaster(dir) != postgres
	})
	_ = server.end(syscall.SIGKILL)
	fixture.Eventually(t, "PostgreSQL to end with Docket", func() bool { return postmaster(dir) == 0 })

	server, _ = serve(t, "--data-dir", dir)
	fixture.At(t, w.URL).Expect("50", "SELECT count(*) FROM issues WHERE title = 'acknowledged'")
	fixture.Check(t, server.end(syscall.SIGTERM))
	fixture.Equal(t, postmaster(dir), 0)
	fixture.Equal(t, strings.Count(server.output(), "\n"), 2) // quiet when all is well
}

func TestOneClearSentence(t *testing.T) {
	t.Parallel()
	taken := fixture.Must(new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0"))
	defer func() { _ = taken.Close() }()
	file := filepath.Join(t.TempDir(), "file")
	fixture.Check(t, os.WriteFile(file, nil, 0o600))

	for want, args := range map[string][]string{
		"is in use by another program":    {"--listen", taken.Addr().String()},
		"--listen must be a host":         {"--listen", "3100"},
		"cannot write to the data folder": {"--data-dir", file + "/data"},
		"connection refused":              {"--database-url", "postgres://docket:hunter2@" + fixture.FreeAddress(t) + "/docket"},
		"the database URL is not valid":   {"--database-url", "mysql://docket:hunter2@x"},
		"--public-url must be":            {"--public-url", "example.com/docket"},
		"--slots must be":                 {"--slots", "0"},
		"there is no user":                {"--run-as", "no-such-user"},
	} {
		refuses(t, want, append([]string{"serve", "--listen", "127.0.0.1:0", "--data-dir", dataDir(t)}, args...)...)
	}
}

func TestTwoServersMigrateOneDatabase(t *testing.T) {
	t.Parallel()
	url := dbtest.EmptyURL(t)
	args := []string{"serve", "--listen", "127.0.0.1:0", "--database-url", url}
	for _, server := range []process{start(t, args...), start(t, args...)} {
		server.await(`(serving)`)
	}
	w := fixture.At(t, url)
	w.Await("2", "SELECT count(*) FROM live_workers")
	w.Exec("INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)")
	refuses(t, "run a newer Docket", args...)
}

func TestDemo(t *testing.T) {
	t.Parallel()
	fixture.Need(t, "curl")
	demo := start(t, "demo", "--listen", "127.0.0.1:0")
	url := demo.await(`psql '(.*)'`)
	fixture.Contains(t, string(fixture.Must(exec.CommandContext(ctx, "sh", "-c", demo.await(`(curl .*)`)).Output())), `"title":"Say hello"`)
	fixture.At(t, url).Await("done", "SELECT status FROM issues WHERE title = 'Say hello'")
	fixture.Check(t, demo.end(syscall.SIGINT))
}

func TestOwnDatabaseIgnoresPostgresVariables(t *testing.T) {
	t.Parallel()
	dir := dataDir(t)
	foreign := func(args ...string) *exec.Cmd {
		cmd := command(args...)
		cmd.Env = append(cmd.Env, "DOCKET_DATA_DIR="+dir,
			"PGCHANNELBINDING=require", "PGSERVICE=unknown", "PGSSLMODE=verify-full", "PGUSER=other", "PGPORT=1", "PGOPTIONS=-c bad")
		return cmd
	}
	fixture.Contains(t, outputOf(t, foreign("migrate")), "up to date")
	launch(t, foreign("serve", "--listen", "127.0.0.1:0")).await(`(serving)`)
	launch(t, foreign("worker")).await(`(is running)`)
	fixture.Equal(t, outputOf(t, foreign("db", "shell", "--", "-Atc", "SELECT current_user")), "docket")

	// With a URL they apply, and a bad one is named.
	output, _ := foreign("migrate", "--database-url", dbtest.URL(t)).CombinedOutput()
	fixture.Contains(t, string(output), "PGSERVICE")
}

func TestAllowUnconfinedIsRemembered(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	w.Expect("false", "SELECT allow_unconfined FROM instance")
	for _, flags := range [][]string{{"--allow-unconfined"}, nil} {
		worker := start(t, append([]string{"worker", "--database-url", w.URL}, flags...)...)
		worker.await(`(is running)`)
		fixture.Check(t, worker.end(syscall.SIGTERM))
		w.Expect("true", "SELECT allow_unconfined FROM instance")
	}
}
