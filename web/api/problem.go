package api

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"docket/internal/fault"
)

var statuses = map[fault.Code]int{
	fault.Internal:        http.StatusInternalServerError,
	fault.Malformed:       http.StatusBadRequest,
	fault.Invalid:         http.StatusUnprocessableEntity,
	fault.Unauthenticated: http.StatusUnauthorized,
	fault.Forbidden:       http.StatusForbidden,
	fault.NotFound:        http.StatusNotFound,
	fault.Conflict:        http.StatusConflict,
	fault.TooLarge:        http.StatusRequestEntityTooLarge,
	fault.TooMany:         http.StatusTooManyRequests,
	fault.Unavailable:     http.StatusServiceUnavailable,
}

// Unreadable is the fault of a request whose body could not be read.
func Unreadable(err error) error {
	tooLarge, isTooLarge := errors.AsType[*http.MaxBytesError](err)
	refused, isFault := errors.AsType[*fault.Error](err)
	switch {
	case isFault:
		return refused
	case isTooLarge && tooLarge.Limit < MaxRequestBytes:
		return fault.New(fault.TooLarge, "The form is over the limit of %d KB.", tooLarge.Limit>>10)
	case isTooLarge:
		return fault.New(fault.TooLarge, "The request is over the limit of 16 MB. Send it in parts.")
	case errors.Is(err, os.ErrDeadlineExceeded):
		return fault.New(fault.Malformed, "The request took too long to arrive.")
	default:
		return fault.New(fault.Malformed, "The request's body could not be read.")
	}
}

// Problem is the one place where errors become HTTP. It also sets the headers that go with them.
func Problem(c echo.Context, err error) *huma.ErrorModel {
	if routing, ok := errors.AsType[*echo.HTTPError](err); ok && routing.Code == http.StatusMethodNotAllowed {
		return &huma.ErrorModel{Status: routing.Code, Title: http.StatusText(routing.Code), Detail: "This address does not take " + c.Request().Method + "."}
	} else if ok && routing.Code == http.StatusNotFound {
		err = fault.Missing()
	}

	switch f, header := fault.Of(err), c.Response().Header(); f.Code {
	case fault.Unauthenticated:
		header.Set("WWW-Authenticate", "Bearer")
	case fault.TooMany, fault.Unavailable:
		header.Set("Retry-After", strconv.Itoa(max(1, int(math.Ceil(f.RetryAfter.Seconds())))))
	default:
	}
	// The route's pattern, because the path of a link is a secret.
	return explain(c.Request().Context(), c.Request().Method+" "+c.Path(), err)
}

var outageLoggedAt atomic.Int64

// outageIsNews lets one line a minute through, because an outage fails every request.
func outageIsNews() bool {
	minute := time.Now().Unix() / 60
	return outageLoggedAt.Swap(minute) != minute
}

// explain words an error for the caller, and logs it if it is not the caller's doing.
func explain(ctx context.Context, operation string, err error) *huma.ErrorModel {
	faults := fault.All(err)
	status := statuses[faults[0].Code]
	if ctx.Err() == nil && (status == http.StatusInternalServerError || status == http.StatusServiceUnavailable && outageIsNews()) {
		slog.Error("a request failed", "operation", operation, "error", fault.Detail(err))
	}
	problem := &huma.ErrorModel{Status: status, Title: http.StatusText(status)}
	sentences := make([]string, len(faults))
	for i, f := range faults {
		sentences[i] = f.Error()
		if f.Field != "" {
			problem.Errors = append(problem.Errors, &huma.ErrorDetail{Location: f.Field, Message: f.Message})
		}
	}
	problem.Detail = strings.Join(sentences, " ")
	return problem
}
