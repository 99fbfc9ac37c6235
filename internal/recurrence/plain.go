package recurrence

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"docket/internal/fault"
	"docket/internal/input"
	"docket/internal/wallclock"
	"docket/internal/words"
)

// Repeat is a kind of rule that can be chosen without knowing cron.
type Repeat string

// The kinds.
const (
	Daily          Repeat = "daily"
	Weekdays       Repeat = "weekdays"
	Weekly         Repeat = "weekly"
	Monthly        Repeat = "monthly"
	MonthlyWeekday Repeat = "monthly_weekday"
	Interval       Repeat = "interval"
	Custom         Repeat = "cron"
)

// Plain is a rule as the fields of a form. Repeat says which of them count.
type Plain struct {
	Repeat Repeat
	Time   string
	// The rule is kept to every so many days, weeks or months.
	EveryDays   string
	EveryWeeks  string
	EveryMonths string

	Days       []string // 0 is Sunday
	DayOfMonth string
	// Nth is 1 to 4, or L for the last, of Weekday in the month.
	Nth      string
	Weekday  string
	Interval string
	Cron     string
	Every    string
}

// textFields points to each field but Days, under its name in the form.
func (p *Plain) textFields() map[string]*string {
	return map[string]*string{
		"repeat":       (*string)(&p.Repeat),
		"time":         &p.Time,
		"every_days":   &p.EveryDays,
		"every_weeks":  &p.EveryWeeks,
		"every_months": &p.EveryMonths,
		"day_of_month": &p.DayOfMonth,
		"nth":          &p.Nth,
		"weekday":      &p.Weekday,
		"interval":     &p.Interval,
		"cron":         &p.Cron,
		"every":        &p.Every,
	}
}

// Fields writes the choice as a form's fields.
func (p Plain) Fields() map[string]string {
	fields := map[string]string{"days": strings.Join(p.Days, ",")}
	for name, text := range p.textFields() {
		fields[name] = *text
	}
	return fields
}

// PlainFrom reads a form's fields.
func PlainFrom(fields map[string]string) Plain {
	var p Plain
	for name, text := range p.textFields() {
		*text = fields[name]
	}
	if fields["days"] != "" {
		p.Days = strings.Split(fields["days"], ",")
	}
	return p
}

// Spec writes the choice as a rule, without its zone and its start.
func (p Plain) Spec() (Spec, error) {
	if err := input.Choice("repeat", &p.Repeat, Daily, Weekdays, Weekly, Monthly, MonthlyWeekday, Interval, Custom); err != nil {
		return Spec{}, err
	}
	switch p.Repeat {
	case Custom:
		return Spec{Cron: p.Cron, Every: p.Every}, nil
	case Interval:
		return intervalSpec(p.Interval)
	case Daily:
		return p.atTime("*", "*", "every_days", p.EveryDays, Day)
	case Weekdays:
		return p.atTime("*", "1-5", "", "", Week)
	case Weekly:
		if len(p.Days) == 0 {
			return Spec{}, fault.Field("days", "Choose at least one day.")
		}
		return p.atTime("*", strings.Join(p.Days, ","), "every_weeks", p.EveryWeeks, Week)
	case Monthly:
		return p.atTime(p.DayOfMonth, "*", "every_months", p.EveryMonths, Month)
	default:
		return p.atTime("*", strings.Replace(p.Weekday+"#"+p.Nth, "#L", "L", 1), "every_months", p.EveryMonths, Month)
	}
}

func (p Plain) atTime(date, weekday, countField, typedCount string, unit Period) (Spec, error) {
	at, ok := wallclock.Clock(p.Time)
	if !ok {
		return Spec{}, fault.Field("time", "Give a time of day, such as 09:00.")
	}
	count, err := input.Number(countField, typedCount)
	if err == nil {
		err = input.Range(countField, count, 1, 999)
	}
	spec := Spec{Cron: fmt.Sprintf("%d %d %s * %s", int(at.Minutes())%60, int(at.Hours()), date, weekday)}
	if err == nil && count != nil {
		spec.Every = stride{n: int(*count), unit: unit}.String()
	}
	return spec, err
}

