package web

import (
	"net/http"
	"slices"
	"strconv"

	"github.com/a-h/templ"
	"github.com/google/uuid"

	"docket/internal/fault"
	"docket/internal/paging"
	"docket/internal/queue"
	"docket/views"
)

// The amounts that an issue's page holds.
const (
	shownOutput   = 48 << 10 // bytes of a run's output, roughly
	shownRuns     = 10
	shownActivity = 50
	allActivity   = 1000
)

// issueID finds the issue whose number is in the address.
func (s *server) issueID(v *visit) (id uuid.UUID, number int64, err error) {
	if number, err = strconv.ParseInt(v.http.Param("number"), 10, 64); err != nil {
		return id, 0, fault.Missing()
	}
	ids, err := s.Issues.IDs(v.ctx, v.actor, v.Company.ID, number)
	if err == nil && len(ids) == 0 {
		err = fault.Missing()
	}
	return ids[number], number, err
}

func (s *server) showIssue(v *visit) error {
	id, _, err := s.issueID(v)
	if err != nil {
		return err
	}
	issue, err := s.issueDetail(v, id)
	if err != nil {
		return err
	}
	return v.show(views.Issue(v.page(), issue, newForm(nil)))
}

func (s *server) issueDetail(v *visit, id uuid.UUID) (issue views.IssueDetail, err error) {
	if issue.Explained, err = s.Queue.Explain(v.ctx, v.actor, id, v.Both); err != nil {
		return issue, err
	}
	entries := int32(shownActivity)
	if v.value("activity") == "all" {
		entries = allActivity
	}
	if issue.History, err = s.Issues.History(v.ctx, v.actor, id, entries); err != nil {
		return issue, err
	}
	if err := s.addRuns(v, &issue); err != nil {
		return issue, err
	}
	var agentIDs []uuid.UUID
	if issue.AssignedAgentID != nil {
		agentIDs = append(agentIDs, *issue.AssignedAgentID)
	}
	for _, run := range issue.Runs.Items {
		agentIDs = append(agentIDs, run.AgentID)
	}
	issue.Agents, err = s.namesEver(v, agentIDs...)
	return issue, err
}

// addRuns loads a page of an issue's runs, and the output of the one that the address names or else the newest.
func (s *server) addRuns(v *visit, issue *views.IssueDetail) (err error) {
	issue.Runs, err = s.Queue.RunsOfIssue(v.ctx, v.actor, issue.ID, paging.Request{Limit: shownRuns, Cursor: v.value("cursor")})
	if err != nil || len(issue.Runs.Items) == 0 {
		return err
	}
	wanted := issue.Runs.Items[0].ID
	if named, err := uuid.Parse(v.value("run")); err == nil {
		wanted = named
	}
	if issue.Shown, err = s.Queue.Run(v.ctx, v.actor, wanted, shownOutput); err != nil {
		return err
	}
	if issue.Shown.IssueID == nil || *issue.Shown.IssueID != issue.ID {
		return fault.Missing()
	}
	if !slices.ContainsFunc(issue.Runs.Items, func(run queue.Run) bool { return run.ID == wanted }) {
		issue.Runs.Items = slices.Insert(issue.Runs.Items, 0, issue.Shown.Run)
	}
	return nil
}

// namesEver names some agents, of which any may have been deleted.
func (s *server) namesEver(v *visit, ids ...uuid.UUID) (map[uuid.UUID]views.AgentName, error) {
	names := make(map[uuid.UUID]views.AgentName)
	for _, id := range ids {
		if _, known := names[id]; known {
			continue
		}
		name, exists, err := s.Agents.NameOf(v.ctx, id)
		if err != nil {
			return nil, err
		}
		names[id] = views.AgentName{ID: id, Name: name, Deleted: !exists}
	}
	return names, nil
}

func (s *server) comment(v *visit) error {
	id, number, err := s.issueID(v)
	if err != nil {
		return err
	}
	form := v.sentForm()
	_, refused := s.Issues.Comment(v.ctx, v.actor, id, form.Fields["body"], onceKey(form))
	if refused == nil {
		return v.redirect(v.IssuePath(number), "")
	}
	v.standAt(v.IssuePath(number))
	issue, err := s.issueDetail(v, id)
	if err != nil {
		return err
	}
	return v.refuse(form, refused, func(form views.Form) templ.Component { return views.Issue(v.page(), issue, form) })
}

func (s *server) deleteComment(v *visit) error {
	_, number, err := s.issueID(v)
	if err != nil {
		return err
	}
	return v.confirm(views.DeleteComment(v.IssuePath(number)), func(views.Form) error {
		return v.done(s.Issues.DeleteComment(v.ctx, v.actor, v.id()), v.IssuePath(number), "The comment is deleted.")
	})
}

func (s *server) run(v *visit, lastBytes int64) (queue.RunWithOutput, error) {
	run, err := s.Queue.Run(v.ctx, v.actor, v.id(), lastBytes)
	return run, v.own(run.CompanyID, err)
}

func (s *server) showRun(v *visit) error {
	run, err := s.run(v, shownOutput)
	if err != nil {
		return err
	}
	names, err := s.namesEver(v, run.AgentID)
	if err != nil {
		return err
	}
	return v.show(views.Run(v.page(), run, names[run.AgentID]))
}

func (s *server) runOutput(v *visit) error {
	run, err := s.run(v, queue.WholeOutput)
	if err != nil {
		return err
	}
	return v.http.String(http.StatusOK, views.Output(run))
}
