package edits_test

import (
	"testing"

	"pgregory.net/rapid"

	"docket/internal/edits"
	"docket/internal/fault"
	"docket/internal/fixture"
)

func TestMain(m *testing.M) {
	fixture.Seed()
	m.Run()
}

func TestOnlyAKnowingSaveReplacesAnothersChange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.SampledFrom([]string{"", "a", "b", "c"})
		shown, mine, theirs := text.Draw(t, "shown"), text.Draw(t, "mine"), text.Draw(t, "theirs")
		seen := edits.Of(edits.Fields{"f": shown})
		save := func() (edits.Changed, error) {
			return seen.Merge(edits.Fields{"f": mine}, edits.Fields{"f": theirs}, func(_, text string) string { return text })
		}
		changed, err := save()
		if mine != shown && theirs != shown && mine != theirs {
			fixture.Refused(t, err, fault.Invalid, "Someone changed this to "+theirs)
			changed, err = save()
		}
		fixture.Check(t, err)
		fixture.Equal(t, changed["f"], mine != shown && mine != theirs)
	})
}

func TestABrowsersLineBreaksAreNoChange(t *testing.T) {
	saved := edits.Fields{"f": "one\ntwo\n"}
	seen := edits.Of(saved)
	fixture.Equal(t, fixture.Must(seen.Merge(edits.Fields{"f": "one\r\ntwo"}, saved, nil)), edits.Changed{})
}
