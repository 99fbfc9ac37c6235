package fault

import (
	"errors"
	"io"
	"net"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Of returns the first fault in err. Errors of the database become the fault
// that they mean to a user, and anything else is Internal.
func Of(err error) *Error {
	if f, ok := errors.AsType[*Error](err); ok {
		return f
	}
	if errors.Is(err, pgx.ErrNoRows) {
		return Of(Missing())
	}
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		if f := ofPostgres(pgErr); f != nil {
			return Of(f)
		}
	}
	_, refused := errors.AsType[*pgconn.ConnectError](err)
	_, broken := errors.AsType[net.Error](err)
	if refused || broken || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed) {
		return Of(unreachable())
	}
	return &Error{Message: "Something went wrong in Docket. The server's log has the details."}
}

// LockTimedOut reports whether a statement gave up waiting for a lock.
func LockTimedOut(err error) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	return ok && pgErr.Code == "55P03"
}

func unreachable() error {
	return New(Unavailable, "Docket cannot reach its database. Try again in a moment.")
}

func ofPostgres(err *pgconn.PgError) error {
	switch err.ConstraintName {
	case "blockers_form_no_cycle", "issue_has_at_most_100_blockers":
		return Field("blocked_by", "%s.", strings.ToUpper(err.Message[:1])+err.Message[1:])
	case "agent_name_is_unique_in_company":
		return &Error{Code: Conflict, Field: "name", Message: "This company already has an agent of that name."}
	case "running_issue_keeps_its_agent":
		return New(Conflict, "%s. %s", err.Message, err.Hint)
	case "issues_company_id_fkey":
		return Missing()
	case "email_is_unique":
		return &Error{Code: Conflict, Field: "email", Message: "Someone already has this email. Sign in first, then open the link again."}
	}
	switch {
	case err.Code == "23503": // foreign_key_violation
		return New(Conflict, "Something that this refers to was deleted just now. Nothing was changed.")
	case LockTimedOut(err):
		return New(Conflict, "Another transaction, perhaps in psql, is holding this. Nothing was changed; try again when it ends.")
	case err.Code == "53100": // disk_full
		return New(Unavailable, "The database's disk is full. Nothing was changed; free some space and try again.")
	case strings.HasPrefix(err.Code, "57P"), strings.HasPrefix(err.Code, "08"), strings.HasPrefix(err.Code, "53"):
		return unreachable()
	}
	return nil
}
