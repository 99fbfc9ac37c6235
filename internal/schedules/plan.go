package schedules

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/companies"
	"docket/internal/fault"
	"docket/internal/input"
	"docket/internal/issues"
	"docket/internal/recurrence"
	"docket/internal/words"
	"docket/queries"
)

// DefaultCount is how many occurrences are seeded when neither a count nor an end says.
const DefaultCount = 7

// maxSeedBytes keeps a seeding within what one request could have sent.
const maxSeedBytes = 64 << 20

// Change describes a new schedule, or alters one.
type Change struct {
	Title           input.Opt[string]           `json:"title" doc:"May hold {date}, {time}, {weekday} and {week}."`
	Description     input.Opt[string]           `json:"description"`
	Priority        input.Opt[queries.Priority] `json:"priority" doc:"low, medium (the default), high or critical; or 1 to 4."`
	AssignedAgentID input.Opt[*uuid.UUID]       `json:"assigned_agent_id"`
	Cron            input.Opt[string]           `json:"cron" doc:"Five fields, or a name such as @daily."`
	Timezone        input.Opt[string]           `json:"timezone" doc:"An IANA name. Default UTC."`
	StartsAt        input.Opt[*time.Time]       `json:"starts_at"`
	EndsAt          input.Opt[*time.Time]       `json:"ends_at"`
	Mode            input.Opt[Mode]             `json:"mode" enum:"standing,seed" doc:"standing (the default) creates each issue at its time; seed creates them now, dated ahead."`
	Count           input.Opt[*int32]           `json:"count" doc:"How many occurrences to seed now. With mode seed the default is all up to ends_at, or else 7."`
	CatchUp         input.Opt[queries.CatchUp]  `json:"catch_up" enum:"latest,all,none" doc:"Which missed occurrences to create after downtime."`
	Overlap         input.Opt[queries.Overlap]  `json:"overlap" enum:"queue,skip" doc:"What to do while the previous issue is unfinished."`
	Paused          input.Opt[bool]             `json:"paused"`
	Seeded          input.Opt[Treatment]        `json:"seeded" enum:"keep,update,cancel" doc:"On a change: what happens to seeded issues that have not started. Default keep."`
}

// plan is a checked schedule, and the occurrences to seed for it now.
type plan struct {
	Schedule
	rule recurrence.Rule
	seed []time.Time
}

func blank(company uuid.UUID) Schedule {
	return Schedule{queries.Schedule{
		CompanyID: company, Priority: queries.PriorityMedium, Timezone: "UTC", Standing: true,
		CatchUp: queries.CatchUpLatest, Overlap: queries.OverlapQueue,
	}}
}

// plan applies the change to s and checks the result.
func (c Change) plan(s Schedule, now time.Time) (plan, error) {
	c.Title.Apply(&s.Title)
	c.Description.Apply(&s.Description)
	c.Priority.Apply(&s.Priority)
	c.AssignedAgentID.Apply(&s.AssignedAgentID)
	c.Cron.Apply(&s.Cron)
	c.Timezone.Apply(&s.Timezone)
	c.StartsAt.Apply(&s.StartsAt)
	c.EndsAt.Apply(&s.EndsAt)
	c.CatchUp.Apply(&s.CatchUp)
	c.Overlap.Apply(&s.Overlap)
	c.Paused.Apply(&s.Paused)
	mode := s.Mode()
	if s.ID == uuid.Nil && c.Count.Value != nil {
		mode = Seed
	}
	c.Mode.Apply(&mode)

	rule, ruleErr := recurrence.Parse(s.Cron, s.Timezone)
	timingErr := errors.Join(ruleErr, input.Choice("mode", &mode, Standing, Seed), checkCount(c.Count.Value))
	if s.StartsAt != nil && s.EndsAt != nil && s.EndsAt.Before(*s.StartsAt) {
		timingErr = errors.Join(timingErr, fault.Field("ends_at", "The end is before the start. Move one of them."))
	}
	s.Standing = mode == Standing
	p := plan{Schedule: s, rule: rule}
	if timingErr == nil {
		p.Cron, p.Timezone = rule.Cron, rule.Zone.String()
		timingErr = p.chooseSeed(c, now)
	}
	err := errors.Join(
		p.checkTemplate(), timingErr,
		input.Choice("catch_up", &p.CatchUp, queries.AllCatchUpValues()...),
		input.Choice("overlap", &p.Overlap, queries.AllOverlapValues()...),
	)
	return p, err
}

