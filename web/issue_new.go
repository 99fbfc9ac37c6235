package web

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/a-h/templ"
	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/agents"
	"docket/internal/fault"
	"docket/internal/issues"
	"docket/internal/words"
	"docket/queries"
	"docket/views"
)

func (s *server) newIssue(paste bool) func(*visit) error {
	return func(v *visit) (refused error) {
		form := views.IssueForm{Priority: string(queries.PriorityMedium), Key: access.NewSecret()}
		if v.posted() {
			if err := v.bind(&form); err != nil {
				return err
			}
			var filed []issues.Filed
			if filed, refused = s.file(v, form, paste); refused == nil {
				v.setCookie(agentCookie, form.Agent, year)
				if paste {
					return v.redirect(v.IssuesPath("tab", "all"), "Created %s.", words.Count(len(filed), "issue"))
				}
				return v.redirect(v.IssuePath(filed[0].Number), "")
			}
		}
		names, err := s.Agents.Names(v.ctx, v.actor, v.Company.ID)
		if err != nil {
			return err
		}
		if !v.posted() {
			form.Agent = v.likelyAgent(names)
		}
		return v.form(refused, func(faults views.Faults) templ.Component { return views.NewIssue(v.page(), form, faults, names, paste) })
	}
}

// likelyAgent is the agent that the link names, or the one last used, or the only one.
func (v *visit) likelyAgent(names []agents.Name) string {
	for _, id := range []string{v.value("agent"), v.cookie(agentCookie)} {
		if slices.ContainsFunc(names, func(agent agents.Name) bool { return agent.ID.String() == id }) {
			return id
		}
	}
	if len(names) == 1 {
		return names[0].ID.String()
	}
	return ""
}

func (s *server) file(v *visit, form views.IssueForm, paste bool) ([]issues.Filed, error) {
	r := v.reader()
	// The key covers what was typed, so a form that Back brings up again can file something else.
	key := fmt.Sprintf("form-%.12x", access.Hash(fmt.Sprintf("%q", form)))
	draft := issues.Draft{
		Title: form.Title, Description: unixLines(form.Description), Priority: queries.Priority(form.Priority), IdempotencyKey: key,
		AssignedAgentID: r.agent(form.Agent), DueAt: r.time("due_at", form.DueAt), BlockedBy: s.blockers(v, r, form.BlockedBy),
	}
	if !paste {
		if r.note(draft.Clean()); r.err != nil {
			return nil, r.err
		}
		filed, err := s.Issues.Create(v.ctx, v.actor, v.Company.ID, draft)
		return []issues.Filed{filed}, err
	}

	titles, err := issues.ParseList(form.Titles)
	if r.note(err); r.err != nil {
		return nil, r.err
	}
	drafts := slices.Repeat([]issues.Draft{draft}, len(titles))
	for i, title := range titles {
		drafts[i].Title, drafts[i].IdempotencyKey = title, key+"-"+strconv.Itoa(i)
	}
	return s.Issues.CreateMany(v.ctx, v.actor, v.Company.ID, drafts)
}

var blockerSeparator = regexp.MustCompile(`[\s\x{a0},;#&+]+|\band\b`)

// blockers reads issue numbers, such as "#12, 15".
func (s *server) blockers(v *visit, r *reader, typed string) []uuid.UUID {
	var numbers []int64
	for _, word := range blockerSeparator.Split(typed, 10*issues.MaxBlockers) {
		number, err := strconv.ParseInt(cmp.Or(word, "0"), 10, 64)
		if err != nil {
			r.note(fault.Field("blocked_by", "%q is not an issue's number. List up to %d, as in #12, #15.", words.Excerpt(word), issues.MaxBlockers))
			return nil
		} else if word != "" {
			numbers = append(numbers, number)
		}
	}
	if len(numbers) == 0 {
		return nil
	}
	known, err := s.Issues.IDs(v.ctx, v.actor, v.Company.ID, numbers...)
	r.note(err)
	ids := make([]uuid.UUID, len(numbers))
	for i, number := range numbers {
		if ids[i] = known[number]; ids[i] == uuid.Nil {
			r.note(fault.Field("blocked_by", "This company has no issue #%d.", number))
			return nil
		}
	}
	return ids
}
