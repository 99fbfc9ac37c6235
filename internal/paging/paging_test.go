package paging_test

import (
	"encoding/base64"
	"strings"
	"testing"

	"docket/internal/fault"
	"docket/internal/fixture"
	"docket/internal/paging"
)

// A cursor is refused, or opens to a key that a query can take and that can be written again.
func FuzzCursor(f *testing.F) {
	f.Add([]byte(`{"s":1,"t":"2027-01-04T09:00:00.000001Z","n":42,"i":"6f1c7e9e-0000-4000-8000-000000000000","a":"name"}`))
	f.Add([]byte(`{"a":"\u0000","s":-1}`))
	f.Fuzz(func(t *testing.T, content []byte) {
		for _, cursor := range []string{string(content), base64.RawURLEncoding.EncodeToString(content)} {
			key, _, err := paging.Request{Cursor: cursor}.Open(paging.Key{})
			if err != nil {
				fixture.Refused(t, err, fault.Invalid, "cursor")
				continue
			}
			again, _, err := paging.Request{Cursor: key.Cursor()}.Open(paging.Key{})
			if err != nil || !again.Time.Equal(key.Time) || again.Name != key.Name || key.Section < 0 || strings.Contains(key.Name, "\x00") {
				t.Fatalf("%+v came back as %+v, %v", key, again, err)
			}
		}
	})
}
