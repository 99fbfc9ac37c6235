package queue

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/order"
	"docket/queries"
)

// startSchedulers gives what the issues left over to idle agents that run on every tick.
func (c *claim) startSchedulers(ctx context.Context, round *order.Round) error {
	var idle []*agent
	for _, a := range c.agents {
		if c.mine(a) && a.row.RunEveryTick && a.row.Head == "" && a.row.Running == 0 && a.tickStarts == 0 {
			idle = append(idle, a)
		}
	}
	if err := c.q.Together(ctx, c.lockAgents(ctx, idle)); err != nil {
		return err
	}
	slices.SortFunc(idle, func(a, b *agent) int { return cmp.Compare(a.LastTurn, b.LastTurn) })
	for _, a := range idle {
		if !a.locked {
			c.againIn(heldRetry)
			continue
		}
		if turn, ok := round.Spare(&a.company.Company); ok {
			a.LastTurn = turn
			c.open(a, nil)
		}
	}
	return nil
}

// open adds a run for the agent, and counts it against the tick. A scheduler agent's tick has no issue.
func (c *claim) open(a *agent, issue *order.Issue) {
	a.tickStarts++
	a.company.tickStarts++
	a.started, a.company.started = true, true
	if c.puller != nil {
		c.lease = seconds(min(a.details.LeaseSeconds, a.details.TimeoutSeconds))
	}

	id := uuid.Must(uuid.NewV7())
	start := Start{
		RunID: id, CompanyID: a.row.CompanyID, AgentID: a.ID, Attempt: 1, Token: access.NewRunToken(id),
		Adapter: a.row.AdapterType, Config: a.details.AdapterConfig, Timeout: seconds(a.details.TimeoutSeconds),
	}
	issueID, readyAt, priority := uuid.Nil, c.now, ""
	if issue != nil {
		issueID, readyAt, priority = issue.ID, issue.ReadyAt, string(priorities[issue.Level])
		start.Attempt += int32(issue.Failures)
	}
	c.Starts = append(c.Starts, start)

	runs := &c.unsaved
	runs.IDs = append(runs.IDs, id)
	runs.CompanyIDs = append(runs.CompanyIDs, start.CompanyID)
	runs.AgentIDs = append(runs.AgentIDs, start.AgentID)
	runs.IssueIDs = append(runs.IssueIDs, issueID)
	runs.ReadyAts = append(runs.ReadyAts, readyAt)
	runs.DeadlineAts = append(runs.DeadlineAts, c.now.Add(start.Timeout))
	runs.Attempts = append(runs.Attempts, start.Attempt)
	runs.Priorities = append(runs.Priorities, priority)
	runs.AdapterTypes = append(runs.AdapterTypes, string(start.Adapter))
	runs.TokenHashes = append(runs.TokenHashes, access.Hash(start.Token))
}

func seconds(n int32) time.Duration { return time.Duration(n) * time.Second }

// save writes the new runs and starts their issues. The last save also writes
// what agents and companies must remember, and commits.
func (c *claim) save(ctx context.Context, last bool) error {
	runs := c.unsaved
	runs.WorkerID, runs.StartedAt, runs.LeaseExpiresAt = c.worker, c.now, c.now.Add(c.lease)
	c.unsaved = queries.InsertRunsParams{}
	var states queries.SaveAgentStatesParams
	if last {
		states = c.agentStates()
	}

	var issues []queries.Issue
	var comments []queries.Comment
	err := c.q.Together(ctx, func(q *queries.Queries) {
		if len(runs.IDs) > 0 {
			issues, _ = q.StartIssues(ctx, runs.IssueIDs)
			comments, _ = q.CommentsOf(ctx, runs.IssueIDs)
			_ = q.InsertRuns(ctx, runs)
		}
		if !last {
			return
		}
		_ = q.SaveAgentStates(ctx, states)
		for id, co := range c.companies {
			if co.started {
				_ = q.SaveCompanyState(ctx, queries.SaveCompanyStateParams{
					CompanyID: id, Tick: co.tick, TickStarts: co.tickStarts, LastTurn: co.LastTurn, Jumps: int32(co.Jumps),
				})
			}
		}
		_ = q.Commit(ctx)
	})

	starts := make(map[uuid.UUID]*Start, len(runs.IDs))
	for i, id := range runs.IssueIDs {
		starts[id] = &c.Starts[len(c.Starts)-len(runs.IDs)+i]
	}
	for i, issue := range issues {
		starts[issue.ID].Issue = &issues[i]
	}
	for _, comment := range comments {
		start := starts[comment.IssueID]
		start.Comments = append(start.Comments, comment)
	}
	return err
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
