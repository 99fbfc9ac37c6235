package schedules

import (
	"iter"
	"time"

	"docket/internal/recurrence"
	"docket/internal/wallclock"
)

// timetable is a schedule whose rule has been read.
type timetable struct {
	Schedule
	recurrence recurrence.Rule
}

func (s Schedule) timetable() (timetable, error) {
	rule, err := s.rule()
	return timetable{Schedule: s, recurrence: rule}, err
}

func (t timetable) zone() *time.Location { return t.recurrence.Zone }

func (t timetable) wall(at time.Time) time.Time { return wallclock.Of(at, t.zone()) }

// after yields the occurrences after a time that lie within the schedule's start and end.
func (t timetable) after(at time.Time) iter.Seq[time.Time] {
	if t.StartsAt != nil && t.StartsAt.After(at) {
		at = justBefore(*t.StartsAt)
	}
	return func(yield func(time.Time) bool) {
		for next := range t.recurrence.After(at) {
			if !t.covers(next) || !yield(next) {
				return
			}
		}
	}
}

// covers reports whether a time lies within the schedule's start and end.
func (t timetable) covers(at time.Time) bool {
	return (t.StartsAt == nil || !at.Before(*t.StartsAt)) && (t.EndsAt == nil || !at.After(*t.EndsAt))
}

func justBefore(at time.Time) time.Time { return at.Add(-time.Microsecond) }

// planNext sets the schedule's next occurrence to the first after a time.
func (t *timetable) planNext(after time.Time) {
	t.NextAt, t.nextWall = nil, nil
	if next := first(t.after(after), 1); len(next) > 0 && t.Standing() {
		t.NextAt, t.nextWall = &next[0], new(t.wall(next[0]))
	}
}

func first(times iter.Seq[time.Time], n int) []time.Time {
	var taken []time.Time
	for at := range times {
		if len(taken) < n {
			taken = append(taken, at)
		}
		if len(taken) >= n {
			break
		}
	}
	return taken
}

func sameTime(a, b *time.Time) bool { return a == b || a != nil && b != nil && a.Equal(*b) }

func (s Schedule) sameDates(other Schedule) bool {
	return sameTime(s.StartsAt, other.StartsAt) && sameTime(s.EndsAt, other.EndsAt)
}

func (s Schedule) sameTiming(other Schedule) bool {
	return s.Cron == other.Cron && s.Every == other.Every && s.Timezone == other.Timezone && s.sameDates(other)
}
