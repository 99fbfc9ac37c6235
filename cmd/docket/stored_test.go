package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"docket/db/dbtest"
	"docket/internal/accounts"
	"docket/internal/fixture"
	"docket/queries"
)

// What users stored with each release must open whole. The dumps are never edited; a release adds one.
func TestStoredDatabasesOpenWhole(t *testing.T) {
	dumps := fixture.Must(filepath.Glob("testdata/schema-*.sql"))
	fixture.Equal(t, len(dumps) > 0, true)
	for _, dump := range dumps {
		t.Run(filepath.Base(dump), func(t *testing.T) {
			t.Parallel()
			database := dbtest.EmptyURL(t)
			if output, err := exec.CommandContext(ctx, dbtest.Program(t, "psql"), "-v", "ON_ERROR_STOP=1", "-qf", dump, database).CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, output)
			}
			w := &fixture.World{T: t, Store: queries.NewStore(dbtest.Open(t, database))}
			stored := make(map[string][]string)
			for table := range strings.FieldsSeq("companies agents issues issue_blockers comments events runs run_output schedules occurrences depth_samples users members tokens") {
				stored[table] = fixture.All[string](w, "SELECT to_jsonb(t)::text FROM "+table+" t")
				fixture.Equal(t, len(stored[table]) > 0, true)
			}
			run(t, "migrate", "--database-url", database)
			for table, rows := range stored {
				w.Expect("", "SELECT old FROM unnest($1::jsonb[]) old WHERE NOT EXISTS (SELECT FROM "+table+" t WHERE to_jsonb(t) @> old)", rows)
			}
			useStored(t, w, database)
		})
	}
}

func useStored(t *testing.T, w *fixture.World, database string) {
	_, address := serve(t, "--database-url", database)
	call := func(method, path, body string, parts ...string) {
		t.Helper()
		status, answer := request(method, address+"/api"+path, "dk_stored", body)
		fixture.Contains(t, fmt.Sprint(status, " ", answer), append(parts, "200 {")...)
	}
	company := "/companies/" + w.Text("SELECT id FROM companies")
	issue := func(title string) string { return "/issues/" + w.Text("SELECT id FROM issues WHERE title = $1", title) }

	call("GET", company+"/heartbeat", "", `"company_concurrent_runs":4`)
	call("GET", company+"/queue-depth", "", `"name":"pull","critical":0,"high":1,"medium":1,"low":0,"total":2,"ready":2`)
	call("GET", company+"/issues?q=gr%C3%B6", "", `"description":"**Bold** text"`)
	call("GET", company+"/schedules", "", "Every Monday at 09:00")
	call("POST", company+"/issues", `{"title": "Again", "idempotency_key": "stored-key"}`, `"title":"Scheduled"`)
	call("GET", issue("Pinned"), "", `"position":1`)
	call("GET", "/runs/"+w.Text("SELECT id FROM runs WHERE outcome = 'succeeded'"), "", "# Größe prüfen")
	fixture.Must(accounts.New(w.Store).SignIn(ctx, "viewer@example.com", "stored-password", "test"))

	// The agent succeeds only if its secret has survived.
	call("POST", issue("Blocked")+"/release", "")
	w.Await("done", "SELECT status FROM issues WHERE title = 'Blocked'")
}
