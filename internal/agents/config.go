package agents

import (
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"docket/internal/access"
	"docket/internal/companies"
	"docket/internal/fault"
	"docket/internal/input"
	"docket/internal/words"
	"docket/queries"
)

// Hidden stands in for a saved value of env or headers. Sent back, it changes nothing.
const Hidden = "********"

// Config is an agent's adapter_config. The defaults of its limits are in the schema.
type Config struct {
	Command string            `json:"command,omitempty"`
	Cwd     string            `json:"cwd,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`

	MaxIssuesPerTick  *int32 `json:"max_issues_per_tick,omitempty"`
	MaxConcurrentRuns *int32 `json:"max_concurrent_runs,omitempty"`
	TimeoutSeconds    *int32 `json:"timeout_seconds,omitempty"`
	MaxAttempts       *int32 `json:"max_attempts,omitempty"`
	LeaseSeconds      *int32 `json:"lease_seconds,omitempty"`
	RunEveryTick      bool   `json:"run_every_tick,omitempty"`
}

// ParseConfig reads a stored adapter_config.
func ParseConfig(stored []byte) (config Config, err error) {
	err = json.Unmarshal(stored, &config)
	return config, err
}

// Secrets lists the values that must not appear in output.
func (c Config) Secrets() []string {
	secrets := slices.Collect(maps.Values(c.Env))
	for _, value := range c.Headers {
		// The credential of "Bearer x" may be echoed without its scheme.
		_, credential, _ := strings.Cut(value, " ")
		secrets = append(secrets, value, credential)
	}
	return secrets
}

func (c Config) shownTo(actor access.Actor) Config {
	if !actor.Owner {
		c.Command, c.Cwd, c.Env, c.URL, c.Headers = "", "", nil, "", nil
	}
	for _, values := range []map[string]string{c.Env, c.Headers} {
		for name := range values {
			values[name] = Hidden
		}
	}
	return c
}

// ConfigChange is merged into a Config. Null deletes a key, or a name in env or headers.
type ConfigChange struct {
	Command input.Opt[*string]            `json:"command" doc:"shell: run by sh -c, with the issue on standard input."`
	Cwd     input.Opt[*string]            `json:"cwd" doc:"shell: the working directory."`
	Env     input.Opt[map[string]*string] `json:"env" doc:"shell: variables to add. Never shown again."`
	URL     input.Opt[*string]            `json:"url" doc:"http: where each run is POSTed."`
	Headers input.Opt[map[string]*string] `json:"headers" doc:"http: headers to add. Never shown again."`

	MaxIssuesPerTick  input.Opt[*int32] `json:"max_issues_per_tick" doc:"Default: the company's setting."`
	MaxConcurrentRuns input.Opt[*int32] `json:"max_concurrent_runs" doc:"Default 1."`
	TimeoutSeconds    input.Opt[*int32] `json:"timeout_seconds" doc:"Default 3600."`
	MaxAttempts       input.Opt[*int32] `json:"max_attempts" doc:"Default 3."`
	LeaseSeconds      input.Opt[*int32] `json:"lease_seconds" doc:"pull: how long a claim or renewal lasts. Default 600."`
	RunEveryTick      input.Opt[*bool]  `json:"run_every_tick" doc:"shell and http: also run on each tick with no issue."`
}

// configKeys are the keys of Config.
var configKeys = []string{
	"command", "cwd", "env", "url", "headers",
	"max_issues_per_tick", "max_concurrent_runs", "timeout_seconds", "max_attempts", "lease_seconds", "run_every_tick",
}

// ownersOnly reports whether the change touches what the agent runs or calls.
func (c ConfigChange) ownersOnly() bool {
	return c.Command.Set || c.Cwd.Set || c.Env.Set || c.URL.Set || c.Headers.Set
}

func (c ConfigChange) apply(config *Config) {
	applyOrZero(c.Command, &config.Command)
	applyOrZero(c.Cwd, &config.Cwd)
	applyOrZero(c.URL, &config.URL)
	applyOrZero(c.RunEveryTick, &config.RunEveryTick)
	config.Cwd, config.URL = input.Trim(config.Cwd), input.Trim(config.URL)
	config.Env = merged(config.Env, c.Env)
	config.Headers = merged(config.Headers, c.Headers)
	c.MaxIssuesPerTick.Apply(&config.MaxIssuesPerTick)
	c.MaxConcurrentRuns.Apply(&config.MaxConcurrentRuns)
	c.TimeoutSeconds.Apply(&config.TimeoutSeconds)
	c.MaxAttempts.Apply(&config.MaxAttempts)
	c.LeaseSeconds.Apply(&config.LeaseSeconds)
}

func applyOrZero[T any](change input.Opt[*T], target *T) {
	if change.Value != nil {
		*target = *change.Value
	} else if change.Set {
		*target = *new(T)
	}
}

func merged(values map[string]string, change input.Opt[map[string]*string]) map[string]string {
	if change.Set && change.Value == nil {
		return nil
	}
	result := make(map[string]string)
	maps.Copy(result, values)
	for name, value := range change.Value {
		if value == nil {
			delete(result, name)
		} else if *value != Hidden {
			result[name] = *value
		}
	}
	return result
}

// maxArgument is under what Linux allows one argument or variable.
const maxArgument = 100 << 10

var envName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

func (c Config) check(adapter queries.AdapterType) error {
	const year = 365 * 86400
	faults := []error{
		input.Range("max_issues_per_tick", c.MaxIssuesPerTick, 1, companies.MaxLimit),
		input.Range("max_concurrent_runs", c.MaxConcurrentRuns, 1, companies.MaxLimit),
		input.Range("timeout_seconds", c.TimeoutSeconds, 1, year),
		input.Range("max_attempts", c.MaxAttempts, 1, 1000),
		input.Range("lease_seconds", c.LeaseSeconds, 1, year),
		checkArgument("command", c.Command), checkArgument("cwd", c.Cwd), checkArgument("url", c.URL),
	}
	for name, value := range c.Env {
		if !envName.MatchString(name) {
			faults = append(faults, fault.Field("env", "%q is not a variable's name. Use letters, digits and underscores.", words.Excerpt(name)))
		}
		faults = append(faults, checkArgument("env", value))
	}
	for name, value := range c.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			faults = append(faults, fault.Field("headers", "The header %q has a character that HTTP does not allow.", words.Excerpt(name)))
		}
		faults = append(faults, checkArgument("headers", value))
	}
	switch address, err := url.Parse(c.URL); {
	case adapter == queries.AdapterTypeShell && input.Trim(c.Command) == "":
		faults = append(faults, fault.Field("command", "A shell agent needs a command."))
	case adapter == queries.AdapterTypeHTTP && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https"):
		faults = append(faults, fault.Field("url", "An http agent needs an address that begins with http:// or https://."))
	case adapter == queries.AdapterTypePull && c.RunEveryTick:
		faults = append(faults, fault.Field("run_every_tick", "A pull agent asks for work itself, so Docket cannot run it on every tick."))
	}
	return fault.Within("adapter_config", errors.Join(faults...))
}

func checkArgument(field, value string) error {
	if len(value) > maxArgument {
		return fault.Field(field, "This is over the limit of 100 KB.")
	}
	return input.Storable(field, value)
}
