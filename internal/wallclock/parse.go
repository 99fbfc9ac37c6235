package wallclock

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"docket/internal/fault"
	"docket/internal/input"
	"docket/internal/words"
)

// The grammar of a typed time:
//
//	time  = RFC 3339 | "now" | ["in"] length | moment [zone]
//	moment = day | clock | day clock | clock day
//
// Package input reads a length, day.go a day, and clock.go a clock.

// Reading is a typed time as it was understood.
type Reading struct {
	At time.Time
	// DayOnly is true if no time of day was given. At is then the start of the day.
	DayOnly bool
}

// Parse reads a time as a person types it in their zone: "in an hour", "14:00",
// "Monday 9am", "tonight", "4 Jan 2027 09:00" or "2027-01-04 09:00". What names no date means the next such time.
func Parse(field, typed string, now time.Time, zone *time.Location) (Reading, error) {
	typed = input.Trim(typed)
	if at, err := time.Parse(time.RFC3339, strings.ToUpper(strings.Replace(typed, " ", "T", 1))); err == nil {
		return Reading{At: at}, Check(field, at)
	}
	p := parser{field: field, now: now, zone: zone}
	var reading Reading
	var err error
	const longest = 100
	if len(typed) <= longest {
		reading, err = p.read(wordsOf(typed))
	}
	switch {
	case err != nil:
		return Reading{}, err
	case reading == Reading{}:
		return Reading{}, fault.Field(field, `%q is not a time that Docket can read. Try "in 2 hours", "tomorrow 09:00", "Monday 14:00" or "%s".`,
			words.Excerpt(typed), now.In(zone).Format(layout))
	}
	return reading, Check(field, reading.At)
}

const layout = "2006-01-02 15:04"

// Format writes a time so that Parse reads it back, or nothing for nil.
// In the hour that a clock change repeats, that takes the zone's abbreviation.
func Format(at *time.Time, zone *time.Location) string {
	switch {
	case at == nil:
		return ""
	case Instant(Of(*at, zone), zone).Equal(*at):
		return at.In(zone).Format(layout)
	default:
		return at.In(zone).Format(layout + " MST")
	}
}

// Check refuses a time that the database would.
func Check(field string, at time.Time) error {
	if year := at.UTC().Year(); year < 1000 || year > 9998 {
		return fault.Field(field, "The year must be from 1000 to 9998.")
	}
	return nil
}

var (
	isoSeparator = regexp.MustCompile(`(\d)t(\d)`)
	fillers      = []string{"at", "on", "until", "the", "of", "o'clock", "o’clock"}
)

// wordsOf splits typed text into words in lower case, without those that carry no meaning.
func wordsOf(typed string) []string {
	var kept []string
	for word := range strings.FieldsSeq(isoSeparator.ReplaceAllString(strings.ToLower(typed), "$1 $2")) {
		word = strings.TrimRight(word, ",.")
		if word != "" && !slices.Contains(fillers, word) {
			kept = append(kept, word)
		}
	}
	return kept
}

type parser struct {
	field string
	now   time.Time
	zone  *time.Location
}

// read returns the zero Reading for words that it cannot make sense of.
func (p parser) read(words []string) (Reading, error) {
	text := strings.Join(words, " ")
	if text == "now" {
		return Reading{At: p.now}, nil
	}
	if length, ok := input.Duration(strings.TrimSuffix(strings.TrimPrefix(text, "in "), " from now")); ok {
		return Reading{At: p.after(length, text)}, nil
	}
	if len(words) == 0 {
		return Reading{}, nil
	}
	var abbreviation string
	if last := words[len(words)-1]; len(words) > 1 && p.isAbbreviation(last) {
		abbreviation, words = last, words[:len(words)-1]
	}
	moment, err := p.moment(words)
	if err != nil || moment.dates == nil {
		return Reading{}, err
	}
	return p.resolve(moment, abbreviation)
}

