package companies

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/audit"
	"docket/internal/input"
	"docket/queries"
)

// MaxLimit is the largest value of a limit on starts or runs.
const MaxLimit = 1_000_000_000

// Change alters some of a company's settings.
type Change struct {
	Name                   input.Opt[string]     `json:"name"`
	TickIntervalMS         input.Opt[int32]      `json:"tick_interval_ms" doc:"The length of a tick, from 10 ms to a day."`
	MaxIssuesPerTick       input.Opt[int32]      `json:"max_issues_per_tick" doc:"Starts per tick for an agent with no limit of its own."`
	StarvationAfterSeconds input.Opt[*int32]     `json:"starvation_after_seconds" doc:"The wait after which a level gets starvation turns. Null means strict priority."`
	CompanyIssuesPerTick   input.Opt[*int32]     `json:"company_issues_per_tick" doc:"Starts per tick for all agents together. Null means no cap."`
	CompanyConcurrentRuns  input.Opt[*int32]     `json:"company_concurrent_runs" doc:"Runs at once for all agents together. Null means no cap."`
	AgentIssuesPerMinute   input.Opt[int32]      `json:"agent_issues_per_minute" doc:"How many issues one agent may create in a minute."`
	Paused                 input.Opt[bool]       `json:"paused"`
	PausedUntil            input.Opt[*time.Time] `json:"paused_until" doc:"Pauses until this time."`

	// Retention deletes for good, so it is set only where its effect is shown first.
	Retention input.Opt[Retention] `json:"-"`
}

// Update changes a company's settings, and logs each change.
func (s *Service) Update(ctx context.Context, actor access.Actor, id uuid.UUID, change Change) (Company, error) {
	if err := actor.Require(access.Administer, id); err != nil {
		return Company{}, err
	}
	return queries.Write(ctx, s.store, func(q *queries.Queries) (Company, error) {
		before, err := q.LockCompany(ctx, id)
		if err != nil {
			return Company{}, err
		}
		now, err := q.Now(ctx)
		if err != nil {
			return Company{}, err
		}
		c := before
		if err := change.apply(&c, now); err != nil {
			return Company{}, err
		}
		for _, deed := range deeds(companyAt(now, before), companyAt(now, c)) {
			if err := audit.Record(ctx, q, actor, &id, "%s", deed); err != nil {
				return Company{}, err
			}
		}
		c, err = q.UpdateCompany(ctx, queries.UpdateCompanyParams{
			ID: id, Name: c.Name, TickIntervalMS: c.TickIntervalMS, MaxIssuesPerTick: c.MaxIssuesPerTick,
			StarvationAfterSeconds: c.StarvationAfterSeconds, CompanyIssuesPerTick: c.CompanyIssuesPerTick,
			CompanyConcurrentRuns: c.CompanyConcurrentRuns, AgentIssuesPerMinute: c.AgentIssuesPerMinute,
			KeepIssuesDays: c.KeepIssuesDays, KeepOutputDays: c.KeepOutputDays, Paused: c.Paused, PausedUntil: c.PausedUntil,
		})
		return companyAt(now, c), err
	})
}

func (change Change) apply(c *queries.Company, now time.Time) error {
	change.Name.Apply(&c.Name)
	change.TickIntervalMS.Apply(&c.TickIntervalMS)
	change.MaxIssuesPerTick.Apply(&c.MaxIssuesPerTick)
	change.StarvationAfterSeconds.Apply(&c.StarvationAfterSeconds)
	change.CompanyIssuesPerTick.Apply(&c.CompanyIssuesPerTick)
	change.CompanyConcurrentRuns.Apply(&c.CompanyConcurrentRuns)
	change.AgentIssuesPerMinute.Apply(&c.AgentIssuesPerMinute)
	if change.Retention.Set {
		c.KeepIssuesDays, c.KeepOutputDays = change.Retention.Value.IssuesDays, change.Retention.Value.OutputDays
	}
	pause := PauseAt(now, c.Paused, c.PausedUntil)
	if change.Paused.Set || change.PausedUntil.Set {
		pause = Pause{On: pause.On || change.PausedUntil.Value != nil, Until: change.PausedUntil.Value}
		change.Paused.Apply(&pause.On)
	}
	c.Paused, c.PausedUntil = pause.On, PauseAt(now, pause.On, pause.Until).Until
	return errors.Join(
		input.Line("name", &c.Name, maxName),
		input.Range("tick_interval_ms", &c.TickIntervalMS, 10, 86_400_000),
		input.Range("max_issues_per_tick", &c.MaxIssuesPerTick, 1, MaxLimit),
		input.Range("starvation_after_seconds", c.StarvationAfterSeconds, 1, MaxLimit),
		input.Range("company_issues_per_tick", c.CompanyIssuesPerTick, 1, MaxLimit),
		input.Range("company_concurrent_runs", c.CompanyConcurrentRuns, 1, MaxLimit),
		input.Range("agent_issues_per_minute", &c.AgentIssuesPerMinute, 1, MaxLimit),
		Retention{c.KeepIssuesDays, c.KeepOutputDays}.check(),
		pause.Check("paused_until", now),
	)
}

// Number writes a setting that may be unset.
func Number(n *int32) string {
	if n == nil {
		return "none"
	}
	return fmt.Sprint(*n)
}

func deeds(before, after Company) []string {
	var deeds []string
	for _, setting := range [][3]string{
		{"the name", before.Name, after.Name},
		{"tick_interval_ms", Number(&before.TickIntervalMS), Number(&after.TickIntervalMS)},
		{"max_issues_per_tick", Number(&before.MaxIssuesPerTick), Number(&after.MaxIssuesPerTick)},
		{"starvation_after_seconds", Number(before.StarvationAfterSeconds), Number(after.StarvationAfterSeconds)},
		{"company_issues_per_tick", Number(before.CompanyIssuesPerTick), Number(after.CompanyIssuesPerTick)},
		{"company_concurrent_runs", Number(before.CompanyConcurrentRuns), Number(after.CompanyConcurrentRuns)},
		{"agent_issues_per_minute", Number(&before.AgentIssuesPerMinute), Number(&after.AgentIssuesPerMinute)},
		{"keep_issues_days", Number(before.KeepIssuesDays), Number(after.KeepIssuesDays)},
		{"keep_output_days", Number(before.KeepOutputDays), Number(after.KeepOutputDays)},
	} {
		if setting[1] != setting[2] {
			deeds = append(deeds, fmt.Sprintf("changed %s from %s to %s", setting[0], setting[1], setting[2]))
		}
	}
	if deed := after.Pause.Deed("the company"); deed != before.Pause.Deed("the company") {
		deeds = append(deeds, deed)
	}
	return deeds
}
