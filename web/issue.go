package web

import (
	"net/http"
	"slices"
	"strconv"
	"time"

	"github.com/a-h/templ"
	"github.com/google/uuid"

	"docket/internal/fault"
	"docket/internal/input"
	"docket/internal/issues"
	"docket/internal/paging"
	"docket/internal/queue"
	"docket/queries"
	"docket/views"
)

// shownOutput is about how much of a run's output a page holds.
const shownOutput = 48 << 10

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

func (s *server) showIssue(v *visit) error { return s.issuePage(v, "", nil) }

func (s *server) issuePage(v *visit, comment string, refused error) error {
	id, number, err := s.issueID(v)
	if err != nil {
		return err
	}
	if v.posted() {
		v.standAt(v.IssuePath(number))
	}
	issue := views.IssueDetail{Comment: comment}
	if issue.Standing, err = s.Queue.Explain(v.ctx, v.actor, id, v.Both); err != nil {
		return err
	}
	if issue.AssignedAgentID != nil {
		agent, err := s.Agents.Get(v.ctx, v.actor, *issue.AssignedAgentID)
		if err != nil {
			return err
		}
		issue.AgentName = agent.Name
	}
	entries := int32(50)
	if v.value("activity") == "all" {
		entries = 1000
	}
	if issue.History, err = s.Issues.History(v.ctx, v.actor, id, entries); err != nil {
		return err
	}
	if issue.Runs, err = s.Queue.RunsOfIssue(v.ctx, v.actor, id, paging.Request{Limit: 10, Cursor: v.value("cursor")}); err != nil {
		return err
	}
	if runs := issue.Runs.Items; len(runs) > 0 {
		shown := max(0, slices.IndexFunc(runs, func(run queries.Run) bool { return run.ID.String() == v.value("run") }))
		if issue.Shown, err = s.Queue.Run(v.ctx, v.actor, runs[shown].ID, shownOutput); err != nil {
			return err
		}
	}
	return v.form(refused, func(faults views.Faults) templ.Component { return views.Issue(v.page(), issue, faults) })
}

func (s *server) comment(v *visit) error {
	id, number, err := s.issueID(v)
	if err != nil {
		return err
	}
	body := unixLines(v.value("body"))
	if _, err := s.Issues.Comment(v.ctx, v.actor, id, body); err != nil {
		return s.issuePage(v, body, err)
	}
	return v.redirect(v.IssuePath(number), "")
}

func (s *server) act(action issues.Action) func(*visit) error {
	return func(v *visit) error {
		id, number, err := s.issueID(v)
		if err != nil {
			return err
		}
		issue, err := s.Issues.Do(v.ctx, v.actor, id, action)
		return v.done(err, v.IssuePath(number), "#%d %s.", number, map[issues.Action]string{
			issues.Bump: "is now " + string(issue.Priority), issues.Lower: "is now " + string(issue.Priority),
			issues.RunNext: "runs next", issues.Unpin: "is back in its place", issues.RunNow: "no longer waits for a time",
			issues.Cancel: "is cancelled", issues.Retry: "is open again", issues.Release: "is released",
		}[action])
	}
}

func (s *server) putOff(v *visit) error {
	id, number, err := s.issueID(v)
	if err != nil {
		return err
	}
	name := "#" + strconv.FormatInt(number, 10)
	return v.askTime(views.TimeForm{
		Title: "Put off " + name, Field: "due_at", Label: "Not before", Placeholder: "As soon as possible", Button: "Put off", Back: v.IssuePath(number),
	}, func(at *time.Time) (string, error) {
		_, err := s.Issues.Update(v.ctx, v.actor, id, issues.Change{DueAt: input.Some(at)})
		if at == nil {
			return name + " no longer waits for a time.", err
		}
		return name + " will not start before " + v.When(*at) + ".", err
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
	return v.show(views.Run(v.page(), run))
}

func (s *server) runOutput(v *visit) error {
	run, err := s.run(v, queue.WholeOutput)
	if err != nil {
		return err
	}
	return v.http.String(http.StatusOK, run.Output)
}
