package wallclock

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"docket/internal/input"
)

var namedClocks = map[string]time.Duration{
	"midnight":  0,
	"morning":   9 * time.Hour,
	"noon":      12 * time.Hour,
	"midday":    12 * time.Hour,
	"afternoon": 14 * time.Hour,
	"evening":   18 * time.Hour,
	"night":     20 * time.Hour,
}

var clockPattern = regexp.MustCompile(`^(\d{1,2})(?:[:.h]?(\d\d)(?::(\d\d))?)? ?(?:([ap])(?:\.? ?m\.?)?)?$`)

// Clock reads a time of day, such as "09:00", "9", "2.30pm", "9 a.m." or "noon".
func Clock(text string) (sinceMidnight time.Duration, ok bool) {
	text = strings.ToLower(input.Trim(text))
	if named, ok := namedClocks[text]; ok {
		return named, true
	}
	parts := clockPattern.FindStringSubmatch(text)
	if parts == nil {
		return 0, false
	}
	hour, minute, second, half := number(parts[1]), number(parts[2]), number(parts[3]), parts[4]
	if half != "" {
		if hour < 1 || hour > 12 {
			return 0, false
		}
		hour %= 12
	}
	if half == "p" {
		hour += 12
	}
	return time.Duration((hour*60+minute)*60+second) * time.Second, hour < 24 && minute < 60 && second < 60
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}
