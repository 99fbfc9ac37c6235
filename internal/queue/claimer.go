package queue

import (
	"context"
	"time"

	"github.com/google/uuid"

	"docket/db"
	"docket/queries"
)

// Worker is a worker that wants work.
type Worker struct {
	ID    uuid.UUID
	Slots int
	Lease time.Duration
	// Exposed is true if its commands could reach Docket's data.
	Exposed bool
}

// Claimer makes one worker's claims, one at a time.
//
// A claim passes over a company that another claim has locked. Busy pull agents
// can keep one locked nearly all the time, so the next claim waits in line for
// that company. If the wait is too long for any claim, the holder is someone's
// open transaction, and the claimer stops waiting for a while.
type Claimer struct {
	Queue *Queue
	// Patience is how long to wait in line. With none, the claimer never does.
	Patience time.Duration

	awaited  *uuid.UUID // kept while claims start work, because the others will want it again
	gaveUpAt time.Time
}

// Claim starts as many issues as the gate and the worker's slots allow, in fair order.
//
// With an error it may still return starts: the commit went unanswered, so
// those runs may exist. They must be handed back, and not carried out.
func (w *Claimer) Claim(ctx context.Context, worker Worker) (Claimed, error) {
	store := w.Queue.store
	if w.awaited != nil {
		store = store.WithPatience(w.Patience)
	}
	var passedOver *uuid.UUID
	c, err := transact(ctx, store, claim{worker: &worker}, func(c *claim) error {
		if worker.Slots == 0 {
			return nil
		}
		locked, held, err := w.lockCompanies(ctx, c.q)
		if err != nil {
			return err
		}
		passedOver = held
		return c.run(ctx, locked)
	})
	if db.LostLock(err) && w.awaited != nil {
		w.awaited, w.gaveUpAt = nil, time.Now()
		return w.Claim(ctx, worker)
	}

	const respite = 20 // times its patience, so that an open transaction costs the worker a twentieth of its time
	switch {
	case passedOver != nil && w.Patience > 0 && time.Since(w.gaveUpAt) > respite*w.Patience:
		w.awaited = passedOver
		c.againIn(0)
	case passedOver != nil:
		c.againIn(heldRetry)
	case len(c.Starts) == 0:
		w.awaited = nil
	}
	return c.Claimed, err
}

// lockCompanies locks the companies that have work. It also returns one that it had to pass over, if any.
func (w *Claimer) lockCompanies(ctx context.Context, q *queries.Queries) (locked []uuid.UUID, held *uuid.UUID, err error) {
	if w.awaited != nil {
		if err := q.AwaitCompany(ctx, *w.awaited); err != nil {
			return nil, nil, err
		}
	}
	busy, err := q.LockBusyCompanies(ctx)
	for _, company := range busy {
		if company.Locked {
			locked = append(locked, company.ID)
		} else {
			held = &company.ID
		}
	}
	return locked, held, err
}
