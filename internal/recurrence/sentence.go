package recurrence

import (
	"fmt"
	"slices"
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"

	"docket/internal/words"
)

// Sentence reads the rule back, as in "Every weekday at 09:00".
func (r Rule) Sentence() string {
	if r.fields == nil {
		return words.Capital(intervalInWords(r.interval))
	}
	times, fixed := r.times()
	days := r.stride.inWords(r.days())
	switch {
	case fixed:
		return words.Capital(days) + " " + times
	case days == "every day":
		return words.Capital(times)
	default:
		return words.Capital(times) + ", " + days
	}
}

// Warning says what may surprise about the rule, if anything does.
func (r Rule) Warning() string {
	if r.fields == nil {
		return ""
	}
	days := members(r.fields.Dom, 1, 31)
	if len(days) == 0 || len(days) > 15 || len(r.fields.DomConstraints) > 0 {
		return ""
	}
	last := slices.Max(days)
	for _, month := range members(r.fields.Month, 1, 12) {
		if time.Date(2001, time.Month(month)+1, 0, 0, 0, 0, 0, time.UTC).Day() < last {
			return fmt.Sprintf("Months with no %s are skipped. For the end of every month choose the last day (L in cron).", words.Ordinal(last))
		}
	}
	return ""
}

// times words the minutes and hours, and reports whether they are a few fixed times.
func (r Rule) times() (text string, fixed bool) {
	minutes, hours := members(r.fields.Minute, 0, 59), members(r.fields.Hour, 0, 23)
	hourStep := step(hours, 24)
	if len(minutes)*len(hours) <= 6 && (hourStep == 0 || len(hours) < 4) {
		var times []string
		for _, hour := range hours {
			for _, minute := range minutes {
				times = append(times, fmt.Sprintf("%02d:%02d", hour, minute))
			}
		}
		return "at " + words.List(times, "and"), true
	}

	past := "at " + listOf(minutes, func(m int) string { return fmt.Sprintf(":%02d", m) })
	if minuteStep := step(minutes, 60); minuteStep > 0 {
		text = every(minuteStep, "minute")
	} else if hourStep > 0 {
		return every(hourStep, "hour") + " " + past, false
	} else {
		text = "every hour " + past
	}
	switch {
	case len(hours) == 24:
		return text, false
	case hours[len(hours)-1]-hours[0] == len(hours)-1:
		return fmt.Sprintf("%s from %02d:%02d to %02d:%02d", text, hours[0], minutes[0], hours[len(hours)-1], minutes[len(minutes)-1]), false
	default:
		return strings.TrimPrefix(text, "every hour ") + " in the hours " + listOf(hours, func(h int) string { return fmt.Sprintf("%02d", h) }), false
	}
}

func intervalInWords(interval time.Duration) string {
	switch {
	case interval%time.Hour == 0:
		return every(int(interval/time.Hour), "hour")
	case interval%time.Minute == 0:
		return every(int(interval/time.Minute), "minute")
	default:
		return every(int(interval/time.Second), "second")
	}
}

// inWords adds the stride to the words for a rule's days: "every Friday" becomes "every other Friday".
func (s stride) inWords(days string) string {
	if s.n <= 1 {
		return days
	}
	nth := "every " + words.Ordinal(s.n) + " "
	if s.n == 2 {
		nth = "every other "
	}
	unit := string(s.unit)
	oneWeekday, _ := strings.CutPrefix(days, "every ")
	switch {
	case strings.HasSuffix(days, "every "+unit):
		return strings.TrimSuffix(days, "every "+unit) + nth + unit
	case s.unit == Week && !strings.Contains(oneWeekday, " ") && strings.ToLower(oneWeekday) != oneWeekday:
		return nth + oneWeekday
	default:
		return days + " of " + nth + unit
	}
}

// step is the even spacing of values that start at 0 and go right round, or else 0.
func step(values []int, round int) int {
	if len(values) < 2 || round%len(values) != 0 {
		return 0
	}
	for i, value := range values {
		if value != i*round/len(values) {
			return 0
		}
	}
	return round / len(values)
}

func every(n int, unit string) string {
	if n == 1 {
		return "every " + unit
	}
	return "every " + words.Count(n, unit)
}

func listOf(values []int, word func(int) string) string { return words.List(runs(values, word), "and") }

// runs words values, and four or more in a row as a range.
func runs(values []int, word func(int) string) []string {
	var items []string
	for i := 0; i < len(values); i++ {
		end := i
		for end+1 < len(values) && values[end+1] == values[end]+1 {
			end++
		}
		if end-i >= 3 {
			items = append(items, word(values[i])+" to "+word(values[end]))
			i = end
		} else {
			items = append(items, word(values[i]))
		}
	}
	return items
}

func weekdayName(day int) string { return time.Weekday(day % 7).String() }

func (r Rule) days() string {
	months := members(r.fields.Month, 1, 12)
	of, in := "every month", ""
	if len(months) < 12 {
		of = listOf(months, func(m int) string { return time.Month(m).String() })
		in = " in " + of
	}

	var weekdays []int
	for day := 1; day <= 7; day++ {
		if r.fields.Dow&(1<<(day%7)) != 0 {
			weekdays = append(weekdays, day)
		}
	}
	dates := members(r.fields.Dom, 1, 31)
	anyDate, anyWeekday := r.fields.Dom&unrestricted != 0, r.fields.Dow&unrestricted != 0
	everyDate, everyWeekday := anyDate || len(dates) == 31, anyWeekday || len(weekdays) == 7
	eitherIsAll := !r.bothDays && !anyDate && !anyWeekday && (everyDate || everyWeekday)
	if everyDate && everyWeekday || eitherIsAll {
		return "every day" + in
	}

	var monthly, ways []string
	if !anyDate {
		monthly = append(runs(dates, words.Ordinal), r.specialDates()...)
	}
	if len(monthly) > 0 {
		ways = append(ways, "on the "+words.List(monthly, "and")+" of "+of)
	}
	for _, nth := range r.fields.DowConstraints {
		which := "last"
		if nth.N > 0 {
			which = words.Ordinal(nth.N)
		}
		ways = append(ways, "on the "+which+" "+weekdayName(nth.Weekday)+" of "+of)
	}
	if slices.Equal(weekdays, []int{1, 2, 3, 4, 5}) {
		ways = append(ways, "every weekday"+in)
	} else if !anyWeekday && len(weekdays) > 0 {
		ways = append(ways, "every "+listOf(weekdays, weekdayName)+in)
	}
	if r.bothDays && len(monthly) > 0 && len(ways) > 1 {
		return strings.Join(ways[1:], " or ") + " that falls" + strings.TrimSuffix(" "+ways[0], in) + in
	}
	return strings.Join(ways, " or ")
}

func (r Rule) specialDates() []string {
	var dates []string
	for _, special := range r.fields.DomConstraints {
		switch special.Type {
		case cron.DomLast:
			dates = append(dates, "last day")
		case cron.DomLastOffset:
			dates = append(dates, words.Ordinal(special.N+1)+" day from the end")
		case cron.DomLastWeekday:
			dates = append(dates, "last weekday")
		case cron.DomNearestWeekday:
			dates = append(dates, "weekday nearest the "+words.Ordinal(special.N))
		}
	}
	return dates
}
