package issues

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/fault"
	"docket/internal/input"
	"docket/internal/paging"
	"docket/queries"
)

// Comment is a comment on an issue.
type Comment struct {
	ID        uuid.UUID `json:"id"`
	IssueID   uuid.UUID `json:"issue_id"`
	Author    string    `json:"author"`
	Body      string    `json:"body"`
	CreatedAt time.Time `json:"created_at"`
}

func commentsOf(rows []queries.Comment) []Comment {
	comments := make([]Comment, len(rows))
	for i, row := range rows {
		comments[i] = Comment(row)
	}
	return comments
}

// Comment adds a comment, which the issue's next run reads.
func (s *Service) Comment(ctx context.Context, actor access.Actor, id uuid.UUID, body string) (Comment, error) {
	return queries.Write(ctx, s.store, func(q *queries.Queries) (Comment, error) {
		if _, err := Find(ctx, q, actor, access.File, id); err != nil {
			return Comment{}, err
		}
		if input.Trim(body) == "" {
			return Comment{}, fault.Field("body", "A comment cannot be empty.")
		}
		if err := input.Text("body", body); err != nil {
			return Comment{}, err
		}
		comment, err := q.InsertComment(ctx, id, actor.Name, body)
		return Comment(comment), err
	})
}

// Comments lists an issue's comments, oldest first.
func (s *Service) Comments(ctx context.Context, actor access.Actor, id uuid.UUID, page paging.Request) (paging.Page[Comment], error) {
	after, fetch, err := page.Open(paging.Key{})
	if err != nil {
		return paging.Page[Comment]{}, err
	}
	rows, err := queries.Read(ctx, s.store, func(q *queries.Queries) ([]queries.Comment, error) {
		if _, err := Find(ctx, q, actor, access.Read, id); err != nil {
			return nil, err
		}
		return q.CommentsAfter(ctx, queries.CommentsAfterParams{IssueID: id, AfterTime: after.Time, AfterID: after.ID, PageSize: fetch})
	})
	return paging.Close(commentsOf(rows), fetch, func(c Comment) paging.Key { return paging.Key{Time: c.CreatedAt, ID: c.ID} }), err
}

// Moment is an entry of an issue's timeline: a comment or a change.
type Moment struct {
	At      time.Time
	Comment *queries.Comment
	Event   *queries.Event
}

// History is what has happened round an issue.
type History struct {
	Timeline []Moment // oldest first
	// Cut is true if there is more than the limit allowed.
	Cut        bool
	Dependants []Link
}

// History returns the latest entries of an issue's timeline, and the first issues that wait for it.
func (s *Service) History(ctx context.Context, actor access.Actor, id uuid.UUID, limit int32) (History, error) {
	return queries.Read(ctx, s.store, func(q *queries.Queries) (history History, err error) {
		if _, err := Find(ctx, q, actor, access.Read, id); err != nil {
			return history, err
		}
		comments, err := q.LatestComments(ctx, id, limit+1)
		if err != nil {
			return history, err
		}
		events, err := q.LatestEvents(ctx, id, limit+1)
		if err != nil {
			return history, err
		}
		for i := range slices.Backward(comments) {
			history.Timeline = append(history.Timeline, Moment{At: comments[i].CreatedAt, Comment: &comments[i]})
		}
		for i := range slices.Backward(events) {
			history.Timeline = append(history.Timeline, Moment{At: events[i].CreatedAt, Event: &events[i]})
		}
		slices.SortStableFunc(history.Timeline, func(a, b Moment) int { return a.At.Compare(b.At) })
		if extra := len(history.Timeline) - int(limit); extra > 0 {
			history.Timeline, history.Cut = history.Timeline[extra:], true
		}
		dependants, err := q.DependantsOf(ctx, id)
		for _, dependant := range dependants {
			history.Dependants = append(history.Dependants, Link(dependant))
		}
		return history, err
	})
}
