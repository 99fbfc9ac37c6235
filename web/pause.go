package web

import (
	"time"

	"docket/internal/companies"
	"docket/internal/gate"
	"docket/internal/input"
	"docket/internal/wire"
	"docket/views"
)

func pausePrompt(subject, field, back string) views.TimePrompt {
	return views.TimePrompt{Title: "Pause " + subject, Field: field, Label: "Until", Placeholder: "Someone resumes", Button: "Pause", Back: back}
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
	return v.askTime(pausePrompt(agent.Name, "until", path), agent.Pause.Until, func(until *time.Time) (string, error) {
		_, err := s.Agents.SetPause(v.ctx, v.actor, agent.ID, gate.Pause{On: true, Until: until})
		return v.pausedMessage(agent.Name, until), err
	})
}

func (s *server) resumeAgent(v *visit) error {
	agent, path, err := s.agent(v)
	if err != nil {
		return err
	}
	if _, err := s.Agents.SetPause(v.ctx, v.actor, agent.ID, gate.Pause{}); err != nil {
		return err
	}
	gates, err := s.Queue.Gates(v.ctx, v.actor, agent.ID)
	if decision := gates[agent.ID]; !decision.Open() && !decision.Reason.Routine() {
		return v.done(err, path, "%s is resumed, but %s.", agent.Name, decision.Sentence(v.When))
	}
	return v.done(err, path, "%s is taking work again.", agent.Name)
}

func (s *server) pauseCompany(v *visit) error {
	prompt := pausePrompt(v.Company.Name, "paused_until", v.Path(""))
	return v.askTime(prompt, v.Company.Pause.Until, func(until *time.Time) (string, error) {
		pause := wire.HeartbeatChange{Paused: input.Some(true), PausedUntil: input.Some(until)}
		_, err := s.Companies.Update(v.ctx, v.actor, v.Company.ID, companies.Change{HeartbeatChange: pause})
		return v.pausedMessage(v.Company.Name, until), err
	})
}

func (s *server) resumeCompany(v *visit) error {
	resume := wire.HeartbeatChange{Paused: input.Some(false)}
	_, err := s.Companies.Update(v.ctx, v.actor, v.Company.ID, companies.Change{HeartbeatChange: resume})
	return v.done(err, v.Path(""), "%s is no longer paused.", v.Company.Name)
}
