package queue

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"docket/internal/order"
	"docket/queries"
)

// probeWindow is how far down its line a failing agent looks for its least-failed issue.
const probeWindow = 200

// lineRequest asks for as much of an agent's line as its next starts can reach.
type lineRequest struct {
	agent   uuid.UUID
	line    *order.Line
	starts  int
	hasPins bool
	// cutoff is when a starving issue became ready at the latest. Zero if none can be starving.
	cutoff time.Time
}

func starvationCutoff(company queries.Company, now time.Time) time.Time {
	if company.StarvationAfterSeconds == nil {
		return time.Time{}
	}
	return now.Add(-time.Duration(*company.StarvationAfterSeconds) * time.Second)
}

// lineReader fills lines, for a claim with their issues locked, or else for a look.
type lineReader struct {
	q    *queries.Queries
	lock bool
	// first, if set, goes at the front of the first round trip.
	first func(*queries.Queries)
}

type lineRow = queries.LockLinesRow

// fill takes the same few statements however many lines are asked for.
func (r lineReader) fill(ctx context.Context, requests []lineRequest) error {
	byAgent := make(map[uuid.UUID]lineRequest, len(requests))
	var fronts, pins, turns ranges
	for _, request := range requests {
		byAgent[request.agent] = request
		request.line.Clear()
		if request.hasPins {
			pins.add(request.agent, order.Critical, request.starts)
		}
		if request.line.Probing {
			request.starts = max(request.starts, probeWindow)
		}
		fronts.add(request.agent, order.Critical, request.starts)
	}
	if err := r.q.Together(ctx, func(q *queries.Queries) {
		if r.first != nil {
			r.first(q)
		}
		together := lineReader{q: q, lock: r.lock}
		pinned, _ := together.pins(ctx, pins)
		front, _ := together.issues(ctx, fronts)
		place(byAgent, pinned)
		place(byAgent, front)
	}); err != nil {
		return err
	}

	starving, err := r.starving(ctx, requests)
	if err != nil {
		return err
	}
	for _, row := range starving {
		request, level := byAgent[row.AgentID], levelOf(row.Priority)
		request.line.Starving[level] = int(row.N)
		// One more than can start shows whether the level still starves afterwards.
		if need := order.StarvationTurns(request.starts) + 1; len(request.line.Issues[level]) < need {
			turns.add(row.AgentID, level, need)
		}
	}
	rows, err := r.issues(ctx, turns)
	placeNew(byAgent, rows)
	return err
}

func place(byAgent map[uuid.UUID]lineRequest, rows []lineRow) {
	for _, row := range rows {
		request := byAgent[*row.AssignedAgentID]
		issue := order.Issue{
			ID: row.ID, Level: levelOf(row.Priority), ReadyAt: row.ReadyAt,
			Starving: row.ReadyAt.Before(request.cutoff), Failures: int(row.Attempts),
		}
		if row.PinnedAt != nil {
			request.line.Pins = append(request.line.Pins, issue)
		} else {
			request.line.Issues[issue.Level] = append(request.line.Issues[issue.Level], issue)
		}
	}
}

// placeNew places the rows that no earlier fetch brought.
func placeNew(byAgent map[uuid.UUID]lineRequest, rows []lineRow) {
	for i, row := range rows {
		known := byAgent[*row.AssignedAgentID].line.Issues[levelOf(row.Priority)]
		if !slices.ContainsFunc(known, func(issue order.Issue) bool { return issue.ID == row.ID }) {
			place(byAgent, rows[i:i+1])
		}
	}
}

// starving counts the starving issues of each level below a line's head.
func (r lineReader) starving(ctx context.Context, requests []lineRequest) ([]queries.CountStarvingRow, error) {
	var below ranges
	var cutoffs []time.Time
	for _, request := range requests {
		underHead := false
		for level := order.Critical; level >= order.Low && !request.cutoff.IsZero(); level-- {
			if underHead {
				below.add(request.agent, level, order.StarvationTurns(request.starts)+1)
				cutoffs = append(cutoffs, request.cutoff)
			}
			underHead = underHead || len(request.line.Issues[level]) > 0
		}
	}
	if len(cutoffs) == 0 {
		return nil, nil
	}
	return r.q.CountStarving(ctx, queries.CountStarvingParams{AgentIDs: below.agents, Levels: below.levels, Cutoffs: cutoffs, Counts: below.counts})
}

func (r lineReader) issues(ctx context.Context, want ranges) ([]lineRow, error) {
	switch {
	case len(want.agents) == 0:
		return nil, nil
	case r.lock:
		return r.q.LockLines(ctx, want.agents, want.levels, want.counts)
	default:
		return asLineRows(r.q.PeekLines(ctx, want.agents, want.levels, want.counts))
	}
}

func (r lineReader) pins(ctx context.Context, want ranges) ([]lineRow, error) {
	switch {
	case len(want.agents) == 0:
		return nil, nil
	case r.lock:
		return asLineRows(r.q.LockPins(ctx, want.agents, want.counts))
	default:
		return asLineRows(r.q.PeekPins(ctx, want.agents, want.counts))
	}
}

func asLineRows[R queries.PeekLinesRow | queries.LockPinsRow | queries.PeekPinsRow](rows []R, err error) ([]lineRow, error) {
	converted := make([]lineRow, len(rows))
	for i, row := range rows {
		converted[i] = lineRow(row)
	}
	return converted, err
}

// ranges is a list of (agent, level, count), by column as the queries take it.
type ranges struct {
	agents []uuid.UUID
	levels []string
	counts []int32
}

func (r *ranges) add(agent uuid.UUID, level order.Level, count int) {
	r.agents = append(r.agents, agent)
	r.levels = append(r.levels, string(priorities[level]))
	r.counts = append(r.counts, int32(count))
}
