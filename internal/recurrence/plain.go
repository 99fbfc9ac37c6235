package recurrence

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"docket/internal/fault"
	"docket/internal/input"
	"docket/internal/wallclock"
	"docket/internal/words"
)

// Repeat is a kind of rule that can be chosen without knowing cron.
type Repeat string

// The kinds.
const (
	Daily    Repeat = "daily"
	Weekdays Repeat = "weekdays"
	Weekly   Repeat = "weekly"
	Monthly  Repeat = "monthly"
	Hours    Repeat = "hours"
	Minutes  Repeat = "minutes"
	Custom   Repeat = "cron"
)

// The intervals that divide a day and an hour evenly. Cron cannot keep any other.
var (
	HourSteps   = []string{"1", "2", "3", "4", "6", "8", "12"}
	MinuteSteps = []string{"1", "2", "3", "4", "5", "6", "10", "12", "15", "20", "30"}
)

// Plain is a rule as the fields of a form. Repeat says which of them count.
type Plain struct {
	Repeat       Repeat   `form:"repeat"`
	Time         string   `form:"time"`
	Days         []string `form:"days"` // 0 is Sunday
	DayOfMonth   string   `form:"day_of_month"`
	EveryHours   string   `form:"every_hours"`
	EveryMinutes string   `form:"every_minutes"`
	Cron         string   `form:"cron"`
}

// Rule writes the choice as cron.
func (p Plain) Rule() (string, error) {
	if err := input.Choice("repeat", &p.Repeat, Daily, Weekdays, Weekly, Monthly, Hours, Minutes, Custom); err != nil {
		return "", err
	}
	switch p.Repeat {
	case Custom:
		return p.Cron, nil
	case Hours:
		return stepped("every_hours", "0 */%s * * *", p.EveryHours, HourSteps)
	case Minutes:
		return stepped("every_minutes", "*/%s * * * *", p.EveryMinutes, MinuteSteps)
	default:
	}

	at, ok := wallclock.Clock(p.Time)
	if !ok {
		return "", fault.Field("time", "Give a time of day, such as 09:00.")
	}
	date, weekday := "*", "*"
	switch p.Repeat {
	case Weekdays:
		weekday = "1-5"
	case Weekly:
		if weekday = strings.Join(p.Days, ","); weekday == "" {
			return "", fault.Field("days", "Choose at least one day.")
		}
	case Monthly:
		date = p.DayOfMonth
	default:
	}
	return fmt.Sprintf("%d %d %s * %s", int(at.Minutes())%60, int(at.Hours()), date, weekday), nil
}

func stepped(field, format, step string, steps []string) (string, error) {
	if !slices.Contains(steps, step) {
		return "", fault.Field(field, "Choose %s, so that the gaps are even.", words.List(steps, "or"))
	}
	return fmt.Sprintf(format, step), nil
}

var (
	atATime      = regexp.MustCompile(`^(\d\d?) (\d\d?) (\*|L|[1-9]\d?) \* (\*|1-5|[0-6](?:,[0-6])*)$`)
	everyHours   = regexp.MustCompile(`^0 \*/(\d+) \* \* \*$`)
	everyMinutes = regexp.MustCompile(`^\*/(\d+) \* \* \* \*$`)
)

// PlainOf returns the simplest choice that writes the given rule.
func PlainOf(rule string) Plain {
	p := Plain{Repeat: Custom, Time: "09:00", Days: []string{"1"}, DayOfMonth: "1", EveryHours: "1", EveryMinutes: "15", Cron: rule}
	if parts := everyHours.FindStringSubmatch(rule); parts != nil && slices.Contains(HourSteps, parts[1]) {
		p.Repeat, p.EveryHours = Hours, parts[1]
	} else if parts := everyMinutes.FindStringSubmatch(rule); parts != nil && slices.Contains(MinuteSteps, parts[1]) {
		p.Repeat, p.EveryMinutes = Minutes, parts[1]
	} else if parts := atATime.FindStringSubmatch(rule); parts != nil && (parts[3] == "*" || parts[4] == "*") {
		minute, _ := strconv.Atoi(parts[1])
		hour, _ := strconv.Atoi(parts[2])
		p.Time = fmt.Sprintf("%02d:%02d", hour, minute)
		switch date, weekday := parts[3], parts[4]; {
		case date != "*":
			p.Repeat, p.DayOfMonth = Monthly, date
		case weekday == "*":
			p.Repeat = Daily
		case weekday == "1-5":
			p.Repeat = Weekdays
		default:
			p.Repeat, p.Days = Weekly, strings.Split(weekday, ",")
		}
	}
	return p
}
