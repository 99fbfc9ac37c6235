// Package recurrence owns cron rules: when they fire in a time zone, and how
// they read in plain words.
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
	"docket/internal/words"
)

// Rule is a five-field cron rule in a time zone.
type Rule struct {
	// Cron is the rule as it is stored.
	Cron string
	Zone *time.Location
	// spec only walks wall times, as if in UTC. The clock changes are handled here.
	spec *cron.SpecSchedule
}

var descriptors = map[string]string{
	"@YEARLY": "0 0 1 1 *", "@ANNUALLY": "0 0 1 1 *", "@MONTHLY": "0 0 1 * *", "@WEEKLY": "0 0 * * 0",
	"@DAILY": "0 0 * * *", "@MIDNIGHT": "0 0 * * *", "@HOURLY": "0 * * * *",
}

var (
	spacedComma = regexp.MustCompile(`\s*,\s*`)
	lastWeekday = regexp.MustCompile(`([0-7]|[A-Z]{3})L\b`)
)

// searchYears covers the rarest date there is: a given fifth weekday of February.
const searchYears = 41

// Parse reads a rule and its zone.
func Parse(text, zoneName string) (Rule, error) {
	zone, zoneErr := wallclock.Zone(zoneName)
	text = strings.Join(strings.Fields(spacedComma.ReplaceAllString(input.Trim(text), ",")), " ")
	spec, err := parseSpec(text)
	return Rule{Cron: text, Zone: zone, spec: spec}, errors.Join(err, zoneErr)
}

func parseSpec(text string) (*cron.SpecSchedule, error) {
	upper := strings.ToUpper(text)
	if expanded, ok := descriptors[upper]; ok {
		upper = expanded
	}
	fields := strings.Fields(upper)
	if len(fields) != 5 || len(text) > 500 || strings.Contains(text, "=") {
		return nil, fault.Field("cron", `A cron rule has five fields (minute, hour, day of month, month, weekday), as in "0 9 * * 1-5", or is a name such as @daily.`)
	}
	fields[4] = lastWeekday.ReplaceAllString(fields[4], "$1#L")
	parser := cron.MustNewParser(cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Extended | cron.DowOrDom).WithMaxSearchYears(searchYears)

	// Trying each field alone lets the message name the one at fault.
	schedule, err := parser.Parse(strings.Join(fields, " "))
	for i := 0; err != nil && i < len(fields); i++ {
		alone := []string{"*", "*", "*", "*", "*"}
		alone[i] = fields[i]
		if _, fieldErr := parser.Parse(strings.Join(alone, " ")); fieldErr != nil {
			return nil, fault.Field("cron", "%q is not a valid %s.", words.Excerpt(fields[i]),
				[]string{"minute (0 to 59)", "hour (0 to 23)", "day of the month (1 to 31, or L)", "month (1 to 12, or a name)", "weekday (0 to 7, or a name)"}[i])
		}
	}
	spec, ok := schedule.(*cron.SpecSchedule)
	if err != nil || !ok {
		return nil, fault.Field("cron", "This is not a cron rule.")
	}
	spec.Location = time.UTC
	if spec.Next(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return nil, fault.Field("cron", "This rule never fires: none of its months has that day. Change the day or the month.")
	}
	return spec, nil
}

// After yields the rule's occurrences after the given time, in order.
func (r Rule) After(at time.Time) iter.Seq[time.Time] {
	next := r.nextOnTheWall
	if len(members(r.spec.Hour, 0, 23)) == 24 {
		next = r.nextInRealTime
	}
	return func(yield func(time.Time) bool) {
		for t := next(at); !t.IsZero() && t.Year() < 9999 && yield(t); {
			t = next(t)
		}
	}
}

// nextOnTheWall fires each wall time once. A skipped time moves later and can
// overtake those after it, so the search looks a clock change's width both ways.
func (r Rule) nextOnTheWall(after time.Time) (next time.Time) {
	least, _ := r.offsetsNear(after)
	for wall := r.spec.Next(after.UTC().Add(least)); !wall.IsZero(); wall = r.spec.Next(wall) {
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
	before, after := wallclock.Offset(at.Add(-24*time.Hour), r.Zone), wallclock.Offset(at.Add(24*time.Hour), r.Zone)
	return min(before, after), max(before, after)
}

// nextInRealTime fires whenever the clocks show a matching time: twice in a
// repeated hour, never in a skipped one. It takes one stretch of constant offset at a time.
func (r Rule) nextInRealTime(after time.Time) time.Time {
	for from := after.Truncate(time.Second).Add(time.Second); ; {
		offset := wallclock.Offset(from, r.Zone)
		wall := r.spec.Next(from.UTC().Add(offset - time.Second))
		_, end := from.In(r.Zone).ZoneBounds()
		if !end.IsZero() && !end.After(from) {
			end = from.Add(time.Hour) // Go ends the last stretch of a leap year a day early
		}
		if wall.IsZero() {
			return wall
		} else if at := wall.Add(-offset); end.IsZero() || at.Before(end) {
			return at
		}
		from = end
	}
}

// members lists the values of a field.
func members(bits uint64, least, most int) []int {
	var values []int
	for value := least; value <= most; value++ {
		if bits&(1<<value) != 0 {
			values = append(values, value)
		}
	}
	return values
}
