package settings

import (
	"encoding/json"
	"reflect"
	"strings"

	"docket/internal/fault"
	"docket/internal/input"
)

// Text is a setting that holds a line of text, or a script.
type Text struct {
	Info
	// Multiline text is kept as it is. A single line loses the spaces round it.
	Multiline bool
}

// Of returns the text, or "" if it is not set.
func (t Text) Of(values Values) string { return decode[string](values[t.Key]) }

// Control implements Setting.
func (t Text) Control() Control {
	if t.Multiline {
		return Area
	}
	return Line
}

// Type implements Setting.
func (Text) Type() reflect.Type { return reflect.TypeFor[*string]() }

// Typed implements Setting.
func (t Text) Typed(values Values) string { return t.Of(values) }

// Read implements Setting. It undoes the CRLF that browsers put in every textarea.
func (Text) Read(typed string, _ Values) (json.RawMessage, error) {
	return JSON(strings.ReplaceAll(typed, "\r\n", "\n")), nil
}

func (t Text) merge(_ Values, patch json.RawMessage) (json.RawMessage, error) {
	text := decode[string](patch)
	if !t.Multiline {
		text = input.Trim(text)
	}
	if text == "" {
		return nil, nil
	}
	return JSON(text), checkSize(t.Key, text)
}

// maxText is under what Linux allows one argument or variable.
const maxText = 100 << 10

func checkSize(key, text string) error {
	if len(text) > maxText {
		return fault.Field(key, "This is over the limit of 100 KB.")
	}
	return input.Storable(key, text)
}
