package queue

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/google/uuid"

	"docket/internal/order"
	"docket/queries"
)

// company is a locked company in a claim.
type company struct {
	order.Company
	settings   queries.Company
	tick       int64
	tickStarts int32
	untilTick  time.Duration
	cutoff     time.Time // see lineRequest
	started    bool
}

// agent is an agent that may start something in a claim.
type agent struct {
	order.Agent
	row        queries.CandidatesRow
	company    *company
	tickStarts int32
	started    bool

	locked  bool
	details queries.LockAgentsRow
}

// gather works out what room the locked companies and their agents have.
func (c *claim) gather(ctx context.Context) ([]*order.Company, error) {
	c.companies = make(map[uuid.UUID]*company, len(c.busy))
	var contenders []*order.Company
	var open []uuid.UUID
	onlyAgent := c.puller
	for _, row := range c.busy {
		if !row.Locked {
			c.passedOver = &row.Company.ID
			c.againIn(heldRetry)
			continue
		}
		co, err := c.admitCompany(ctx, row)
		if err != nil {
			return nil, err
		}
		if c.companies[co.settings.ID] = co; co.Room <= 0 {
			continue
		}
		if co.capped() {
			onlyAgent = nil
		}
		contenders, open = append(contenders, &co.Company), append(open, co.settings.ID)
	}
	if len(open) == 0 {
		return nil, nil
	}

	candidates, err := c.q.Candidates(ctx, open, onlyAgent, c.flooded)
	if err != nil {
		return nil, err
	}
	c.agents = make(map[uuid.UUID]*agent, len(candidates))
	for _, row := range candidates {
		c.admitAgent(row)
	}
	return contenders, c.yield(ctx)
}

func (co *company) capped() bool {
	return co.settings.CompanyIssuesPerTick != nil || co.settings.CompanyConcurrentRuns != nil
}

func (c *claim) admitCompany(ctx context.Context, row queries.LockBusyCompaniesRow) (*company, error) {
	interval := int64(row.Company.TickIntervalMS)
	co := &company{
		Company:  order.Company{Room: math.MaxInt32, LastTurn: row.LastTurn, Jumps: int(row.Jumps)},
		settings: row.Company,
		tick:     c.now.UnixMilli() / interval * interval,
	}
	co.untilTick = time.UnixMilli(co.tick + interval).Sub(c.now)
	if row.MayStarve {
		co.cutoff = starvationCutoff(row.Company, c.now)
	}
	if row.Tick == co.tick {
		co.tickStarts = row.TickStarts
	}
	if limit := co.settings.CompanyIssuesPerTick; limit != nil {
		co.Room = int(*limit - co.tickStarts)
		c.againIn(co.untilTick)
	}
	if limit := co.settings.CompanyConcurrentRuns; limit != nil {
		running, err := c.q.CompanyRunning(ctx, co.settings.ID)
		if err != nil {
			return nil, err
		}
		co.Room = min(co.Room, int(*limit)-int(running))
	}
	return co, nil
}

func (c *claim) admitAgent(row queries.CandidatesRow) {
	co := c.companies[row.CompanyID]
	a := &agent{row: row, company: co}
	if row.Tick == co.tick {
		a.tickStarts = row.TickStarts
	}
	allowance := issuesPerTick(co.settings, row.MaxIssuesPerTick) - a.tickStarts
	places := row.MaxConcurrentRuns - row.Running
	probing := row.Failures >= failuresBeforeRest
	if probing {
		places = 1 - row.Running
	}
	if allowance < places || row.RunEveryTick {
		c.againIn(co.untilTick)
	}
	a.Agent = order.Agent{
		ID: row.ID, Room: int(min(allowance, places)), LastTurn: row.LastTurn, Line: order.Line{Probing: probing},
		Urgent: row.HasPins || row.Head == string(queries.PriorityCritical),
	}
	if a.Room <= 0 {
		return
	}
	c.agents[a.ID] = a
	// Someone else's agent matters only where it shares a cap with ours.
	rival := co.capped() && (row.AdapterType != queries.AdapterTypePull || row.Asking)
	if row.Head != "" && (c.mine(a) || rival) {
		co.Agents = append(co.Agents, &a.Agent)
	}
}

func issuesPerTick(company queries.Company, own *int32) int32 {
	if own != nil {
		return *own
	}
	return company.MaxIssuesPerTick
}

// mine reports whether this claim is the one that starts the agent.
func (c *claim) mine(a *agent) bool {
	if c.puller != nil {
		return a.ID == *c.puller
	}
	return a.row.AdapterType != queries.AdapterTypePull
}

// yield keeps the turns under a company's cap fair between workers and pull agents.
func (c *claim) yield(ctx context.Context) error {
	for _, co := range c.companies {
		if !co.capped() {
			continue
		}
		// Room kept for an agent that cannot start would go to waste.
		workersFree := c.puller == nil
		if c.puller != nil {
			var err error
			if workersFree, err = c.q.AnyFreeSlot(ctx); err != nil {
				return err
			}
		}
		var rivals []lineRequest
		for _, rival := range co.Agents {
			if a := c.agents[rival.ID]; !c.mine(a) && (workersFree || a.row.AdapterType == queries.AdapterTypePull) {
				rivals = append(rivals, lineRequest{agent: a.ID, line: &a.Line, starts: 1, hasPins: a.row.HasPins})
			}
		}
		if err := (lineReader{q: c.q, lock: true}).fill(ctx, rivals); err != nil {
			return err
		}
		elsewhere := func(a *order.Agent) bool { return !c.mine(c.agents[a.ID]) }
		co.Agents = slices.DeleteFunc(co.Agents, func(a *order.Agent) bool { return elsewhere(a) && a.Line.Empty() })
		co.Yield(elsewhere)
	}
	return nil
}