// intervalSpec keeps an interval that divides the hour or the day on the clock: every 15 minutes is :00, :15 and so on.
func intervalSpec(typed string) (Spec, error) {
	length, ok := input.Duration(strings.TrimPrefix(strings.ToLower(input.Trim(typed)), "every "))
	switch {
	case !ok || length < time.Minute || length%time.Minute != 0 || length > 366*input.Day:
		return Spec{}, fault.Field("interval", `Give whole minutes or hours, up to a year, such as "15 minutes" or "1.5 hours".`)
	case length < time.Hour && time.Hour%length == 0:
		return Spec{Cron: fmt.Sprintf("*/%d * * * *", length/time.Minute)}, nil
	case length%time.Hour != 0:
		return Spec{Cron: fmt.Sprintf("@every %dm", length/time.Minute)}, nil
	case length < input.Day && input.Day%length == 0:
		return Spec{Cron: fmt.Sprintf("0 */%d * * *", length/time.Hour)}, nil
	default:
		return Spec{Cron: fmt.Sprintf("@every %dh", length/time.Hour)}, nil
	}
}

var (
	atATime   = regexp.MustCompile(`^(\d\d?) (\d\d?) (\*|L|[1-9]\d?) \* (?:(\*|1-5|[0-6](?:,[0-6])*)|([0-6])#?([1-4L]))$`)
	atSteps   = regexp.MustCompile(`^(?:\*/(\d+) \*|0 \*/(\d+)) \* \* \*$`)
	atAnEvery = regexp.MustCompile(`^@every (\d+)([mh])$`)
)

// PlainOf returns the simplest choice that writes exactly the given rule.
func PlainOf(cron, every string) Plain {
	custom := Plain{
		Repeat: Custom, Time: "09:00", EveryDays: "1", EveryWeeks: "1", EveryMonths: "1",
		Days: []string{"1"}, DayOfMonth: "1", Nth: "1", Weekday: "1", Interval: "15 minutes", Cron: cron, Every: every,
	}
	plain := custom
	plain.guess(cron, every)
	if spec, err := plain.Spec(); err != nil || spec.Cron != cron || spec.Every != every {
		return custom
	}
	return plain
}

// guess fills in the choice that a rule looks like. PlainOf checks that it is that.
func (p *Plain) guess(cron, every string) {
	if parts := atSteps.FindStringSubmatch(cron); parts != nil {
		p.Repeat, p.Interval = Interval, spelled(parts[1], "minute")+spelled(parts[2], "hour")
	}
	if parts := atAnEvery.FindStringSubmatch(cron); parts != nil {
		p.Repeat, p.Interval = Interval, spelled(parts[1], map[string]string{"m": "minute", "h": "hour"}[parts[2]])
	}
	parts := atATime.FindStringSubmatch(cron)
	if parts == nil {
		return
	}
	minute, _ := strconv.Atoi(parts[1])
	hour, _ := strconv.Atoi(parts[2])
	p.Time = fmt.Sprintf("%02d:%02d", hour, minute)
	count, _, _ := strings.Cut(cmp.Or(every, "1"), " ")
	switch date, weekdays := parts[3], parts[4]; {
	case parts[5] != "":
		p.Repeat, p.Weekday, p.Nth, p.EveryMonths = MonthlyWeekday, parts[5], parts[6], count
	case date != "*":
		p.Repeat, p.DayOfMonth, p.EveryMonths = Monthly, date, count
	case weekdays == "*":
		p.Repeat, p.EveryDays = Daily, count
	case weekdays == "1-5":
		p.Repeat = Weekdays
	default:
		p.Repeat, p.Days, p.EveryWeeks = Weekly, strings.Split(weekdays, ","), count
	}
}

func spelled(digits, unit string) string {
	n, err := strconv.Atoi(digits)
	if err != nil {
		return ""
	}
	return words.Count(n, unit)
}
