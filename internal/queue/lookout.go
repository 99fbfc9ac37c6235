package queue

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"docket/db"
	"docket/queries"
)

// lookout watches for all of this server's long polls at once, so that a
// thousand idle pull agents cost one query, not a thousand.
type lookout struct {
	mu      sync.Mutex
	waiting map[chan struct{}]uuid.UUID
	running bool
}

// watch returns a channel that gets a signal whenever the agent is seen to have a ready issue.
func (qu *Queue) watch(agent uuid.UUID) (ready <-chan struct{}, leave func()) {
	l, signal := &qu.lookout, make(chan struct{}, 1)
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.running {
		l.running, l.waiting = true, make(map[chan struct{}]uuid.UUID)
		go qu.keepWatch()
	}
	l.waiting[signal] = agent
	return signal, func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.waiting, signal)
	}
}

// keepWatch runs for as long as anyone waits.
func (qu *Queue) keepWatch() {
	l := &qu.lookout
	for {
		work := qu.listener.Next(db.Work)
		l.mu.Lock()
		waiting := maps.Clone(l.waiting)
		l.running = len(waiting) > 0
		l.mu.Unlock()
		if len(waiting) == 0 {
			return
		}

		ready, untilDue, err := qu.look(slices.Collect(maps.Values(waiting)))
		for signal, agent := range waiting {
			// After an error each tries for itself, and so reports it.
			if (err != nil || ready[agent]) && len(signal) == 0 {
				signal <- struct{}{}
			}
		}
		time.Sleep(10 * time.Millisecond) // bounds what a burst of notifications costs
		select {
		case <-work:
		case <-time.After(min(untilDue, time.Second)):
		}
	}
}

func (qu *Queue) look(agents []uuid.UUID) (ready map[uuid.UUID]bool, untilDue time.Duration, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	ready = make(map[uuid.UUID]bool)
	untilDue, err = queries.ReadNow(ctx, qu.store, func(q *queries.Queries) (time.Duration, error) {
		ids, err := q.AgentsWithReady(ctx, agents)
		if err != nil {
			return 0, err
		}
		for _, id := range ids {
			ready[id] = true
		}
		due, err := q.NextDue(ctx)
		return time.Duration(due.Seconds * float64(time.Second)), err
	})
	if err != nil {
		untilDue = time.Second
	}
	return ready, untilDue, err
}
