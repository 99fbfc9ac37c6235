package heartbeat_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/internal/fixture"
	"docket/internal/heartbeat"
	"docket/internal/queue"
	"docket/internal/sandbox"
)

// output is what the first run printed.
func output(w *fixture.World) string {
	return fixture.Must(queue.New(w.Store, nil).Run(ctx, fixture.Owner, firstRun(w), queue.WholeOutput)).Output
}

// withEnvironment gives the worker these variables and a PATH.
func withEnvironment(t *testing.T, environ ...string) func(*heartbeat.Config) {
	return func(c *heartbeat.Config) {
		c.Sandbox = fixture.Sandbox(t, sandbox.Config{Environ: append(environ, "PATH=/usr/bin:/bin")})
	}
}

func TestShellRunGetsItsIssueAndNoSecrets(t *testing.T) {
	agent := config{"command": `cat /dev/stdin; env; echo oops >/dev/stderr; printf '\377\0'`, "env": config{"KEY": "hunter2-secret"}}
	w, _ := start(t, agent, withEnvironment(t, "DATABASE_URL=postgres://secret"))
	w.Await("done", "SELECT status FROM issues")
	text := output(w)
	fixture.Contains(t, text, "# Fix `it` $(now)\n", "DOCKET_ISSUE_TITLE=Fix `it` $(now)\n", "DOCKET_ISSUE_PRIORITY=medium",
		"DOCKET_TOKEN=[masked]\n", "KEY=[masked]\n", "oops\n\uFFFD\uFFFD")
	fixture.Lacks(t, text, "secret")
	w.Expect("succeeded 0", "SELECT outcome || ' ' || exit_code FROM runs")
}

func TestShellRunGetsTheMachinesNetworkSettings(t *testing.T) {
	passedOn := []string{"NO_PROXY=localhost", "NODE_EXTRA_CA_CERTS=/etc/office.pem", "TMPDIR=/var/tmp"}
	proxies := []string{"HTTPS_PROXY=http://ann:open%40sesame@proxy.invalid:3128", "http_proxy=bob:swordfish@proxy.invalid"}
	w, _ := start(t, config{"command": `env; test "$http_proxy" = bob:swordfish@proxy.invalid`},
		withEnvironment(t, slices.Concat(passedOn, proxies)...))
	w.Await("done", "SELECT status FROM issues")
	fixture.Contains(t, output(w), passedOn...)
	fixture.Contains(t, output(w), "HTTPS_PROXY=http://ann:[masked]@proxy.invalid:3128", "http_proxy=bob:[masked]@proxy.invalid")
}

func TestUnderRootAgentsAreNobody(t *testing.T) {
	w, _ := start(t, config{"command": "id -u"})
	w.Await("done", "SELECT status FROM issues")
	if os.Geteuid() == 0 {
		fixture.True(t, output(w) != "0\n", "the command was not root")
	} else {
		fixture.Equal(t, output(w), fmt.Sprintln(os.Geteuid()))
	}
}

func TestUnconfinedRunsWaitForConsent(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	w.Worker(func(c *heartbeat.Config) {
		c.Sandbox = fixture.Sandbox(t, sandbox.Config{NoNamespaces: true})
		c.Safety = c.Sandbox.Safety()
		c.Safety.OtherUser = false // as it is unless the tests run as root
	})
	w.Exec("UPDATE instance SET allow_unconfined = false")
	w.Issue(w.Agent("shell", "shell", `{"command": "true"}`), "waits")
	w.Issue(w.Agent("service", "http", config{"url": serve(t, answerAtOnce)}.String()), "needs no confinement")
	w.Await("open, done", "SELECT status FROM issues ORDER BY number")
	w.Await("namespaces are turned off", "SELECT why_unconfined FROM live_workers")
	w.Expect("1", "SELECT count(*) FROM runs")

	w.Exec("UPDATE instance SET allow_unconfined = true")
	w.Await("done, done", "SELECT status FROM issues")
}

func TestExitCodes(t *testing.T) {
	for command, want := range map[string]string{
		"exit 3":       "failed The command exited with code 3.",
		"exit 75":      "later ",
		"kill -9 $$":   "failed The command was ended by a signal (killed).",
		"kill 0":       "failed The command was ended by a signal (terminated).",
		"if then fi (": "failed The command exited with code 2.",
	} {
		t.Run(command, func(t *testing.T) {
			w, _ := start(t, config{"command": command, "max_attempts": 1})
			w.Await(want, "SELECT outcome || ' ' || error FROM runs")
		})
	}
}

