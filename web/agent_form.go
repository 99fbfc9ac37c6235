package web

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/a-h/templ"

	"docket/examples"
	"docket/internal/agents"
	"docket/internal/fault"
	"docket/internal/input"
	"docket/queries"
	"docket/views"
)

var presets = []views.Preset{
	{Key: "hello", Title: "Hello", About: "Prints the issue. Works with nothing installed.", Form: views.AgentForm{
		Name: "hello", Adapter: "shell", Command: "echo \"Working on: $DOCKET_ISSUE_TITLE\"\nsleep 2\ncat\necho \"Done.\"",
	}},
	{Key: "claude", Title: "Claude Code", About: "Gives each issue to claude -p.", Form: views.AgentForm{Name: "claude", Adapter: "shell", Command: "claude -p"}},
	{Key: "codex", Title: "Codex", About: "Gives each issue to codex exec.", Form: views.AgentForm{Name: "codex", Adapter: "shell", Command: "codex exec --skip-git-repo-check -"}},
	{Key: "http", Title: "Web service", About: "POSTs each issue to an address.", Form: views.AgentForm{Name: "service", Adapter: "http", URL: "http://127.0.0.1:8080/"}},
	{Key: "pull", Title: "Pull or MCP", About: "Asks for work itself, from anywhere.", Form: views.AgentForm{Name: "puller", Adapter: "pull"}},
	{Key: "scheduler", Title: "Scheduler", About: "Runs on every tick and files issues.", Form: views.AgentForm{
		Name: "scheduler", Adapter: "shell", Command: examples.SchedulerAgent, RunEveryTick: true,
	}},
}

func (s *server) newAgent(v *visit) error {
	editor, form := views.AgentEditor{}, views.AgentForm{Adapter: string(queries.AdapterTypePull)}
	if v.actor.Owner {
		chosen := presets[max(0, slices.IndexFunc(presets, func(p views.Preset) bool { return p.Key == v.value("preset") }))]
		editor.Presets, editor.Preset, form = presets, chosen.Key, chosen.Form
	}
	return s.agentForm(v, editor, form, func(change agents.Change) (agents.Agent, error) {
		return s.Agents.Create(v.ctx, v.actor, v.Company.ID, change)
	})
}

func (s *server) editAgent(v *visit) error {
	agent, _, err := s.agent(v)
	if err != nil {
		return err
	}
	config := agent.Config
	form := views.AgentForm{
		Name: agent.Name, Adapter: string(agent.ShownAdapter()), Command: config.Command, Cwd: config.Cwd, URL: config.URL,
		Env: typedPairs(config.Env, "="), Headers: typedPairs(config.Headers, ": "), RunEveryTick: config.RunEveryTick,
		PerTick: typedNumber(config.MaxIssuesPerTick), Concurrent: typedNumber(config.MaxConcurrentRuns),
		Timeout: typedNumber(config.TimeoutSeconds), Attempts: typedNumber(config.MaxAttempts), Lease: typedNumber(config.LeaseSeconds),
	}
	return s.agentForm(v, views.AgentEditor{Agent: &agent}, form, func(change agents.Change) (agents.Agent, error) {
		return s.Agents.Update(v.ctx, v.actor, agent.ID, change)
	})
}

func (s *server) agentForm(v *visit, editor views.AgentEditor, form views.AgentForm, save func(agents.Change) (agents.Agent, error)) (err error) {
	r := v.reader()
	if v.posted() {
		form = views.AgentForm{Adapter: form.Adapter}
		if err := v.bind(&form); err != nil {
			return err
		}
		if change := agentChange(v, r, editor.Agent, form); r.err == nil {
			agent, err := save(change)
			if r.note(err); err == nil {
				return v.redirect(v.Path("/agents/%s", agent.ID), "%s is saved. File an issue for it, or try a test run.", agent.Name)
			}
		}
	}
	if editor.Workers, err = s.store.LiveWorkers(v.ctx); err != nil {
		return err
	}
	return v.form(r.err, func(faults views.Faults) templ.Component { return views.EditAgent(v.page(), editor, form, faults) })
}

func agentChange(v *visit, r *reader, before *agents.Agent, form views.AgentForm) agents.Change {
	change := agents.Change{Name: input.Some(form.Name), Config: agents.ConfigChange{
		MaxIssuesPerTick:  input.Some(r.number("max_issues_per_tick", form.PerTick)),
		MaxConcurrentRuns: input.Some(r.number("max_concurrent_runs", form.Concurrent)),
		TimeoutSeconds:    input.Some(r.span("timeout_seconds", form.Timeout, time.Second)),
		MaxAttempts:       input.Some(r.number("max_attempts", form.Attempts)),
		LeaseSeconds:      input.Some(r.span("lease_seconds", form.Lease, time.Second)),
	}}
	// An admin's form has none of these fields. If one comes all the same, the service refuses it.
	if !v.actor.Owner && form.Command+form.Cwd+form.Env+form.URL+form.Headers == "" && !v.http.Request().PostForm.Has("adapter_type") {
		return change
	}
	var saved agents.Config
	if before != nil {
		saved = before.Config
	}
	adapter := queries.AdapterType(form.Adapter)
	change.Adapter = input.Some(adapter)
	change.Config.RunEveryTick = input.Some(new(form.RunEveryTick && adapter != queries.AdapterTypePull))
	if adapter == queries.AdapterTypeShell || !v.actor.Owner {
		change.Config.Command, change.Config.Cwd = input.Some(new(unixLines(form.Command))), input.Some(&form.Cwd)
		change.Config.Env = input.Some(r.pairs("env", form.Env, "=", saved.Env))
	}
	if adapter == queries.AdapterTypeHTTP {
		change.Config.URL, change.Config.Headers = input.Some(&form.URL), input.Some(r.pairs("headers", form.Headers, ":", saved.Headers))
	}
	return change
}

func typedPairs(pairs map[string]string, separator string) string {
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(pairs)) {
		text.WriteString(name + separator + pairs[name] + "\n")
	}
	return text.String()
}

// pairs reads lines of names and values, as a .env file has them too. A saved name that is gone is deleted.
func (r *reader) pairs(field, typed, separator string, saved map[string]string) map[string]*string {
	pairs := make(map[string]*string)
	for name := range saved {
		pairs[name] = nil
	}
	for i, line := range strings.Split(typed, "\n") {
		if line = input.Trim(line); line == "" || line[0] == '#' {
			continue
		}
		name, value, ok := strings.Cut(strings.TrimPrefix(line, "export "), separator)
		name, value = input.Trim(name), input.Trim(value)
		if _, known := saved[name]; !ok || value == agents.Hidden && !known {
			r.note(fault.Field(field, "Line %d needs a name and its value, as in NAME%svalue.", i+1, separator))
			return nil
		}
		if n := len(value); separator == "=" && n >= 2 && value[0] == value[n-1] && (value[0] == '"' || value[0] == '\'') {
			value = value[1 : n-1]
		}
		pairs[name] = &value
	}
	return pairs
}
