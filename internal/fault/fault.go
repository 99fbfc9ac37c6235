// Package fault owns the errors that a user can act on: a code, the field at
// fault if there is one, and a sentence that says what to change.
package fault

import (
	"errors"
	"fmt"
	"time"
)

// Code is the kind of fault.
type Code int

// The codes. Internal is everything that is not the user's doing.
const (
	Internal Code = iota
	Malformed
	Invalid
	Unauthenticated
	Forbidden
	NotFound
	Conflict
	TooLarge
	TooMany
	Unavailable
)

// Error is a fault.
type Error struct {
	Code       Code
	Field      string
	Message    string
	RetryAfter time.Duration
	// Cause is the error behind it, if there is one. It is for the log, and users never see it.
	Cause error
}

func (e *Error) Unwrap() error { return e.Cause }

// Of returns the first fault in err. Anything that is not a fault is Internal.
func Of(err error) *Error {
	if f, ok := errors.AsType[*Error](err); ok {
		return f
	}
	return &Error{Code: Internal, Message: "Something went wrong in Docket. The server's log has the details.", Cause: err}
}

// Detail words err for the log, with the cause that users do not see.
func Detail(err error) string {
	if f, ok := errors.AsType[*Error](err); ok && f.Cause != nil {
		return Detail(f.Cause)
	}
	return err.Error()
}

func (e *Error) Error() string {
	if e.Field == "" {
		return e.Message
	}
	return e.Field + ": " + e.Message
}

// New returns a fault that concerns no one field.
func New(code Code, format string, args ...any) error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Field returns the fault of a field with an invalid value.
func Field(field, format string, args ...any) error {
	return &Error{Code: Invalid, Field: field, Message: fmt.Sprintf(format, args...)}
}

// Missing is the answer for what does not exist and for what belongs to
// another company. The two must look the same.
func Missing() error {
	return New(NotFound, "Nothing was found at this address. It may have been deleted, or belong to a company that you are not in.")
}

// Within moves err's fields under a prefix, as in "issues[3].title".
func Within(prefix string, err error) error {
	if _, ours := errors.AsType[*Error](err); !ours {
		return err
	}
	var moved []error
	for _, f := range All(err) {
		inner := *f
		inner.Field = prefix
		if f.Field != "" {
			inner.Field += "." + f.Field
		}
		moved = append(moved, &inner)
	}
	return errors.Join(moved...)
}

// After puts a sentence before err's own.
func After(err error, format string, args ...any) error {
	f := *Of(err)
	f.Message = fmt.Sprintf(format, args...) + " " + f.Message
	return &f
}

// All returns every fault joined in err, or else the one that it amounts to.
func All(err error) []*Error {
	if err == nil {
		return nil
	}
	_, ours := errors.AsType[*Error](err)
	joined, ok := err.(interface{ Unwrap() []error })
	if !ok || !ours {
		return []*Error{Of(err)}
	}
	var all []*Error
	for _, part := range joined.Unwrap() {
		all = append(all, All(part)...)
	}
	return all
}

// Is reports whether err amounts to a fault with the given code.
func Is(err error, code Code) bool { return err != nil && Of(err).Code == code }
