package heartbeat

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"docket/db"
	"docket/internal/queue"
)

const (
	outputInterval     = 250 * time.Millisecond
	revocationInterval = time.Second
)

// reportLoop is the only writer of this worker's runs, so their updates never
// deadlock. Results that end together are saved together.
func (w *Worker) reportLoop(ctx context.Context) {
	ticker := time.NewTicker(min(outputInterval, w.config.Lease/10))
	defer ticker.Stop()
	revoked := w.listener.Next(db.Revoked)
	trouble := trouble{what: "reporting"}
	var checkedAt time.Time
	for {
		hasEnded := w.hasEnded
		if trouble.ongoing {
			hasEnded = nil // the ticker paces the retries
		}
		periodic := false
		select {
		case <-ctx.Done():
			return
		case <-hasEnded:
			w.gather()
		case <-ticker.C:
			periodic = true
		case <-revoked:
			revoked, checkedAt = w.listener.Next(db.Revoked), time.Time{}
		}

		// A statement that hangs must leave time to renew on a new connection.
		bounded, cancel := context.WithTimeout(ctx, max(w.config.Lease/3, 5*time.Second))
		var errs []error
		if periodic {
			errs = append(errs, w.renew(bounded))
		}
		errs = append(errs, w.report(bounded, periodic))
		if time.Since(checkedAt) >= revocationInterval {
			checkedAt = time.Now()
			errs = append(errs, w.stopRevoked(bounded))
		}
		cancel()
		if ctx.Err() == nil {
			trouble.note(errors.Join(errs...))
		}
	}
}

// gather waits a moment while other runs keep ending, because a report costs much the same for one as for many.
func (w *Worker) gather() {
	for waits, seen := 0, 0; waits < 5; waits++ {
		w.allEnded.clear()
		w.mu.Lock()
		ended, running := len(w.ended), len(w.runs)
		w.mu.Unlock()
		if ended == running || ended == seen {
			return
		}
		seen = ended
		select {
		case <-w.allEnded:
		case <-time.After(time.Millisecond):
		}
	}
}

// report saves the runs that have ended and frees their slots. With
// allOutput it also saves what the others have printed.
func (w *Worker) report(ctx context.Context, allOutput bool) error {
	w.mu.Lock()
	ended := w.ended
	w.mu.Unlock()
	printing := ended
	if allOutput {
		printing = w.snapshot()
	}

	var report queue.Report
	var printed []*run
	for _, r := range printing {
		if update := r.output.Unsaved(); len(update.Chunks) > 0 {
			report.Output, printed = append(report.Output, queue.Output{RunID: r.id, Update: update}), append(printed, r)
		}
	}
	for _, r := range ended {
		if r.result.Accepted {
			report.Accepted = append(report.Accepted, r.id)
		} else {
			report.Endings = append(report.Endings, queue.Ending{RunID: r.id, Result: r.result.Result})
		}
	}
	if len(ended)+len(printed) == 0 {
		return nil
	}
	if err := w.queue.Report(ctx, report); err != nil {
		return err
	}

	for i, r := range printed {
		r.output.Saved(report.Output[i].Update)
	}
	if len(ended) > 0 {
		w.mu.Lock()
		w.ended = w.ended[len(ended):]
		for _, r := range ended {
			delete(w.runs, r.id)
		}
		w.mu.Unlock()
		w.freed.raise()
	}
	return nil
}

// renew extends the leases that are a quarter spent, and abandons any that are gone.
func (w *Worker) renew(ctx context.Context) error {
	due := make(map[uuid.UUID]*run)
	var ids []uuid.UUID
	w.mu.Lock()
	for id, r := range w.runs {
		if time.Since(r.leasedAt) > w.config.Lease/4 {
			due[id], ids = r, append(ids, id)
		}
	}
	w.mu.Unlock()
	if len(ids) == 0 {
		return nil
	}

	asked := time.Now()
	held, err := w.queue.RenewLeases(ctx, ids, w.config.Lease)
	if err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, id := range held {
		due[id].leasedAt = asked
		delete(due, id)
	}
	for _, r := range due {
		r.abandon()
	}
	return nil
}

func (w *Worker) stopRevoked(ctx context.Context) error {
	w.mu.Lock()
	ids := slices.Collect(maps.Keys(w.runs))
	w.mu.Unlock()
	if len(ids) == 0 {
		return nil
	}
	revoked, err := w.queue.Revoked(ctx, ids)
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, id := range revoked {
		w.runs[id].stop(errRevoked)
	}
	return err
}
