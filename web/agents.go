package web

import (
	"time"

	"github.com/google/uuid"

	"docket/internal/agents"
	"docket/internal/companies"
	"docket/internal/depth"
	"docket/internal/issues"
	"docket/views"
)

func (s *server) listAgents(v *visit) (err error) {
	list := views.AgentList{Depth: make(map[uuid.UUID]depth.Row)}
	if list.Page, err = s.Agents.List(v.ctx, v.actor, v.Company.ID, v.paging()); err != nil {
		return err
	}
	if list.Outcomes, err = s.Agents.RecentOutcomes(v.ctx, list.Page.Items); err != nil {
		return err
	}
	table, err := s.Depth.Live(v.ctx, v.actor, v.Company.ID)
	if err != nil {
		return err
	}
	for _, row := range table.Agents {
		list.Depth[*row.AgentID] = row
	}
	return v.show(views.Agents(v.page(), list))
}

// agent finds the agent in the address, and its page.
func (s *server) agent(v *visit) (agent agents.Agent, path string, err error) {
	agent, err = s.Agents.Get(v.ctx, v.actor, v.id())
	return agent, v.Path("/agents/%s", agent.ID), v.own(agent.CompanyID, err)
}

func (s *server) showAgent(v *visit) error {
	agent, _, err := s.agent(v)
	if err != nil {
		return err
	}
	return s.agentPage(v, views.AgentDetail{Agent: agent})
}

func (s *server) agentPage(v *visit, agent views.AgentDetail) (err error) {
	if agent.UpNext, err = s.Queue.UpNext(v.ctx, v.actor, agent.ID, 15); err != nil {
		return err
	}
	if agent.Counts, err = s.Issues.Counts(v.ctx, v.actor, v.Company.ID, issues.Filter{AgentID: &agent.ID}); err != nil {
		return err
	}
	if agent.Runs, err = s.Queue.RunsOfAgent(v.ctx, v.actor, agent.ID); err != nil {
		return err
	}
	return v.show(views.Agent(v.page(), agent))
}

func (s *server) createAgentToken(v *visit) error {
	agent, path, err := s.agent(v)
	if err != nil {
		return err
	}
	token, err := s.Accounts.CreateAgentToken(v.ctx, v.actor, agent.ID)
	if err != nil {
		return err
	}
	v.standAt(path)
	return s.agentPage(v, views.AgentDetail{Agent: agent, Token: token})
}

func pauseForm(title, field, back string) views.TimeForm {
	return views.TimeForm{Title: title, Field: field, Label: "Until", Placeholder: "Someone resumes", Button: "Pause", Back: back}
}

func (v *visit) pausedMessage(subject string, until *time.Time) string {
	if until == nil {
		return subject + " is paused."
	}
	return subject + " is paused until " + v.When(*until) + "."
}

func (s *server) pauseAgent(v *visit) error {
	agent, path, err := s.agent(v)
	if err != nil {
		return err
	}
	return v.askTime(pauseForm("Pause "+agent.Name, "until", path), func(until *time.Time) (string, error) {
		_, err := s.Agents.SetPause(v.ctx, v.actor, agent.ID, companies.Pause{On: true, Until: until})
		return v.pausedMessage(agent.Name, until), err
	})
}

func (s *server) resumeAgent(v *visit) error {
	agent, path, err := s.agent(v)
	if err == nil {
		_, err = s.Agents.SetPause(v.ctx, v.actor, agent.ID, companies.Pause{})
	}
	return v.done(err, path, "%s is taking work again.", agent.Name)
}

func (s *server) testAgent(v *visit) error {
	agent, _, err := s.agent(v)
	if err != nil {
		return err
	}
	issue, err := s.Issues.Trial(v.ctx, v.actor, agent.ID)
	return v.done(err, v.IssuePath(issue.Number), "")
}

func (s *server) deleteAgent(v *visit) error {
	agent, _, err := s.agent(v)
	if err == nil {
		err = s.Agents.Delete(v.ctx, v.actor, agent.ID)
	}
	return v.done(err, v.Path("/agents"), "%s is deleted.", agent.Name)
}
