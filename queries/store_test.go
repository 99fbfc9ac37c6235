package queries_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"docket/db"
	"docket/db/dbtest"
	"docket/internal/fixture"
	"docket/queries"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

var ctx = context.Background()

const added = "SELECT coalesce(string_agg(name, ' ' ORDER BY name), 'nothing') FROM companies WHERE name <> 'Acme'"

func TestATransactionKeepsAllOrNothing(t *testing.T) {
	const insert = "INSERT INTO companies (name) VALUES ('a')"
	for name, c := range map[string]struct {
		statements []string
		returns    error
		cause      string
		left       string
	}{
		"no statement":                {nil, nil, "<nil>", "nothing"},
		"one statement":               {[]string{insert}, nil, "<nil>", "a"},
		"its own commit":              {[]string{insert, "COMMIT"}, nil, "<nil>", "a"},
		"an error in Go":              {[]string{insert}, errors.New("changed its mind"), "changed its mind", "nothing"},
		"an ignored error":            {[]string{insert, "SELECT 1 / 0"}, nil, "rollback", "nothing"},
		"an ignored error that began": {[]string{"SELECT 1 / count(*) FROM runs", insert}, nil, "rollback", "nothing"},
		"a first that is not SQL":     {[]string{"nonsense", insert}, nil, "syntax error", "nothing"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := fixture.New(t)
			err := w.Store.DB.Write(ctx, func(tx *db.Tx) error {
				for _, sql := range c.statements {
					_, _ = tx.Exec(ctx, sql)
				}
				return c.returns
			})
			fixture.Contains(t, fmt.Sprint(err), c.cause)
			w.Expect(c.left, added)
			w.Expect("0", "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND state LIKE 'idle in%'")
		})
	}
}

func TestTheFirstStatementIsInsideTheTransaction(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	const mode = "SELECT concat_ws(', ', current_setting('transaction_isolation'), current_setting('transaction_read_only'), current_setting('lock_timeout'))"
	var got string
	fixture.Check(t, w.Store.DB.Read(ctx, func(tx *db.Tx) error { return tx.QueryRow(ctx, mode).Scan(&got) }))
	fixture.Equal(t, got, "repeatable read, on, 5s")
	w.Expect("read committed, off, 0", mode)
}

func TestTogetherRunsInOrder(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	var before, after []queries.ListCompaniesRow
	var made queries.Company
	fixture.Check(t, w.Store.Write(ctx, func(q *queries.Queries) error {
		return q.Together(ctx, func(q *queries.Queries) {
			before, _ = q.ListCompanies(ctx, true, nil)
			made, _ = q.InsertCompany(ctx, "b")
			after, _ = q.ListCompanies(ctx, true, nil)
			_ = q.Commit(ctx)
		})
	}))
	fixture.Equal(t, []int{len(before), len(after)}, []int{1, 2})
	fixture.Equal(t, after[1].Company.ID, made.ID)
	w.Expect("b", added)
}

func TestTogetherCommitsNothingAfterAnError(t *testing.T) {
	t.Parallel()
	w := fixture.New(t)
	err := w.Store.Write(ctx, func(q *queries.Queries) error {
		return q.Together(ctx, func(q *queries.Queries) {
			_, _ = q.InsertCompany(ctx, "a")
			_, _ = q.InsertCompany(ctx, "")
			_ = q.Commit(ctx)
		})
	})
	fixture.Contains(t, fmt.Sprint(err), "violates check constraint")
	w.Expect("nothing", added)
}
