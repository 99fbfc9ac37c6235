package queue

import (
	"context"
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
}

// contendedRetry is the wait after passing over rows that another claim held.
const contendedRetry = 10 * time.Millisecond

// Claim starts as many issues as the limits and the worker's slots allow, in fair order.
func (qu *Queue) Claim(ctx context.Context, worker Claimant) (Claimed, error) {
	return qu.attempt(ctx, claim{worker: &worker.WorkerID, slots: worker.Slots, lease: worker.Lease}, func(c *claim) error {
		if c.slots == 0 || len(c.busy) == 0 {
			return nil
		}
		return c.run(ctx, c.busy)
	})
}

// attempt promotes what is due, then makes the claim. Promotions are committed
// first: a row that one transaction updates twice has its foreign keys checked
// again, which would wait for anyone who holds its agent.
func (qu *Queue) attempt(ctx context.Context, blank claim, work func(*claim) error) (Claimed, error) {
	var c claim
	var promoted int64
	err := qu.store.Write(ctx, func(q *queries.Queries) error {
		c = blank
		overdue, err := c.survey(ctx, q)
		if err == nil && overdue {
			promoted, err = q.PromoteDue(ctx, queries.PromotionBatch)
		}
		if err != nil || promoted > 0 {
			return err
		}
		return work(&c)
	})
	if err != nil || promoted == 0 {
		return c.Claimed, err
	}

	err = qu.store.Write(ctx, func(q *queries.Queries) error {
		c = blank
		c.flooded = promoted == queries.PromotionBatch
		stillOverdue, err := c.survey(ctx, q)
		if err != nil {
			return err
		}
		if stillOverdue {
			c.Again = 0
		}
		return work(&c)
	})
	return c.Claimed, err
}

// survey begins the claim in a transaction, and reports whether a scheduled issue is due.
func (c *claim) survey(ctx context.Context, q *queries.Queries) (overdue bool, err error) {
	row, err := q.Survey(ctx, c.puller == nil)
	c.q, c.busy, c.Again = q, row.Companies, time.Duration(row.Seconds*float64(time.Second))
	return row.Overdue, err
}

// claim is the state of one claiming transaction, by a worker or by a pull agent.
type claim struct {
	Claimed
	q      *queries.Queries
	worker *uuid.UUID
	puller *uuid.UUID
	slots  int
	lease  time.Duration

	now       time.Time
	busy      []uuid.UUID // companies that have work
	flooded   bool        // more issues are due than one batch promotes
	companies map[uuid.UUID]*company
	agents    map[uuid.UUID]*agent
}

func (c *claim) againIn(d time.Duration) { c.Again = max(0, min(c.Again, d)) }

func (c *claim) run(ctx context.Context, companyIDs []uuid.UUID) error {
	contenders, err := c.gather(ctx, companyIDs)
	if err != nil {
		return err
	}
	round := order.NewRound(contenders, c.slots, c.now.UnixMicro())
	for planned := round.Plan(); len(planned) > 0; planned = round.Plan() {
		if err := c.fetch(ctx, planned); err != nil {
			return err
		}
		if err := c.start(ctx, round.Choose()); err != nil {
			return err
		}
	}
	if err := c.startSchedulers(ctx, round); err != nil {
		return err
	}
	return c.save(ctx)
}

// fetch locks the planned agents and the front of their lines.
func (c *claim) fetch(ctx context.Context, planned []*order.Agent) error {
	agents := make([]*agent, len(planned))
	for i, p := range planned {
		agents[i] = c.agents[p.ID]
	}
	if err := c.lockAgents(ctx, agents); err != nil {
		return err
	}
	requests := make([]lineRequest, 0, len(agents))
	for _, a := range agents {
		if !a.locked {
			continue
		}
		// One issue beyond its share shows whether an agent wants another turn.
		requests = append(requests, lineRequest{
			agent: a.ID, line: &a.Line, starts: min(a.Share+1, a.Room), hasPins: a.row.HasPins,
			cutoff: a.company.cutoff,
		})
	}
	return lineReader{q: c.q, lock: true}.fill(ctx, requests)
}

func (c *claim) lockAgents(ctx context.Context, agents []*agent) error {
	var ids []uuid.UUID
	for _, a := range agents {
		if !a.locked {
			ids = append(ids, a.ID)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	rows, err := c.q.LockAgents(ctx, ids)
	if len(rows) < len(ids) {
		c.againIn(contendedRetry)
	}
	for _, row := range rows {
		a := c.agents[row.AgentID]
		a.locked, a.details = true, row
		a.Line.Served = [order.Levels]int64{row.LowTurn, row.MediumTurn, row.HighTurn}
		a.Line.PassedOver = int(row.PassedOver)
	}
	return err
}
