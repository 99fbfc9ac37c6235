package heartbeat_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"go.uber.org/goleak"

	"docket/db/dbtest"
	"docket/internal/adapters"
	"docket/internal/agents"
	"docket/internal/fixture"
	"docket/internal/heartbeat"
	"docket/internal/lifecycle"
	"docket/internal/queue"
)

func TestMain(m *testing.M) { dbtest.Main(m, func() error { return goleak.Find() }) }

var ctx = context.Background()

// start files one issue for a shell agent and runs a worker.
func start(t *testing.T, config agents.Config, adjust ...func(*heartbeat.Config)) (w *fixture.World, stop func()) {
	t.Parallel()
	w = fixture.New(t)
	adapter := "shell"
	if config.URL != "" {
		adapter = "http"
	}
	w.Issue(w.Agent("a", adapter, string(fixture.Must(json.Marshal(config)))), "Fix `it` $(now)")
	return w, w.Worker(adjust...)
}

func output(w *fixture.World) string {
	id := fixture.One[uuid.UUID](w, "SELECT id FROM runs ORDER BY started_at LIMIT 1")
	return fixture.Must(queue.New(w.Store, nil).Run(ctx, fixture.Owner, id, queue.WholeOutput)).Output
}

// awaitGroupGone waits for the process group whose id the run printed first.
func awaitGroupGone(w *fixture.World) {
	group := strings.Fields(output(w))[0]
	fixture.Eventually(w.T, "the process group to end", func() bool { return !fixture.GroupAlive(group) })
}

func TestShellRunGetsItsIssueAndNoSecrets(t *testing.T) {
	w, _ := start(t, agents.Config{Command: `cat /dev/stdin; env; echo oops >/dev/stderr; printf '\377\0'`, Env: map[string]string{"KEY": "hunter2-secret"}},
		func(c *heartbeat.Config) {
			c.Shell = adapters.Shell{Account: c.Account, Environ: []string{"PATH=/usr/bin:/bin", "DATABASE_URL=postgres://secret"}}
		})
	w.Await("done", "SELECT status FROM issues")
	text := output(w)
	fixture.Contains(t, text, "# Fix `it` $(now)\n", "DOCKET_ISSUE_TITLE=Fix `it` $(now)\n", "DOCKET_ISSUE_PRIORITY=medium", "DOCKET_TOKEN=[masked]\n", "KEY=[masked]\n", "oops\n\uFFFD\uFFFD")
	fixture.Equal(t, strings.Contains(text, "secret"), false)
	w.Expect("succeeded 0", "SELECT outcome || ' ' || exit_code FROM runs")
}

func TestUnderRootAgentsAreNobody(t *testing.T) {
	w, _ := start(t, agents.Config{Command: "id -u"})
	w.Await("done", "SELECT status FROM issues")
	if os.Geteuid() == 0 {
		fixture.Equal(t, output(w) == "0\n", false)
	} else {
		fixture.Equal(t, output(w), fmt.Sprintln(os.Geteuid()))
	}
}

func TestExitCodes(t *testing.T) {
	for command, want := range map[string]string{
		"exit 3":       "failed The command exited with code 3.",
		"exit 75":      "later ",
		"kill -9 $$":   "failed The command was ended by a signal (killed).",
		"if then fi (": "failed The command exited with code 2.",
	} {
		t.Run(command, func(t *testing.T) {
			w, _ := start(t, agents.Config{Command: command, MaxAttempts: new(int32(1))})
			w.Await(want, "SELECT outcome || ' ' || error FROM runs")
		})
	}
}

func TestMissingFolder(t *testing.T) {
	w, _ := start(t, agents.Config{Command: "true", Cwd: "/no/such/folder", MaxAttempts: new(int32(1))})
	w.Await("failed", "SELECT status FROM issues")
	fixture.Contains(t, w.Text("SELECT error FROM runs"), "working directory does not exist")
}

func TestOutputKeepsItsStartAndEnd(t *testing.T) {
	w, _ := start(t, agents.Config{Command: "echo first; for n in 1 2 3 4; do yes é | head -c 900000; sleep 0.3; done; echo last"})
	w.Await("done", "SELECT status FROM issues")
	w.Expect("true", "SELECT sum(octet_length(text)) BETWEEN 950000 AND 1048576 FROM run_output")
	text := output(w)
	fixture.Equal(t, strings.HasPrefix(text, "first\né\n") && strings.HasSuffix(text, "é\nlast\n") && strings.Count(text, "left out]") == 1, true)
}

func TestARunOutlivesItsLease(t *testing.T) {
	w, _ := start(t, agents.Config{Command: "sleep 20"}, func(c *heartbeat.Config) { c.Lease = 3 * time.Second })
	w.Await("done", "SELECT status FROM issues")
	w.Expect("succeeded", "SELECT outcome FROM runs")
}

