// Package heartbeat owns the background worker: it claims issues for its
// slots, carries out their runs, keeps their leases and does the upkeep.
// It meets the web server only in PostgreSQL.
package heartbeat

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"docket/db"
	"docket/internal/adapters"
	"docket/internal/queue"
	"docket/queries"
)

// Config sets up a worker.
type Config struct {
	Slots   int
	Lease   time.Duration
	Drain   time.Duration
	APIURL  string
	Account adapters.Account
	Shell   adapters.Adapter
	HTTP    adapters.Adapter
}

// Worker is one heartbeat. Any number may share a database.
type Worker struct {
	id       uuid.UUID
	config   Config
	store    *queries.Store
	listener *db.Listener
	queue    *queue.Queue
	waiter   queue.Waiter // the claim loop's own

	mu    sync.Mutex
	runs  map[uuid.UUID]*run // each holds a slot until its result is saved
	ended []*run

	hasEnded, allEnded, freed signal

	ticks, tickNanos atomic.Int64
}

// New returns a worker. The listener only makes it quicker.
func New(store *queries.Store, listener *db.Listener, config Config) *Worker {
	qu := queue.New(store, listener)
	return &Worker{
		id: uuid.New(), config: config, store: store, listener: listener,
		queue: qu, waiter: queue.Waiter{Queue: qu, Patience: 250 * time.Millisecond},
		runs: make(map[uuid.UUID]*run), hasEnded: newSignal(), allEnded: newSignal(), freed: newSignal(),
	}
}

// Run works until ctx ends. It then stops claiming, lets its runs finish for
// the drain time, and hands back the rest.
func (w *Worker) Run(ctx context.Context) {
	draining, stop := context.WithCancel(context.WithoutCancel(ctx))
	var loops sync.WaitGroup
	loops.Go(func() { w.reportLoop(draining) })
	loops.Go(func() { w.watchLeases(draining) })
	for _, chore := range w.chores() {
		loops.Go(func() { chore.repeat(draining) })
	}

	w.claimLoop(ctx, draining)

	w.awaitIdle(w.config.Drain)
	for _, r := range w.snapshot() {
		r.stop(errHandedBack)
	}
	// If the database is away this gives up, and the leases expire.
	w.awaitIdle(15 * time.Second)
	stop()
	loops.Wait()

	farewell, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = w.store.DeleteWorker(farewell, w.id) // otherwise it shows as silent
}

// statementTimeout ends a wait on a database that has gone quiet.
const statementTimeout = 30 * time.Second

// claimLoop claims until ctx ends. A claim under way is never cut short, so
// that none is committed without the worker knowing.
func (w *Worker) claimLoop(ctx, draining context.Context) {
	poll := time.Second
	if w.store.DB.Pooled {
		poll = 200 * time.Millisecond
	}
	trouble := trouble{what: "claiming"}
	for fruitless := 0; ctx.Err() == nil; {
		work := w.listener.Next(db.Work)
		w.freed.clear()
		began := time.Now()
		claimed, err := w.tick(draining)
		took := time.Since(began)
		w.ticks.Add(1)
		w.tickNanos.Add(int64(took))
		if trouble.note(err) {
			claimed.Again, work = poll/2, nil
		}

		if fruitless = min(fruitless+1, 100); len(claimed.Starts) > 0 {
			fruitless = 0
		}

		again := time.After(min(claimed.Again, poll))
		select {
		case <-ctx.Done():
		case <-w.freed:
		case <-again:
		case <-work:
			// Issues can pour in that no limit lets start. Looking at each would take
			// a whole core, so each look that finds nothing lengthens the pause before the next.
			w.rest(min(time.Duration(fruitless)*took, 50*time.Millisecond)-time.Since(began), again)
		}
	}
}

func (w *Worker) rest(d time.Duration, again <-chan time.Time) {
	select {
	case <-time.After(d):
	case <-w.freed:
	case <-again:
	}
}

// tick makes one claim and starts what it gets.
func (w *Worker) tick(ctx context.Context) (queue.Claimed, error) {
	asked := time.Now()
	claimCtx, cancel := context.WithTimeout(ctx, statementTimeout)
	defer cancel()
	// Filling half the slots at a time lets one batch's results be saved while the next is claimed.
	slots := min(w.config.Slots-w.running(), (w.config.Slots+1)/2)
	claimed, err := w.waiter.Claim(claimCtx, queue.Claimant{WorkerID: w.id, Slots: slots, Lease: w.config.Lease})
	if err != nil {
		return queue.Claimed{}, err
	}
	w.launch(ctx, claimed.Starts, asked)
	if len(claimed.Starts) == slots && w.running() < w.config.Slots {
		claimed.Again = 0
	}
	return claimed, nil
}

func (w *Worker) running() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.runs)
}

func (w *Worker) awaitIdle(limit time.Duration) {
	timeUp := time.After(limit)
	for w.running() > 0 {
		select {
		case <-w.freed:
		case <-timeUp:
			return
		}
	}
}

// signal wakes one loop, however often it is raised meanwhile.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

func (s signal) clear() {
	select {
	case <-s:
	default:
	}
}
