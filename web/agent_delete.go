package web

import (
	"fmt"
	"slices"

	"docket/internal/agents"
	"docket/internal/words"
	"docket/views"
)

// deleteAgent counts all that an agent has, and offers it to another.
func (s *server) deleteAgent(v *visit) error {
	agent, path, err := s.agent(v)
	if err != nil {
		return err
	}
	has, err := s.Agents.Belongings(v.ctx, v.actor, agent.ID)
	if err != nil {
		return err
	}
	names, err := s.Agents.Names(v.ctx, v.actor, v.Company.ID)
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(names, func(other agents.Name) bool { return other.ID == agent.ID })
	return v.confirm(views.DeleteAgent(agent, has, others, path), func(form views.Form) error {
		r := v.reader(form.Fields)
		heir := r.agent("heir")
		if r.err != nil {
			return r.err
		}
		had, err := s.Agents.Delete(v.ctx, v.actor, agent.ID, agents.Deletion{Heir: heir, PauseSchedules: true})
		return v.done(err, v.Path("/agents"), "%s is deleted.%s", agent.Name, handoverReport(had, others.Of(heir), heir != nil))
	})
}

func handoverReport(had agents.Belongings, heir string, hasHeir bool) string {
	var things []string
	if unfinished := had.Waiting + had.Running; unfinished > 0 {
		things = append(things, words.Count(unfinished, "unfinished issue"))
	}
	if had.Schedules > 0 {
		things = append(things, words.Count(had.Schedules, "schedule"))
	}
	switch {
	case len(things) == 0:
		return ""
	case hasHeir:
		return fmt.Sprintf(" %s took over %s.", heir, words.List(things, "and"))
	default:
		return fmt.Sprintf(" That leaves %s without an agent.", words.List(things, "and"))
	}
}
