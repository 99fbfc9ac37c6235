package recurrence

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"

	"docket/internal/fault"
	"docket/internal/words"
)

var descriptors = map[string]string{
	"@YEARLY": "0 0 1 1 *", "@ANNUALLY": "0 0 1 1 *", "@MONTHLY": "0 0 1 * *", "@WEEKLY": "0 0 * * 0",
	"@DAILY": "0 0 * * *", "@MIDNIGHT": "0 0 * * *", "@HOURLY": "0 * * * *",
}

// field describes one of a cron rule's five.
type field struct {
	description string
	least, most int
	// names stand for the values from least on.
	names []string
}

const dayOfMonth, weekday = 2, 4

var cronFields = [5]field{
	{description: "minute (0 to 59)", least: 0, most: 59},
	{description: "hour (0 to 23)", least: 0, most: 23},
	{description: "day of the month (1 to 31, or L)", least: 1, most: 31},
	{description: "month (1 to 12, or a name)", least: 1, most: 12, names: strings.Fields("JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC")},
	{description: "weekday (0 to 7, or a name)", least: 0, most: 6, names: strings.Fields("SUN MON TUE WED THU FRI SAT")},
}

// unrestricted is the bit with which the parser marks a field that is "*".
const unrestricted = 1 << 63

// searchYears covers the rarest date there is: a given fifth weekday of February.
const searchYears = 41

var lastWeekday = regexp.MustCompile(`([0-7]|[A-Z]{3})L\b`)

// parseFields reads a cron rule. When both day fields are set, either may match, unless the weekday has a "+" before it.
func parseFields(text string) (spec *cron.SpecSchedule, bothDays bool, err error) {
	upper := strings.ToUpper(text)
	if expanded, ok := descriptors[upper]; ok {
		upper = expanded
	}
	fields := strings.Fields(upper)
	if len(fields) != len(cronFields) || len(text) > 500 || strings.Contains(text, "=") {
		return nil, false, fault.Field("cron", `A cron rule has five fields (minute, hour, day of month, month, weekday), as in "0 9 * * 1-5", `+
			`or is a name such as @daily, or an interval such as "@every 90m".`)
	}
	fields[weekday], bothDays = strings.CutPrefix(fields[weekday], "+")
	if !bothDays {
		if err := refuseAmbiguousDays(fields); err != nil {
			return nil, false, err
		}
	}
	options := cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Extended
	if !bothDays {
		options |= cron.DowOrDom
	}
	parser := cron.MustNewParser(options).WithMaxSearchYears(searchYears)

	// Trying each field alone lets the message name the one at fault.
	for i, typed := range fields {
		expanded, ok := cronFields[i].expandSteps(lastWeekday.ReplaceAllString(typed, "$1#L"))
		alone := []string{"*", "*", "*", "*", "*"}
		alone[i] = expanded
		if _, err := parser.Parse(strings.Join(alone, " ")); err != nil || !ok {
			return nil, false, invalidField(i, typed)
		}
		fields[i] = expanded
	}
	schedule, err := parser.Parse(strings.Join(fields, " "))
	spec, ok := schedule.(*cron.SpecSchedule)
	if err != nil || !ok {
		return nil, false, fault.Field("cron", "This is not a cron rule.")
	}
	spec.Location = time.UTC
	if spec.Next(time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)).IsZero() {
		return nil, false, fault.Field("cron", "This rule never fires: none of its months has that day. Change the day or the month.")
	}
	return spec, bothDays, nil
}

func invalidField(i int, typed string) error {
	advice := ""
	if strings.Contains(typed, "/") {
		advice = ` A step cannot be longer than its field. For a longer interval write, say, "@every 90m".`
	}
	return fault.Field("cron", "%q is not a valid %s.%s", words.Excerpt(typed), cronFields[i].description, advice)
}

// refuseAmbiguousDays refuses */n in one day field when the other is set. crontab
// then needs both to match, and most other programs either, so nobody can tell which was meant.
func refuseAmbiguousDays(fields []string) error {
	isSet := func(text string) bool { return !everyDay.MatchString(text) }
	date, day := fields[dayOfMonth], fields[weekday]
	if !isSet(date) || !isSet(day) || !strings.HasPrefix(date, "*/") && !strings.HasPrefix(day, "*/") {
		return nil
	}
	either, both := slices.Clone(fields), slices.Clone(fields)
	either[dayOfMonth] = strings.Replace(date, "*/", "1-31/", 1)
	either[weekday] = strings.Replace(day, "*/", "0-6/", 1)
	both[weekday] = "+" + day
	return fault.Field("cron", "With */n in one day field and the other set, programs disagree on what is meant. "+
		"For days that match both, as in crontab, write %q. For days that match either, write %q.",
		strings.Join(both, " "), strings.Join(either, " "))
}

// expandSteps writes each range with a step as the list of its values. The
// parser refuses a step as long as its range, and miscounts in a range that wraps round.
func (f field) expandSteps(text string) (string, bool) {
	items := strings.Split(text, ",")
	for i, item := range items {
		span, stepText, hasStep := strings.Cut(item, "/")
		if !hasStep {
			continue
		}
		size := f.most - f.least + 1
		step, err := strconv.Atoi(stepText)
		first, last, ok := f.bounds(span)
		if err != nil || !ok || step < 1 || step > size {
			return text, false
		}
		if step == 1 && (span == "*" || span == "?") {
			items[i] = "*"
			continue
		}
		if last < first {
			last += size
		}
		var values []string
		for value := first; value <= last; value += step {
			values = append(values, strconv.Itoa(f.least+(value-f.least)%size))
		}
		items[i] = strings.Join(values, ",")
	}
	return strings.Join(items, ","), true
}

// bounds reads what comes before a step: "*", "5" (from there on) or "5-10".
func (f field) bounds(span string) (first, last int, ok bool) {
	if span == "*" || span == "?" {
		return f.least, f.most, true
	}
	firstText, lastText, isRange := strings.Cut(span, "-")
	first, ok = f.value(firstText)
	if !isRange {
		return first, max(f.highest(), first), ok
	}
	last, lastOK := f.value(lastText)
	return first, last, ok && lastOK
}

// highest is the greatest value that may be written. Sunday is 7 as well as 0.
func (f field) highest() int {
	if len(f.names) == 7 {
		return 7
	}
	return f.most
}

func (f field) value(text string) (int, bool) {
	if i := slices.Index(f.names, text); i >= 0 {
		return f.least + i, true
	}
	value, err := strconv.Atoi(text)
	return value, err == nil && value >= f.least && value <= f.highest()
}

// members lists the values of a parsed field.
func members(bits uint64, least, most int) []int {
	var values []int
	for value := least; value <= most; value++ {
		if bits&(1<<value) != 0 {
			values = append(values, value)
		}
	}
	return values
}

// everyDay matches the ways to leave a day field unset.
var everyDay = regexp.MustCompile(`^(\*|\?|\*/0*1)$`)
