package issues

import (
	"context"
	"math"
	"slices"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/companies"
	"docket/internal/fault"
	"docket/internal/input"
	"docket/internal/paging"
	"docket/queries"
)

// Filter selects issues. Its zero value is all of them, newest first.
type Filter struct {
	States   []queries.State
	Priority queries.Priority
	AgentID  *uuid.UUID
	// Query is words that begin words of the title, or an issue's "#number".
	Query string
	// QueueOrder lists running issues, then ready ones as they stand in line,
	// then scheduled ones by time. Search results are always newest first.
	QueueOrder bool
}

// StatesOf returns the states that a status covers.
func StatesOf(status queries.Status) []queries.State {
	switch status {
	case queries.StatusOpen:
		return []queries.State{queries.StateReady, queries.StateScheduled, queries.StateBlocked, queries.StateUnassigned}
	case queries.StatusInProgress:
		return []queries.State{queries.StateRunning}
	default:
		return []queries.State{queries.State(status)}
	}
}

func (f *Filter) clean(ctx context.Context, q *queries.Queries, actor access.Actor, company uuid.UUID) error {
	if _, err := companies.Find(ctx, q, actor, access.Read, company); err != nil {
		return err
	}
	if len(f.States) == 0 {
		f.States = queries.AllStateValues()
	}
	if f.Priority != "" {
		if err := CleanPriority(&f.Priority); err != nil {
			return err
		}
	}
	if f.Query = input.Trim(f.Query); f.Query != "" {
		if err := input.Line("q", &f.Query, MaxTitle); err != nil {
			return err
		}
	}
	// An agent's index is read without its company, so this check guards the list.
	return CheckReferences(ctx, q, company, Draft{AssignedAgentID: f.AgentID})
}

func (f Filter) priorities() []queries.Priority {
	if f.Priority != "" {
		return []queries.Priority{f.Priority}
	}
	return Priorities
}

// Heading is what a row of a list shows.
type Heading = queries.IssueHeadingsRow

// List returns a page of whole issues.
func (s *Service) List(ctx context.Context, actor access.Actor, company uuid.UUID, filter Filter, page paging.Request) (paging.Page[Issue], error) {
	return list(ctx, s, actor, company, filter, page, issuesByNumber)
}

// Headings returns a page of rows for a list.
func (s *Service) Headings(ctx context.Context, actor access.Actor, company uuid.UUID, filter Filter, page paging.Request) (paging.Page[Heading], error) {
	return list(ctx, s, actor, company, filter, page, headingsByNumber)
}

// loader fetches the issues with the given numbers, in that order.
type loader[T any] func(context.Context, *queries.Queries, []int64) ([]T, error)

func list[T any](ctx context.Context, s *Service, actor access.Actor, company uuid.UUID, filter Filter, request paging.Request, load loader[T]) (paging.Page[T], error) {
	return queries.ReadNow(ctx, s.store, func(q *queries.Queries) (page paging.Page[T], err error) {
		if err := filter.clean(ctx, q, actor, company); err != nil {
			return page, err
		}
		after, fetch, err := request.Open(paging.Key{})
		if err != nil {
			return page, err
		}
		find := filter.browse
		if filter.Query != "" {
			find = filter.search
		}
		keys, err := find(ctx, q, company, after, fetch)
		if err != nil {
			return page, err
		}
		found := paging.Close(keys, fetch, func(key paging.Key) paging.Key { return key })
		page.Next = found.Next
		page.Items, err = load(ctx, q, numbersOf(found.Items))
		return page, err
	})
}

func numbersOf(keys []paging.Key) []int64 {
	numbers := make([]int64, len(keys))
	for i, key := range keys {
		numbers[i] = key.Number
	}
	return numbers
}

// section is a stretch of a list that has one order.
type section struct {
	order      sectionOrder
	states     []queries.State
	priorities []queries.Priority
}

type sectionOrder int

const (
	newestFirst sectionOrder = iota
	oldestPinFirst
	lineOrder
	soonestFirst
)

