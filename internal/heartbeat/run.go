package heartbeat

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"docket/internal/adapters"
	"docket/internal/queue"
	"docket/internal/transcript"
	"docket/internal/words"
	"docket/queries"
)

// Why a run was stopped.
var (
	errTimedOut   = errors.New("timed out")
	errRevoked    = errors.New("revoked")
	errHandedBack = errors.New("handed back")
	errLeaseLost  = errors.New("lease lost")
)

// run is a run that this worker is carrying out.
type run struct {
	id     uuid.UUID
	output *transcript.Transcript
	stop   context.CancelCauseFunc
	kill   context.CancelFunc

	// leasedAt is when the worker asked for the lease that the run now has,
	// which is before the database began to count it. The worker's lock guards it.
	leasedAt time.Time
	result   adapters.Result
}

// launch gives each start a slot, and a goroutine to carry it out.
func (w *Worker) launch(ctx context.Context, starts []queue.Start, leasedAt time.Time) {
	ctx = context.WithoutCancel(ctx)
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, start := range starts {
		r := &run{id: start.RunID, output: transcript.New(start.Token), leasedAt: leasedAt}
		var stopped, killed context.Context
		stopped, r.stop = context.WithCancelCause(ctx)
		killed, r.kill = context.WithCancel(ctx)
		w.runs[r.id] = r
		go w.carryOut(stopped, r, adapters.Job{Start: start, APIURL: w.config.APIURL, Output: r.output, Kill: killed.Done()})
	}
}

func (w *Worker) carryOut(ctx context.Context, r *run, job adapters.Job) {
	adapter := w.config.Shell
	if job.Adapter == queries.AdapterTypeHTTP {
		adapter = w.config.HTTP
	}
	timeout := time.AfterFunc(job.Timeout, func() { r.stop(errTimedOut) })
	result := adapter.Run(ctx, job)
	timeout.Stop()
	r.output.Close()
	r.result = explain(result, context.Cause(ctx), job.Timeout)

	w.mu.Lock()
	w.ended = append(w.ended, r)
	last := len(w.ended) == len(w.runs)
	w.mu.Unlock()
	if w.hasEnded.raise(); last {
		w.allEnded.raise()
	}
}

// explain gives a stopped run the outcome of its cause. A command that exits
// with 0 on SIGTERM has not done its work.
func explain(result adapters.Result, cause error, timeout time.Duration) adapters.Result {
	if cause == nil || result.Accepted {
		return result
	}
	stopped := queue.Result{Outcome: queries.OutcomeCancelled, ExitCode: result.ExitCode}
	switch {
	case errors.Is(cause, errTimedOut):
		stopped.Outcome, stopped.Error = queries.OutcomeTimedOut, "The run was stopped at its timeout of "+words.Duration(timeout)+"."
	case errors.Is(cause, errHandedBack):
		stopped.Outcome, stopped.Error = queries.OutcomeHandedBack, "The worker shut down. No attempt was spent."
	case errors.Is(cause, errLeaseLost):
		stopped.Outcome, stopped.Error = queries.OutcomeExpired, "The worker could not renew the lease, so it stopped the run."
	}
	return adapters.Result{Result: stopped}
}

// abandon ends the run at once, because someone else may soon be given its issue.
func (r *run) abandon() {
	r.stop(errLeaseLost)
	r.kill()
}

func (w *Worker) snapshot() []*run {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Collect(maps.Values(w.runs))
}

// watchLeases abandons runs whose leases are about to end. It never waits for the database.
func (w *Worker) watchLeases(ctx context.Context) {
	ticker := time.NewTicker(w.config.Lease / 20)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		w.mu.Lock()
		for _, r := range w.runs {
			if time.Since(r.leasedAt) > w.config.Lease*17/20 {
				r.abandon()
			}
		}
		w.mu.Unlock()
	}
}
