package queue

import (
	"context"
	"time"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/agents"
	"docket/internal/companies"
	"docket/internal/issues"
	"docket/internal/order"
	"docket/queries"
)

// MaxPosition is how far down a line positions are worked out.
const MaxPosition = 1000

// Upcoming is an issue in an agent's line.
type Upcoming struct {
	issues.Heading
	Position int
	Reason   order.Reason
	// Estimate is when it should start, or nil if there is nothing to go on.
	Estimate *time.Time
}

// UpNext returns the agent's next issues, in the order in which they will
// start if nothing changes.
func (qu *Queue) UpNext(ctx context.Context, actor access.Actor, agentID uuid.UUID, limit int) ([]Upcoming, error) {
	return queries.ReadNow(ctx, qu.store, func(q *queries.Queries) ([]Upcoming, error) {
		view, err := lookAt(ctx, q, actor, agentID)
		if err != nil {
			return nil, err
		}
		picks, err := view.replay(ctx, q, limit)
		if err != nil {
			return nil, err
		}
		ids := make([]uuid.UUID, len(picks))
		for i, pick := range picks {
			ids[i] = pick.ID
		}
		headings, err := issues.HeadingsByID(ctx, q, ids)
		upcoming := make([]Upcoming, len(headings))
		for i, heading := range headings {
			upcoming[i] = Upcoming{heading, i + 1, picks[i].Reason, view.estimate(i)}
		}
		return upcoming, err
	})
}

// outlook is what bears on when an agent's issues start.
type outlook struct {
	agent   agents.Agent
	company companies.Company
	pace    queries.AgentPaceRow
}

func lookAt(ctx context.Context, q *queries.Queries, actor access.Actor, agentID uuid.UUID) (view outlook, err error) {
	if view.agent, err = agents.Find(ctx, q, actor, access.Read, agentID); err != nil {
		return view, err
	}
	if view.company, err = companies.Find(ctx, q, actor, access.Read, view.agent.CompanyID); err != nil {
		return view, err
	}
	view.pace, err = q.AgentPace(ctx, agentID)
	return view, err
}

// replay runs the claim's own choice on a snapshot.
func (o outlook) replay(ctx context.Context, q *queries.Queries, n int) ([]order.Pick, error) {
	state := o.agent.State
	line := order.Line{
		Served:     [order.Levels]int64{state.LowTurn, state.MediumTurn, state.HighTurn},
		PassedOver: int(state.PassedOver),
		Probing:    state.Failures >= failuresBeforeRest,
	}
	err := lineReader{q: q}.fill(ctx, []lineRequest{{
		agent: o.agent.ID, line: &line, starts: n, hasPins: true, cutoff: starvationCutoff(o.company.Company, o.agent.Now),
	}})
	return line.Replay(n), err
}

// estimate is when the issue with so many ahead of it should start, by the
// agent's recent run times and its limits.
func (o outlook) estimate(ahead int) *time.Time {
	from, ok := o.awakeAt()
	if !ok || o.pace.MeanRunSeconds == 0 {
		return nil
	}
	places, perTick := o.agent.MaxConcurrentRuns, issuesPerTick(o.company.Company, o.agent.MaxIssuesPerTick)
	if limit := o.company.CompanyConcurrentRuns; limit != nil {
		places = min(places, *limit)
	}
	if limit := o.company.CompanyIssuesPerTick; limit != nil {
		perTick = min(perTick, *limit)
	}
	waves := (ahead + int(o.pace.Running)) / int(places)
	byRuns := float64(waves)*o.pace.MeanRunSeconds - min(o.pace.OldestRunSeconds, o.pace.MeanRunSeconds)

	interval, spent := int64(o.company.TickIntervalMS), 0
	tick := from.UnixMilli() / interval * interval
	if o.agent.State.Tick == tick {
		spent = int(o.agent.State.TickStarts)
	}
	byTicks := time.UnixMilli(tick + int64((ahead+spent)/int(perTick))*interval).Sub(from)
	return new(from.Add(max(time.Duration(byRuns*float64(time.Second)), byTicks, 0)))
}

// awakeAt is when no pause or rest holds the agent back any more, if that is known.
func (o outlook) awakeAt() (time.Time, bool) {
	at := o.agent.Now
	for _, pause := range []companies.Pause{o.company.Pause, o.agent.Pause(), o.agent.Rest()} {
		if pause.On && pause.Until == nil {
			return at, false
		} else if pause.On && pause.Until.After(at) {
			at = *pause.Until
		}
	}
	return at, true
}
