package gate

import (
	"cmp"
	"fmt"
	"time"
)

// The reasons of a rest.
const (
	RateLimited Reason = "rate_limited"
	Failing     Reason = "failing"
)

const (
	failuresBeforeRest = 5
	firstRest          = time.Minute
	longestRest        = 30 * time.Minute
	defaultRetryAfter  = time.Minute
)

// Health is what an agent's recent runs say of it. An agent that keeps failing
// rests, so that it does not spend the attempts of its whole backlog.
type Health struct {
	Failures     int32 // in a row
	Rests        int32 // taken since the last success
	RestingUntil *time.Time
	RateLimited  bool // the rest was asked for, not earned by failures
}

// Rest returns the agent's rest as it stands at the given time.
func (h Health) Rest(now time.Time) Pause {
	return Pause{On: h.RestingUntil != nil, Until: h.RestingUntil}.At(now)
}

// Probing reports whether the agent has failed so often that it risks only one issue at a time.
func (h Health) Probing() bool { return h.Failures >= failuresBeforeRest }

// Succeeded takes note of a success. It ends a rest, unless the agent asked for that.
func (h *Health) Succeeded() {
	h.Failures, h.Rests = 0, 0
	if !h.RateLimited {
		h.RestingUntil = nil
	}
}

// AskedToWait takes note of a "try later". Zero means a minute.
func (h *Health) AskedToWait(now time.Time, retryAfter time.Duration) {
	until := now.Add(cmp.Or(retryAfter, defaultRetryAfter))
	if h.RestingUntil == nil || until.After(*h.RestingUntil) {
		h.RestingUntil, h.RateLimited = &until, true
	}
}

// Failed takes note of a failure. Each rest is twice as long as the last.
func (h *Health) Failed(now time.Time) {
	h.Failures++
	// Runs that were under way when a rest began do not lengthen it.
	if !h.Probing() || h.Rest(now).On {
		return
	}
	length := min(firstRest<<min(h.Rests, 5), longestRest)
	h.RestingUntil, h.RateLimited = new(now.Add(length)), false
	h.Rests++
}

func rest(s Snapshot) Decision {
	health := s.Agent.Health
	switch pause := health.Rest(s.Now); {
	case !pause.On:
		return room(Unlimited)
	case health.RateLimited:
		return closed(RateLimited, s.Agent.Name+" is rate limited", pause.end())
	default:
		return closed(Failing, fmt.Sprintf("%s failed %d times in a row, and rests", s.Agent.Name, health.Failures), pause.end())
	}
}
