package web

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"docket/internal/fault"
	"docket/internal/input"
	"docket/internal/issues"
	"docket/internal/priority"
	"docket/internal/words"
	"docket/views"
)

func listFilter(v *visit) views.ListFilter {
	return views.ListFilter{Tab: v.value("tab"), Agent: v.value("agent"), Priority: v.value("priority"), Query: v.value("q")}
}

// filterOf reads the list's address. A search that names no tab looks in all of them.
func (s *server) filterOf(v *visit, typed views.ListFilter) (issues.Filter, views.Tab, error) {
	name := cmp.Or(typed.Tab, views.Tabs[0].Name)
	if typed.Tab == "" && input.Trim(typed.Query) != "" {
		name = "all"
	}
	i := slices.IndexFunc(views.Tabs, func(tab views.Tab) bool { return strings.EqualFold(tab.Name, name) })
	if i < 0 {
		return issues.Filter{}, views.Tab{}, fault.Field("tab", "The list has no tab %q.", words.Excerpt(name))
	}
	tab := views.Tabs[i]
	agent, err := s.filteredAgent(v, typed.Agent)
	filter := issues.Filter{
		States:     tab.States,
		AgentID:    agent,
		Priority:   priority.Level(typed.Priority),
		Query:      typed.Query,
		QueueOrder: len(tab.States) > 0,
	}
	return filter, tab, err
}

func (s *server) listIssues(v *visit) (err error) {
	list := views.IssueList{Filter: listFilter(v)}
	var filter issues.Filter
	if filter, list.Tab, err = s.filterOf(v, list.Filter); err != nil {
		return err
	}
	if list.Page, err = s.Issues.Headings(v.ctx, v.actor, v.Company.ID, filter, v.paging()); err != nil {
		return err
	}
	if filter.QueueOrder {
		if list.Places, err = s.Queue.Arrange(v.ctx, v.Company, list.Page.Items, v.Now); err != nil {
			return err
		}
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
	filter, _, err := s.filterOf(v, listFilter(v))
	if err != nil {
		return err
	}
	response := v.http.Response()
	response.Header().Set("Content-Type", "text/csv; charset=utf-8")
	response.Header().Set("Content-Disposition", `attachment; filename="issues-`+v.Now.In(v.Zone).Format(time.DateOnly)+`.csv"`)
	_ = http.NewResponseController(response).SetWriteDeadline(time.Now().Add(time.Hour))
	return s.Issues.Export(v.ctx, v.actor, v.Company.ID, filter, v.Zone, response)
}
