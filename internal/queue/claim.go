package queue

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"docket/internal/order"
	"docket/queries"
)

// Claimant is a worker that wants work.
type Claimant struct {
	WorkerID uuid.UUID
	Slots    int
	Lease    time.Duration
}

func (w Claimant) claim() claim { return claim{worker: &w.WorkerID, slots: w.Slots, lease: w.Lease} }

// Start is a run that has been claimed, with all that is needed to carry it out.
type Start struct {
	RunID, CompanyID, AgentID uuid.UUID

	Adapter queries.AdapterType
	Config  []byte
	Timeout time.Duration
	Token   string

	Attempt  int32
	Issue    *queries.Issue // nil on a scheduler agent's tick
	Comments []queries.Comment
}

// Claimed is the result of a claim.
type Claimed struct {
	Starts []Start
	// Again is the soonest that more could start with nothing else happening.
	Again time.Duration

	passedOver *uuid.UUID // a company that another claim held
}

// heldRetry is the wait after passing over rows that another transaction held.
const heldRetry = 10 * time.Millisecond

// Claim starts as many issues as the limits and the worker's slots allow, in fair order.
func (qu *Queue) Claim(ctx context.Context, worker Claimant) (Claimed, error) {
	return qu.attempt(ctx, worker.claim(), (*claim).run)
}

// attempt promotes what is due, then makes the claim. Promotions are committed
// first: a row that one transaction updates twice has its foreign keys checked
// again, which would wait for anyone who holds its agent.
func (qu *Queue) attempt(ctx context.Context, blank claim, work func(*claim, context.Context) error) (Claimed, error) {
	var c claim
	var promoted int64
	err := qu.store.Write(ctx, func(q *queries.Queries) error {
		c = blank
		overdue, err := c.begin(ctx, q)
		if err == nil && overdue {
			promoted, err = q.PromoteDue(ctx, queries.PromotionBatch)
		}
		if err != nil || promoted > 0 {
			return err
		}
		return work(&c, ctx)
	})
	if err != nil || promoted == 0 {
		return c.Claimed, err
	}

	err = qu.store.Write(ctx, func(q *queries.Queries) error {
		c = blank
		c.flooded = promoted == queries.PromotionBatch
		stillOverdue, err := c.begin(ctx, q)
		if err != nil {
			return err
		}
		if stillOverdue {
			c.Again = 0
		}
		return work(&c, ctx)
	})
	return c.Claimed, err
}

// claim is the state of one claiming transaction, by a worker or by a pull agent.
// It usually takes four round trips: companies, agents, lines and the save.
type claim struct {
	Claimed
	q      *queries.Queries
	worker *uuid.UUID
	puller *uuid.UUID
	slots  int
	lease  time.Duration

	await    *uuid.UUID // the company to wait for, before passing over any others
	patience time.Duration

	now       time.Time
	busy      []queries.LockBusyCompaniesRow
	flooded   bool // more issues are due than one batch promotes
	companies map[uuid.UUID]*company
	agents    map[uuid.UUID]*agent
	unsaved   queries.InsertRunsParams // of the last few starts
}

// begin reports whether a scheduled issue is due, and locks the companies for a worker.
func (c *claim) begin(ctx context.Context, q *queries.Queries) (overdue bool, err error) {
	var due queries.NextDueRow
	locks := c.puller == nil && c.slots > 0
	err = q.Together(ctx, func(q *queries.Queries) {
		if locks && c.await != nil {
			_ = q.LimitLockWaits(ctx, c.patience.Milliseconds())
			_ = q.AwaitCompany(ctx, *c.await)
		}
		if due, _ = q.NextDue(ctx); locks {
			c.lockCompanies(ctx, q, nil)
		}
	})
	c.q, c.Again = q, time.Duration(due.Seconds*float64(time.Second))
	return due.Overdue, err
}

// lockCompanies is part of a round trip. Read after the locks, the time never
// lies in a tick that another claim has left.
func (c *claim) lockCompanies(ctx context.Context, together *queries.Queries, only *uuid.UUID) {
	c.busy, _ = together.LockBusyCompanies(ctx, only)
	c.now, _ = together.Now(ctx)
}

func (c *claim) againIn(d time.Duration) { c.Again = max(0, min(c.Again, d)) }

// run starts what it can in the locked companies. If it starts anything, it commits.
func (c *claim) run(ctx context.Context) error {
	contenders, err := c.gather(ctx)
	if err != nil {
		return err
	}
	round := order.NewRound(contenders, c.slots, c.now.UnixMicro())
	for planned := round.Plan(); len(planned) > 0; planned = round.Plan() {
		// What was chosen so far must leave the lines before they are read again.
		if err := c.save(ctx, false); err != nil {
			return err
		}
		if err := c.fetch(ctx, planned); err != nil {
			return err
		}
		chosen := round.Choose()
		c.Starts = slices.Grow(c.Starts, len(chosen))
		for _, start := range chosen {
			c.open(c.agents[start.Agent.ID], &start.Pick.Issue)
		}
	}
	if err := c.startSchedulers(ctx, round); err != nil {
		return err
	}
	return c.save(ctx, len(c.Starts) > 0)
}

// fetch locks the planned agents and the front of their lines.
func (c *claim) fetch(ctx context.Context, planned []*order.Agent) error {
	agents, requests := make([]*agent, len(planned)), make([]lineRequest, len(planned))
	for i, p := range planned {
		a := c.agents[p.ID]
		// One issue beyond its share shows whether an agent wants another turn.
		agents[i], requests[i] = a, lineRequest{
			agent: a.ID, line: &a.Line, starts: min(a.Share+1, a.Room), hasPins: a.row.HasPins, cutoff: a.company.cutoff,
		}
	}
	if err := (lineReader{q: c.q, lock: true, first: c.lockAgents(ctx, agents)}).fill(ctx, requests); err != nil {
		return err
	}
	for _, a := range agents {
		if !a.locked {
			a.Line.Clear()
			c.againIn(heldRetry)
		}
	}
	return nil
}

// lockAgents returns the part of a round trip that locks the agents, or as many as it can.
func (c *claim) lockAgents(ctx context.Context, agents []*agent) func(*queries.Queries) {
	var ids []uuid.UUID
	for _, a := range agents {
		if !a.locked {
			ids = append(ids, a.ID)
		}
	}
	return func(together *queries.Queries) {
		if len(ids) == 0 {
			return
		}
		rows, _ := together.LockAgents(ctx, ids)
		for _, row := range rows {
			a := c.agents[row.AgentID]
			a.locked, a.details = true, row
			a.Line.Served = [order.Levels]int64{row.LowTurn, row.MediumTurn, row.HighTurn}
			a.Line.PassedOver = int(row.PassedOver)
		}
	}
}
