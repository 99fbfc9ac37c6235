package queue

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/order"
	"docket/queries"
)

// start marks the chosen issues as in progress.
func (c *claim) start(ctx context.Context, chosen []order.Start) error {
	if len(chosen) == 0 {
		return nil
	}
	ids := make([]uuid.UUID, len(chosen))
	for i, start := range chosen {
		ids[i] = start.Pick.ID
	}
	issues, err := c.q.StartIssues(ctx, ids)
	if err != nil {
		return err
	}
	if len(issues) != len(ids) {
		return fmt.Errorf("only %d of %d locked issues could be started", len(issues), len(ids))
	}
	comments, err := c.q.CommentsOf(ctx, ids)
	if err != nil {
		return err
	}

	first := len(c.Starts)
	places := make(map[uuid.UUID]int, len(chosen))
	c.Starts = slices.Grow(c.Starts, len(chosen))
	for i, start := range chosen {
		places[start.Pick.ID] = first + i
		c.open(c.agents[start.Agent.ID])
	}
	for i, issue := range issues {
		start := &c.Starts[places[issue.ID]]
		start.Issue, start.Attempt = &issues[i], issue.Attempts
	}
	for _, comment := range comments {
		start := &c.Starts[places[comment.IssueID]]
		start.Comments = append(start.Comments, comment)
	}
	return nil
}

// startSchedulers gives what the issues left over to idle agents that run on every tick.
func (c *claim) startSchedulers(ctx context.Context, round *order.Round) error {
	var idle []*agent
	for _, a := range c.agents {
		if c.mine(a) && a.row.RunEveryTick && a.row.Head == "" && a.row.Running == 0 && a.tickStarts == 0 {
			idle = append(idle, a)
		}
	}
	if err := c.lockAgents(ctx, idle); err != nil {
		return err
	}
	slices.SortFunc(idle, func(a, b *agent) int { return cmp.Compare(a.LastTurn, b.LastTurn) })
	for _, a := range idle {
		if !a.locked {
			continue
		}
		if turn, ok := round.Spare(&a.company.Company); ok {
			a.LastTurn = turn
			c.open(a)
		}
	}
	return nil
}

// open adds a run for the agent, and counts it against the tick.
func (c *claim) open(a *agent) {
	a.tickStarts++
	a.company.tickStarts++
	a.started, a.company.started = true, true
	id := uuid.Must(uuid.NewV7())
	c.Starts = append(c.Starts, Start{
		RunID: id, CompanyID: a.row.CompanyID, AgentID: a.ID, Attempt: 1, Token: access.NewRunToken(id),
		Adapter: a.row.AdapterType, Config: a.details.AdapterConfig, Timeout: seconds(a.details.TimeoutSeconds),
	})
	if c.puller != nil {
		c.lease = seconds(min(a.details.LeaseSeconds, a.details.TimeoutSeconds))
	}
}

func seconds(n int32) time.Duration { return time.Duration(n) * time.Second }

// save writes the runs, and what agents and companies must remember.
func (c *claim) save(ctx context.Context) error {
	if len(c.Starts) == 0 {
		return nil
	}
	return c.q.Together(ctx, func(q *queries.Queries) {
		_ = q.InsertRuns(ctx, c.runs())
		_ = q.SaveAgentStates(ctx, c.agentStates())
		for id, co := range c.companies {
			if co.started {
				_ = q.SaveCompanyState(ctx, queries.SaveCompanyStateParams{
					CompanyID: id, Tick: co.tick, TickStarts: co.tickStarts, LastTurn: co.LastTurn, Jumps: int32(co.Jumps),
				})
			}
		}
	})
}

func (c *claim) runs() queries.InsertRunsParams {
	runs := queries.InsertRunsParams{WorkerID: c.worker, StartedAt: c.now, LeaseExpiresAt: c.now.Add(c.lease)}
	noIssue := &queries.Issue{ReadyAt: c.now}
	for _, start := range c.Starts {
		issue := cmp.Or(start.Issue, noIssue)
		runs.IDs = append(runs.IDs, start.RunID)
		runs.CompanyIDs = append(runs.CompanyIDs, start.CompanyID)
		runs.AgentIDs = append(runs.AgentIDs, start.AgentID)
		runs.IssueIDs = append(runs.IssueIDs, issue.ID)
		runs.ReadyAts = append(runs.ReadyAts, issue.ReadyAt)
		runs.DeadlineAts = append(runs.DeadlineAts, c.now.Add(start.Timeout))
		runs.Attempts = append(runs.Attempts, start.Attempt)
		runs.Priorities = append(runs.Priorities, string(issue.Priority))
		runs.AdapterTypes = append(runs.AdapterTypes, string(start.Adapter))
		runs.TokenHashes = append(runs.TokenHashes, access.Hash(start.Token))
	}
	return runs
}

func (c *claim) agentStates() (states queries.SaveAgentStatesParams) {
	for _, a := range c.agents {
		if !a.started {
			continue
		}
		states.AgentIDs = append(states.AgentIDs, a.ID)
		states.Ticks = append(states.Ticks, a.company.tick)
		states.TickStarts = append(states.TickStarts, a.tickStarts)
		states.LastTurns = append(states.LastTurns, a.LastTurn)
		states.LowTurns = append(states.LowTurns, a.Line.Served[order.Low])
		states.MediumTurns = append(states.MediumTurns, a.Line.Served[order.Medium])
		states.HighTurns = append(states.HighTurns, a.Line.Served[order.High])
		states.PassedOver = append(states.PassedOver, int32(a.Line.PassedOver))
	}
	return states
}
