package wallclock

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"time"

	"docket/internal/fault"
	"docket/internal/input"
	"docket/internal/words"
)

var (
	span          = regexp.MustCompile(`^(?:in )?(an?|\d{1,5}) ?(m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?)$`)
	clock         = regexp.MustCompile(`^(\d{1,2})(?:[:.h]?(\d\d)(?::(\d\d))?)? ?(am|pm)?$`)
	endsInClock   = regexp.MustCompile(`^(?:(.*?) )?(\d{1,2}(?:[:.h]\d\d(?::\d\d)? ?(?:am|pm)?| ?(?:am|pm))|noon|midnight)$`)
	timeOfDayHint = regexp.MustCompile(`\d[:h]\d|at \d|^ *\d{4} *$| \d\d?\.\d\d$|\d ?[ap]m|noon|midnight|now|^ *in |(min|hour|week)`)
	isoT          = regexp.MustCompile(`(\d)t(\d)`)
	atHour        = regexp.MustCompile(`\b(?:at|until) (\d\d?)$|^(\d\d)(\d\d)$`)
	ordinal       = regexp.MustCompile(`(\d)(st|nd|rd|th)\b`)
	filler        = regexp.MustCompile(`\b(at|on|until|next)\b|,`)
	numericDate   = regexp.MustCompile(`^(\d{1,2})([/.-])(\d{1,2})[/.-](\d{4})$`)
)

// Clock reads a time of day, such as "09:00", "9", "2.30pm" or "noon".
func Clock(text string) (sinceMidnight time.Duration, ok bool) {
	text = strings.NewReplacer("noon", "12:00", "midnight", "0:00").Replace(strings.ToLower(input.Trim(text)))
	parts := clock.FindStringSubmatch(text)
	if parts == nil {
		return 0, false
	}
	hour, minute, second := number(parts[1]), number(parts[2]), number(parts[3])
	if half := parts[4]; half != "" && (hour < 1 || hour > 12) {
		return 0, false
	} else if half != "" {
		hour %= 12
		if half == "pm" {
			hour += 12
		}
	}
	return time.Duration((hour*60+minute)*60+second) * time.Second, hour < 24 && minute < 60 && second < 60
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// Parse reads a time as a person types it in their zone: "in an hour",
// "14:00", "Monday 9am", "4 Jan 2027 09:00" or "2027-01-04 09:00". A day
// alone means its start. What names no date means the next such time.
func Parse(field, typed string, now time.Time, zone *time.Location) (time.Time, error) {
	typed = input.Trim(typed)
	if at, err := time.Parse(time.RFC3339, strings.ToUpper(strings.Replace(typed, " ", "T", 1))); err == nil {
		return at, Check(field, at)
	}
	text := ordinal.ReplaceAllString(isoT.ReplaceAllString(strings.ToLower(typed), "$1 $2"), "$1")
	if parts := atHour.FindStringSubmatch(text); parts != nil {
		text = strings.TrimSuffix(text, parts[0]) + parts[1] + parts[2] + ":" + cmp.Or(parts[3], "00")
	}
	// The zone's own abbreviation may follow, as it does wherever Docket writes a time.
	for _, season := range []time.Time{now, now.AddDate(0, 4, 0), now.AddDate(0, 8, 0)} {
		text = strings.TrimSuffix(text, strings.ToLower(season.In(zone).Format(" MST")))
	}
	text = strings.Join(strings.Fields(filler.ReplaceAllString(text, " ")), " ")
	if text == "now" {
		return now, nil
	}
	if parts := span.FindStringSubmatch(text); parts != nil {
		return after(now, zone, max(number(parts[1]), strings.Count(parts[1], "a")), parts[2][0]), nil
	}

	unreadable := fault.Field(field, `%q is not a time that Docket can read. Try "in 2 hours", "tomorrow 09:00", "Monday 14:00" or "%s".`,
		words.Excerpt(typed), now.In(zone).Format("2006-01-02 15:04"))
	day, timeOfDay := text, time.Duration(0)
	if parts := endsInClock.FindStringSubmatch(text); parts != nil {
		var ok bool
		if timeOfDay, ok = Clock(parts[2]); !ok {
			return time.Time{}, unreadable
		}
		day = parts[1]
	}
	if parts := numericDate.FindStringSubmatch(day); parts != nil {
		first, second := number(parts[1]), number(parts[3])
		if first <= 12 && second <= 12 && first != second && parts[2] != "." {
			return time.Time{}, fault.Field(field, "%s could be %d %s or %d %s. Write the month's name, or the year first.",
				day, first, time.Month(second), second, time.Month(first))
		}
		if second > 12 {
			first, second = second, first
		}
		day = parts[4] + "-" + strconv.Itoa(second) + "-" + strconv.Itoa(first)
	}

	days := candidates(day, Of(now, zone).Truncate(24*time.Hour))
	for i, date := range days {
		if at := Instant(date.Add(timeOfDay), zone); text != "" && (at.After(now) || i == len(days)-1) {
			return at, Check(field, at)
		}
	}
	return time.Time{}, unreadable
}

// NamesTimeOfDay reports whether typed text says more than a day.
func NamesTimeOfDay(typed string) bool { return timeOfDayHint.MatchString(strings.ToLower(typed)) }

// Check refuses a time that the database would.
func Check(field string, at time.Time) error {
	if year := at.UTC().Year(); year < 1000 || year > 9998 {
		return fault.Field(field, "The year must be from 1000 to 9998.")
	}
	return nil
}

// after counts days and weeks on the wall, so that they keep the time of day.
func after(now time.Time, zone *time.Location, n int, unit byte) time.Time {
	switch unit {
	case 'm':
		return now.Add(time.Duration(n) * time.Minute)
	case 'h':
		return now.Add(time.Duration(n) * time.Hour)
	case 'w':
		n *= 7
	}
	return Instant(Of(now, zone).AddDate(0, 0, n), zone)
}

// candidates lists the dates that a day could mean, soonest first.
func candidates(day string, today time.Time) []time.Time {
	switch day {
	case "":
		return []time.Time{today, today.AddDate(0, 0, 1)}
	case "today":
		return []time.Time{today}
	case "tomorrow":
		return []time.Time{today.AddDate(0, 0, 1)}
	}
	for ahead := range 7 {
		if date := today.AddDate(0, 0, ahead); len(day) >= 3 && strings.HasPrefix(strings.ToLower(date.Weekday().String()), day) {
			return []time.Time{date, date.AddDate(0, 0, 7)}
		}
	}
	for _, layout := range []string{"2006-1-2", "2006/1/2", "2006.1.2", "2-Jan-2006"} {
		if date, err := time.Parse(layout, day); err == nil {
			return []time.Time{date}
		}
	}
	for _, weekday := range []string{"", "Mon ", "Monday "} {
		for _, layout := range []string{"2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006"} {
			var dates []time.Time
			for _, year := range []string{"", " " + strconv.Itoa(today.Year()), " " + strconv.Itoa(today.Year()+1)} {
				if date, err := time.Parse(weekday+layout, day+year); err == nil && (year == "" || !date.Before(today)) {
					dates = append(dates, date)
				}
			}
			if len(dates) > 0 {
				return dates[:1]
			}
		}
	}
	return nil
}
