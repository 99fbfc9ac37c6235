package db_test

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"docket/db"
	"docket/db/dbtest"
	"docket/internal/fixture"
	"docket/queries"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

var ctx = context.Background()

func empty(t *testing.T) *fixture.World {
	return &fixture.World{T: t, Store: queries.NewStore(dbtest.Open(t, dbtest.EmptyURL(t)))}
}

func TestAnotherApplicationsDatabaseIsLeftAlone(t *testing.T) {
	t.Parallel()
	for _, version := range []int{2, 6, 20240101120000} {
		w := empty(t)
		w.Exec("CREATE TABLE goose_db_version (id serial PRIMARY KEY, version_id bigint NOT NULL, is_applied boolean NOT NULL, tstamp timestamp DEFAULT now())")
		w.Exec("INSERT INTO goose_db_version (version_id, is_applied) VALUES (0, true), ($1, true)", version)
		err := w.Store.DB.Migrate(ctx)
		fixture.True(t, err != nil, "the database is refused")
		fixture.Contains(t, err.Error(), "another application's")
		w.Expect("goose_db_version", "SELECT tablename FROM pg_tables WHERE schemaname = 'public'")
	}
}

func TestDefaultGrantsToPublicRolesAreRevoked(t *testing.T) {
	t.Parallel()
	w := empty(t)
	w.Exec("ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO PUBLIC, anon, authenticated, analyst")
	w.Exec("ALTER DEFAULT PRIVILEGES GRANT ALL ON SEQUENCES TO PUBLIC, anon, authenticated")
	w.Exec("CREATE TABLE not_dockets (n integer)")
	fixture.Check(t, w.Store.DB.Migrate(ctx))

	for _, role := range []string{"anon", "authenticated"} {
		w.Expect("not_dockets", `SELECT relname FROM pg_class WHERE relnamespace = 'public'::regnamespace AND relkind IN ('r', 'p', 'v', 'm', 'S')
			AND has_table_privilege($1, oid, 'SELECT, INSERT, UPDATE, DELETE')`, role)
	}
	w.Expect("true", "SELECT has_table_privilege('analyst', 'issues', 'SELECT')")
	// Every function is open to everyone, so none may run with its owner's rights.
	w.Expect("", "SELECT proname FROM pg_proc WHERE pronamespace = 'public'::regnamespace AND prosecdef")
}

func TestLibpqOptionsAreAccepted(t *testing.T) {
	t.Parallel()
	url := dbtest.EmptyURL(t)
	for _, options := range []string{
		"keepalives=0", "keepalives=1&keepalives_idle=30&keepalives_interval=10&keepalives_count=3",
		"tcp_user_timeout=1000&gssencmode=disable&fallback_application_name=x", "connect_timeout=9&application_name=x&channel_binding=prefer",
	} {
		fixture.Check(t, dbtest.Open(t, url+"&"+options).Ping(ctx))
	}
	_, err := db.Open(ctx, url+"&keepalives=often")
	fixture.Contains(t, err.Error(), "keepalives in the database URL must be a whole number")
}

func TestClientAddressHasNoPassword(t *testing.T) {
	t.Parallel()
	url := dbtest.EmptyURL(t)
	parsed := fixture.Must(pgx.ParseConfig(url))
	keywords := "user=docket host=" + parsed.Host + " dbname=" + parsed.Database
	for given, want := range map[string]string{
		strings.Replace(url, "docket@", "docket:a%20b%26c@", 1): url,
		url + "&password=a%20b%26c&pool_max_conns=3":            url,
		"password='a b&c' " + keywords + " pool_max_conns=3":    keywords,
	} {
		address, password := dbtest.Open(t, given).ClientAddress()
		fixture.Equal(t, address, want)
		fixture.Equal(t, password, "a b&c")
	}
}

func TestDoors(t *testing.T) {
	passwords := filepath.Join(t.TempDir(), "pgpass")
	fixture.Check(t, os.WriteFile(passwords, []byte("db.invalid:*:*:*:secret\n"), 0o600))
	t.Setenv("PGPASSFILE", passwords)
	fixture.Equal(t, fixture.Must(db.Doors("postgres://docket@db.invalid/docket")), []string{passwords})

	url := dbtest.EmptyURL(t)
	doors := fixture.Must(db.Doors(url))
	fixture.True(t, slices.Contains(doors, fixture.Must(pgx.ParseConfig(url)).Host), "the socket's folder is a door")
	fixture.True(t, !slices.Contains(doors, passwords), "the passwords of other databases are not")
}
