package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"

	"github.com/labstack/echo/v4"

	"docket/internal/fault"
)

// maxCallsPerRequest limits a JSON-RPC batch, which only the older versions of MCP have.
const maxCallsPerRequest = 10

// exchanges knows the MCP calls that are under way on this server.
//
// A client that gives up on a call may leave its connection open, and say so in
// a notification of its own. With no session the SDK cannot match the two, and
// a long poll would go on to claim an issue that nobody hears of.
type exchanges struct {
	mu       sync.Mutex
	underWay map[*exchange]bool
}

type exchange struct {
	token  string
	ids    []string // of its calls, as JSON
	cancel context.CancelFunc
}

func newExchanges() *exchanges { return &exchanges{underWay: make(map[*exchange]bool)} }

// envelope is as much of a JSON-RPC message as screening needs.
type envelope struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params struct {
		RequestID json.RawMessage `json:"requestId"`
	} `json:"params"`
}

// screen bounds each request, and applies its cancellations, before the SDK handles it.
func (e *exchanges) screen(sdk http.Handler) echo.HandlerFunc {
	return func(c echo.Context) error {
		request := c.Request()
		body, err := io.ReadAll(request.Body)
		if err != nil {
			return Unreadable(err)
		}
		messages, err := envelopesOf(body)
		if err != nil {
			return err
		}

		caller := request.Context().Value(callKey{}).(call)
		this := &exchange{token: caller.token}
		caller.exchange, this.cancel = context.WithCancel(request.Context())
		for _, message := range messages {
			if message.Method == "notifications/cancelled" {
				e.cancel(caller.token, string(message.Params.RequestID))
			} else if message.ID != nil {
				this.ids = append(this.ids, string(message.ID))
			}
		}
		defer e.track(this)()

		request = request.WithContext(context.WithValue(request.Context(), callKey{}, caller))
		request.Body = io.NopCloser(bytes.NewReader(body))
		sdk.ServeHTTP(c.Response(), request)
		return nil
	}
}

// envelopesOf reads one message or a batch. What is not JSON-RPC is left for the SDK to refuse.
func envelopesOf(body []byte) ([]envelope, error) {
	decoder := json.NewDecoder(bytes.NewReader(body))
	if bytes.HasPrefix(bytes.TrimSpace(body), []byte("[")) {
		_, _ = decoder.Token()
	}
	var messages []envelope
	for decoder.More() {
		if len(messages) == maxCallsPerRequest {
			return nil, fault.New(fault.TooLarge, "An MCP request holds at most %d calls. Send them in parts.", maxCallsPerRequest)
		}
		var message envelope
		err := decoder.Decode(&message)
		if _, wrongType := errors.AsType[*json.UnmarshalTypeError](err); err != nil && !wrongType {
			break
		}
		messages = append(messages, message)
	}
	return messages, nil
}

func (e *exchanges) track(this *exchange) (done func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.underWay[this] = true
	return func() {
		this.cancel()
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.underWay, this)
	}
}

// cancel ends the waits of a token's calls that have the given id. If two clients
// share both, the other's wait ends early with no issue, which does no harm.
func (e *exchanges) cancel(token, id string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for other := range e.underWay {
		if other.token == token && slices.Contains(other.ids, id) {
			other.cancel()
		}
	}
}
