package main

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"docket/db/dbtest"
	"docket/internal/agents"
	"docket/internal/fixture"
)

func TestServeWithNoSetUp(t *testing.T) {
	t.Parallel()
	dir := dataDir(t)
	token := run(t, "token", "create", "--data-dir", dir) // before any server or user
	fixture.Equal(t, regexp.MustCompile(`^dk_\w+$`).MatchString(token), true)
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
	if os.Geteuid() == 0 {
		w.Issue(w.Agent("spy", "shell", string(fixture.Must(json.Marshal(agents.Config{Command: `psql "` + w.URL + `" -c 'SELECT 1'`})))), "x")
		w.Await("true", "SELECT bool_or(text LIKE '%Permission denied%') FROM run_output")
	}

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

func TestAKilledWorkersRunIsDeadBeforeTheRetry(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	w.Issue(w.Agent("a", "shell", `{"command": "echo $$; trap '' TERM HUP; sleep 600 & wait"}`), "x")
	worker := start(t, "worker", "--database-url", w.URL, "--lease", "3s")
	w.Await("1", "SELECT count(*) FROM run_output")
	group := strings.TrimSpace(w.Text("SELECT text FROM run_output"))
	fixture.Equal(t, fixture.GroupAlive(group), true)
	_ = worker.end(syscall.SIGKILL)

	start(t, "worker", "--database-url", w.URL, "--drain", "0s")
	w.Await("expired", "SELECT outcome FROM runs WHERE attempt = 1")
	fixture.Equal(t, fixture.GroupAlive(group), false)
	w.Await("expired, null", "SELECT outcome FROM runs ORDER BY attempt")
}

func TestThroughPgBouncer(t *testing.T) {
	t.Parallel()
	program := fixture.Need(t, "pgbouncer", "/usr/sbin/pgbouncer")
	direct := fixture.Must(pgx.ParseConfig(dbtest.EmptyURL(t)))
	address, config := fixture.FreeAddress(t), filepath.Join(fixture.SharedDir(t), "pgbouncer.ini")
	_, port, _ := net.SplitHostPort(address)
	fixture.Check(t, os.WriteFile(config, fmt.Appendf(nil, `[databases]
docket = host=%s dbname=%s user=docket
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 5
`, direct.Host, direct.Database, port), 0o644))
	bouncer := exec.CommandContext(t.Context(), program, config)
	// It refuses root, and only the server's own account can reach the socket.
	if owner := fixture.Must(os.Stat(direct.Host)).Sys().(*syscall.Stat_t); os.Geteuid() == 0 {
		bouncer.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}}
	}
	fixture.Check(t, bouncer.Start())
	t.Cleanup(func() { _ = bouncer.Wait() })
	fixture.AwaitListener(t, "tcp", address)

	pooled := "postgres://docket@" + address + "/docket"
	_, url := serve(t, "--database-url", pooled)
	start(t, "worker", "--database-url", pooled)
	w := fixture.At(t, direct.ConnString())
	for n := range 10 {
		w.Issues(w.Agent(fmt.Sprint(n), "shell", `{"command": "echo ran", "max_concurrent_runs": 3}`), "medium", 99, 0)
	}
	token := run(t, "token", "create", "--database-url", pooled)
	for _, agent := range fixture.All[uuid.UUID](w, "SELECT id FROM agents") {
		status, _ := request("POST", url+"/api/companies/"+w.Company.String()+"/issues", token, `{"title": "x", "assigned_agent_id": "`+agent.String()+`"}`)
		fixture.Equal(t, status, 201)
	}
	w.Await("1000", "SELECT count(*) FROM issues WHERE status = 'done'")
	w.Expect("1000", "SELECT count(*) FROM runs")
}
