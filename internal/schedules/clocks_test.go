package schedules_test

import (
	"fmt"
	"testing"
	"time"

	"docket/internal/input"
	"docket/internal/recurrence"
)

func TestTwoWorkersAcrossMidnightAndBothClockChanges(t *testing.T) {
	for name, c := range map[string]struct{ from, want string }{
		"spring": {"2027-03-27T22:50:00Z", "2027-03-28 00:30, 2027-03-28 03:30"},
		"autumn": {"2027-10-30T21:50:00Z", "2027-10-31 00:30, 2027-10-31 02:30"},
	} {
		t.Run(name, func(t *testing.T) {
			r, change := newRig(t), every("30 0,2 * * *")
			r.SetClock(c.from)
			change.Title, change.Timezone = input.Some("{date} {time}"), input.Some("Europe/Berlin")
			r.create(change)
			r.Worker()
			r.Worker()
			for range 4 {
				r.Advance(time.Hour)
				r.Await("true", "SELECT next_at > clock() FROM schedules")
			}
			r.Expect(c.want, openTitles)
			r.Expect("0", skips)
		})
	}
}

// A worker whose zone data differs has planned the next occurrence an hour from where this one puts it.
func TestWorkersThatDisagreeAboutAZoneCreateOneIssue(t *testing.T) {
	for _, difference := range []string{"-1 hour", "1 hour"} {
		t.Run(difference, func(t *testing.T) {
			r := newRig(t)
			r.create(every("0 12 * * *"))
			r.Exec("UPDATE schedules SET next_at = next_at + $1::interval", difference)
			for hour := 10; hour <= 15; hour++ {
				r.fireAt(fmt.Sprintf("2027-03-01T%d:00:00Z", hour))
			}
			r.Expect("1", "SELECT count(*) FROM issues")
			r.Expect("2027-03-02 12:00:00+00", "SELECT next_at FROM schedules")
		})
	}
}

func TestCatchingUpWithoutOverlapKeepsTheNewest(t *testing.T) {
	r, change := newRig(t), every("@hourly")
	change.CatchUp, change.Overlap = input.Some(recurrence.CatchUpAll), input.Some(recurrence.OverlapSkip)
	r.create(change)
	r.fireAt("2027-03-01T14:30:00Z")
	r.Expect("At 14:00", openTitles)
	r.Expect("4", skips)
}
