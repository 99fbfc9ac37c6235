package companies

import (
	"time"

	"docket/internal/events"
	"docket/internal/fault"
	"docket/internal/gate"
)

// CheckPause refuses a pause, of a company or of an agent, that would be over already.
func CheckPause(field string, pause gate.Pause, now time.Time) error {
	if pause.On && !pause.At(now).On {
		return fault.Field(field, "That time has passed. Give a later one, or none to pause until someone resumes.")
	}
	return nil
}

// PauseEvent is the event of setting a pause on the named thing.
func PauseEvent(subject string, pause gate.Pause) events.Event {
	if !pause.On {
		return events.Event{Kind: events.Resumed, Subject: subject}
	}
	return events.Event{Kind: events.Paused, Subject: subject, New: events.Time(pause.Until)}
}
