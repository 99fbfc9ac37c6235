package heartbeat_test

import (
	"context"
	"testing"

	"docket/internal/adapters"
	"docket/internal/fixture"
	"docket/internal/heartbeat"
	"docket/internal/lifecycle"
)

func TestAResultThatTheDatabaseRefusesHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	w.Issues(w.Agent("a", "shell", `{"max_concurrent_runs": 10, "max_attempts": 1}`), "low", 30, 0)
	w.Exec(`CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN RAISE 'not this one'; END$$;
		CREATE TRIGGER refuse BEFORE UPDATE ON issues FOR EACH ROW WHEN (new.number = 1 AND new.status = 'done') EXECUTE FUNCTION refuse()`)
	w.Worker(func(c *heartbeat.Config) {
		c.Runner = func(context.Context, adapters.Job) adapters.Result {
			return adapters.Result{Outcome: lifecycle.OutcomeSucceeded}
		}
	})
	w.Await("29", "SELECT count(*) FROM issues WHERE status = 'done'")
	w.Await("failed", "SELECT status FROM issues WHERE number = 1")
	fixture.Contains(t, w.Text("SELECT error FROM runs WHERE outcome = 'failed'"), "The database refused this run's result")
}
