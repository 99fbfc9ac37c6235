package heartbeat

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"time"

	"github.com/google/uuid"

	"docket/internal/companies"
	"docket/internal/depth"
	"docket/internal/schedules"
	"docket/queries"
)

// chore is upkeep that every worker does. Each pass is safe beside another worker's.
type chore struct {
	what  string
	every time.Duration
	pass  func(context.Context) error
}

func (w *Worker) chores() []chore {
	statistics := depth.New(w.store)
	var patrolled uuid.UUID
	return []chore{
		{"announcing the worker", 2 * time.Second, w.announce},
		{"sweeping", time.Second, w.queue.Sweep},
		{"folding counts", time.Second, statistics.Fold},
		{"creating scheduled issues", time.Second, schedules.New(w.store).Fire},
		{"sampling depth", 5 * time.Second, statistics.Sample},
		{"checking blockers", 10 * time.Second, func(ctx context.Context) (err error) {
			patrolled, err = w.queue.Patrol(ctx, patrolled)
			return err
		}},
		{"applying retention", time.Minute, companies.New(w.store).Prune},
		{"forgetting what has expired", time.Hour, func(ctx context.Context) error {
			return errors.Join(statistics.Prune(ctx), w.store.DeleteExpiredCredentials(ctx), w.store.ForgetDeadWorkers(ctx))
		}},
	}
}

func (c chore) repeat(ctx context.Context) {
	ticker := time.NewTicker(c.every)
	defer ticker.Stop()
	trouble := trouble{what: c.what}
	for {
		bounded, cancel := context.WithTimeout(ctx, 2*statementTimeout)
		err := c.pass(bounded)
		cancel()
		if ctx.Err() != nil {
			return
		}
		trouble.note(err)
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

func (w *Worker) announce(ctx context.Context) error {
	host, _ := os.Hostname()
	return w.store.SaveWorker(ctx, queries.SaveWorkerParams{
		ID: w.id, Host: host, PID: int32(os.Getpid()), RunAs: w.config.Account.Name, Isolated: w.config.Account.Isolated(),
		Slots: int32(w.config.Slots), Running: int32(w.running()),
		Ticks: w.ticks.Load(), TickSeconds: time.Duration(w.tickNanos.Load()).Seconds(),
	})
}

// trouble logs when something begins to fail and when it works again, not every try between.
type trouble struct {
	what    string
	ongoing bool
}

func (t *trouble) note(err error) (failed bool) {
	if err != nil && !t.ongoing {
		slog.Error("the worker will keep trying", "task", t.what, "error", err)
	} else if err == nil && t.ongoing {
		slog.Info("the worker has recovered", "task", t.what)
	}
	t.ongoing = err != nil
	return t.ongoing
}