func TestMissingFolder(t *testing.T) {
	w, _ := start(t, config{"command": "true", "cwd": "/no/such/folder", "max_attempts": 1})
	w.Await("failed", "SELECT status FROM issues")
	fixture.Contains(t, w.Text("SELECT error FROM runs"), "working directory does not exist")
}

func TestOutputKeepsItsStartAndEnd(t *testing.T) {
	w, _ := start(t, config{"command": "echo first; for n in 1 2 3 4; do yes é | head -c 900000; sleep 0.3; done; echo last"})
	w.Await("done", "SELECT status FROM issues")
	w.Expect("true", "SELECT sum(octet_length(text)) BETWEEN 950000 AND 1048576 FROM run_output")
	text := output(w)
	const beginning, end = "first\né\n", "é\nlast\n"
	fixture.Equal(t, text[:len(beginning)], beginning)
	fixture.Equal(t, text[len(text)-len(end):], end)
	fixture.Equal(t, strings.Count(text, "left out]"), 1)
}

func TestARunOutlivesItsLease(t *testing.T) {
	w, _ := start(t, config{"command": "sleep 8"}, shortLease)
	w.Await("done", "SELECT status FROM issues")
	w.Expect("succeeded", "SELECT outcome FROM runs")
}

// stubborn is a command that ignores SIGTERM, and whose processes can be found by the marker.
func stubborn(marker string) string {
	return fmt.Sprintf(`trap '' TERM; sleep %[1]s & sleep %[1]s & echo started; wait`, marker)
}

func TestTimeoutEndsEveryProcess(t *testing.T) {
	marker := fixture.Marker()
	w, _ := start(t, config{"command": stubborn(marker), "timeout_seconds": 1, "max_attempts": 1})
	w.Await("timed_out", "SELECT outcome FROM runs")
	fixture.Equal(t, fixture.Processes(marker), nil)
	w.Expect("failed", "SELECT status FROM issues")
}

func TestRevokingFreesTheSlot(t *testing.T) {
	for _, sql := range []string{"UPDATE issues SET status = 'cancelled'", "DELETE FROM issues"} {
		t.Run(sql, func(t *testing.T) {
			marker := fixture.Marker()
			w, _ := start(t, config{"command": stubborn(marker)}, oneSlot)
			w.Await("1", "SELECT count(*) FROM run_output") // output arrives while it runs
			fixture.Equal(t, len(fixture.Processes(marker)), 3)
			w.Exec(sql)
			next := w.Issue(w.Agent("b", "shell", `{"command": "true"}`), "next")
			w.Await("done", "SELECT status FROM issues WHERE id = $1", next)
			fixture.Equal(t, fixture.Processes(marker), nil)
			w.Expect("0", "SELECT count(*) FROM runs WHERE outcome IS NULL OR issue_id NOT IN (SELECT id FROM issues)")
		})
	}
}

func TestShutdownDrainsThenHandsBack(t *testing.T) {
	marker := fixture.Marker()
	w, stop := start(t, config{"command": "trap 'exit 0' TERM; echo started; sleep " + marker + " & wait"},
		func(c *heartbeat.Config) { c.Drain = 4 * time.Second })
	w.Await("1", "SELECT count(*) FROM run_output")
	w.Issues(w.Agent("quick", "shell", `{"command": "sleep 1"}`), "low", 20, 0)
	w.Await("2", "SELECT count(*) FROM runs WHERE outcome IS NULL")
	stop()
	w.Expect("succeeded, handed_back", "SELECT DISTINCT outcome FROM runs ORDER BY 1")
	w.Expect("open 0", "SELECT status || ' ' || attempts FROM issues WHERE number = 1")
	w.Expect("true", "SELECT count(*) > 10 FROM issues WHERE status = 'open'")
	fixture.Equal(t, fixture.Processes(marker), nil)
}

func TestARunThatCannotBeRenewedIsSuspendedAndResumed(t *testing.T) {
	marker, gate := fixture.Marker(), filepath.Join(fixture.SharedDir(t), "gate")
	command := fmt.Sprintf("echo %s; until test -e %s; do sleep 0.1; done", marker, gate)
	w, _ := start(t, config{"command": command}, shortLease)
	w.Await("1", "SELECT count(*) FROM run_output")
	tx := w.Begin()
	fixture.Must(tx.Exec(ctx, "SELECT FROM runs FOR UPDATE"))
	fixture.Eventually(t, "the run to be suspended", func() bool { return slices.Contains(fixture.Processes(marker), "T") })
	fixture.Check(t, os.WriteFile(gate, nil, 0o644))
	fixture.Check(t, tx.Rollback(ctx))
	w.Await("succeeded", "SELECT outcome FROM runs")
}
