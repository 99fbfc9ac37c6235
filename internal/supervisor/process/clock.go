package process

import "time"

// Instant is a reading of a clock that every process of this machine shares,
// that nobody can set, and that goes on while the machine sleeps. Go's own
// monotonic clock stops during sleep, which the database's does not.
type Instant time.Duration

// Add returns the instant that is d later.
func (i Instant) Add(d time.Duration) Instant { return i + Instant(d) }

// Since returns how long ago the instant was.
func Since(i Instant) time.Duration { return time.Duration(Now() - i) }
