package wallclock

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"docket/internal/fault"
)

// datesOf lists the dates that the words of a day could mean, soonest first. It is nil if they are no day.
func datesOf(field string, words []string, today time.Time) ([]time.Time, error) {
	inDays := func(days ...int) []time.Time {
		dates := make([]time.Time, len(days))
		for i, n := range days {
			dates[i] = today.AddDate(0, 0, n)
		}
		return dates
	}
	until := func(weekday time.Weekday) int { return int(weekday-today.Weekday()+7) % 7 }

	text := strings.Join(words, " ")
	switch text {
	case "":
		return inDays(0, 1), nil
	case "today", "this":
		return inDays(0), nil
	case "tomorrow":
		return inDays(1), nil
	case "next week":
		return inDays((until(time.Monday)+6)%7 + 1), nil
	case "next month":
		return []time.Time{time.Date(today.Year(), today.Month()+1, 1, 0, 0, 0, 0, time.UTC)}, nil
	}
	if words[0] == "next" || words[0] == "this" {
		if weekday, ok := weekdayOf(strings.Join(words[1:], " ")); ok && words[0] == "next" {
			return inDays((until(weekday)+6)%7 + 1), nil // never today
		}
		words = words[1:]
	}
	if weekday, ok := weekdayOf(words[0]); ok {
		if len(words) == 1 {
			return inDays(until(weekday), until(weekday)+7), nil
		}
		words = words[1:] // it only accompanies a date
	}
	return calendarDate(field, strings.Join(words, " "), today)
}

func weekdayOf(word string) (time.Weekday, bool) {
	for weekday := time.Sunday; weekday <= time.Saturday; weekday++ {
		if len(word) >= 3 && strings.HasPrefix(strings.ToLower(weekday.String()), word) {
			return weekday, true
		}
	}
	return 0, false
}

var (
	ordinalSuffix = regexp.MustCompile(`(\d)(?:st|nd|rd|th)\b`)
	yearLast      = regexp.MustCompile(`^(\d{1,2})([/.-])(\d{1,2})[/.-](\d{4})$`)
	layouts       = []string{"2006-1-2", "2006/1/2", "2006.1.2", "2-Jan-2006", "2 Jan 2006", "2 January 2006", "Jan 2 2006", "January 2 2006"}
)

// calendarDate reads a date. Without a year it is the next of its kind.
func calendarDate(field, text string, today time.Time) ([]time.Time, error) {
	text = ordinalSuffix.ReplaceAllString(text, "$1")
	if parts := yearLast.FindStringSubmatch(text); parts != nil {
		day, month := number(parts[1]), number(parts[3])
		// With dots the day always comes first. With the others, countries differ.
		if day <= 12 && month <= 12 && day != month && parts[2] != "." {
			return nil, fault.Field(field, "%s could be %d %s or %d %s. Write the month's name, or the year first.",
				text, day, time.Month(month), month, time.Month(day))
		}
		if month > 12 {
			day, month = month, day
		}
		text = parts[4] + "-" + strconv.Itoa(month) + "-" + strconv.Itoa(day)
	}
	for _, layout := range layouts {
		if date, err := time.Parse(layout, text); err == nil {
			return []time.Time{date}, nil
		}
		for year := today.Year(); year <= today.Year()+1; year++ {
			if date, err := time.Parse(layout, text+" "+strconv.Itoa(year)); err == nil && !date.Before(today) {
				return []time.Time{date}, nil
			}
		}
	}
	return nil, nil
}
