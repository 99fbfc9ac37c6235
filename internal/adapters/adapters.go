// Package adapters owns the ways in which a worker carries out a run: a shell
// command or an HTTP request. Pull agents carry out their own.
package adapters

import (
	"context"
	"fmt"
	"strings"

	"docket/internal/queue"
	"docket/internal/transcript"
	"docket/queries"
)

// Adapter carries out runs. When ctx ends it stops the run, and returns only
// once nothing of it is left.
type Adapter interface {
	Run(ctx context.Context, job Job) Result
}

// Job is a run for an adapter to carry out.
type Job struct {
	queue.Start
	APIURL string
	Output *transcript.Transcript
	// Kill closes when there is no time left for a gentle stop.
	Kill <-chan struct{}
}

// Result is how a run ended, or with Accepted that it goes on elsewhere.
type Result struct {
	queue.Result
	Accepted bool
}

// failure words a failed run. Every member can read it, so it must not quote
// the agent's command, folder or address.
func failure(format string, args ...any) Result {
	message := strings.ToValidUTF8(strings.ReplaceAll(fmt.Sprintf(format, args...), "\x00", ""), "\uFFFD")
	return Result{Result: queue.Result{Outcome: queries.OutcomeFailed, Error: message}}
}

const badConfig = "The agent's adapter_config has a value of the wrong type. Open its settings and save them."
