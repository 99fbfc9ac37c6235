// Package input owns the cleaning and checking of what people and programs send.
package input

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"docket/internal/fault"
	"docket/internal/words"
)

// Opt is a field of a change, which may be left out.
type Opt[T any] struct {
	Set   bool
	Value T
}

// Some returns a field that is set.
func Some[T any](value T) Opt[T] { return Opt[T]{Set: true, Value: value} }

// Apply stores the value if there is one.
func (o Opt[T]) Apply(target *T) {
	if o.Set {
		*target = o.Value
	}
}

// Pointer returns nil if the field was left out.
func (o Opt[T]) Pointer() *T {
	if !o.Set {
		return nil
	}
	return &o.Value
}

// MaxTextBytes limits a description or a comment.
const MaxTextBytes = 256 << 10

// Storable refuses what PostgreSQL cannot keep as text.
func Storable(field, text string) error {
	switch {
	case strings.ContainsRune(text, 0):
		return fault.Field(field, "This contains a NUL character, which cannot be stored. Remove it.")
	case !utf8.ValidString(text):
		return fault.Field(field, "This is not valid UTF-8 text.")
	}
	return nil
}

// Trim removes spaces round text, the invisible ones that pasting brings included.
func Trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' })
}

var lineBreaks = strings.NewReplacer("\r\n", " ", "\n", " ", "\r", " ", "\t", " ")

// Line tidies a required line of text in place, and checks it.
func Line(field string, text *string, limit int) error {
	*text = lineBreaks.Replace(Trim(*text))
	if *text == "" {
		return fault.Field(field, "This cannot be empty.")
	}
	if length := utf8.RuneCountInString(*text); length > limit {
		return fault.Field(field, "This has %s characters, and the limit is %s.", words.Number(length), words.Number(limit))
	}
	return Storable(field, *text)
}

// Text checks a description or a comment.
func Text(field, text string) error {
	if len(text) > MaxTextBytes {
		return fault.Field(field, "This is %s bytes long, and the limit is 256 KB.", words.Number(len(text)))
	}
	return Storable(field, text)
}

// Choice matches a word in place to one of the allowed ones, whatever its
// case or separators.
func Choice[E ~string](field string, word *E, allowed ...E) error {
	if slices.Contains(allowed, *word) {
		return nil
	}
	tidy := strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToLower(Trim(string(*word))))
	if tidy == "canceled" {
		tidy = "cancelled"
	}
	names := make([]string, len(allowed))
	for i, choice := range allowed {
		if names[i] = string(choice); names[i] == tidy {
			*word = choice
			return nil
		}
	}
	return fault.Field(field, "%q is not allowed here. Use %s.", words.Excerpt(string(*word)), words.List(names, "or"))
}

// Range checks a number that may be absent.
func Range(field string, n *int32, least, most int32) error {
	if n != nil && (*n < least || *n > most) {
		return fault.Field(field, "Use a whole number from %s to %s.", words.Number(least), words.Number(most))
	}
	return nil
}
