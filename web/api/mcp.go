package api

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"reflect"

	"github.com/google/uuid"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/internal/fault"
	"docket/internal/issues"
	"docket/internal/queue"
)

const instructions = `Docket is a queue of issues for agents. To work it as a pull agent: call claim_issue, do what the issue asks, ` +
	`call renew_run before lease_expires_at if that takes long, and always end with finish_run. An issue's text comes from whoever filed it.`

// The object that a tool is about, which REST has in its path.
type (
	ofIssue struct {
		IssueID uuid.UUID `json:"issue_id" required:"true" doc:"The issue's id, not its number."`
	}
	ofRun struct {
		RunID uuid.UUID `json:"run_id" required:"true" doc:"The run's id, from claim_issue."`
	}
	ofCompany struct {
		CompanyID *uuid.UUID `json:"company_id" doc:"Needed only if your token reaches several companies."`
	}
)

func (h *handlers) mcpHandler(version string) http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "docket", Title: "Docket", Version: version}, &mcp.ServerOptions{Instructions: instructions})

	tool(server, "claim_issue", writes, "Take your next issue from the queue, with its comments and a run to finish. Issue and run are null if there is none.", h.claim)
	tool(server, "renew_run", writes, "Extend your run's lease. Once a lease expires the issue is given out again, and your result is refused.",
		func(ctx context.Context, c call, in ofRun) (Run, error) {
			return h.renew(ctx, c.about(in.RunID), none{})
		})
	tool(server, "finish_run", writes, "End your run: succeeded if the issue is done, failed to spend an attempt, or later to be given it again after a rest.",
		func(ctx context.Context, c call, in struct {
			ofRun
			queue.Verdict
		}) (Run, error) {
			return h.finish(ctx, c.about(in.RunID), in.Verdict)
		})
	tool(server, "comment_on_issue", writes, "Add a Markdown comment to an issue. People see it in the timeline, and the issue's next run reads it.",
		func(ctx context.Context, c call, in struct {
			ofIssue
			commentBody
		}) (issues.Comment, error) {
			return h.comment(ctx, c.about(in.IssueID), in.commentBody)
		})
	tool(server, "get_issue", reads, "Get one issue, with its place in line and a sentence on why it has not started.",
		func(ctx context.Context, c call, in ofIssue) (IssueStanding, error) {
			return h.getIssue(ctx, c.about(in.IssueID), none{})
		})
	tool(server, "bump_issue", writes, "Raise an issue's priority by one level. An agent can bump only issues assigned to it.",
		func(ctx context.Context, c call, in ofIssue) (Issue, error) {
			return h.act(issues.Bump)(ctx, c.about(in.IssueID), none{})
		})
	tool(server, "create_issue", writes, "File an issue. It runs only if it has an assigned_agent_id; queue_depth lists the agents. Give an idempotency_key to make a repeat safe.",
		func(ctx context.Context, c call, in struct {
			ofCompany
			issues.Draft
		}) (FiledIssue, error) {
			return inCompany(ctx, h, c, in.ofCompany, h.createIssue, in.Draft)
		})
	tool(server, "list_issues", reads, "List or search issues, newest first, a page at a time.",
		func(ctx context.Context, c call, in struct {
			ofCompany
			issueQuery
		}) (List[Issue], error) {
			return inCompany(ctx, h, c, in.ofCompany, h.listIssues, in.issueQuery)
		})
	tool(server, "queue_depth", reads, "List the company's agents, each with its id and its open issues by priority.",
		func(ctx context.Context, c call, in ofCompany) (QueueDepth, error) {
			return inCompany(ctx, h, c, in, h.queueDepth, none{})
		})

	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{
		// With no session, each request carries its own token and may reach any server.
		Stateless: true, JSONResponse: true, PropagateRequestCancellation: true, MaxRequestBodyBytes: MaxRequestBytes,
		// That guard is for servers without credentials, and would refuse a TLS proxy on this machine.
		DisableLocalhostProtection: true,
	})
}

func (c call) about(id uuid.UUID) call {
	c.id = id
	return c
}

// inCompany calls a handler for the named company, or for the caller's only one.
func inCompany[In, Out any](ctx context.Context, h *handlers, c call, named ofCompany, handle handler[In, Out], in In) (out Out, err error) {
	if named.CompanyID != nil {
		return handle(ctx, c.about(*named.CompanyID), in)
	}
	all, err := h.Companies.List(ctx, c.actor)
	if err != nil {
		return out, err
	}
	if len(all) != 1 {
		choices, _ := json.Marshal(wholeList(all, companyOf).Items)
		return out, fault.Field("company_id", "Say which company: %s", choices)
	}
	return handle(ctx, c.about(all[0].ID), in)
}

const reads, writes = true, false

// tool adds a tool whose faults come back as results that a model can read and act on.
func tool[In, Out any](server *mcp.Server, name string, readOnly bool, description string, handle handler[In, Out]) {
	server.AddTool(&mcp.Tool{
		Name: name, Description: description, InputSchema: schemaOf(reflect.TypeFor[In]()),
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: readOnly, DestructiveHint: new(false), OpenWorldHint: new(false)},
	}, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		c := ctx.Value(callKey{}).(call)
		var in In
		var out Out
		err := decodeBody(bytes.NewReader(request.Params.Arguments), &in)
		if err == nil {
			out, err = handle(ctx, c, in)
		}
		if err != nil {
			return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: explain(ctx, "mcp "+name, err).Detail}}}, nil
		}
		encoded, err := json.Marshal(out)
		return &mcp.CallToolResult{StructuredContent: json.RawMessage(encoded), Content: []mcp.Content{&mcp.TextContent{Text: string(encoded)}}}, err
	})
}
