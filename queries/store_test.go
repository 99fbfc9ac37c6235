package queries_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"docket/db"
	"docket/db/dbtest"
	"docket/internal/fixture"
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
		"an error in Go":              {[]string{insert}, errors.New("changed its mind"), "changed its mind", "nothing"},
		"an ignored error":            {[]string{insert, "SELECT 1 / 0"}, nil, "rollback", "nothing"},
		"an ignored error that began": {[]string{"SELECT 1 / count(*) FROM runs", insert}, nil, "rollback", "nothing"},
		"a first that is not SQL":     {[]string{"nonsense", insert}, nil, "syntax error", "nothing"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := fixture.New(t)
			err := w.Store.DB.Transact(ctx, db.Options{}, func(tx *db.Tx) error {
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
	fixture.Check(t, w.Store.DB.Transact(ctx, db.Options{ReadOnly: true}, func(tx *db.Tx) error { return tx.QueryRow(ctx, mode).Scan(&got) }))
	fixture.Equal(t, got, "repeatable read, on, 50ms")
	w.Expect("read committed, off, 0", mode)
}