func (f Filter) sections() []section {
	priorities := f.priorities()
	if !f.QueueOrder {
		return []section{{newestFirst, f.States, priorities}}
	}
	var sections []section
	add := func(order sectionOrder, priorities []queries.Priority, states ...queries.State) {
		states = slices.DeleteFunc(states, func(state queries.State) bool { return !slices.Contains(f.States, state) })
		if len(states) > 0 {
			sections = append(sections, section{order, states, priorities})
		}
	}
	add(newestFirst, priorities, queries.StateRunning)
	add(oldestPinFirst, priorities, queries.StateReady)
	for i := range slices.Backward(priorities) {
		add(lineOrder, priorities[i:i+1], queries.StateReady)
	}
	add(soonestFirst, priorities, queries.StateScheduled)
	add(newestFirst, priorities, queries.StateBlocked, queries.StateUnassigned)
	add(newestFirst, priorities, queries.StateDone, queries.StateFailed, queries.StateCancelled)
	return sections
}

// browse returns the keys of the next n issues after the given one.
func (f Filter) browse(ctx context.Context, q *queries.Queries, company uuid.UUID, after paging.Key, n int32) ([]paging.Key, error) {
	sections := f.sections()
	if after.Section >= len(sections) {
		return nil, fault.Field("cursor", "This cursor belongs to another list.")
	}
	var keys []paging.Key
	for i := after.Section; i < len(sections) && len(keys) < int(n); i++ {
		params := queries.ListNewestParams{
			States: queries.Texts(sections[i].states), Priorities: queries.Texts(sections[i].priorities),
			CompanyID: company, AgentID: f.AgentID, PageSize: n - int32(len(keys)),
		}
		if i == after.Section && after.Number != 0 {
			params.KeyTime, params.KeyNumber = after.Time, after.Number
		} else if sections[i].order == newestFirst {
			params.KeyTime, params.KeyNumber = paging.Latest, math.MaxInt64
		}
		rows, err := sections[i].order.fetch(ctx, q, params)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			keys = append(keys, paging.Key{Section: i, Time: row.At, Number: row.Number})
		}
	}
	return keys, nil
}

func (o sectionOrder) fetch(ctx context.Context, q *queries.Queries, params queries.ListNewestParams) ([]queries.ListNewestRow, error) {
	switch o {
	case oldestPinFirst:
		return asKeyRows(q.ListPinned(ctx, queries.ListPinnedParams(params)))
	case lineOrder:
		return asKeyRows(q.ListLine(ctx, queries.ListLineParams(params)))
	case soonestFirst:
		return asKeyRows(q.ListSoonest(ctx, queries.ListSoonestParams(params)))
	default:
		return q.ListNewest(ctx, params)
	}
}

func asKeyRows[R queries.ListPinnedRow | queries.ListLineRow | queries.ListSoonestRow](rows []R, err error) ([]queries.ListNewestRow, error) {
	converted := make([]queries.ListNewestRow, len(rows))
	for i, row := range rows {
		converted[i] = queries.ListNewestRow(row)
	}
	return converted, err
}

func headingsByNumber(ctx context.Context, q *queries.Queries, numbers []int64) ([]Heading, error) {
	rows, err := q.IssueHeadings(ctx, numbers)
	return arrange(numbers, rows, func(h Heading) int64 { return h.Number }), err
}

func issuesByNumber(ctx context.Context, q *queries.Queries, numbers []int64) ([]Issue, error) {
	rows, err := q.IssuesByNumber(ctx, numbers)
	if err != nil {
		return nil, err
	}
	return withBlockers(ctx, q, arrange(numbers, rows, func(i queries.Issue) int64 { return i.Number }))
}

// HeadingsByID returns the headings of issues, in the order of their ids.
func HeadingsByID(ctx context.Context, q *queries.Queries, ids []uuid.UUID) ([]Heading, error) {
	rows, err := q.IssueNumbers(ctx, ids)
	if err != nil {
		return nil, err
	}
	numbers := make([]int64, len(rows))
	for i, row := range rows {
		numbers[i] = row.Number
	}
	headings, err := q.IssueHeadings(ctx, numbers)
	return arrange(ids, headings, func(h Heading) uuid.UUID { return h.ID }), err
}

// arrange puts rows in the order of their keys.
func arrange[K comparable, T any](keys []K, rows []T, key func(T) K) []T {
	places := make(map[K]int, len(keys))
	for i, k := range keys {
		places[k] = i
	}
	slices.SortFunc(rows, func(a, b T) int { return places[key(a)] - places[key(b)] })
	return rows
}
