package issues

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"time"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/fault"
	"docket/internal/input"
	"docket/internal/paging"
	"docket/internal/words"
	"docket/queries"
)

// Bulk is one change to many issues: Cancel or Retry, or else new values.
type Bulk struct {
	Action Action
	Change Change

	// The issues are the listed ones or, with a filter, all that match.
	// With AsOf, those filed since then are left alone.
	Numbers []int64
	Filter  *Filter
	AsOf    time.Time
}

// BulkResult says how many issues changed, and why some did not.
type BulkResult struct {
	Changed int      `json:"changed"`
	LeftOut int      `json:"left_out"`
	Reasons []string `json:"reasons" doc:"Why the first few were left out."`
}

// Apply makes a bulk change, a page to a transaction. After an error the result says how far it got.
func (s *Service) Apply(ctx context.Context, actor access.Actor, company uuid.UUID, bulk Bulk) (BulkResult, error) {
	total := BulkResult{Reasons: []string{}}
	if err := actor.Require(access.Edit, company); err != nil {
		return total, err
	}
	if err := bulk.clean(); err != nil {
		return total, err
	}
	if err := CheckReferences(ctx, s.store.Queries, company, Draft{AssignedAgentID: bulk.Change.AssignedAgentID.Value}); err != nil {
		return total, err
	}
	for numbers, err := range s.targets(ctx, actor, company, bulk) {
		var result BulkResult
		if err == nil {
			result, err = queries.Write(ctx, s.store, func(q *queries.Queries) (BulkResult, error) {
				return bulk.applyTo(ctx, q, actor, company, numbers)
			})
		}
		if err != nil && total.Changed > 0 {
			return total, fault.After(err, "The change stopped after %s, which keep it. For the rest:", words.Count(total.Changed, "issue"))
		} else if err != nil {
			return total, err
		}
		total.Changed += result.Changed
		total.LeftOut += result.LeftOut
		total.Reasons = append(total.Reasons, result.Reasons...)
		total.Reasons = total.Reasons[:min(len(total.Reasons), 3)]
	}
	return total, nil
}

func (b *Bulk) clean() error {
	if hasValues := b.Change.Priority.Set || b.Change.AssignedAgentID.Set || b.Change.DueAt.Set; hasValues == (b.Action != "") {
		return fault.Field("action", "Give either an action, or new values for priority, assigned_agent_id or due_at.")
	}
	if b.Action != "" {
		if err := input.Choice("action", &b.Action, Cancel, Retry); err != nil {
			return err
		}
		b.Change = b.Action.change(Issue{})
	}
	return b.Change.clean()
}

func (s *Service) targets(ctx context.Context, actor access.Actor, company uuid.UUID, bulk Bulk) iter.Seq2[[]int64, error] {
	if bulk.Filter == nil {
		return func(yield func([]int64, error) bool) { yield(bulk.Numbers, nil) }
	}
	return func(yield func([]int64, error) bool) {
		for headings, err := range walk(ctx, s, actor, company, *bulk.Filter, headingsByNumber) {
			var numbers []int64
			for _, heading := range headings {
				if bulk.AsOf.IsZero() || !heading.CreatedAt.After(bulk.AsOf) {
					numbers = append(numbers, heading.Number)
				}
			}
			if !yield(numbers, err) {
				return
			}
		}
	}
}

func (b Bulk) applyTo(ctx context.Context, q *queries.Queries, actor access.Actor, company uuid.UUID, numbers []int64) (BulkResult, error) {
	var result BulkResult
	rows, err := q.LockIssueStates(ctx, numbers, company)
	// A claim holds an issue for a moment. Someone's psql can hold it all day.
	for tries := 0; err == nil && tries < 5 && slices.ContainsFunc(rows, held); tries++ {
		time.Sleep(50 * time.Millisecond)
		rows, err = q.LockIssueStates(ctx, numbers, company)
	}
	if err != nil {
		return result, err
	}
	var ids []uuid.UUID
	for _, row := range rows {
		reason := b.Change.refusal(queries.Status(row.Status), row.AssignedAgentID)
		if held(row) {
			reason = "is held by another transaction"
		} else if b.Action != "" {
			reason = b.Action.refusal(queries.Status(row.Status))
		}
		if reason == "" {
			ids = append(ids, row.ID)
			continue
		}
		result.LeftOut++
		result.Reasons = append(result.Reasons, fmt.Sprintf("#%d %s", row.Number, reason))
	}
	result.Changed = len(ids)
	return result, b.Change.write(ctx, q, actor, ids)
}

func held(row queries.LockIssueStatesRow) bool { return row.Status == "" }

// walk yields every issue that matches, newest first, a page at a time.
// That order does not change as issues do, so none is met twice.
func walk[T any](ctx context.Context, s *Service, actor access.Actor, company uuid.UUID, filter Filter, load loader[T]) iter.Seq2[[]T, error] {
	filter.QueueOrder = false
	return func(yield func([]T, error) bool) {
		for request := (paging.Request{Limit: paging.MaxSize}); ; {
			page, err := list(ctx, s, actor, company, filter, request, load)
			if !yield(page.Items, err) || err != nil || page.Next == "" {
				return
			}
			request.Cursor = page.Next
		}
	}
}
