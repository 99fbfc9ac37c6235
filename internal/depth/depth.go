// Package depth owns the statistics of the queue: exact live depth, and its history.
package depth

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/companies"
	"docket/queries"
)

var priorities = queries.AllPriorityValues()

// ByPriority holds a count for each priority, from low to critical.
type ByPriority [4]int64

// Total adds up the priorities.
func (b ByPriority) Total() int64 { return b[0] + b[1] + b[2] + b[3] }

// Of returns one priority's count.
func (b ByPriority) Of(priority queries.Priority) int64 { return b[slices.Index(priorities, priority)] }

// Row is the depth of one agent, of the unassigned issues, or of all.
type Row struct {
	AgentID     *uuid.UUID
	Name        string
	Open, Ready ByPriority
	Running     int64
	// LongestWait is that of the ready issue that has waited longest. Only Waits fills it in.
	LongestWait time.Duration
}

// Table is a company's depth at one instant.
type Table struct {
	Agents            []Row // by name, idle ones too
	Unassigned, Total Row
	// Starving counts the agents with a ready issue past the company's threshold. Only Waits fills it in.
	Starving int
	// LongestWaiting is the number of the issue that has waited longest.
	LongestWaiting int64
}

// Service reads and records depth.
type Service struct {
	store      *queries.Store
	unvacuumed atomic.Int64
}

// New returns the service.
func New(store *queries.Store) *Service { return &Service{store: store} }

// Live returns a company's depth.
func (s *Service) Live(ctx context.Context, actor access.Actor, company uuid.UUID) (Table, error) {
	return queries.Read(ctx, s.store, func(q *queries.Queries) (Table, error) {
		if _, err := companies.Find(ctx, q, actor, access.Read, company); err != nil {
			return Table{}, err
		}
		return measure(ctx, q, company)
	})
}

// Waits returns a company's depth with its longest waits.
func (s *Service) Waits(ctx context.Context, actor access.Actor, company uuid.UUID) (Table, error) {
	return queries.ReadNow(ctx, s.store, func(q *queries.Queries) (Table, error) {
		settings, err := companies.Find(ctx, q, actor, access.Read, company)
		if err != nil {
			return Table{}, err
		}
		table, err := measure(ctx, q, company)
		if err == nil {
			err = table.addWaits(ctx, q, settings.StarvationAfterSeconds)
		}
		return table, err
	})
}

func measure(ctx context.Context, q *queries.Queries, company uuid.UUID) (Table, error) {
	names, err := q.AgentNames(ctx, company)
	if err != nil {
		return Table{}, err
	}
	table := Table{Agents: make([]Row, len(names)), Unassigned: Row{Name: "Unassigned"}, Total: Row{Name: "Total"}}
	rows := map[uuid.UUID]*Row{uuid.Nil: &table.Unassigned}
	for i := range names {
		table.Agents[i] = Row{AgentID: &names[i].ID, Name: names[i].Name}
		rows[names[i].ID] = &table.Agents[i]
	}
	cells, err := q.Depth(ctx, company)
	for _, cell := range cells {
		level := slices.Index(priorities, cell.Priority)
		// A deleted agent leaves rows that add up to nothing.
		for _, row := range []*Row{rows[orNil(cell.AgentID)], &table.Total} {
			if row != nil {
				row.Open[level] += cell.Open
				row.Ready[level] += cell.Ready
				row.Running += cell.Running
			}
		}
	}
	return table, err
}

func orNil(id *uuid.UUID) uuid.UUID {
	if id == nil {
		return uuid.Nil
	}
	return *id
}

func (t *Table) addWaits(ctx context.Context, q *queries.Queries, starvationSeconds *int32) error {
	var agents []uuid.UUID
	var levels []string
	rows := make(map[uuid.UUID]*Row)
	for i, row := range t.Agents {
		for level, n := range row.Ready {
			if n > 0 {
				agents, levels = append(agents, *row.AgentID), append(levels, string(priorities[level]))
				rows[*row.AgentID] = &t.Agents[i]
			}
		}
	}
	now, err := q.Now(ctx)
	if err != nil {
		return err
	}
	oldest, err := q.OldestReady(ctx, agents, levels)
	for _, issue := range oldest {
		wait := now.Sub(issue.ReadyAt)
		rows[issue.AgentID].LongestWait = max(rows[issue.AgentID].LongestWait, wait)
		if wait > t.Total.LongestWait {
			t.Total.LongestWait, t.LongestWaiting = wait, issue.Number
		}
	}
	for _, row := range rows {
		if starvationSeconds != nil && row.LongestWait > time.Duration(*starvationSeconds)*time.Second {
			t.Starving++
		}
	}
	return err
}

// Fold moves the changes that triggers have appended into the counts, which keeps reading them cheap.
func (s *Service) Fold(ctx context.Context) error {
	folded, err := queries.Write(ctx, s.store, func(q *queries.Queries) (int64, error) {
		if mine, err := q.TryLockCounts(ctx); err != nil || !mine {
			return 0, err
		}
		return q.FoldCounts(ctx)
	})
	// Every reader scans the table, and under load it fills faster than autovacuum comes round.
	const vacuumAfter = 5000
	if err != nil || s.unvacuumed.Add(folded) < vacuumAfter {
		return err
	}
	s.unvacuumed.Store(0)
	return s.store.VacuumCountChanges(ctx)
}
