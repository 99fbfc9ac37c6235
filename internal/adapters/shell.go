package adapters

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"time"

	"docket/internal/agents"
	"docket/internal/queue"
	"docket/queries"
)

// exitTryLater is EX_TEMPFAIL of sysexits.h.
const exitTryLater = 75

// Shell runs an agent's command, with the issue on its standard input.
type Shell struct {
	Account Account
	// Environ is the worker's environment, of which runs get only a few names.
	Environ []string
	// Grace is the time between SIGTERM and SIGKILL.
	Grace time.Duration
}

// Run implements Adapter.
func (s Shell) Run(ctx context.Context, job Job) Result {
	config, err := agents.ParseConfig(job.Config)
	if err != nil {
		return failure(badConfig)
	}
	if strings.TrimSpace(config.Command) == "" {
		return failure("The agent has no command.")
	}
	job.Output.Hide(config.Secrets()...)

	group, err := startGroup(config.Command, s.Account.folder(config.Cwd), s.environment(job, config), s.Account, markdown(job.Start), job.Output)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENOTDIR) {
		return failure("The command could not start: its working directory does not exist, or the user %s cannot enter it.", s.Account.Name)
	} else if err != nil {
		return failure("The command could not start: %v.", rootCause(err))
	}
	return resultOf(group.wait(ctx, s.Grace, job.Kill))
}

func resultOf(state *os.ProcessState) Result {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return failure("The command was ended by a signal (%v).", status.Signal())
	}
	var result Result
	switch code := state.ExitCode(); code {
	case 0:
		result.Outcome = queries.OutcomeSucceeded
	case exitTryLater:
		result.Outcome = queries.OutcomeLater
	default:
		result = failure("The command exited with code %d.", code)
	}
	result.ExitCode = new(int32(state.ExitCode()))
	return result
}

func inherited(name string) bool {
	switch name {
	case "PATH", "LANG", "LANGUAGE", "TZ", "SSL_CERT_FILE", "SSL_CERT_DIR":
		return true
	}
	return strings.HasPrefix(name, "LC_")
}

// environment lists the run's variables. Of two with one name, the later wins.
func (s Shell) environment(job Job, config agents.Config) []string {
	env := []string{"HOME=" + s.Account.Home, "USER=" + s.Account.Name, "LOGNAME=" + s.Account.Name}
	for _, entry := range s.Environ {
		if name, _, _ := strings.Cut(entry, "="); inherited(name) {
			env = append(env, entry)
		}
	}
	for name, value := range config.Env {
		env = append(env, name+"="+value)
	}
	env = append(env, "DOCKET_API_URL="+job.APIURL, "DOCKET_TOKEN="+job.Token, "DOCKET_COMPANY_ID="+job.CompanyID.String(),
		"DOCKET_AGENT_ID="+job.AgentID.String(), "DOCKET_RUN_ID="+job.RunID.String())
	if issue := job.Issue; issue != nil {
		env = append(env, "DOCKET_ISSUE_ID="+issue.ID.String(), "DOCKET_ISSUE_TITLE="+issue.Title, "DOCKET_ISSUE_PRIORITY="+string(issue.Priority))
	}
	return env
}

// markdown writes the issue as an agent reads it.
func markdown(start queue.Start) string {
	if start.Issue == nil {
		return ""
	}
	var text strings.Builder
	fmt.Fprintf(&text, "# %s\n", start.Issue.Title)
	if start.Issue.Description != "" {
		fmt.Fprintf(&text, "\n%s\n", strings.TrimRight(start.Issue.Description, "\n"))
	}
	for _, comment := range start.Comments {
		fmt.Fprintf(&text, "\n## Comment by %s, %s\n\n%s\n", comment.Author, comment.CreatedAt.Format(time.RFC3339), strings.TrimRight(comment.Body, "\n"))
	}
	return text.String()
}

func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