const stubborn = `echo $$; trap '' TERM; sleep 600 & sleep 600 & wait`

func TestTimeoutEndsTheWholeGroup(t *testing.T) {
	w, _ := start(t, agents.Config{Command: stubborn, TimeoutSeconds: new(int32(1)), MaxAttempts: new(int32(1))})
	w.Await("timed_out", "SELECT outcome FROM runs")
	awaitGroupGone(w)
	w.Expect("failed", "SELECT status FROM issues")
}

func TestChildrenEndWithTheirCommand(t *testing.T) {
	w, _ := start(t, agents.Config{Command: "echo $$; sleep 600 &"})
	w.Await("done", "SELECT status FROM issues")
	awaitGroupGone(w)
}

func TestRevokingFreesTheSlot(t *testing.T) {
	for _, sql := range []string{"UPDATE issues SET status = 'cancelled'", "DELETE FROM issues"} {
		t.Run(sql, func(t *testing.T) {
			w, _ := start(t, agents.Config{Command: stubborn}, func(c *heartbeat.Config) { c.Slots = 1 })
			w.Await("1", "SELECT count(*) FROM run_output") // output arrives while it runs
			group := strings.TrimSpace(output(w))
			fixture.Equal(t, fixture.GroupAlive(group), true)
			w.Exec(sql)
			next := w.Issue(w.Agent("b", "shell", `{"command": "true"}`), "next")
			w.Await("done", "SELECT status FROM issues WHERE id = $1", next)
			fixture.Equal(t, fixture.GroupAlive(group), false)
			w.Expect("0", "SELECT count(*) FROM runs WHERE outcome IS NULL OR issue_id NOT IN (SELECT id FROM issues)")
		})
	}
}

func TestShutdownDrainsThenHandsBack(t *testing.T) {
	w, stop := start(t, agents.Config{Command: "trap 'exit 0' TERM; echo $$; sleep 600 & wait"}, func(c *heartbeat.Config) { c.Drain = 4 * time.Second })
	w.Await("1", "SELECT count(*) FROM run_output")
	w.Issues(w.Agent("quick", "shell", `{"command": "sleep 1"}`), "low", 20, 0)
	w.Await("2", "SELECT count(*) FROM runs WHERE outcome IS NULL")
	stop()
	w.Expect("succeeded, handed_back", "SELECT DISTINCT outcome FROM runs ORDER BY 1")
	w.Expect("open 0", "SELECT status || ' ' || attempts FROM issues WHERE number = 1")
	w.Expect("true", "SELECT count(*) > 10 FROM issues WHERE status = 'open'")
	awaitGroupGone(w)
}

func TestAWorkerThatCannotRenewStopsItsRun(t *testing.T) {
	w, _ := start(t, agents.Config{Command: stubborn}, func(c *heartbeat.Config) { c.Lease = 5 * time.Second })
	w.Await("1", "SELECT count(*) FROM run_output")
	tx := w.Begin()
	fixture.Must(tx.Exec(ctx, "SELECT FROM runs FOR UPDATE"))
	awaitGroupGone(w)
	fixture.Check(t, tx.Rollback(ctx))
	w.Await("expired", "SELECT outcome FROM runs WHERE attempt = 1")
}

type adapterFunc func(context.Context, adapters.Job) adapters.Result

func (f adapterFunc) Run(ctx context.Context, job adapters.Job) adapters.Result { return f(ctx, job) }

func TestTwoWorkersShareACap(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	w.Exec("UPDATE companies SET company_concurrent_runs = 3")
	for n := range 20 {
		w.Issues(w.Agent(fmt.Sprint(n), "shell", "{}"), "medium", 10, 0)
	}
	var running, excess atomic.Int32
	for range 2 {
		w.Worker(func(c *heartbeat.Config) {
			c.Slots = 2
			c.Shell = adapterFunc(func(context.Context, adapters.Job) (result adapters.Result) {
				if running.Add(1) > 3 {
					excess.Add(1)
				}
				time.Sleep(10 * time.Millisecond)
				running.Add(-1)
				result.Outcome = lifecycle.OutcomeSucceeded
				return result
			})
		})
	}
	w.Await("200", "SELECT count(*) FROM issues WHERE status = 'done'")
	fixture.Equal(t, excess.Load(), 0)
	w.Expect("200 2", "SELECT count(*) || ' ' || count(DISTINCT worker_id) FROM runs")
	w.Expect("20", "SELECT count(DISTINCT agent_id) FROM (SELECT agent_id FROM runs ORDER BY started_at LIMIT 20) first")
}
