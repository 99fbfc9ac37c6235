package accounts

import (
	"crypto/sha256"
	"sync"
	"time"

	"docket/internal/fault"
)

// throttle allows each key so many tries a minute. Its counts are dropped
// every minute, which also bounds its memory.
type throttle struct {
	limit int
	mu    sync.Mutex
	since time.Time
	tries map[[sha256.Size]byte]int
}

func newThrottle(perMinute int) *throttle { return &throttle{limit: perMinute} }

// try counts a try before its result is known, so that parallel guesses count too.
func (t *throttle) try(key string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Since(t.since) >= time.Minute {
		t.since = time.Now()
		t.tries = make(map[[sha256.Size]byte]int)
	}
	id := sha256.Sum256([]byte(key))
	if t.tries[id] >= t.limit {
		return &fault.Error{
			Code:       fault.TooMany,
			RetryAfter: time.Minute - time.Since(t.since),
			Message:    "Too many wrong passwords. Wait a minute and try again.",
		}
	}
	t.tries[id]++
	return nil
}

// refund takes back a try that turned out right.
func (t *throttle) refund(key string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.tries[sha256.Sum256([]byte(key))]--
}
