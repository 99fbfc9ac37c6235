// Package queue owns the life of a run: the claim that starts it, its lease,
// its output and its end. It also says what starts next, and why an issue waits.
package queue

import (
	"slices"

	"docket/db"
	"docket/internal/order"
	"docket/queries"
)

// Queue is the queue of every company.
type Queue struct {
	store    *queries.Store
	listener *db.Listener
	lookout  lookout
}

// New returns the queue. The listener wakes agents that wait for work.
func New(store *queries.Store, listener *db.Listener) *Queue {
	return &Queue{store: store, listener: listener}
}

var priorities = queries.AllPriorityValues()

func levelOf(priority queries.Priority) order.Level {
	return order.Level(slices.Index(priorities, priority))
}
