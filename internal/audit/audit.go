// Package audit owns the log of who changed settings, agents, people, tokens
// and priorities. Changes to issues are written by a trigger, so SQL is in it too.
package audit

import (
	"context"
	"fmt"
	"math"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/paging"
	"docket/queries"
)

// Record logs what the actor did in a company, or with nil to the whole
// instance. The text continues a sentence that begins with the actor's name.
func Record(ctx context.Context, q *queries.Queries, actor access.Actor, company *uuid.UUID, format string, args ...any) error {
	return q.InsertEvent(ctx, queries.InsertEventParams{CompanyID: company, Actor: actor.Name, Action: fmt.Sprintf(format, args...)})
}

// Entry is a line of the log.
type Entry = queries.AuditLogRow

// List returns the log of a company, or with nil of the instance, newest first.
func List(ctx context.Context, store *queries.Store, actor access.Actor, company *uuid.UUID, page paging.Request) (paging.Page[Entry], error) {
	if err := actor.RequireAdmin(company); err != nil {
		return paging.Page[Entry]{}, err
	}
	after, fetch, err := page.Open(paging.Key{Number: math.MaxInt64})
	if err != nil {
		return paging.Page[Entry]{}, err
	}
	entries, err := queries.Read(ctx, store, func(q *queries.Queries) ([]Entry, error) {
		return q.AuditLog(ctx, company, after.Number, fetch)
	})
	return paging.Close(entries, fetch, func(e Entry) paging.Key { return paging.Key{Number: e.Event.ID} }), err
}
