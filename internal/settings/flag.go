package settings

import (
	"encoding/json"
	"reflect"
)

// Flag is a setting that is on or off.
type Flag struct{ Info }

// Of reports whether the flag is on.
func (f Flag) Of(values Values) bool { return decode[bool](values[f.Key]) }

// Control implements Setting.
func (Flag) Control() Control { return Checkbox }

// Type implements Setting.
func (Flag) Type() reflect.Type { return reflect.TypeFor[*bool]() }

// Typed implements Setting. An unticked box sends nothing.
func (f Flag) Typed(values Values) string {
	if f.Of(values) {
		return "on"
	}
	return ""
}

// Read implements Setting.
func (Flag) Read(typed string, _ Values) (json.RawMessage, error) { return JSON(typed != ""), nil }

//nolint:unparam // the signature is that of Setting
func (Flag) merge(_ Values, patch json.RawMessage) (json.RawMessage, error) {
	if decode[bool](patch) {
		return JSON(true), nil
	}
	return nil, nil
}
