package issues

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"docket/internal/paging"
	"docket/queries"
)

const (
	// narrowFilter is the most issues whose titles are worth checking one by one.
	narrowFilter = 5000
	// recentWindow is how many of the newest titles are tried before the word index.
	recentWindow = 5000
)

// search returns the keys of the next n issues that match the query, newest first.
func (f Filter) search(ctx context.Context, q *queries.Queries, company uuid.UUID, after paging.Key, n int32) ([]paging.Key, error) {
	before := cmp.Or(after.Number, math.MaxInt64)
	digits, marked := strings.CutPrefix(f.Query, "#")
	number, notNumber := strconv.ParseInt(strings.TrimSpace(digits), 10, 64)
	var named, numbers []int64
	var err error
	if notNumber == nil && number < before {
		named, err = f.byNumber(ctx, q, company, number)
	}
	// Without the "#" a number may be a word of a title too.
	if err == nil && (notNumber != nil || !marked) {
		numbers, err = f.byWords(ctx, q, company, before, n)
	}
	numbers = append(numbers, named...)
	slices.SortFunc(numbers, func(a, b int64) int { return cmp.Compare(b, a) })
	numbers = slices.Compact(numbers)
	keys := make([]paging.Key, len(numbers))
	for i, number := range numbers {
		keys[i].Number = number
	}
	return keys, err
}

func (f Filter) byNumber(ctx context.Context, q *queries.Queries, company uuid.UUID, number int64) ([]int64, error) {
	rows, err := q.IssueHeadings(ctx, []int64{number})
	for _, row := range rows {
		if row.CompanyID == company && slices.Contains(f.States, row.State) && slices.Contains(f.priorities(), row.Priority) &&
			(f.AgentID == nil || sameAgent(f.AgentID, row.AssignedAgentID)) {
			return []int64{number}, nil
		}
	}
	return nil, err
}

// byWords starts from whichever is smaller: the issues in the filter, or those with the words.
func (f Filter) byWords(ctx context.Context, q *queries.Queries, company uuid.UUID, before int64, n int32) ([]int64, error) {
	terms, err := q.SearchTerms(ctx, f.Query)
	if err != nil || terms == "" {
		return nil, err
	}
	counts, err := f.counts(ctx, q, company)
	if err != nil {
		return nil, err
	}
	if counts.Of(f.States...) <= narrowFilter {
		f.QueueOrder = false
		keys, err := f.browse(ctx, q, company, paging.Key{}, math.MaxInt32)
		if err != nil {
			return nil, err
		}
		return q.SearchAmong(ctx, queries.SearchAmongParams{Numbers: numbersOf(keys), KeyNumber: before, Terms: terms, PageSize: n})
	}

	states, priorities := queries.Texts(f.States), queries.Texts(f.priorities())
	numbers, err := q.SearchRecent(ctx, queries.SearchRecentParams{
		Terms: terms, KeyNumber: before, WindowSize: recentWindow, PageSize: n,
		States: states, Priorities: priorities, CompanyID: company, AgentID: f.AgentID,
	})
	if err != nil || len(numbers) == int(n) {
		return numbers, err
	}
	if err := q.AllowBitmapScans(ctx); err != nil {
		return nil, err
	}
	return q.SearchIndex(ctx, queries.SearchIndexParams{
		Terms: terms, KeyNumber: before, PageSize: n,
		States: states, Priorities: priorities, CompanyID: company, AgentID: f.AgentID,
	})
}
