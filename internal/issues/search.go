package issues

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"docket/internal/paging"
	"docket/queries"
)

// search returns the keys of at least the next n issues that match the query, newest first.
func (f Filter) search(ctx context.Context, q *queries.Queries, company uuid.UUID, after paging.Key, n int32) (keys []paging.Key, err error) {
	digits, marked := strings.CutPrefix(f.Query, "#")
	number, notNumber := strconv.ParseInt(strings.TrimSpace(digits), 10, 64)
	// Without the "#" a number may be a word of a title too.
	if notNumber != nil || !marked {
		keys, err = f.byWords(ctx, q, company, after, n)
	}
	if err != nil || notNumber != nil {
		return keys, err
	}
	named, err := q.IssueHeadings(ctx, []int64{number})
	for _, issue := range named {
		key := paging.Key{Time: issue.CreatedAt, Number: number}
		if place, listed := slices.BinarySearchFunc(keys, key, newerFirst); !listed && issue.CompanyID == company && f.admits(issue) &&
			(after.Number == 0 || newerFirst(after, key) < 0) {
			keys = slices.Insert(keys, place, key)
		}
	}
	return keys, err
}

func newerFirst(a, b paging.Key) int {
	return cmp.Or(b.Time.Compare(a.Time), cmp.Compare(b.Number, a.Number))
}

func (f Filter) admits(issue Heading) bool {
	return slices.Contains(f.States, issue.State) && slices.Contains(f.priorities(), issue.Priority) &&
		(f.AgentID == nil || sameAgent(f.AgentID, issue.AssignedAgentID))
}

// byWords reads the titles at the top of the list, which is quick for a common
// word or a short list. If that finds too few, the word is rare enough for the index.
func (f Filter) byWords(ctx context.Context, q *queries.Queries, company uuid.UUID, after paging.Key, n int32) (found []paging.Key, err error) {
	terms, err := q.SearchTerms(ctx, f.Query)
	if err != nil || terms == "" {
		return nil, err
	}
	f.QueueOrder = false
	for _, window := range []int32{8 * n, 50 * n} {
		keys, err := f.browse(ctx, q, company, after, window)
		if err != nil {
			return nil, err
		}
		matching, err := q.SearchAmong(ctx, numbersOf(keys), terms)
		slices.Sort(matching)
		for _, key := range keys {
			if _, matches := slices.BinarySearch(matching, key.Number); matches {
				found = append(found, key)
			}
		}
		if err != nil || len(found) >= int(n) || len(keys) < int(window) {
			return found, err
		}
		if after = keys[len(keys)-1]; len(found) == 0 {
			break
		}
	}

	if err := q.AllowBitmapScans(ctx); err != nil {
		return nil, err
	}
	rows, err := q.SearchIndex(ctx, queries.SearchIndexParams{
		Terms: terms, KeyTime: after.Time, KeyNumber: after.Number, PageSize: n - int32(len(found)),
		States: queries.Texts(f.States), Priorities: queries.Texts(f.priorities()), CompanyID: company, AgentID: f.AgentID,
	})
	for _, row := range rows {
		found = append(found, paging.Key{Time: row.At, Number: row.Number})
	}
	return found, err
}
