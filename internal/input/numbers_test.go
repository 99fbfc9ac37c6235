package input_test

import (
	"testing"
	"time"

	"docket/internal/fault"
	"docket/internal/fixture"
	"docket/internal/input"
	"docket/internal/words"
)

func TestLengthsOfTimeAsPeopleTypeThem(t *testing.T) {
	for want, spellings := range map[int32][]string{
		500:       {"500", " 500 ms", "500 milliseconds", "0.5s", "0.5 Seconds"},
		60_000:    {"60,000", "60 000", "1m", "1 min", "1 Minute"},
		3_960_000: {"1.1 h", "66 minutes", "1 hour 6 min"},
	} {
		for _, typed := range spellings {
			got, err := input.Span("tick", typed, time.Millisecond)
			if err != nil || *got != want {
				t.Errorf("%q gave %s, %v; want %d", typed, words.Optional(got), err, want)
			}
		}
	}
	for _, typed := range []string{"soon", "5 parsecs", "0.1 ms", "99999999999", "400 days"} {
		_, err := input.Span("tick", typed, time.Millisecond)
		fixture.Refused(t, err, fault.Invalid, "tick")
	}
}
