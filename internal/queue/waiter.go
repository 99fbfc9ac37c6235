package queue

import (
	"context"
	"time"

	"github.com/google/uuid"

	"docket/internal/fault"
)

// Waiter makes one worker's claims. After a claim has passed over a company
// that another held, the next waits in line for it: by trying again and again
// a worker would slow the others, and seldom get in between busy pull agents.
type Waiter struct {
	Queue *Queue
	// Patience is how long one holder may keep it waiting. One that takes longer
	// is no claim, and for twenty times as long the worker waits for nobody.
	Patience time.Duration

	company  *uuid.UUID // kept while claims start work, because the others will want it again
	gaveUpAt time.Time
}

// Claim is Queue.Claim, in turn with others.
func (w *Waiter) Claim(ctx context.Context, worker Claimant) (Claimed, error) {
	c := worker.claim()
	c.await, c.patience = w.company, w.Patience
	claimed, err := w.Queue.attempt(ctx, c, (*claim).run)
	if fault.LockTimedOut(err) && w.company != nil {
		w.company, w.gaveUpAt = nil, time.Now()
		return w.Queue.Claim(ctx, worker)
	}
	if claimed.passedOver != nil && time.Since(w.gaveUpAt) > 20*w.Patience {
		w.company, claimed.Again = claimed.passedOver, 0
	} else if len(claimed.Starts) == 0 {
		w.company = nil
	}
	return claimed, err
}
