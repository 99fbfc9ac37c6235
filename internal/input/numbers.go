package input

import (
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"docket/internal/fault"
	"docket/internal/words"
)

// groupedDigits matches thousands that are set apart, as in "12,000" or "12 000".
var groupedDigits = regexp.MustCompile(`\b\d{1,3}(?:[,' _\x{a0}\x{202f}]\d{3})+\b`)

func ungroup(typed string) string {
	return groupedDigits.ReplaceAllStringFunc(typed, func(number string) string {
		return strings.Join(strings.FieldsFunc(number, func(r rune) bool { return !unicode.IsDigit(r) }), "")
	})
}

// Number reads a whole number as a person types it, or nil from an empty field.
func Number(field, typed string) (*int32, error) {
	typed = Trim(typed)
	if typed == "" {
		return nil, nil
	}
	n, err := strconv.ParseInt(ungroup(typed), 10, 32)
	if err != nil {
		return nil, fault.Field(field, "%q is not a whole number up to %s.", words.Excerpt(typed), words.Number(math.MaxInt32))
	}
	return new(int32(n)), nil
}

// Day and Week are the units of time that package time lacks.
const (
	Day  = 24 * time.Hour
	Week = 7 * Day
)

// unitNames has the spellings of each unit of time. The first is its name in messages.
var unitNames = map[time.Duration][]string{
	time.Millisecond: {"milliseconds", "millisecond", "millis", "msecs", "msec", "ms"},
	time.Second:      {"seconds", "second", "secs", "sec", "s"},
	time.Minute:      {"minutes", "minute", "mins", "min", "m"},
	time.Hour:        {"hours", "hour", "hrs", "hr", "h"},
	Day:              {"days", "day", "d"},
	Week:             {"weeks", "week", "wks", "wk", "w"},
}

// Unit returns the unit of time that a word in lower case names.
func Unit(word string) (time.Duration, bool) {
	for unit, names := range unitNames {
		if slices.Contains(names, word) {
			return unit, true
		}
	}
	return 0, false
}

// amountAndUnit matches one term of a length of time, such as "1.5 h" or "an hour".
var amountAndUnit = regexp.MustCompile(`^(?:and )?(\d{1,10}(?:[.,]\d{1,9})?|[.,]\d{1,9}|half an? |an? )[\s\x{a0}]*([a-z]+)\.?[\s\x{a0},]*`)

// Duration reads a length of time that names its units: "90 min", "1.5 hours", "1 h 30 min", "half an hour".
func Duration(typed string) (time.Duration, bool) {
	rest := ungroup(strings.ToLower(Trim(typed)))
	// Fractions are exact, where floating point would make 1.1 h 3960.0000000000005 s.
	total := new(big.Rat)
	for terms := 0; terms == 0 || rest != ""; terms++ {
		term := amountAndUnit.FindStringSubmatch(rest)
		if term == nil || terms == len(unitNames) {
			return 0, false
		}
		unit, known := Unit(term[2])
		if !known {
			return 0, false
		}
		total.Add(total, new(big.Rat).Mul(amountOf(term[1]), big.NewRat(int64(unit), 1)))
		rest = rest[len(term[0]):]
	}
	nanoseconds := new(big.Int).Quo(total.Num(), total.Denom())
	return time.Duration(nanoseconds.Int64()), nanoseconds.IsInt64()
}

func amountOf(text string) *big.Rat {
	if strings.HasPrefix(text, "half") {
		return big.NewRat(1, 2)
	}
	if amount, isNumber := new(big.Rat).SetString(strings.Replace(text, ",", ".", 1)); isNumber {
		return amount
	}
	return big.NewRat(1, 1) // "a" or "an"
}

// Span reads a length of time as a whole number of the given unit, or nil from an
// empty field. It may be typed as that number, or with units of its own: "90", "2 h".
func Span(field, typed string, unit time.Duration) (*int32, error) {
	if n, err := Number(field, typed); err == nil {
		return n, nil
	}
	unitName := unitNames[unit][0]
	length, ok := Duration(typed)
	switch {
	case !ok:
		return nil, fault.Field(field, "%q is not a length of time. Give a whole number of %s, or name the unit, as in \"2 days\".",
			words.Excerpt(Trim(typed)), unitName)
	case length%unit != 0:
		return nil, fault.Field(field, "%s is not a whole number of %s.", Trim(typed), unitName)
	case length/unit > math.MaxInt32:
		return nil, fault.Field(field, "%s is too long.", Trim(typed))
	}
	return new(int32(length / unit)), nil
}
