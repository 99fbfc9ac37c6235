package issues

import (
	"context"
	"encoding/csv"
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/input"
	"docket/queries"
)

// Export writes the issues that match as CSV, newest first, with times in the
// given zone. It writes nothing if the filter is refused.
func (s *Service) Export(ctx context.Context, actor access.Actor, company uuid.UUID, filter Filter, zone *time.Location, w io.Writer) error {
	agents, err := s.store.AgentNames(ctx, company)
	if err != nil {
		return err
	}
	names := make(map[uuid.UUID]string, len(agents))
	for _, agent := range agents {
		names[agent.ID] = agent.Name
	}
	when := func(t *time.Time) string {
		if t == nil {
			return ""
		}
		return t.In(zone).Format(time.DateTime)
	}

	// The writer keeps its first error for the end. The byte order mark tells Excel that this is UTF-8.
	out := csv.NewWriter(w)
	out.UseCRLF = true
	in := " (" + zone.String() + ")"
	_ = out.Write([]string{"\ufeffnumber", "title", "priority", "status", "state", "agent", "not before" + in, "created" + in, "finished" + in, "attempts", "description", "id"})
	load := func(ctx context.Context, q *queries.Queries, numbers []int64) ([]queries.Issue, error) {
		rows, err := q.IssuesByNumber(ctx, numbers)
		return arrange(numbers, rows, func(i queries.Issue) int64 { return i.Number }), err
	}
	for page, err := range walk(ctx, s, actor, company, filter, load) {
		if err != nil {
			return err
		}
		for _, i := range page {
			var agent string
			if i.AssignedAgentID != nil {
				agent = names[*i.AssignedAgentID]
			}
			_ = out.Write([]string{
				strconv.FormatInt(i.Number, 10), inert(i.Title), string(i.Priority), string(i.Status), string(i.State), inert(agent),
				when(i.DueAt), when(&i.CreatedAt), when(i.FinishedAt), strconv.Itoa(int(i.Attempts)), inert(i.Description), i.ID.String(),
			})
		}
	}
	out.Flush()
	return out.Error()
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
