package queue_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"docket/internal/adapters"
	"docket/internal/fixture"
	"docket/internal/lifecycle"
	"docket/internal/wire"
)

func TestOneIssuePerAgentPerTickByDefault(t *testing.T) {
	r := newRig(t)
	r.Exec("UPDATE companies SET max_issues_per_tick = DEFAULT")
	r.Issues(r.shell("one", "{}"), "low", 9, 0)
	r.Issues(r.shell("three", `{"max_issues_per_tick": 3}`), "high", 9, 0)
	fixture.Equal(t, len(r.work(99)), 4)
	r.Advance(999 * time.Millisecond)
	r.expectStarts()
	r.Advance(10 * time.Second) // unused allowance expires
	fixture.Equal(t, len(r.work(99)), 4)
}

func TestALongRunHoldsUpNobodyElse(t *testing.T) {
	r := newRig(t)
	r.Issues(r.shell("slow", "{}"), "high", 5, 0)
	fixture.Equal(t, titles(r.Claim(9)), []string{"high 1"})
	r.Issues(r.shell("quick", `{"max_issues_per_tick": 1}`), "low", 10, 0)
	for n := 1; n <= 10; n++ {
		r.Advance(time.Second)
		fixture.Equal(t, r.work(9), []string{fmt.Sprint("low ", n)})
	}
}

func TestNothingStartsWithoutAReadyIssue(t *testing.T) {
	r := newRig(t)
	agent := r.shell("a", "{}")
	future, blocked := r.Issue(agent, "future"), r.Issue(agent, "blocked")
	r.Exec("UPDATE issues SET due_at = clock() + interval '1 day' WHERE id = $1", future)
	r.Exec("INSERT INTO issue_blockers VALUES ($1, $2)", blocked, future)
	for range 100 {
		r.Advance(time.Second)
		r.Claim(9)
	}
	r.Expect("0", "SELECT count(*) FROM runs")
}

func TestCriticalsCannotShutOthersOut(t *testing.T) {
	r := newRig(t)
	r.Exec("UPDATE companies SET company_concurrent_runs = 3")
	for n := range 20 {
		priority := "medium"
		if n < 3 {
			priority = "critical"
		}
		r.Issues(r.shell(fmt.Sprint(n), "{}"), priority, 200, 0)
	}
	for range 17*11/3 + 3 {
		starts := r.Claim(32)
		fixture.Equal(t, len(starts), 3)
		r.End(lifecycle.OutcomeSucceeded, starts...)
	}
	r.Expect("20", "SELECT count(DISTINCT agent_id) FROM runs")
	r.Expect("true", "SELECT count(*) FILTER (WHERE priority = 'critical') > 0.75 * count(*) FROM runs")
}

func TestCompaniesTakeTurns(t *testing.T) {
	r := newRig(t)
	r.Issues(r.shell("a", "{}"), "critical", 1000, 0)
	r.work(3)
	r.Company = r.AddCompany("B")
	r.Issue(r.shell("b", "{}"), "B's")
	fixture.True(t, slices.Contains(r.work(2), "B's"), "the second company gets one of two starts")
}

func TestPauses(t *testing.T) {
	for _, table := range []string{"agents", "companies"} {
		t.Run(table, func(t *testing.T) {
			r := newRig(t)
			id := r.Issue(r.shell("a", "{}"), "one")
			r.Exec("UPDATE " + table + " SET paused = true, paused_until = '2027-03-01T14:00Z'")
			r.expectStarts()
			fixture.Contains(t, r.reason(id), "is paused until 14:00")
			r.Advance(2 * time.Hour)
			r.expectStarts("one")
		})
	}
}

// Claims race from several goroutines, and the limits are checked on what was committed.
func TestNoLimitIsEverExceeded(t *testing.T) {
	r := newRig(t)
	for n := range 4 {
		r.Issues(r.shell(fmt.Sprint(n), "{}"), "medium", 3000, 0)
	}
	limit := rapid.IntRange(1, 5)
	rapid.Check(t, func(t *rapid.T) {
		r.Advance(time.Second)
		perTick, atOnce := limit.Draw(t, "per tick"), limit.Draw(t, "at once")
		companyPerTick, companyAtOnce := 3*limit.Draw(t, "company per tick"), 2*limit.Draw(t, "company at once")
		r.Exec("UPDATE companies SET max_issues_per_tick = $1, company_issues_per_tick = $2, company_concurrent_runs = $3", perTick, companyPerTick, companyAtOnce)
		r.Exec("UPDATE agents SET adapter_config = jsonb_build_object('max_concurrent_runs', $1::int)", atOnce)
		for range 2 {
			var workers sync.WaitGroup
			claimed := make([][]adapters.Start, 3)
			for i := range claimed {
				slots := limit.Draw(t, "slots")
				workers.Go(func() { claimed[i] = append(r.Claim(slots), r.Claim(slots)...) })
			}
			workers.Wait()
			verdict := r.Text(`SELECT max(open) <= $1 AND sum(open) <= $2 AND max(n) <= $3 AND sum(n) <= $4 AND sum(n) > 0
				FROM (SELECT count(*) n, count(*) FILTER (WHERE outcome IS NULL) open FROM runs WHERE started_at = clock() GROUP BY agent_id) a`,
				atOnce, companyAtOnce, perTick, companyPerTick)
			r.End(lifecycle.OutcomeSucceeded, slices.Concat(claimed...)...)
			fixture.Equal(t, verdict, "true")
		}
	})
}

func TestPullAgentsAndWorkersShareACap(t *testing.T) {
	r := newRig(t)
	r.Exec("UPDATE companies SET company_concurrent_runs = 1")
	r.Exec("INSERT INTO workers VALUES (gen_random_uuid(), 'host', 1, 'nobody', true, 32, 0, 0, 0)")
	puller := r.Agent("puller", "pull", "{}")
	r.Issues(puller, "low", 5, 0)
	r.Issues(r.shell("shell", "{}"), "high", 5, 0)

	for range 3 {
		starts := r.Claim(9)
		fixture.Equal(t, len(starts), 1)
		fixture.Equal(t, r.pull(puller).Run, nil)
		r.End(lifecycle.OutcomeSucceeded, starts...)
		fixture.Equal(t, len(r.Claim(9)), 0) // the room is kept for the agent that asked
		fixture.Must(r.queue.Finish(ctx, r.agentActor(puller), r.pull(puller).Run.ID, wire.Verdict{Outcome: "succeeded"}, ""))
		fixture.Equal(t, r.pull(puller).Run, nil) // and now for the worker's
	}
}

func TestSchedulerAgent(t *testing.T) {
	r := newRig(t)
	agent := r.shell("scheduler", `{"run_every_tick": true}`)
	r.Issue(r.shell("other", "{}"), "real work")
	r.expectStarts("real work") // the one slot goes to the issue

	for range 105 {
		starts := r.Claim(9)
		fixture.Equal(t, len(starts), 1)
		fixture.Equal(t, starts[0].Issue, nil)
		r.End(lifecycle.OutcomeSucceeded, starts...)
		fixture.Equal(t, len(r.Claim(9)), 0)
		r.Advance(time.Second)
	}
	r.Expect("100", "SELECT count(*) FROM runs WHERE agent_id = $1", agent)
	r.Issue(agent, "its own")
	fixture.Equal(t, titles(r.Claim(9)), []string{"its own"})
}
