package adapters

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"syscall"
	"time"

	"docket/examples"
	"docket/internal/fault"
	"docket/internal/input"
	"docket/internal/lifecycle"
	"docket/internal/settings"
	"docket/internal/supervisor"
	"docket/internal/wire"
	"docket/internal/words"
)

// Shell is an agent that is a command, with the issue on its standard input.
var Shell = &Adapter{
	Type:         "shell",
	Label:        "Shell",
	Settings:     settings.List{shellCommand, workingDirectory, environment, RunEveryTick},
	Target:       shellCommand,
	Presets:      shellPresets,
	RunsCommands: true,
	check:        checkShell,
	run:          runShell,
}

var (
	shellCommand = settings.Text{Multiline: true, Info: settings.Info{
		Key: "command", Label: "Command", OwnerOnly: true,
		Hint: "Run by sh -c, with the issue as Markdown on standard input. Exit 0 is done, 75 is “try later”, anything else a failure.",
	}}
	workingDirectory = settings.Text{Info: settings.Info{
		Key: "cwd", Label: "Working directory", Placeholder: "The agent's home", OwnerOnly: true,
	}}
	environment = settings.Pairs{Separator: "=", Refusal: refuseVariable, Info: settings.Info{
		Key: "env", Label: "Environment", Hint: "Variables to add. In the form, one NAME=value a line.", OwnerOnly: true,
	}}
)

// Command returns the settings of a shell agent that runs the given command.
func Command(command string) settings.Values {
	return settings.Values{shellCommand.Key: settings.JSON(command)}
}

var shellPresets = []Preset{
	{
		Key: "hello", Title: "Hello", About: "Prints the issue. Works with nothing installed.", Name: "hello",
		Config: Command("echo \"Working on: $DOCKET_ISSUE_TITLE\"\nsleep 2\ncat\necho \"Done.\""),
	},
	{Key: "claude", Title: "Claude Code", About: "Gives each issue to claude -p.", Name: "claude", Config: Command("claude -p")},
	{
		Key: "codex", Title: "Codex", About: "Gives each issue to codex exec.", Name: "codex",
		Config: Command("codex exec --skip-git-repo-check -"),
	},
	{
		Key: "scheduler", Title: "Scheduler", About: "Runs on every tick and files issues.", Name: "scheduler",
		Config: settings.Values{shellCommand.Key: settings.JSON(examples.SchedulerAgent), RunEveryTick.Key: settings.JSON(true)},
	},
}

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

func refuseVariable(name, _ string) string {
	if variableName.MatchString(name) {
		return ""
	}
	return fmt.Sprintf("%q is not a variable's name. Use letters, digits and underscores.", words.Excerpt(name))
}

func checkShell(config settings.Values) error {
	if input.Trim(shellCommand.Of(config)) == "" {
		return fault.Field(shellCommand.Key, "A shell agent needs a command.")
	}
	return nil
}

func runShell(ctx context.Context, job Job) Result {
	if checkShell(job.Config) != nil { // SQL can store an agent without one
		return failure("The agent has no command.")
	}
	place, err := job.Sandbox.PlaceFor(job.CompanyID, job.AgentID)
	if err != nil {
		return failure("The command could not start: %v.", err)
	}
	job.Output.Hide(job.Sandbox.Secrets()...)

	dir := place.Folder(workingDirectory.Of(job.Config))
	command := place.Command(dir, variablesOf(job), "/bin/sh", "-c", shellCommand.Of(job.Config), "sh")
	command.Stdin = strings.NewReader(markdown(job.Issue))
	command.Stdout, command.Stderr = job.Output, job.Output
	exit, err := supervisor.Run(ctx, command, job.Lease)

	_, notStarted := errors.AsType[*supervisor.StartError](err)
	switch {
	case notStarted && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.ENOTDIR)):
		return failure("The command could not start: its working directory does not exist, is inside Docket's data folder, "+
			"or is closed to the user %s.", place.User())
	case err != nil:
		return failure("The command could not be run: %v.", err)
	}
	result := resultOf(exit)
	result.Stopped = exit.Stopped
	return result
}

func resultOf(exit supervisor.Exit) Result {
	const exitTryLater = 75 // EX_TEMPFAIL of sysexits.h
	if exit.Signal != 0 {
		return failure("The command was ended by a signal (%v).", exit.Signal)
	}
	var result Result
	switch exit.Code {
	case 0:
		result.Outcome = lifecycle.OutcomeSucceeded
	case exitTryLater:
		result.Outcome = lifecycle.OutcomeLater
	default:
		result = failure("The command exited with code %d.", exit.Code)
	}
	result.ExitCode = new(int32(exit.Code))
	return result
}

// variablesOf returns the agent's own variables, and over them those that describe the run.
func variablesOf(job Job) map[string]string {
	variables := environment.Of(job.Config)
	variables["DOCKET_API_URL"] = job.APIURL
	variables["DOCKET_TOKEN"] = job.Token
	variables["DOCKET_COMPANY_ID"] = job.CompanyID.String()
	variables["DOCKET_AGENT_ID"] = job.AgentID.String()
	variables["DOCKET_RUN_ID"] = job.RunID.String()
	if issue := job.Issue; issue != nil {
		variables["DOCKET_ISSUE_ID"] = issue.ID.String()
		variables["DOCKET_ISSUE_TITLE"] = issue.Title
		variables["DOCKET_ISSUE_PRIORITY"] = string(issue.Priority)
	}
	return variables
}

// markdown writes the issue as an agent reads it.
func markdown(issue *wire.Brief) string {
	if issue == nil {
		return ""
	}
	var text strings.Builder
	fmt.Fprintf(&text, "# %s\n", issue.Title)
	if issue.Description != "" {
		fmt.Fprintf(&text, "\n%s\n", strings.TrimRight(issue.Description, "\n"))
	}
	if issue.CommentsLeftOut > 0 {
		fmt.Fprintf(&text, "\n[%s left out]\n", words.Count(issue.CommentsLeftOut, "older comment"))
	}
	for _, comment := range issue.Comments {
		fmt.Fprintf(&text, "\n## Comment by %s, %s\n\n", comment.Author, comment.CreatedAt.Format(time.RFC3339))
		fmt.Fprintf(&text, "%s\n", strings.TrimRight(comment.Body, "\n"))
	}
	return text.String()
}
