package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/google/uuid"

	"docket/internal/agents"
	"docket/internal/fixture"
)

var (
	chaosIssues = flag.Int("chaos.issues", 1500, "how many issues TestChaos files")
	chaosSeed   = flag.Uint64("chaos.seed", 1, "the seed of TestChaos's faults")
)

// A run holds its issue's lock for as long as any of its processes lives, so two at once leave a mark.
const guarded = `exec 9>"$DOCKET_ISSUE_ID.lock"
flock -n 9 || echo "$DOCKET_ISSUE_ID" >>twice
case $DOCKET_ISSUE_TITLE in *00) sleep 2;; *) sleep 0.05;; esac
echo "$DOCKET_ISSUE_ID" >>finished`

// Three workers are killed at random, PostgreSQL is stopped abruptly, and SQL edits go on throughout.
func TestChaos(t *testing.T) {
	t.Parallel()
	flock := fixture.Need(t, "flock")
	dir, scratch := dataDir(t), fixture.SharedDir(t)
	_, url := serve(t, "--data-dir", dir, "--no-worker")
	token := run(t, "token", "create", "--data-dir", dir)
	w := fixture.At(t, run(t, "db", "url", "--data-dir", dir))
	config := fixture.Must(json.Marshal(agents.Config{Command: guarded, Cwd: scratch, MaxConcurrentRuns: new(int32(2)), MaxAttempts: new(int32(100))}))
	var team []uuid.UUID
	for n := range 12 {
		team = append(team, w.Agent(fmt.Sprint(n), "shell", string(config)))
	}
	hire := func() process { return start(t, "worker", "--database-url", w.URL, "--lease", "3s", "--slots", "8") }
	workers := []process{hire(), hire(), hire()}

	// Each batch is sent until it is acknowledged. Its keys make the repeats safe.
	var filing sync.WaitGroup
	filing.Go(func() {
		for first := 0; first < *chaosIssues && t.Context().Err() == nil; time.Sleep(100 * time.Millisecond) {
			var drafts []string
			for n := first; n < min(first+50, *chaosIssues); n++ {
				drafts = append(drafts, fmt.Sprintf(`{"title": "issue %d", "idempotency_key": "%[1]d", "assigned_agent_id": "%s"}`, n, team[n%len(team)]))
			}
			if status, _ := request("POST", url+"/api/companies/"+w.Company.String()+"/issues/batch", token, `{"issues": [`+strings.Join(drafts, ",")+`]}`); status/100 == 2 {
				first += len(drafts)
			}
		}
	})

	random := rand.New(rand.NewPCG(*chaosSeed, 0))
	edits := []string{
		"UPDATE issues SET priority = 'high' WHERE number % 97 = $1 AND status = 'open'",
		"UPDATE issues SET due_at = now() + interval '1 s' WHERE number % 97 = $1 AND status = 'open'",
		"UPDATE issues SET assigned_agent_id = (SELECT id FROM agents ORDER BY random() LIMIT 1) WHERE number % 97 = $1 AND status = 'open'",
		"UPDATE issues SET status = 'open' WHERE number % 3 = $1 % 3 AND status = 'in_progress'",
		"INSERT INTO issue_blockers SELECT a.id, b.id FROM issues a JOIN issues b ON b.number = a.number - 5 WHERE a.number % 97 = $1 AND a.status = 'open' ON CONFLICT DO NOTHING",
	}
	kills, crashes, done := 0, 0, 0
	for step, progressed := 1, time.Now(); done < *chaosIssues; step++ {
		time.Sleep(time.Duration(100+random.IntN(300)) * time.Millisecond)
		_, _ = w.Store.DB.Exec(ctx, edits[random.IntN(len(edits))], random.IntN(97)) // fails while the database is down
		switch calm := done > *chaosIssues*9/10; {
		case calm:
		case step%40 == 10 && postmaster(dir) != 0:
			_ = syscall.Kill(postmaster(dir), []syscall.Signal{syscall.SIGQUIT, syscall.SIGKILL}[crashes%2])
			crashes++
		case step%6 == 0:
			i := random.IntN(len(workers))
			_ = workers[i].end(syscall.SIGKILL)
			workers[i] = hire()
			kills++
		}
		// A worker that was started while the database was down has given up, as under systemd.
		for i, worker := range workers {
			if strings.HasPrefix(worker.output(), "docket: ") {
				workers[i] = hire()
			}
		}
		before := done
		_ = w.Store.DB.QueryRow(ctx, "SELECT count(*) FROM issues WHERE status = 'done'").Scan(&done)
		if done != before {
			progressed = time.Now()
		} else if time.Since(progressed) > 2*fixture.Patience {
			t.Fatal("stuck: ", w.Text("SELECT state || ' ' || count(*) FROM issues GROUP BY state"))
		}
		// Retry delays grow to many minutes. Cutting them short is one more edit.
		_, _ = w.Store.DB.Exec(ctx, "UPDATE issues SET retry_at = NULL WHERE state = 'scheduled' AND retry_at > now() + interval '7 s'")
	}
	filing.Wait()

	t.Logf("%d issues, %d workers killed, %d database crashes; runs: %s", done, kills, crashes, w.Text("SELECT outcome || ' ' || count(*) FROM runs GROUP BY outcome"))
	fixture.Equal(t, kills > 0 && crashes > 0, true)
	w.Expect(fmt.Sprint("done ", *chaosIssues), "SELECT status || ' ' || count(*) FROM issues GROUP BY status")
	w.Await("0", "SELECT count(*) FROM runs WHERE outcome IS NULL")
	w.Await("0", "SELECT sum(running) FROM live_workers")
	w.Expect(fmt.Sprint("done ", *chaosIssues), "SELECT state || ' ' || sum(n) FROM live_counts GROUP BY state HAVING sum(n) <> 0")

	twice, _ := os.ReadFile(filepath.Join(scratch, "twice"))
	fixture.Equal(t, string(twice), "")
	finished := strings.Fields(string(fixture.Must(os.ReadFile(filepath.Join(scratch, "finished")))))
	w.Expect("0", "SELECT count(*) FROM (SELECT id::text FROM issues EXCEPT SELECT unnest($1::text[])) unrun", finished)
	for _, id := range fixture.All[uuid.UUID](w, "SELECT DISTINCT issue_id FROM runs WHERE outcome <> 'succeeded'") {
		fixture.Check(t, exec.CommandContext(ctx, flock, "-n", filepath.Join(scratch, id.String()+".lock"), "true").Run()) // no process is left
	}
}
