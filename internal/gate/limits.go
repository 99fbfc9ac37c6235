package gate

import (
	"time"

	"docket/internal/words"
)

// The reasons of a limit.
const (
	AgentBusy        Reason = "agent_busy"
	CompanyBusy      Reason = "company_busy"
	AgentTickSpent   Reason = "agent_tick_spent"
	CompanyTickSpent Reason = "company_tick_spent"
)

// Starts counts the starts that were made in one tick. A tick is named by its beginning, in Unix milliseconds.
type Starts struct {
	Tick  int64
	Count int32
}

func (s Starts) in(tick int64) int32 {
	if s.Tick != tick {
		return 0 // unused allowance expires, and so does the count
	}
	return s.Count
}

func (s Snapshot) tick() int64 {
	length := s.Company.TickLength.Milliseconds()
	return s.Now.UnixMilli() / length * length
}

// NextTick is when the present tick ends.
func (s Snapshot) NextTick() time.Time { return time.UnixMilli(s.tick()).Add(s.Company.TickLength) }

// Idle reports whether the agent is not running, and has started nothing in this tick.
func (s Snapshot) Idle() bool { return s.Agent.Running == 0 && s.Agent.Starts.in(s.tick()) == 0 }

func agentRuns(s Snapshot) Decision {
	limit := s.Agent.ConcurrentRuns
	if s.Agent.Health.Probing() {
		limit = 1
	}
	if s.Agent.Running < limit {
		return room(limit - s.Agent.Running)
	}
	return closed(AgentBusy, s.Agent.Name+" is busy with "+words.Count(s.Agent.Running, "run"), time.Time{})
}

func companyRuns(s Snapshot) Decision {
	switch limit := s.Company.ConcurrentRuns; {
	case limit == nil:
		return room(Unlimited)
	case s.Company.Running < *limit:
		return room(*limit - s.Company.Running)
	default:
		return closed(CompanyBusy, "the company is at its cap of "+words.Count(*limit, "run")+" at once", time.Time{})
	}
}

func agentTick(s Snapshot) Decision {
	if left := s.Agent.IssuesPerTick - s.Agent.Starts.in(s.tick()); left > 0 {
		return room(left)
	}
	return closed(AgentTickSpent, s.Agent.Name+" has no starts left", s.NextTick())
}

func companyTick(s Snapshot) Decision {
	limit := s.Company.IssuesPerTick
	if limit == nil {
		return room(Unlimited)
	}
	if left := *limit - s.Company.Starts.in(s.tick()); left > 0 {
		return room(left)
	}
	return closed(CompanyTickSpent, "the company has no starts left", s.NextTick())
}

// Routine reports whether the reason is just the queue at work: an agent that is busy, or a tick that is spent.
func (r Reason) Routine() bool { return r == AgentBusy || r == AgentTickSpent || r == CompanyTickSpent }

// CompanyFull reports whether the reason is one of the company's caps.
func (r Reason) CompanyFull() bool { return r == CompanyBusy || r == CompanyTickSpent }
