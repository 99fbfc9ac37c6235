package gate

import "time"

// The reasons of a pause.
const (
	CompanyPaused Reason = "company_paused"
	AgentPaused   Reason = "agent_paused"
)

// Pause is a stop on starting work. A nil Until lasts until someone resumes.
type Pause struct {
	On    bool
	Until *time.Time
}

// At returns the pause as it stands at the given time: one that has run out is off.
func (p Pause) At(now time.Time) Pause {
	if !p.On || p.Until != nil && !p.Until.After(now) {
		return Pause{}
	}
	return p
}

func (p Pause) end() time.Time {
	if p.Until == nil {
		return time.Time{}
	}
	return *p.Until
}

func companyPause(s Snapshot) Decision {
	if pause := s.Company.Pause.At(s.Now); pause.On {
		return closed(CompanyPaused, "the company is paused", pause.end())
	}
	return room(Unlimited)
}

func agentPause(s Snapshot) Decision {
	if pause := s.Agent.Pause.At(s.Now); pause.On {
		return closed(AgentPaused, s.Agent.Name+" is paused", pause.end())
	}
	return room(Unlimited)
}
