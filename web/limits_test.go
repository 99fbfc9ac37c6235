package web_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/internal/access"
	"docket/internal/fixture"
)

func TestCostlyMarkdownIsShownAsText(t *testing.T) {
	for name, text := range map[string]string{
		"a wide table of short rows": strings.Repeat("a|", 2400) + "\n" + strings.Repeat("-|", 2400) + "\n" + strings.Repeat("x\n", 10_000),
		"one reference many times":   "[a]: http://x/" + strings.Repeat("y", 50_000) + "\n\n" + strings.Repeat("[a] ", 1000),
		"lists within lists":         strings.Repeat("+ ", 131_000),
		"blank lines in deep lists":  strings.Repeat("- ", 30) + "a" + strings.Repeat("\n", 250_000) + "b",
		"dashes within dashes":       strings.Repeat("- ", 131_000) + "x",
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.Exec("INSERT INTO comments (issue_id, author, body) VALUES ($1, 'a', $2)", s.Issue(s.Agent("a", "pull", "{}"), "x"), text)
			fixture.Equal(t, s.person(access.RoleViewer).open("/c/~/issues/1").find(".prose > pre").Text(), text)
		})
	}
}

func TestABatchThatRepeatsALargeIssueIsRefused(t *testing.T) {
	member := newSite(t).bearer(access.RoleMember)
	member.do("POST /api/companies/~/issues", `{"title": "x", "idempotency_key": "k", "description": "`+strings.Repeat("y", 250_000)+`"}`).expect(201)
	repeats := slices.Repeat([]string{`{"title": "x", "idempotency_key": "k"}`}, 2000)
	member.do("POST /api/companies/~/issues/batch", `{"issues": [`+strings.Join(repeats, ",")+`]}`).expect(422, "20 MB")
}

func TestAViewersLargeBodyIsRefusedUnread(t *testing.T) {
	s := newSite(t)
	request := httptest.NewRequestWithContext(ctx, http.MethodPost, "/api/companies/"+s.Company.String()+"/issues/batch", iotest.ErrReader(io.ErrClosedPipe))
	request.ContentLength = 15 << 20
	request.Header.Set("Authorization", "Bearer "+s.bearer(access.RoleViewer).token)
	response := httptest.NewRecorder()
	s.echo.ServeHTTP(response, request)
	fixture.Equal(t, response.Code, http.StatusForbidden)
}

func TestCommentsAreBounded(t *testing.T) {
	s := newSite(t)
	agent := s.Agent("a", "pull", "{}")
	issue := s.Issue(agent, "x")
	s.Exec("INSERT INTO comments (issue_id, author, body) SELECT $1, 'a', repeat('y', 250000) FROM generate_series(1, 100)", issue)
	puller := s.asAgent(agent)
	puller.do("POST /api/issues/"+issue.String()+"/comments", `{"body": "one more"}`).expect(422, "8 MB")

	claim := puller.do("POST /api/agents/me/claim", "").expect(200)
	fixture.Equal(t, claim.field("issue", "comments_left_out"), "96")
	fixture.True(t, len(s.person(access.RoleViewer).open("/c/~/issues/1").body) < 5<<20, "the page leaves out the older comments")
}

func TestARowHeldInPsqlHoldsUpOnlyItsOwnRequests(t *testing.T) {
	s := newSite(t)
	issue := s.Issue(s.Agent("a", "pull", "{}"), "x")
	member, other := s.bearer(access.RoleMember), s.AddCompany("Other")
	psql := s.Begin()
	fixture.Must(psql.Exec(ctx, "SELECT FROM issues FOR UPDATE"))

	var bumps sync.WaitGroup
	var answered atomic.Int32
	for range 30 {
		bumps.Go(func() {
			member.do("POST /api/issues/"+issue.String()+"/bump", "")
			answered.Add(1)
		})
	}
	s.Await("true", "SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'")
	s.bearer(access.RoleOwner).do("GET /api/companies/"+other.String()+"/issues", "").expect(200)
	client{site: s}.do("GET /healthz", "").expect(200)
	fixture.Equal(t, answered.Load(), 0)
	fixture.Check(t, psql.Rollback(ctx))
	bumps.Wait()
	s.Expect("critical", "SELECT priority FROM issues")
}

func TestAnMCPRequestHoldsFewCalls(t *testing.T) {
	s := newSite(t)
	puller := s.asAgent(s.Agent("a", "pull", "{}"))
	calls := slices.Repeat([]string{`{"jsonrpc": "2.0", "id": 1, "method": "ping"}`}, 20_000)
	refused := puller.do("POST /mcp", "["+strings.Join(calls, ",")+"]")
	fixture.Contains(t, refused.body, "10 calls")
}

func connectMCP(t *testing.T, c client) *mcp.ClientSession {
	transport := &mcp.StreamableClientTransport{Endpoint: c.url + "/mcp", HTTPClient: &http.Client{Transport: bearerTransport(c.token)}}
	session := fixture.Must(mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(ctx, transport, nil))
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func TestADefaultPageOfIssuesFitsAToolResult(t *testing.T) {
	s := newSite(t)
	agent := s.Agent("a", "pull", "{}")
	s.Issues(agent, "low", 100, 0)
	s.Exec("UPDATE issues SET description = repeat('word ', 1000)")
	result := fixture.Must(connectMCP(t, s.asAgent(agent)).CallTool(ctx, &mcp.CallToolParams{Name: "list_issues"}))
	text := string(fixture.Must(json.Marshal(result.Content)))
	fixture.Contains(t, text, "low 100", "next_cursor")
	fixture.True(t, len(text) < 30_000, fmt.Sprint(len(text), " characters are few enough"))
}

func TestAClaimThatItsClientGaveUpClaimsNothing(t *testing.T) {
	s := newSite(t)
	agent := s.Agent("a", "pull", "{}")
	session := connectMCP(t, s.asAgent(agent))
	waiting, giveUp := context.WithCancel(ctx)
	ended := make(chan error)
	go func() {
		_, err := session.CallTool(waiting, &mcp.CallToolParams{Name: "claim_issue", Arguments: json.RawMessage(`{"wait_seconds": 45}`)})
		ended <- err
	}()
	s.Await("true", "SELECT polled_at IS NOT NULL FROM agent_states")
	giveUp()
	fixture.True(t, errors.Is(<-ended, context.Canceled), "the client gave up")
	fixture.Eventually(t, "the server to end the call", func() bool { return s.posts.Load() == 0 })

	s.Issue(agent, "for the next claim")
	s.asAgent(agent).do("POST /api/agents/me/claim", "").expect(200, "for the next claim")
}
