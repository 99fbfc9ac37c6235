package wallclock_test

import (
	"testing"

	"docket/internal/fault"
	"docket/internal/fixture"
	"docket/internal/wallclock"
)

func TestTimesAsPeopleTypeThem(t *testing.T) {
	berlin, now := fixture.Must(wallclock.Zone("berlin")), fixture.Time("2027-03-26T15:00:00+01:00") // a Friday
	for want, spellings := range map[string][]string{
		"2027-03-26T16:00:00+01:00": {"in an hour", "In 60 minutes", "1h", "16:00", "4pm", " today 4 PM ", "Friday 16:00", "2027-03-26T17:00:00+02:00"},
		"2027-03-27T14:00:00+01:00": {"14:00", "until 14.00", "1400", "tomorrow at 14", "Sat 27 Mar 14:00 CET", "tomorrow at 2pm"},
		"2027-03-28T03:30:00+02:00": {"2027-03-28 02:30"},
		"2027-03-28T15:00:00+02:00": {"in 2 days"},
		"2027-10-31T02:30:00+02:00": {"2027-10-31 02:30"},
		"2027-03-29T00:00:00+02:00": {"monday", "next week", "29.03.2027", "29.3.2027", "29 March"},
		"2027-03-29T09:00:00+02:00": {
			"Monday 09:00", "next mon 9am", "2027-03-29T09:00", "2027/3/29 9:00", "29 Mar 2027 09:00", "March 29th, 2027 at 9:00 AM",
			"29/03/2027 09:00", "3/29/2027 9:00", "Mon 29 Mar 09:00", "29.03.2027\u00a009:00",
		},
		"2027-03-27T09:00:00+01:00": {"tomorrow 9", "9am tomorrow", "9 a.m.", "Tomorrow, 9 A.M."},
		"2027-03-26T16:30:00+01:00": {"in 1.5 hours", "in 1 hour 30 minutes"},
		"2027-03-26T20:00:00+01:00": {"tonight", "tonight at 8"},
		"2028-01-04T12:00:00+01:00": {"Jan 4 noon"},
	} {
		for _, typed := range spellings {
			if got, err := wallclock.Parse("due_at", typed, now, berlin); err != nil || !got.At.Equal(fixture.Time(want)) {
				t.Errorf("%q gave %v, %v; want %s", typed, got.At.In(berlin), err, want)
			}
		}
	}
	for typed, want := range map[string]string{
		"01/02/2027": "could be 1 February or 2 January", "soon": "not a time", "25:00": "not a time", "13pm": "not a time",
		"2027-02-30": "not a time", "at": "not a time", "0001-01-01": "The year",
	} {
		_, err := wallclock.Parse("due_at", typed, now, berlin)
		fixture.Refused(t, err, fault.Invalid, want)
	}
}

func TestAnAbbreviationChoosesBetweenTwoSuchHours(t *testing.T) {
	pacific, now := fixture.Must(wallclock.Zone("America/Los_Angeles")), fixture.Time("2027-03-01T00:00:00Z")
	for typed, want := range map[string]string{"2027-11-07 01:30 PST": "2027-11-07T09:30:00Z", "2027-11-07 01:30 pdt": "2027-11-07T08:30:00Z"} {
		at := fixture.Must(wallclock.Parse("due_at", typed, now, pacific)).At
		fixture.Equal(t, at.UTC(), fixture.Time(want))
		fixture.Equal(t, fixture.Must(wallclock.Parse("due_at", wallclock.Format(&at, pacific), now, pacific)).At.UTC(), at.UTC())
	}
}

func TestZones(t *testing.T) {
	for typed, want := range map[string]string{" europe/berlin": "Europe/Berlin", "New York": "America/New_York", "utc": "UTC"} {
		fixture.Equal(t, fixture.Must(wallclock.Zone(typed)).String(), want)
	}
	for _, typed := range []string{"", "Local", "localtime", "Mars/Olympus", "est", "../etc/passwd"} {
		_, err := wallclock.Zone(typed)
		fixture.Refused(t, err, fault.Invalid, "is not a time zone")
	}
}
