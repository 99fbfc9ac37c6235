package web

import (
	"errors"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/a-h/templ"
	"github.com/google/uuid"

	"docket/internal/fault"
	"docket/internal/input"
	"docket/internal/wallclock"
	"docket/internal/words"
	"docket/views"
)

// reader turns what was typed in a form into values, and gathers the faults.
type reader struct {
	now  time.Time
	zone *time.Location
	err  error
}

func (v *visit) reader() *reader { return &reader{now: v.Now, zone: v.Zone} }

func (r *reader) note(err error) { r.err = errors.Join(r.err, err) }

var groupedDigits = regexp.MustCompile(`^\d{1,3}([,' _\x{a0}\x{202f}]\d{3})+$`)

// number reads a whole number, or nil from an empty field.
func (r *reader) number(field, typed string) *int32 {
	if typed = input.Trim(typed); typed == "" {
		return nil
	}
	if groupedDigits.MatchString(typed) {
		typed = strings.Join(strings.FieldsFunc(typed, func(c rune) bool { return c < '0' || c > '9' }), "")
	}
	n, err := strconv.ParseInt(typed, 10, 32)
	if err != nil {
		r.note(fault.Field(field, "%q is not a whole number up to 2,147,483,647.", words.Excerpt(typed)))
		return nil
	}
	return new(int32(n))
}

var withUnit = regexp.MustCompile(`^(\d{1,6}(?:\.\d+)?) *(ms|s|m|h|d|w)(?:illisecond|ec|econd|in|inute|r|our|ay|eek)?s?$`)

// span reads a length of time in the given unit, as a number or with a unit of its own: "90", "2 h".
func (r *reader) span(field, typed string, unit time.Duration) *int32 {
	if parts := withUnit.FindStringSubmatch(strings.ToLower(input.Trim(typed))); parts != nil {
		n, _ := strconv.ParseFloat(parts[1], 64)
		size := map[string]time.Duration{"ms": time.Millisecond, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": day, "w": 7 * day}[parts[2]]
		typed = strconv.FormatFloat(n*float64(size)/float64(unit), 'f', -1, 64)
	}
	return r.number(field, typed)
}

func (r *reader) required(field string, n *int32) int32 {
	if n != nil {
		return *n
	}
	r.note(fault.Field(field, "This needs a number."))
	return 0
}

// time reads a time, or nil from an empty field.
func (r *reader) time(field, typed string) *time.Time {
	if input.Trim(typed) == "" {
		return nil
	}
	at, err := wallclock.Parse(field, typed, r.now, r.zone)
	if r.note(err); err != nil {
		return nil
	}
	return &at
}

// agent reads the choice of an agent, or nil for none.
func (r *reader) agent(typed string) *uuid.UUID {
	if typed == "" {
		return nil
	}
	id, err := uuid.Parse(typed)
	if err != nil {
		r.note(fault.Field("assigned_agent_id", "Choose an agent from the list."))
		return nil
	}
	return &id
}

// unixLines undoes the CRLF that browsers put in every textarea.
func unixLines(typed string) string { return strings.ReplaceAll(typed, "\r\n", "\n") }

func typedNumber(n *int32) string {
	if n == nil {
		return ""
	}
	return strconv.Itoa(int(*n))
}

func typedID(id *uuid.UUID) string {
	if id == nil {
		return ""
	}
	return id.String()
}

// readTime tells someone who is typing a time how it will be understood.
func (s *server) readTime(v *visit) error {
	r := v.reader()
	var reading, problem string
	if at := r.time("time", v.value(v.value("field"))); at != nil {
		reading = at.In(v.Zone).Format("Monday 2 January 2006, 15:04 MST") + " (" + v.Relative(*at) + ")"
		if at.Before(v.Now) {
			reading, problem = "", reading+" has passed already."
		}
	} else if r.err != nil {
		problem = fault.Of(r.err).Message
	}
	return v.write(http.StatusOK, views.TimeReading(v.Page, reading, problem), false)
}

// askTime shows a form for one time, and passes what is sent to save.
func (v *visit) askTime(form views.TimeForm, save func(*time.Time) (message string, err error)) error {
	form.Back = v.back(form.Back)
	if !v.posted() {
		return v.show(views.AskTime(v.page(), form, nil))
	}
	form.Value = v.value(form.Field)
	r := v.reader()
	if at := r.time(form.Field, form.Value); r.err == nil {
		message, err := save(at)
		if r.note(err); err == nil {
			return v.redirect(form.Back, "%s", message)
		}
	}
	return v.form(r.err, func(faults views.Faults) templ.Component { return views.AskTime(v.page(), form, faults) })
}
