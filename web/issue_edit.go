package web

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/a-h/templ"

	"docket/internal/access"
	"docket/internal/fault"
	"docket/internal/input"
	"docket/internal/issues"
	"docket/internal/words"
	"docket/queries"
	"docket/views"
)

func issueForm(issue issues.Issue, zone *time.Location) views.IssueForm {
	form := views.IssueForm{
		Title: issue.Title, Description: issue.Description, Priority: string(issue.Priority),
		Agent: typedID(issue.AssignedAgentID), DueAt: views.Typed(issue.DueAt, zone), BlockedBy: issues.Numbers(issue.Blockers),
	}
	form.Seen = strings.Join(fingerprints(form), ".")
	return form
}

var editedFields = []string{"title", "description", "priority", "assigned_agent_id", "due_at", "blocked_by"}

func fieldValues(form views.IssueForm) []string {
	return []string{form.Title, unixLines(form.Description), form.Priority, form.Agent, form.DueAt, form.BlockedBy}
}

func fingerprints(form views.IssueForm) []string {
	prints := fieldValues(form)
	for i, value := range prints {
		prints[i] = fmt.Sprintf("%.6x", access.Hash(value))
	}
	return prints
}

func (s *server) editIssue(v *visit) error {
	id, number, err := s.issueID(v)
	if err != nil {
		return err
	}
	var form views.IssueForm
	var refused error
	if v.posted() {
		if err := v.bind(&form); err != nil {
			return err
		}
		r := v.reader()
		whole := issues.Change{
			Title: input.Some(form.Title), Description: input.Some(unixLines(form.Description)), Priority: input.Some(queries.Priority(form.Priority)),
			AssignedAgentID: input.Some(r.agent(form.Agent)), DueAt: input.Some(r.time("due_at", form.DueAt)),
			BlockedBy: input.Some(s.blockers(v, r, form.BlockedBy)),
		}
		if refused = r.err; refused == nil {
			_, refused = s.Issues.Revise(v.ctx, v.actor, id, func(current issues.Issue) (issues.Change, error) {
				return merge(&form, issueForm(current, v.Zone), whole)
			})
		}
		if refused == nil {
			return v.redirect(v.IssuePath(number), "Saved.")
		}
	} else {
		issue, err := s.Issues.Get(v.ctx, v.actor, id)
		if err != nil {
			return err
		}
		form = issueForm(issue, v.Zone)
	}
	names, err := s.Agents.Names(v.ctx, v.actor, v.Company.ID)
	if err != nil {
		return err
	}
	return v.form(refused, func(faults views.Faults) templ.Component {
		return views.EditIssue(v.page(), number, form, faults, names)
	})
}

// merge keeps of a change only the fields that this person edited. A field
// that someone else changed too is refused once; sent again, it replaces theirs.
func merge(form *views.IssueForm, current views.IssueForm, change issues.Change) (issues.Change, error) {
	seen, mine, theirs := strings.Split(form.Seen, "."), fingerprints(*form), fingerprints(current)
	if len(seen) != len(mine) {
		return change, fault.New(fault.Malformed, "The form could not be read. Reload the page and try again.")
	}
	var clashes []error
	for i, set := range []*bool{&change.Title.Set, &change.Description.Set, &change.Priority.Set, &change.AssignedAgentID.Set, &change.DueAt.Set, &change.BlockedBy.Set} {
		if *set = mine[i] != seen[i] && mine[i] != theirs[i]; *set && theirs[i] != seen[i] {
			now := fmt.Sprintf(" to %q", words.Excerpt(fieldValues(current)[i]))
			if editedFields[i] == "assigned_agent_id" {
				now = ""
			}
			clashes = append(clashes, fault.Field(editedFields[i], "Someone changed this%s while you were editing. Save again to replace theirs with yours.", now))
			seen[i] = theirs[i]
		}
	}
	form.Seen = strings.Join(seen, ".")
	return change, errors.Join(clashes...)
}
