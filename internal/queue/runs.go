package queue

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/agents"
	"docket/internal/issues"
	"docket/internal/paging"
	"docket/internal/transcript"
	"docket/internal/words"
	"docket/queries"
)

// Output is new output of a run.
type Output struct {
	RunID uuid.UUID
	transcript.Update
}

func saveOutput(ctx context.Context, q *queries.Queries, outputs []Output) error {
	var runs []uuid.UUID
	var positions []int64
	var texts []string
	for _, output := range outputs {
		for _, chunk := range output.Chunks {
			runs, positions, texts = append(runs, output.RunID), append(positions, chunk.Position), append(texts, chunk.Text)
		}
		if output.TailStart > output.HeadEnd {
			if err := q.TrimOutput(ctx, output.RunID, output.HeadEnd, output.TailStart); err != nil {
				return err
			}
		}
	}
	if len(runs) == 0 {
		return nil
	}
	return q.SaveOutput(ctx, runs, positions, texts)
}

// appendOutput stores the text that an agent sent with its verdict.
func appendOutput(ctx context.Context, q *queries.Queries, run queries.Run, text, token string) error {
	if text == "" {
		return nil
	}
	agent, err := q.GetAgent(ctx, run.AgentID)
	if err != nil {
		return err
	}
	config, err := agents.ParseConfig(agent.Agent.AdapterConfig)
	if err != nil {
		return err
	}
	output := transcript.New(append(config.Secrets(), token)...)
	_, _ = output.Write([]byte(text))
	output.Close()
	return saveOutput(ctx, q, []Output{{run.ID, output.Unsaved()}})
}

// WholeOutput asks for all the output that was kept.
const WholeOutput = math.MaxInt64

// RunWithOutput is a run and what it printed.
type RunWithOutput struct {
	queries.Run
	Output string
}

// Run returns a run with about the last so many bytes of its output.
func (qu *Queue) Run(ctx context.Context, actor access.Actor, id uuid.UUID, lastBytes int64) (RunWithOutput, error) {
	return queries.Read(ctx, qu.store, func(q *queries.Queries) (RunWithOutput, error) {
		row, err := findRun(ctx, q, actor, id)
		if err != nil {
			return RunWithOutput{}, err
		}
		chunks, err := q.OutputOfRun(ctx, id, lastBytes)
		var text strings.Builder
		var position int64
		for _, chunk := range chunks {
			if chunk.Position > position {
				fmt.Fprintf(&text, "\n[%s left out]\n", words.Count(chunk.Position-position, "byte"))
			}
			text.WriteString(chunk.Text)
			position = chunk.Position + int64(len(chunk.Text))
		}
		return RunWithOutput{row.Run, text.String()}, err
	})
}

func findRun(ctx context.Context, q *queries.Queries, actor access.Actor, id uuid.UUID) (queries.GetRunRow, error) {
	row, err := q.GetRun(ctx, id)
	if err != nil {
		return row, err
	}
	return row, actor.Require(access.Read, row.Run.CompanyID)
}

// RunsOfIssue lists an issue's runs, newest first.
func (qu *Queue) RunsOfIssue(ctx context.Context, actor access.Actor, issue uuid.UUID, page paging.Request) (paging.Page[queries.Run], error) {
	after, fetch, err := page.Open(paging.Key{Time: paging.Latest})
	if err != nil {
		return paging.Page[queries.Run]{}, err
	}
	runs, err := queries.Read(ctx, qu.store, func(q *queries.Queries) ([]queries.Run, error) {
		if _, err := issues.Find(ctx, q, actor, access.Read, issue); err != nil {
			return nil, err
		}
		return q.RunsOfIssue(ctx, queries.RunsOfIssueParams{IssueID: issue, BeforeTime: after.Time, BeforeID: after.ID, PageSize: fetch})
	})
	return paging.Close(runs, fetch, func(r queries.Run) paging.Key { return paging.Key{Time: r.StartedAt, ID: r.ID} }), err
}

// RunsOfAgent lists an agent's unfinished runs, then its latest finished ones.
func (qu *Queue) RunsOfAgent(ctx context.Context, actor access.Actor, agent uuid.UUID) ([]queries.RunsOfAgentRow, error) {
	return queries.Read(ctx, qu.store, func(q *queries.Queries) ([]queries.RunsOfAgentRow, error) {
		if _, err := agents.Find(ctx, q, actor, access.Read, agent); err != nil {
			return nil, err
		}
		return q.RunsOfAgent(ctx, agent, 15)
	})
}
