// Package recurrence owns the rules of schedules: when they fire in a time zone, and how they read in plain words.
package recurrence

import (
	"errors"
	"iter"
	"regexp"
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"

	"docket/internal/fault"
	"docket/internal/input"
	"docket/internal/wallclock"
)

// Spec is a rule as it is sent and stored.
type Spec struct {
	// Cron is five fields, a name such as @daily, or an interval such as "@every 90m".
	Cron string
	// Every keeps the cron fields to every Nth day, week or month. It may be empty.
	Every    string
	Timezone string
	// Start is what Every and an interval count from. Without one they count
	// from Made: an interval at once, and Every from the first occurrence after it.
	Start *time.Time
	Made  time.Time
}

// Rule is a rule that has been read.
type Rule struct {
	// Cron and Every are in the spelling that is stored.
	Cron, Every string
	Zone        *time.Location

	// A rule has either fields or an interval.
	// The fields only walk wall times, as if in UTC. The clock changes are handled here.
	fields   *cron.SpecSchedule
	bothDays bool // the day of the month and the weekday must both match
	stride   stride
	interval time.Duration
	origin   time.Time // of the interval
}

var spacedComma = regexp.MustCompile(`\s*,\s*`)

// Parse reads a rule.
func Parse(spec Spec) (Rule, error) {
	zone, zoneErr := wallclock.Zone(spec.Timezone)
	stride, strideErr := parseStride(spec.Every)
	text := strings.Join(strings.Fields(spacedComma.ReplaceAllString(input.Trim(spec.Cron), ",")), " ")
	rule := Rule{Cron: text, Every: stride.String(), Zone: zone}

	var cronErr error
	if length, isInterval := strings.CutPrefix(strings.ToLower(text), "@every"); isInterval {
		rule.interval, cronErr = parseInterval(length, stride)
	} else {
		rule.fields, rule.bothDays, cronErr = parseFields(text)
	}
	if err := errors.Join(cronErr, strideErr, zoneErr); err != nil {
		return Rule{}, err
	}

	rule.origin = spec.Made.Truncate(time.Minute)
	if spec.Start != nil {
		rule.origin = *spec.Start
	}
	if stride.n <= 1 {
		return rule, nil
	}
	first := rule.origin
	if spec.Start == nil {
		first = rule.next(spec.Made)
	}
	rule.stride = stride.from(wallclock.Of(first, zone))
	if rule.next(first.Add(-time.Microsecond)).IsZero() {
		return Rule{}, fault.Field("every", "Counted from the start, the rule fires in none of those %ss. Change the start, the rule or the count.", stride.unit)
	}
	return rule, nil
}

func parseInterval(length string, stride stride) (time.Duration, error) {
	interval, ok := input.Duration(length)
	switch {
	case !ok || interval < time.Minute || interval > 366*input.Day || interval%time.Second != 0:
		return 0, fault.Field("cron", `An interval is from a minute to a year, as in "@every 90m" or "@every 36h".`)
	case stride.n > 1:
		return 0, fault.Field("every", "A rule that is an interval cannot also be kept to every few %ss. Give one or the other.", stride.unit)
	}
	return interval, nil
}

// After yields the rule's occurrences after the given time, in order.
func (r Rule) After(at time.Time) iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) {
		next := r.next(at)
		for !next.IsZero() && next.Year() < 9999 && yield(next) {
			next = r.next(next)
		}
	}
}

// FollowsTheWall reports whether an occurrence is a time on the wall, such as 09:00.
// Otherwise the rule follows real time, and does not mind what the clocks show.
func (r Rule) FollowsTheWall() bool {
	const allHours = 1<<24 - 1
	return r.fields != nil && r.fields.Hour&allHours != allHours
}

// next returns the first occurrence after a time, or zero if there is none.
func (r Rule) next(after time.Time) time.Time {
	if r.fields == nil {
		return r.nextInterval(after)
	}
	// The weekdays and the leap years come round within this many strides.
	const mostStrides = 500
	for range mostStrides {
		next := r.nextInRealTime
		if r.FollowsTheWall() {
			next = r.nextOnTheWall
		}
		at := next(after)
		if at.IsZero() || r.stride.includes(wallclock.Of(at, r.Zone)) {
			return at
		}
		after = wallclock.Instant(r.stride.next(wallclock.Of(at, r.Zone)), r.Zone).Add(-time.Microsecond)
	}
	return time.Time{}
}

func (r Rule) nextInterval(after time.Time) time.Time {
	if after.Before(r.origin) {
		return r.origin.UTC()
	}
	// In seconds, because a Duration holds only 292 years.
	length := int64(r.interval / time.Second)
	passed := (after.Add(-time.Duration(r.origin.Nanosecond())).Unix() - r.origin.Unix()) / length
	return time.Unix(r.origin.Unix()+(passed+1)*length, int64(r.origin.Nanosecond())).UTC()
}

// nextOnTheWall fires each wall time once. A skipped time moves later and can
// overtake those after it, so the search looks a clock change's width both ways.
func (r Rule) nextOnTheWall(after time.Time) (next time.Time) {
	least, _ := r.offsetsNear(after)
	for wall := r.fields.Next(after.UTC().Add(least)); !wall.IsZero(); wall = r.fields.Next(wall) {
		if at := wallclock.Instant(wall, r.Zone); at.After(after) && (next.IsZero() || at.Before(next)) {
			next = at
		}
		if _, most := r.offsetsNear(next); !next.IsZero() && !wall.Add(-most).Before(next) {
			break
		}
	}
	return next
}

func (r Rule) offsetsNear(at time.Time) (least, most time.Duration) {
	before, after := wallclock.Offset(at.Add(-input.Day), r.Zone), wallclock.Offset(at.Add(input.Day), r.Zone)
	return min(before, after), max(before, after)
}

// nextInRealTime fires whenever the clocks show a matching time: twice in a
// repeated hour, never in a skipped one. It takes one stretch of constant offset at a time.
func (r Rule) nextInRealTime(after time.Time) time.Time {
	for from := after.Truncate(time.Second).Add(time.Second); ; {
		offset := wallclock.Offset(from, r.Zone)
		wall := r.fields.Next(from.UTC().Add(offset - time.Second))
		if wall.IsZero() {
			return wall
		}
		_, end := from.In(r.Zone).ZoneBounds()
		if !end.IsZero() && !end.After(from) {
			end = from.Add(time.Hour) // Go ends the last stretch of a leap year a day early
		}
		if at := wall.Add(-offset); end.IsZero() || at.Before(end) {
			return at
		}
		from = end
	}
}

// Period returns the stretch of the calendar in which the rule comes round.
func (r Rule) Period() Period {
	switch {
	case r.fields == nil:
		return Day
	case r.fields.Dom&unrestricted == 0 || len(r.fields.DowConstraints) > 0:
		return Month
	case r.fields.Dow&unrestricted == 0:
		return Week
	default:
		return Day
	}
}
