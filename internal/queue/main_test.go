package queue_test

import (
	"context"
	"testing"
	"time"

	"github.com/google/uuid"

	"docket/db"
	"docket/db/dbtest"
	"docket/internal/access"
	"docket/internal/adapters"
	"docket/internal/fixture"
	"docket/internal/issues"
	"docket/internal/lifecycle"
	"docket/internal/queue"
	"docket/internal/wire"
)

func TestMain(m *testing.M) {
	fixture.Seed()
	dbtest.Main(m)
}

var ctx = context.Background()

// rig drives the queue by hand, one pass at a time.
type rig struct {
	*fixture.World
	queue  *queue.Queue
	issues *issues.Service
}

func newRig(t *testing.T) rig {
	t.Parallel()
	w := fixture.New(t)
	w.SetClock("2027-03-01T12:00:00Z")
	return rig{w, queue.New(w.Store, db.NewListener(w.Store.DB)), issues.New(w.Store)}
}

func (r rig) shell(name, config string) uuid.UUID { return r.Agent(name, "shell", config) }

// work makes up to n starts one by one, finishes each, and returns their titles.
func (r rig) work(n int) []string {
	var done []string
	for range n {
		starts := r.Claim(1)
		if len(starts) == 0 {
			break
		}
		r.End(lifecycle.OutcomeSucceeded, starts...)
		done = append(done, titles(starts)...)
	}
	return done
}

func titles(starts []adapters.Start) []string {
	var list []string
	for _, start := range starts {
		list = append(list, start.Issue.Title)
	}
	return list
}

func (r rig) expectStarts(want ...string) {
	r.T.Helper()
	fixture.Equal(r.T, r.work(max(len(want), 1)), want)
}

func (r rig) reason(id uuid.UUID) string {
	return fixture.Must(r.queue.Explain(ctx, fixture.Owner, id, func(at time.Time) string { return at.Format("15:04") })).Reason
}

func (r rig) id(title string) uuid.UUID {
	return fixture.One[uuid.UUID](r.World, "SELECT id FROM issues WHERE title = $1", title)
}

func (r rig) sweep() {
	fixture.Check(r.T, r.queue.Sweep(ctx))
	fixture.Check(r.T, r.queue.RecheckDependants(ctx))
}

func (r rig) awaitLockWait() {
	r.T.Helper()
	r.Await("1", "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
}

func (r rig) agentActor(agent uuid.UUID) access.Actor {
	return access.Actor{Name: "agent", AgentID: &agent, Roles: map[uuid.UUID]access.Role{r.Company: access.RoleAgent}}
}

func (r rig) pull(agent uuid.UUID) wire.Claim {
	return fixture.Must(r.queue.Pull(ctx, func() (access.Actor, error) { return r.agentActor(agent), nil }, 0))
}

const starved = 2 * time.Hour
