package issues

import (
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/input"
	"docket/internal/paging"
	"docket/queries"
)

// Export writes the issues that match as CSV, newest first, with times in the
// given zone. It writes nothing if the filter is refused.
func (s *Service) Export(ctx context.Context, actor access.Actor, company uuid.UUID, filter Filter, zone *time.Location, w io.Writer) error {
	agents, err := queries.Read(ctx, s.store, func(q *queries.Queries) ([]queries.AgentNamesRow, error) { return q.AgentNames(ctx, company) })
	if err != nil {
		return err
	}
	names := make(map[uuid.UUID]string, len(agents))
	for _, agent := range agents {
		names[agent.ID] = agent.Name
	}

	// The writer keeps its first error for later. The byte order mark tells Excel that this is UTF-8.
	out := csv.NewWriter(w)
	out.UseCRLF = true
	inZone := " (" + zone.String() + ")"
	_ = out.Write([]string{
		"\ufeffnumber", "title", "priority", "status", "state", "agent",
		"not before" + inZone, "created" + inZone, "finished" + inZone, "attempts", "description", "id",
	})
	rows := lister[queries.Issue]{store: s.store, actor: actor, company: company, load: rowsByNumber, loadsText: true}
	for page, err := range rows.all(ctx, filter, paging.MaxSize) {
		if err != nil {
			return err
		}
		for _, issue := range page {
			if err := out.Write(cellsOf(issue, names, zone)); err != nil {
				return fmt.Errorf("writing the export: %w", err)
			}
		}
	}
	out.Flush()
	return out.Error()
}

func cellsOf(issue queries.Issue, agents map[uuid.UUID]string, zone *time.Location) []string {
	when := func(t *time.Time) string {
		if t == nil {
			return ""
		}
		return t.In(zone).Format(time.DateTime)
	}
	var agent string
	if issue.AssignedAgentID != nil {
		agent = agents[*issue.AssignedAgentID]
	}
	return []string{
		strconv.FormatInt(issue.Number, 10),
		inert(issue.Title),
		string(issue.Priority),
		string(issue.Status),
		string(issue.State),
		inert(agent),
		when(issue.DueAt),
		when(&issue.CreatedAt),
		when(issue.FinishedAt),
		strconv.Itoa(int(issue.Attempts)),
		inert(issue.Description),
		issue.ID.String(),
	}
}

// Where semicolons separate, a spreadsheet does not see this file's quotes, and
// begins a cell after any semicolon or line break.
var innerFormula = regexp.MustCompile(`([;\r\n]\s*)(=|[-+@][^;\r\n]*[(|])`)

// inert keeps a spreadsheet from reading text as a formula.
func inert(text string) string {
	text = innerFormula.ReplaceAllString(text, "$1'$2")
	if strings.IndexAny(input.Trim(text), "=+-@＝＋－＠") == 0 {
		return "'" + text
	}
	return text
}
