package web

import (
	"time"

	"github.com/a-h/templ"

	"docket/internal/companies"
	"docket/internal/input"
	"docket/views"
)

func (s *server) settings(v *visit) error {
	c, r := v.Company, v.reader()
	form := views.SettingsForm{
		Name: c.Name, Tick: typedNumber(&c.TickIntervalMS), PerTick: typedNumber(&c.MaxIssuesPerTick), Starvation: typedNumber(c.StarvationAfterSeconds),
		CompanyPerTick: typedNumber(c.CompanyIssuesPerTick), CompanyConcurrent: typedNumber(c.CompanyConcurrentRuns), AgentPerMinute: typedNumber(&c.AgentIssuesPerMinute),
	}
	if v.posted() {
		if err := v.bind(&form); err != nil {
			return err
		}
		change := companies.Change{
			Name:                   input.Some(form.Name),
			TickIntervalMS:         input.Some(r.required("tick_interval_ms", r.span("tick_interval_ms", form.Tick, time.Millisecond))),
			MaxIssuesPerTick:       input.Some(r.required("max_issues_per_tick", r.number("max_issues_per_tick", form.PerTick))),
			StarvationAfterSeconds: input.Some(r.span("starvation_after_seconds", form.Starvation, time.Second)),
			CompanyIssuesPerTick:   input.Some(r.number("company_issues_per_tick", form.CompanyPerTick)),
			CompanyConcurrentRuns:  input.Some(r.number("company_concurrent_runs", form.CompanyConcurrent)),
			AgentIssuesPerMinute:   input.Some(r.required("agent_issues_per_minute", r.number("agent_issues_per_minute", form.AgentPerMinute))),
		}
		if r.err == nil {
			if _, r.err = s.Companies.Update(v.ctx, v.actor, c.ID, change); r.err == nil {
				return v.redirect(v.Path("/admin"), "The settings are saved, and apply from the next start.")
			}
		}
	}
	return v.form(r.err, func(faults views.Faults) templ.Component { return views.Settings(v.page(), form, faults) })
}

// retention saves a setting only after showing what it would delete.
func (s *server) retention(v *visit) error {
	form := views.RetentionForm{IssuesDays: typedNumber(v.Company.KeepIssuesDays), OutputDays: typedNumber(v.Company.KeepOutputDays)}
	r := v.reader()
	var loss *companies.Loss
	if v.posted() {
		if err := v.bind(&form); err != nil {
			return err
		}
		retention := companies.Retention{IssuesDays: r.span("keep_issues_days", form.IssuesDays, day), OutputDays: r.span("keep_output_days", form.OutputDays, day)}
		switch {
		case r.err != nil:
		case form.Weighed == form.Setting() || retention == companies.Retention{}:
			_, err := s.Companies.Update(v.ctx, v.actor, v.Company.ID, companies.Change{Retention: input.Some(retention)})
			return v.done(err, v.Path("/admin/retention"), "The retention is saved.")
		default:
			weighed, err := s.Companies.Weigh(v.ctx, v.actor, v.Company.ID, retention)
			if r.note(err); err == nil {
				loss = &weighed
			}
		}
	}
	return v.form(r.err, func(faults views.Faults) templ.Component { return views.Retention(v.page(), form, faults, loss) })
}

func (s *server) pauseCompany(v *visit) error {
	return v.askTime(pauseForm("Pause "+v.Company.Name, "paused_until", v.Path("")), func(until *time.Time) (string, error) {
		_, err := s.Companies.Update(v.ctx, v.actor, v.Company.ID, companies.Change{Paused: input.Some(true), PausedUntil: input.Some(until)})
		return v.pausedMessage(v.Company.Name, until), err
	})
}

func (s *server) resumeCompany(v *visit) error {
	_, err := s.Companies.Update(v.ctx, v.actor, v.Company.ID, companies.Change{Paused: input.Some(false)})
	return v.done(err, v.Path(""), "%s is taking work again.", v.Company.Name)
}