// after counts days and weeks on the wall, so that they keep the time of day through a clock change.
func (p parser) after(length time.Duration, text string) time.Time {
	inDays := !strings.Contains(text, "sec") && strings.ContainsAny(strings.TrimSuffix(text, " from now"), "dw") && length%input.Day == 0
	if inDays {
		return Instant(Of(p.now, p.zone).Add(length), p.zone)
	}
	return p.now.Add(length)
}

// moment is a day and a time of day. The day may be one of several dates, soonest first.
type moment struct {
	dates    []time.Time
	clock    time.Duration
	hasClock bool
}

// moment tries each way to cut the words into a day and a clock. The longest day is tried first.
func (p parser) moment(words []string) (moment, error) {
	today := Of(p.now, p.zone).Truncate(input.Day)
	if at := slices.Index(words, "tonight"); at >= 0 {
		return tonight(slices.Delete(slices.Clone(words), at, at+1), Of(p.now, p.zone)), nil
	}
	for clockWords := 0; clockWords <= len(words); clockWords++ {
		cut := len(words) - clockWords
		for _, parts := range [][2][]string{{words[:cut], words[cut:]}, {words[clockWords:], words[:clockWords]}} {
			day, clockText := parts[0], strings.Join(parts[1], " ")
			clock, hasClock := Clock(clockText)
			if !hasClock && clockText != "" {
				continue
			}
			dates, err := datesOf(p.field, day, today)
			if err != nil || dates != nil {
				return moment{dates: dates, clock: clock, hasClock: hasClock}, err
			}
		}
	}
	return moment{}, nil
}

// tonight is 20:00, or the next full hour if that has passed. A clock beside it is taken as the night's.
func tonight(clockWords []string, wall time.Time) moment {
	today := wall.Truncate(input.Day)
	night := moment{dates: []time.Time{today}, hasClock: true}
	if len(clockWords) == 0 {
		night.clock = max(20*time.Hour, wall.Sub(today).Truncate(time.Hour)+time.Hour)
		return night
	}
	clock, ok := Clock(strings.Join(clockWords, " "))
	switch {
	case !ok:
		return moment{}
	case clock < 5*time.Hour:
		clock += 24 * time.Hour // the small hours are tomorrow's
	case clock < 13*time.Hour && !strings.Contains(strings.Join(clockWords, ""), "a"):
		clock += 12 * time.Hour
	}
	night.clock = clock
	return night
}

// resolve picks the first of a moment's dates that lies ahead, or else the last.
func (p parser) resolve(m moment, abbreviation string) (Reading, error) {
	var at time.Time
	for _, date := range m.dates {
		var err error
		if at, err = p.instant(date.Add(m.clock), abbreviation); err != nil {
			return Reading{}, err
		}
		if at.After(p.now) {
			break
		}
	}
	return Reading{At: at, DayOnly: !m.hasClock}, nil
}

// isAbbreviation reports whether a word is UTC, or one of the zone's own abbreviations, which Docket writes after every time.
func (p parser) isAbbreviation(word string) bool {
	for months := 0; months < 12; months += 3 {
		if name, _ := p.now.AddDate(0, months, 0).In(p.zone).Zone(); strings.EqualFold(name, word) {
			return true
		}
	}
	return word == "utc" || word == "gmt"
}

// instant finds when the wall shows a time. An abbreviation tells the two readings of a repeated hour apart.
func (p parser) instant(wall time.Time, abbreviation string) (time.Time, error) {
	usual := Instant(wall, p.zone)
	if abbreviation == "" {
		return usual, nil
	}
	later := wall.Add(-Offset(wall.Add(input.Day), p.zone))
	for _, at := range []time.Time{usual, later} {
		if name, _ := at.In(p.zone).Zone(); strings.EqualFold(name, abbreviation) && Of(at, p.zone).Equal(wall) {
			return at, nil
		}
	}
	if abbreviation == "utc" || abbreviation == "gmt" {
		return wall, nil
	}
	inEffect, _ := usual.In(p.zone).Zone()
	return time.Time{}, fault.Field(p.field, "At that time %s is on %s, not %s. Write %s, or leave it out.",
		p.zone, inEffect, strings.ToUpper(abbreviation), inEffect)
}
