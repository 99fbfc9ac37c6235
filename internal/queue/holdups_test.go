package queue_test

import (
	"testing"
	"time"

	"docket/internal/access"
	"docket/internal/events"
	"docket/internal/fixture"
	"docket/internal/lifecycle"
)

func TestAnIssueThatIsAlwaysRefusedStepsAside(t *testing.T) {
	r := newRig(t)
	agent := r.shell("a", "{}")
	refused := r.Issue(agent, "refused")
	r.Issues(agent, "medium", 2, 0)
	for range 3 {
		r.Advance(time.Hour)
		starts := r.Claim(1)
		fixture.Equal(t, titles(starts), []string{"refused"})
		r.End(lifecycle.OutcomeLater, starts...)
	}
	fixture.Contains(t, r.reason(refused), "said “try later” 3 times in a row, so it is put off until")
	r.Expect("0", "SELECT attempts FROM issues WHERE id = $1", refused)

	r.SetClock(fixture.One[time.Time](r.World, "SELECT resting_until FROM agent_states").Format(time.RFC3339Nano))
	fixture.Equal(t, r.work(9), []string{"medium 1", "medium 2"})
}

func TestManyDependantsAreReleasedInBatches(t *testing.T) {
	r := newRig(t)
	agent := r.shell("a", "{}")
	blocker := r.Issue(agent, "blocker")
	starts := r.Claim(1)
	r.Issues(agent, "low", 3000, 0)
	r.Exec("INSERT INTO issue_blockers SELECT id, $1 FROM issues WHERE id <> $1", blocker)

	r.End(lifecycle.OutcomeSucceeded, starts...)
	r.Expect("500", "SELECT count(*) FROM issues WHERE state = 'ready'")
	fixture.Eventually(t, "the rest to be released", func() bool {
		r.sweep()
		return r.Text("SELECT count(*) FROM issues WHERE state = 'ready'") == "3000"
	})
}

func TestAPausedPullAgentNeedsNoLock(t *testing.T) {
	r := newRig(t)
	agent := r.Agent("puller", "pull", "{}")
	r.Issues(agent, "low", 3, 0)
	r.Exec("UPDATE agents SET paused = true")
	r.holdCompany()
	fixture.Contains(t, r.pull(agent).Reason, "puller is paused")
}

func TestRunNowOnARetryIsRecorded(t *testing.T) {
	r := newRig(t)
	id := r.Issue(r.shell("a", "{}"), "flaky")
	r.End(lifecycle.OutcomeFailed, r.Claim(1)...)
	fixture.Must(r.issues.Do(ctx, fixture.Owner, id, lifecycle.RunNow))
	r.Expect("Owner", "SELECT actor FROM events WHERE action = $1", events.RetryHastened)
	r.expectStarts("flaky")
}

// The clock is frozen, and nothing is notified when it moves. The poll must come back by its own timer.
func TestALongPollIsServedAtEachTick(t *testing.T) {
	r := newRig(t)
	agent := r.Agent("puller", "pull", `{"max_issues_per_tick": 1, "max_concurrent_runs": 5}`)
	r.Issues(agent, "low", 2, 0)
	r.Exec("UPDATE companies SET tick_interval_ms = 10")
	r.pull(agent)

	tries := 0
	who := func() (access.Actor, error) {
		tries++
		if tries == 5 {
			r.Advance(10 * time.Millisecond)
		}
		return r.agentActor(agent), nil
	}
	claimed := fixture.Must(r.queue.Pull(ctx, who, 30))
	fixture.True(t, claimed.Issue != nil, "the poll kept trying until the tick had ended")
	fixture.Equal(t, claimed.Issue.Title, "low 2")
}
