// Package edits owns the rule that keeps a form from undoing someone else's change.
//
// A form carries a fingerprint of each field as it was when the form was
// opened. Saving applies only the fields that the person changed. If someone
// else has changed one of those too, that is a clash, which is refused once.
package edits

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"docket/internal/fault"
)

// Fields is a form's text, by the name of each field.
type Fields map[string]string

// Seen holds the fingerprints of the fields that a person was shown. It is opaque text, to be carried by the form.
type Seen string

// Browsers send every line break of a textarea as CRLF.
var lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func fingerprint(text string) string {
	return fmt.Sprintf("%.6x", sha256.Sum256([]byte(strings.TrimSpace(lineBreaks.Replace(text)))))
}

// Of returns the fingerprints of the fields as they are now.
func Of(fields Fields) Seen {
	prints := url.Values{}
	for name, text := range fields {
		prints.Set(name, fingerprint(text))
	}
	return Seen(prints.Encode())
}

// Changed is the set of fields that a save should apply.
type Changed map[string]bool

// Any reports whether one of the named fields is in the set.
func (c Changed) Any(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return c[name] })
}

// Merge compares what a person typed with what they saw and with what is saved now.
//
// A clash is a fault of its field, in which describe words the saved value. Seen
// then takes that value in, so that the same form sent again replaces it knowingly.
func (seen *Seen) Merge(typed, saved Fields, describe func(field, text string) string) (Changed, error) {
	prints, err := url.ParseQuery(string(*seen))
	if err != nil || len(prints) == 0 {
		return nil, fault.New(fault.Malformed, "The form could not be read. Reload the page and try again.")
	}
	changed := Changed{}
	var clashes []error
	for _, name := range slices.Sorted(maps.Keys(saved)) {
		original, mine, theirs := prints.Get(name), fingerprint(typed[name]), fingerprint(saved[name])
		if !prints.Has(name) {
			original = fingerprint("")
		}
		if mine == original || mine == theirs {
			continue
		}
		changed[name] = true
		if theirs != original {
			clashes = append(clashes, fault.Field(name,
				"Someone changed this to %s while you were editing. Save again to replace theirs with yours.", describe(name, saved[name])))
			prints.Set(name, theirs)
		}
	}
	*seen = Seen(prints.Encode())
	return changed, errors.Join(clashes...)
}
