package queue

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"docket/internal/gate"
	"docket/internal/order"
	"docket/queries"
)

// askingFor is how long after its last request a pull agent still counts as asking.
const askingFor = 2 * time.Minute

// outlook is an agent's near future. It asks the gate and replays the order as
// a claim would, on one snapshot and without locking anything.
type outlook struct {
	agent   *agent
	workers workerFacts
}

func readOutlooks(ctx context.Context, q *queries.Queries, ids []uuid.UUID) ([]outlook, error) {
	agents, err := readAgents(ctx, q, ids)
	if err != nil {
		return nil, err
	}
	workers, err := q.WorkerFacts(ctx)
	outlooks := make([]outlook, len(agents))
	for i, a := range agents {
		// A pull agent that is at work will ask again when it has finished.
		a.facts.Asking = a.facts.Running > 0 || a.company.within(askingFor, a.polledAt)
		outlooks[i] = outlook{agent: a, workers: workers}
	}
	return outlooks, err
}

func readOutlook(ctx context.Context, q *queries.Queries, id uuid.UUID) (outlook, error) {
	outlooks, err := readOutlooks(ctx, q, []uuid.UUID{id})
	if err != nil {
		return outlook{}, err
	}
	if len(outlooks) == 0 {
		return outlook{}, pgx.ErrNoRows
	}
	return outlooks[0], nil
}

func (o outlook) now() time.Time { return o.agent.company.now }

func (o outlook) decision() gate.Decision { return gate.Decide(o.agent.snapshot(o.workers)) }

// nextIssues returns the agent's next n issues, as if nothing arrived or failed meanwhile.
func (o outlook) nextIssues(ctx context.Context, q *queries.Queries, n int) ([]order.Pick, error) {
	row, err := q.GetAgent(ctx, o.agent.id)
	if err != nil {
		return nil, err
	}
	line, state := o.agent.turns.Line, row.AgentState
	remember(&line, state.LowTurn, state.MediumTurn, state.HighTurn, state.PassedOver)
	request := lineRequest{agent: o.agent.id, line: &line, starts: n, hasPins: o.agent.hasPins, starvingBefore: o.agent.company.starvingBefore}
	err = lineReader{q: q}.fill(ctx, []lineRequest{request})
	return line.Replay(n), err
}

// startTimes estimates when the agent's next n issues start. It returns fewer,
// or none, if it has no runs to go by or the agent waits for a person.
func (o outlook) startTimes(ctx context.Context, q *queries.Queries, n int) ([]time.Time, error) {
	mean, err := q.MeanRunSeconds(ctx, o.agent.id)
	if err != nil || mean == 0 {
		return nil, err
	}
	starts, err := q.UnfinishedRunStarts(ctx, o.agent.id)
	if err != nil {
		return nil, err
	}
	ends := make([]time.Time, len(starts))
	for i, start := range starts {
		ends[i] = start.Add(seconds(mean))
	}
	slices.SortFunc(ends, time.Time.Compare)
	return o.simulate(ends, seconds(mean), n), nil
}

// simulate steps through time, asking the gate at each step. The runs under way end at the given times, soonest first.
func (o outlook) simulate(ends []time.Time, runTime time.Duration, n int) []time.Time {
	s := o.agent.snapshot(o.workers)
	agent, company := *s.Agent, *s.Company
	s.Agent, s.Company = &agent, &company
	// How long other agents keep the company's room and the workers' slots is not known here.
	company.Running = agent.Running
	s.Workers.FreeSlot = true

	var starts []time.Time
	for len(starts) < n {
		switch decision := gate.Decide(s); {
		case decision.Open():
			starts = append(starts, s.Now)
			ends = append(ends, s.Now.Add(runTime))
			s.CountStart()
		case !decision.Until.IsZero():
			s.Now = decision.Until
		case len(ends) > 0:
			if ends[0].After(s.Now) {
				s.Now = ends[0]
			}
			ends = ends[1:]
			s.CountEnd()
		default:
			return starts
		}
	}
	return starts
}
