// Package demo owns the sample company: agents that really run, work for them, and a made-up day of history.
package demo

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/accounts"
	"docket/internal/agents"
	"docket/internal/companies"
	"docket/internal/input"
	"docket/internal/issues"
	"docket/internal/schedules"
	"docket/queries"
)

// Email is the demo owner's.
const Email = "demo@example.com"

// Sample is the way into the sample company.
type Sample struct {
	CompanyID, AgentID           uuid.UUID
	LoginSecret, Password, Token string
}

// steps is a command that takes its time over each named step.
func steps(seconds int, names string) string {
	return fmt.Sprintf("echo \"$DOCKET_ISSUE_TITLE\"\nfor step in %s; do\n  echo \"  $step\"\n  sleep %d\ndone\necho Done.", names, seconds)
}

var commands = [][2]string{
	{"triager", steps(2, "reading labelling replying")},
	{"reviewer", steps(4, "fetching building testing reading commenting")},
	{"writer", steps(6, "outlining drafting revising")},
	{"reporter", steps(3, "querying charting sending")},
	{"deployer", "echo \"Connecting to staging\"\nsleep 1\necho \"error: staging refused the connection\" >&2\nexit 1"},
	{"coding-agent", ""},
}

// Seed fills an empty database.
func Seed(ctx context.Context, store *queries.Store) (sample Sample, err error) {
	actor := access.Actor{Name: "Demo", Owner: true}
	if err := sample.addOwner(ctx, accounts.New(store), actor); err != nil {
		return sample, err
	}
	company, err := companies.New(store).Create(ctx, actor, "Sample Company")
	if err != nil {
		return sample, err
	}
	team := make(map[string]*uuid.UUID)
	for _, command := range commands {
		change := agents.Change{Name: input.Some(command[0])}
		if command[1] != "" {
			change.Adapter, change.Config.Command = input.Some(queries.AdapterTypeShell), input.Some(&command[1])
		}
		agent, err := agents.New(store).Create(ctx, actor, company.ID, change)
		if err != nil {
			return sample, err
		}
		team[agent.Name] = &agent.ID
	}
	sample.CompanyID, sample.AgentID = company.ID, *team["triager"]

	now, err := store.Now(ctx)
	if err != nil {
		return sample, err
	}
	// Short enough to see starvation turns within a visit.
	_, err = companies.New(store).Update(ctx, actor, company.ID, companies.Change{StarvationAfterSeconds: input.Some(new(int32(120)))})
	return sample, errors.Join(err,
		addIssues(ctx, issues.New(store), actor, company.ID, team, now),
		addSchedules(ctx, schedules.New(store), actor, company.ID, team),
		addHistory(ctx, store, company.ID, team, now),
	)
}

func (s *Sample) addOwner(ctx context.Context, people *accounts.Service, actor access.Actor) error {
	s.Password = access.NewSecret()[:12]
	secret, err := people.SetupLink(ctx)
	if err != nil {
		return err
	}
	if _, err := people.Register(ctx, queries.LinkKindSetup, secret, accounts.Newcomer{Name: actor.Name, Email: Email, Password: s.Password}); err != nil {
		return err
	}
	if s.LoginSecret, err = people.LoginLink(ctx, Email); err != nil {
		return err
	}
	s.Token, err = people.CreateToken(ctx, actor, nil, "Demo", queries.RoleOwner)
	return err
}

func addIssues(ctx context.Context, service *issues.Service, actor access.Actor, company uuid.UUID, team map[string]*uuid.UUID, now time.Time) error {
	subjects := []string{
		"the checkout flow", "invoice exports", "the search index", "single sign-on", "webhook retries", "the billing page",
		"rate limits", "the mobile layout", "audit trails", "email digests", "the import wizard", "access tokens",
	}
	mix := []queries.Priority{"medium", "low", "high", "medium", "low", "critical", "medium", "high", "low", "medium", "low"}
	var drafts []issues.Draft
	for _, subject := range subjects {
		for _, work := range [][2]string{
			{"triager", "Triage reports about %s"}, {"reviewer", "Review the change to %s"}, {"writer", "Document %s"}, {"reviewer", "Check the tests of %s"},
		} {
			drafts = append(drafts, issues.Draft{
				Title: fmt.Sprintf(work[1], subject), AssignedAgentID: team[work[0]], Priority: mix[len(drafts)%len(mix)],
				Description: "Keep it short, and **link** what you used.\n\n- Say what changed\n- Say what is still open",
			})
		}
	}
	drafts = append(drafts,
		issues.Draft{Title: "Deploy to staging", AssignedAgentID: team["deployer"], Priority: "high"},
		issues.Draft{Title: "Fix the flaky upload test", AssignedAgentID: team["coding-agent"]},
		issues.Draft{Title: "Summarise this week's incidents", AssignedAgentID: team["reporter"], DueAt: new(now.Add(3 * time.Minute))},
		issues.Draft{Title: "Renew the TLS certificates", AssignedAgentID: team["reporter"], Priority: "high", DueAt: new(now.Add(50 * time.Hour))},
		issues.Draft{Title: "Draft the release notes", AssignedAgentID: team["writer"]},
	)
	filed, err := service.CreateMany(ctx, actor, company, drafts)
	if err != nil {
		return err
	}
	_, err = service.Create(ctx, actor, company, issues.Draft{
		Title: "Review the release notes", AssignedAgentID: team["reviewer"], Priority: "high", BlockedBy: []uuid.UUID{filed[len(filed)-1].ID},
	})
	return err
}

func addSchedules(ctx context.Context, service *schedules.Service, actor access.Actor, company uuid.UUID, team map[string]*uuid.UUID) error {
	for _, s := range []struct {
		title, agent, cron string
		priority           queries.Priority
		mode               schedules.Mode
	}{
		{"Daily report: {date}", "reporter", "0 9 * * *", "low", schedules.Seed},
		{"Plan week {week}", "writer", "0 8 * * 1", "high", schedules.Standing},
		{"Update dependencies, {weekday}", "reviewer", "30 14 * * 1-5", "medium", schedules.Standing},
		{"Sweep the inbox at {time}", "triager", "* * * * *", "medium", schedules.Standing},
	} {
		change := schedules.Change{
			Title: input.Some(s.title), AssignedAgentID: input.Some(team[s.agent]), Cron: input.Some(s.cron),
			Timezone: input.Some("Europe/Berlin"), Priority: input.Some(s.priority), Mode: input.Some(s.mode),
		}
		if s.agent == "triager" {
			change.EndsAt = input.Some(new(time.Now().Add(3 * time.Hour))) // so that it leaves room in the calendar
		}
		if _, err := service.Create(ctx, actor, company, change); err != nil {
			return err
		}
	}
	return nil
}
