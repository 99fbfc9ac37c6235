package supervisor

import (
	"sync"
	"time"
)

// Instant is a reading of a clock that every process of this machine shares,
// that nobody can set, and that goes on while the machine sleeps. Go's own
// monotonic clock stops during sleep, which the database's does not.
type Instant time.Duration

// Add returns the instant that is d later.
func (i Instant) Add(d time.Duration) Instant { return i + Instant(d) }

// Since returns how long ago the instant was.
func Since(i Instant) time.Duration { return time.Duration(Now() - i) }

// Lease is a run's right to go on. While it lasts, nobody else can have been
// given the run's issue. It is safe for concurrent use.
type Lease struct {
	mu      sync.Mutex
	until   Instant
	changed chan struct{}
}

// NewLease returns a lease that lasts until the given instant.
func NewLease(until Instant) *Lease { return &Lease{until: until} }

// Renew moves the lease's end. If the lease had lapsed, its processes resume.
func (l *Lease) Renew(until Instant) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.until = until
	if l.changed != nil {
		close(l.changed)
		l.changed = nil
	}
}

// Forfeit ends the lease at once.
func (l *Lease) Forfeit() { l.Renew(0) }

// Lapsed reports whether the lease has ended.
func (l *Lease) Lapsed() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return Now() >= l.until
}

// watch returns the lease's end, and a channel that closes when that next moves.
func (l *Lease) watch() (Instant, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.changed == nil {
		l.changed = make(chan struct{})
	}
	return l.until, l.changed
}
