package main

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivermigrate"
)

type job struct {
	Title string `json:"title"`
}

func (job) Kind() string { return "no_op" }

// peer is River's side.
type peer struct {
	database
	client *river.Client[pgx.Tx]
}

// newPeer gives River a queue for each agent. Tuned is its own benchmark's settings.
func newPeer(agents, runsEach int, tuned bool, started func(*river.Job[job])) peer {
	d := newDatabase()
	driver := riverpgxv5.New(d.Pool)
	must(must(rivermigrate.New(driver, &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})).Migrate(ctx, rivermigrate.DirectionUp, nil))
	config := &river.Config{Queues: map[string]river.QueueConfig{}, Workers: river.NewWorkers(), Logger: slog.New(slog.DiscardHandler)}
	if tuned {
		config.FetchCooldown, config.FetchPollInterval = 2*time.Millisecond, 20*time.Millisecond
	}
	for n := range agents {
		config.Queues[fmt.Sprint("agent-", n)] = river.QueueConfig{MaxWorkers: runsEach}
	}
	river.AddWorker(config.Workers, river.WorkFunc(func(_ context.Context, j *river.Job[job]) error {
		started(j)
		return nil
	}))
	return peer{d, must(river.NewClient(driver, config))}
}

func (p peer) file(n, agents int) {
	jobs := make([]river.InsertManyParams, n)
	for i := range jobs {
		jobs[i] = river.InsertManyParams{
			Args: job{fmt.Sprint("Review the checkout report ", i)}, InsertOpts: &river.InsertOpts{Queue: fmt.Sprint("agent-", i%agents), Priority: 1 + i/agents%4},
		}
	}
	must(p.client.InsertManyFast(ctx, jobs))
}

func (p peer) work() (stop func()) {
	check(p.client.Start(ctx))
	return func() { check(p.client.Stop(ctx)) }
}
