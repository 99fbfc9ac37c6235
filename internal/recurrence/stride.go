package recurrence

import (
	"regexp"
	"strconv"
	"strings"
	"time"

	"docket/internal/fault"
	"docket/internal/input"
	"docket/internal/words"
)

// Period is a unit of the calendar. A week begins on Monday.
type Period string

// The periods.
const (
	Day   Period = "day"
	Week  Period = "week"
	Month Period = "month"
)

// Index numbers the periods: consecutive ones have consecutive numbers.
func (p Period) Index(wall time.Time) int {
	days := int(wall.Truncate(input.Day).Unix() / (24 * 60 * 60))
	switch p {
	case Month:
		return wall.Year()*12 + int(wall.Month()) - 1
	case Week:
		return floorDivide(days+thursday, 7)
	default:
		return days
	}
}

// Start returns the wall time at which the period with the given number begins.
func (p Period) Start(index int) time.Time {
	switch p {
	case Month:
		return time.Date(0, time.Month(index+1), 1, 0, 0, 0, 0, time.UTC)
	case Week:
		return Day.Start(index*7 - thursday)
	default:
		return time.Unix(int64(index)*24*60*60, 0).UTC()
	}
}

// thursday is how far into its week 1 January 1970 was.
const thursday = 3

func floorDivide(a, b int) int { return (a - modulo(a, b)) / b }
func modulo(a, b int) int      { return (a%b + b) % b }

// stride keeps a rule to every nth period. The zero value keeps it to nothing.
type stride struct {
	n     int
	unit  Period
	first int // the index of a period that is included
}

var stridePattern = regexp.MustCompile(`^(?:every )?(\d{1,3}|other)? ?(day|week|month)s?$`)

func parseStride(text string) (stride, error) {
	text = strings.Join(strings.Fields(strings.ToLower(text)), " ")
	if text == "" {
		return stride{}, nil
	}
	parts := stridePattern.FindStringSubmatch(text)
	if parts == nil || strings.Trim(parts[1], "0") == "" && parts[1] != "" {
		return stride{}, fault.Field("every", `%q is not a number of days, weeks or months, such as "2 weeks".`, words.Excerpt(text))
	}
	n, _ := strconv.Atoi(strings.Replace(parts[1], "other", "2", 1))
	return stride{n: max(n, 1), unit: Period(parts[2])}, nil
}

// String is the stride as it is stored. Every single period is the same as none.
func (s stride) String() string {
	if s.n <= 1 {
		return ""
	}
	return strconv.Itoa(s.n) + " " + string(s.unit) + "s"
}

func (s stride) from(wall time.Time) stride {
	s.first = s.unit.Index(wall)
	return s
}

func (s stride) includes(wall time.Time) bool {
	return s.n <= 1 || modulo(s.unit.Index(wall)-s.first, s.n) == 0
}

// next returns the wall time at which the next included period begins.
func (s stride) next(wall time.Time) time.Time {
	index := s.unit.Index(wall)
	return s.unit.Start(index + s.n - modulo(index-s.first, s.n))
}
