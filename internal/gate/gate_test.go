package gate_test

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"docket/internal/fixture"
	"docket/internal/gate"
)

func TestMain(m *testing.M) {
	fixture.Seed()
	m.Run()
}

var noon = fixture.Time("2027-03-01T12:00:00Z")

// free is a snapshot in which the agent has room for two starts.
func free() gate.Snapshot {
	return gate.Snapshot{
		Now:     noon,
		Company: &gate.Company{TickLength: time.Second},
		Agent:   &gate.Agent{Name: "bot", RunsCommands: true, IssuesPerTick: 2, ConcurrentRuns: 3},
		Workers: gate.Workers{Present: true, FreeSlot: true, MayRunCommands: true},
	}
}

func TestEachReasonToWait(t *testing.T) {
	var never time.Time
	later, nextTick := noon.Add(time.Hour), noon.Add(time.Second)
	fixture.Equal(t, gate.Decide(free()).Room, 2)
	for reason, c := range map[gate.Reason]struct {
		cause func(*gate.Snapshot)
		until time.Time
	}{
		gate.CompanyPaused:    {func(s *gate.Snapshot) { s.Company.Pause = gate.Pause{On: true, Until: &later} }, later},
		gate.AgentPaused:      {func(s *gate.Snapshot) { s.Agent.Pause.On = true }, never},
		gate.RateLimited:      {func(s *gate.Snapshot) { s.Agent.Health = gate.Health{RestingUntil: &later, RateLimited: true} }, later},
		gate.Failing:          {func(s *gate.Snapshot) { s.Agent.Health = gate.Health{RestingUntil: &later, Failures: 5} }, later},
		gate.AgentBusy:        {func(s *gate.Snapshot) { s.Agent.Running = 3 }, never},
		gate.CompanyBusy:      {func(s *gate.Snapshot) { s.Company.ConcurrentRuns, s.Company.Running = new(int32(1)), 1 }, never},
		gate.AgentTickSpent:   {func(s *gate.Snapshot) { s.Agent.IssuesPerTick = 1; s.CountStart() }, nextTick},
		gate.CompanyTickSpent: {func(s *gate.Snapshot) { s.Company.IssuesPerTick = new(int32(1)); s.CountStart() }, nextTick},
		gate.NoWorker:         {func(s *gate.Snapshot) { s.Workers = gate.Workers{} }, never},
		gate.NoSlot:           {func(s *gate.Snapshot) { s.Workers.FreeSlot = false }, never},
		gate.Unconfined:       {func(s *gate.Snapshot) { s.Workers.MayRunCommands = false }, never},
		gate.NotAsking:        {func(s *gate.Snapshot) { s.Agent.Pulls = true }, never},
	} {
		t.Run(string(reason), func(t *testing.T) {
			s := free()
			c.cause(&s)
			decision := gate.Decide(s)
			fixture.Equal(t, decision.Reason, reason)
			fixture.Equal(t, decision.Room, 0)
			fixture.Equal(t, decision.Until.UTC(), c.until)
			if !c.until.IsZero() {
				s.Now = c.until
				fixture.True(t, gate.Decide(s).Open(), "the wait ends when it said it would")
			}
		})
	}
}

func TestRoomIsExactlyTheStartsThatFit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limit, s := rapid.Int32Range(1, 9), free()
		s.Agent.IssuesPerTick = limit.Draw(t, "per tick")
		s.Agent.ConcurrentRuns = limit.Draw(t, "at once")
		s.Company.IssuesPerTick = rapid.Ptr(limit, true).Draw(t, "company per tick")
		s.Company.ConcurrentRuns = rapid.Ptr(limit, true).Draw(t, "company at once")
		room, started := gate.Decide(s).Room, 0
		for ; gate.Decide(s).Open(); started++ {
			s.CountStart()
		}
		fixture.Equal(t, started, room)
	})
}
