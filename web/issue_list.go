package web

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/a-h/templ"

	"docket/internal/fault"
	"docket/internal/input"
	"docket/internal/issues"
	"docket/internal/words"
	"docket/queries"
	"docket/views"
)

// filterOf reads the list's address. A search that names no tab looks in all of them.
func filterOf(v *visit, typed views.ListFilter) (issues.Filter, views.Tab, error) {
	name := cmp.Or(typed.Tab, views.Tabs[0].Name)
	if typed.Tab == "" && input.Trim(typed.Query) != "" {
		name = "all"
	}
	i := slices.IndexFunc(views.Tabs, func(tab views.Tab) bool { return strings.EqualFold(tab.Name, name) })
	if i < 0 {
		return issues.Filter{}, views.Tab{}, fault.Field("tab", "The list has no tab %q.", words.Excerpt(name))
	}
	tab, r := views.Tabs[i], v.reader()
	filter := issues.Filter{
		States: tab.States, AgentID: r.agent(typed.Agent), Priority: queries.Priority(typed.Priority), Query: typed.Query,
		QueueOrder: len(tab.States) > 0,
	}
	return filter, tab, r.err
}

func (s *server) listIssues(v *visit) (err error) {
	var list views.IssueList
	if err := v.bind(&list.Filter); err != nil {
		return err
	}
	var filter issues.Filter
	if filter, list.Tab, err = filterOf(v, list.Filter); err != nil {
		return err
	}
	if list.Page, err = s.Issues.Headings(v.ctx, v.actor, v.Company.ID, filter, v.paging()); err != nil {
		return err
	}
	if list.Counts, err = s.Issues.Counts(v.ctx, v.actor, v.Company.ID, filter); err != nil {
		return err
	}
	if !v.partial() {
		if list.Agents, err = s.Agents.Names(v.ctx, v.actor, v.Company.ID); err != nil {
			return err
		}
	}
	return v.show(views.Issues(v.page(), list))
}

func (s *server) exportIssues(v *visit) error {
	var typed views.ListFilter
	if err := v.bind(&typed); err != nil {
		return err
	}
	filter, _, err := filterOf(v, typed)
	if err != nil {
		return err
	}
	response := v.http.Response()
	response.Header().Set("Content-Type", "text/csv; charset=utf-8")
	response.Header().Set("Content-Disposition", `attachment; filename="issues-`+v.Now.In(v.Zone).Format(time.DateOnly)+`.csv"`)
	_ = http.NewResponseController(response).SetWriteDeadline(time.Now().Add(time.Hour))
	return s.Issues.Export(v.ctx, v.actor, v.Company.ID, filter, v.Zone, response)
}

func (s *server) bulk(v *visit) error {
	var form views.BulkForm
	if err := v.bind(&form); err != nil {
		return err
	}
	i := slices.IndexFunc(views.BulkOperations, func(op views.BulkOperation) bool { return op.Name == form.Operation })
	if i < 0 || len(form.Numbers) > issues.MaxBatch || len(form.Numbers) == 0 && form.All == "" {
		return fault.New(fault.Invalid, "Select some issues in the list, then choose what to do with them.")
	}
	operation := views.BulkOperations[i]
	filter, _, err := filterOf(v, form.ListFilter)
	if err != nil {
		return err
	}

	var refused error
	if v.posted() {
		var result issues.BulkResult
		if result, refused = s.applyBulk(v, form, filter); refused == nil || result.Changed > 0 {
			return v.redirect(form.Path(v.Page), "%s", bulkReport(operation, result, refused))
		}
	}
	count := int64(len(form.Numbers))
	if form.All != "" {
		if count, err = s.Issues.Count(v.ctx, v.actor, v.Company.ID, filter); err != nil {
			return err
		}
	}
	names, err := s.Agents.Names(v.ctx, v.actor, v.Company.ID)
	if err != nil {
		return err
	}
	return v.form(refused, func(faults views.Faults) templ.Component {
		return views.Bulk(v.page(), operation, form, faults, count, names)
	})
}

func (s *server) applyBulk(v *visit, form views.BulkForm, filter issues.Filter) (issues.BulkResult, error) {
	bulk, r := issues.Bulk{Numbers: form.Numbers}, v.reader()
	if form.All != "" {
		bulk.Filter, bulk.AsOf = &filter, time.UnixMicro(cmp.Or(form.AsOf, v.Now.UnixMicro()))
	}
	switch form.Operation {
	case "priority":
		bulk.Change.Priority = input.Some(queries.Priority(form.NewPriority))
	case "reassign":
		if bulk.Change.AssignedAgentID.Set = true; form.NewAgent != views.NoAgent {
			bulk.Change.AssignedAgentID.Value = r.agent(cmp.Or(form.NewAgent, "unchosen"))
		}
	case "reschedule":
		bulk.Change.DueAt = input.Some(r.time("due_at", form.DueAt))
	default:
		bulk.Action = issues.Action(form.Operation)
	}
	if r.err != nil {
		return issues.BulkResult{}, r.err
	}
	return s.Issues.Apply(v.ctx, v.actor, v.Company.ID, bulk)
}

func bulkReport(operation views.BulkOperation, result issues.BulkResult, stopped error) string {
	report := operation.Done + " " + words.Count(result.Changed, "issue") + "."
	if result.LeftOut > 0 {
		report += " Left out " + words.Number(result.LeftOut) + ": " + strings.Join(result.Reasons, "; ")
		if result.LeftOut > len(result.Reasons) {
			report += "; and more"
		}
		report += "."
	}
	if stopped != nil {
		report += " " + fault.Of(stopped).Message
	}
	return report
}
