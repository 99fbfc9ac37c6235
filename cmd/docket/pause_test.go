package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"docket/db/dbtest"
	"docket/internal/fixture"
	"docket/queries"
)

// lease is short, but longer than the few seconds that the leases' clock runs on after the last pulse.
const lease = 6 * time.Second

// heldRun is an issue whose command goes on until it is released.
type heldRun struct {
	w            *fixture.World
	marker, gate string
}

// hold files the issue, and returns once its command is running.
func hold(w *fixture.World, agent config) heldRun {
	r := heldRun{w: w, marker: fixture.Marker(), gate: filepath.Join(fixture.SharedDir(w.T), "gate")}
	agent["command"] = fmt.Sprintf("echo %s; until test -e %s; do sleep 0.1; done", r.marker, r.gate)
	w.Issue(w.Agent("held", "shell", agent.String()), "held")
	w.Await("1", "SELECT count(*) FROM run_output")
	return r
}

func (r heldRun) release() { fixture.Check(r.w.T, os.WriteFile(r.gate, nil, 0o644)) }

func (r heldRun) suspended() bool { return slices.Contains(fixture.Processes(r.marker), "T") }

func (r heldRun) expectDoneOnce() {
	r.w.T.Helper()
	r.w.Await("done", "SELECT status FROM issues WHERE title = 'held'")
	r.w.Expect("succeeded", "SELECT outcome FROM runs JOIN issues i ON i.id = issue_id WHERE title = 'held'")
}

func startWorker(t *testing.T, url string) process {
	worker := start(t, "worker", "--database-url", url, "--lease", lease.String(), "--drain", "0s")
	worker.await(`(is running)`)
	return worker
}

// serveOwn serves from a PostgreSQL of its own, which the test may then freeze.
func serveOwn(t *testing.T) (server process, url string, w *fixture.World, postgres int) {
	dir := dataDir(t)
	server, url = serve(t, "--data-dir", dir, "--lease", lease.String(), "--drain", "0s")
	return server, url, fixture.At(t, run(t, "db", "url", "--data-dir", dir)), postmaster(dir)
}

func TestAKilledWorkersRunIsDeadBeforeTheRetry(t *testing.T) {
	t.Parallel()
	w, marker := fixture.New(t), fixture.Marker()
	w.Issue(w.Agent("a", "shell", config{"command": "trap '' TERM HUP; sleep " + marker + " & echo started; wait"}.String()), "x")
	worker := startWorker(t, w.URL)
	w.Await("1", "SELECT count(*) FROM run_output")
	fixture.Equal(t, len(fixture.Processes(marker)), 2)
	_ = worker.end(syscall.SIGKILL)
	fixture.AwaitGone(t, marker)
	w.Expect("null", "SELECT outcome FROM runs")

	w.Exec(`UPDATE agents SET adapter_config = '{"command": "true"}'`)
	startWorker(t, w.URL)
	w.Await("expired, succeeded", "SELECT outcome FROM runs ORDER BY attempt")
}

func TestAFrozenWorkersRunIsSuspendedAndThenKilled(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	frozen := startWorker(t, w.URL)
	held := hold(w, config{})
	w.Exec(`UPDATE agents SET adapter_config = '{"command": "true"}'`) // so that the marker stays the first run's
	startWorker(t, w.URL)

	fixture.Check(t, frozen.Process.Signal(syscall.SIGSTOP))
	w.Await("expired", "SELECT outcome FROM runs WHERE attempt = 1")
	fixture.True(t, held.suspended(), "the run was suspended by the end of its lease")
	w.Await("expired, succeeded", "SELECT outcome FROM runs ORDER BY attempt")

	fixture.Check(t, frozen.Process.Signal(syscall.SIGCONT))
	fixture.AwaitGone(t, held.marker)
	w.Await("0", "SELECT sum(running) FROM live_workers")
	w.Expect("expired, succeeded", "SELECT outcome FROM runs ORDER BY attempt")
}

func TestAFrozenWorkersRunResumesIfNobodyTookIt(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	worker := startWorker(t, w.URL)
	held := hold(w, config{})
	fixture.Check(t, worker.Process.Signal(syscall.SIGSTOP))
	fixture.Eventually(t, "the run to be suspended", held.suspended)
	w.Await("true", "SELECT lease_expires_at < clock() FROM runs")
	held.release()
	fixture.Check(t, worker.Process.Signal(syscall.SIGCONT))
	held.expectDoneOnce()
}

func TestARunCarriesOnAfterTheMachineSleeps(t *testing.T) {
	t.Parallel()
	const timeout = lease + 4*time.Second
	server, _, w, _ := serveOwn(t)
	held := hold(w, config{"timeout_seconds": timeout.Seconds()})
	other := startWorker(t, w.URL)

	thawOther, thaw := freeze(t, other.Process.Pid), freeze(t, server.Process.Pid)
	time.Sleep(timeout + time.Second)
	thawOther() // the worker that would take the issue has a head start
	thaw()

	// A whole round of claiming and sweeping goes by before the run ends.
	next := w.Issue(w.Agent("next", "shell", `{"command": "sleep 2"}`), "next")
	w.Await("done", "SELECT status FROM issues WHERE id = $1", next)
	held.release()
	held.expectDoneOnce()
}

func TestACommandThatEndsWhileTheDatabaseHangsIsDoneOnce(t *testing.T) {
	t.Parallel()
	_, url, w, postgres := serveOwn(t)
	held := hold(w, config{})
	startWorker(t, w.URL)

	thaw := freeze(t, postgres)
	held.release()
	fixture.AwaitGone(t, held.marker)
	// The first request meets connections that hang, and the others can make none. Together they outlast the lease.
	for _, path := range []string{"/api/companies", "/healthz", "/api/companies"} {
		began := time.Now()
		status, _ := request("GET", url+path, "dk_any", "")
		fixture.Equal(t, status, 503)
		fixture.True(t, time.Since(began) < 15*time.Second, "the answer came within a deadline")
	}
	thaw()
	w.Store = queries.NewStore(dbtest.Open(t, w.URL)) // the test's own connections have been given up too
	held.expectDoneOnce()
}

func TestRunsSurviveAFailover(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	relay := newRelay(t, w.URL)
	startWorker(t, relay.url)
	held := hold(w, config{})

	relay.failOver()
	failedOver := fixture.One[time.Time](w, "SELECT clock()")
	next := w.Issue(w.Agent("next", "shell", `{"command": "true"}`), "next")
	w.Await("done", "SELECT status FROM issues WHERE id = $1", next)
	fixture.True(t, time.Since(failedOver) < 20*time.Second, "claims began again soon")
	w.Await("true", "SELECT lease_expires_at > $1 FROM runs WHERE outcome IS NULL", failedOver.Add(2*lease))
	held.release()
	held.expectDoneOnce()
}