func checkCount(count *int32) error {
	if count != nil && (*count < 1 || *count > issues.MaxBatch) {
		return fault.Field("count", "Docket creates 1 to %s issues at a time. For more, let the schedule stand.", words.Number(issues.MaxBatch))
	}
	return nil
}

func (p *plan) checkTemplate() error {
	if err := errors.Join(input.Line("title", &p.Title, issues.MaxTitle), input.Text("description", p.Description), issues.CleanPriority(&p.Priority)); err != nil {
		return err
	}
	// A Wednesday in a two-digit week fills the placeholders at their longest.
	_, err := p.draft(time.Date(2000, 12, 20, 12, 0, 0, 0, time.UTC), time.UTC)
	return err
}

func (p *plan) chooseSeed(c Change, now time.Time) error {
	isNew := p.ID == uuid.Nil
	if isNew && p.nextAfter(p.rule, now) == nil {
		return fault.Field("ends_at", "The rule does not fire between now and the end, so nothing would be created. Move the end later.")
	}
	switch {
	case c.Count.Value != nil:
		p.seed = first(p.after(p.rule, now), int(*c.Count.Value))
	case !isNew || p.Standing:
	case p.EndsAt == nil:
		p.seed = first(p.after(p.rule, now), DefaultCount)
	default:
		if p.seed = first(p.after(p.rule, now), issues.MaxBatch+1); len(p.seed) > issues.MaxBatch {
			p.seed = nil
			return fault.Field("ends_at", "That is more than %s occurrences, the most that Docket creates at a time. End sooner, or let the schedule stand.", words.Number(issues.MaxBatch))
		}
	}
	if len(p.seed)*len(p.Description) > maxSeedBytes {
		return fault.Field("count", "With this description that is more than 64 MB of issues. Create fewer at a time.")
	}
	return nil
}

// Occurrence is a coming issue.
type Occurrence struct {
	At    time.Time
	Title string
}

// Preview is what a schedule would do.
type Preview struct {
	Sentence, Warning string
	Zone              *time.Location
	Next              []Occurrence // the first few
	Seeds             int          // how many issues would be created now
	LastSeed          time.Time
}

// Preview works out what a new schedule would do. It fills in what it can even when it returns faults.
func (s *Service) Preview(ctx context.Context, actor access.Actor, company uuid.UUID, change Change) (preview Preview, err error) {
	if _, err := companies.Find(ctx, s.store.Queries, actor, access.Read, company); err != nil {
		return preview, err
	}
	now, err := s.store.Now(ctx)
	if err != nil {
		return preview, err
	}
	p, err := change.plan(blank(company), now)
	if _, ruleErr := p.Rule(); ruleErr != nil {
		return preview, err
	}
	preview = Preview{Sentence: p.rule.Sentence(), Warning: p.rule.Warning(), Zone: p.rule.Zone, Seeds: len(p.seed)}
	if len(p.seed) > 0 {
		preview.LastSeed = p.seed[len(p.seed)-1]
	}
	for _, at := range first(p.after(p.rule, now), min(cmp.Or(len(p.seed), DefaultCount), DefaultCount)) {
		title, _ := fill("title", p.Title, at.In(p.rule.Zone))
		preview.Next = append(preview.Next, Occurrence{at, title})
	}
	return preview, err
}

// Probe asks when a rule fires.
type Probe struct {
	Cron     string     `json:"cron" required:"true"`
	Timezone string     `json:"timezone" doc:"An IANA name. Default UTC."`
	After    *time.Time `json:"after" doc:"Default now."`
	Count    *int32     `json:"count" doc:"Default 7, at most 10,000."`
}

// Times returns a rule and its next occurrences.
func (s *Service) Times(ctx context.Context, actor access.Actor, company uuid.UUID, probe Probe) (recurrence.Rule, []time.Time, error) {
	if _, err := companies.Find(ctx, s.store.Queries, actor, access.Read, company); err != nil {
		return recurrence.Rule{}, nil, err
	}
	rule, err := recurrence.Parse(probe.Cron, cmp.Or(probe.Timezone, "UTC"))
	if err := errors.Join(err, input.Range("count", probe.Count, 1, issues.MaxBatch)); err != nil {
		return rule, nil, err
	}
	now, err := s.store.Now(ctx)
	return rule, first(rule.After(*cmp.Or(probe.After, &now)), int(*cmp.Or(probe.Count, new(int32(DefaultCount))))), err
}
