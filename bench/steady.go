package main

import (
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"docket/db"
	"docket/internal/adapters"
)

// steady is the first row's company, with issues filed as fast as they start.
type steady struct {
	company
	runsFor time.Duration
	filed   int64
	started atomic.Int64
}

func newSteady(runsFor time.Duration) *steady {
	return &steady{company: newCompany(firstRow.agents, firstRow.runsEach), runsFor: runsFor}
}

func (s *steady) run(adapters.Job) {
	s.started.Add(1)
	time.Sleep(s.runsFor)
}

// rate keeps the queue fed for a while, and returns the starts a second.
func (s *steady) rate(period time.Duration) int {
	began, before := time.Now(), s.started.Load()
	for time.Since(began) < period {
		if s.filed-s.started.Load() < 10_000 {
			s.file(1000, "", "")
			s.filed += 1000
		}
		time.Sleep(20 * time.Millisecond)
	}
	return perSecond(int(s.started.Load()-before), began)
}

// secondWorker switches one on and off beside the first. The phases are too short for the
// machine's speed to drift, and in random order so that vacuum's rhythm favours neither.
func secondWorker() {
	const warmUp, phase = 300 * time.Millisecond, time.Second
	for _, load := range []struct {
		name         string
		slots, pairs int
		runsFor      time.Duration
	}{
		{"No-op runs, 100 slots a worker", 100, 80, 0},
		{"10 ms runs, 32 slots a worker", 32, 15, 10 * time.Millisecond},
	} {
		s := newSteady(load.runsFor)
		stopFirst := s.work(load.slots, s.run)
		second := must(db.Open(ctx, s.url)) // stays open, as a worker's connections do
		measure := func(both bool) int {
			if both {
				defer workOn(second, load.slots, s.run)()
			}
			s.rate(warmUp)
			return s.rate(phase)
		}
		var alone, together []int
		var ratios []float64
		for i := range load.pairs {
			if rand.N(2) == 0 {
				alone, together = append(alone, measure(false)), append(together, measure(true))
			} else {
				together, alone = append(together, measure(true)), append(alone, measure(false))
			}
			ratios = append(ratios, float64(together[i])/float64(alone[i]))
		}
		stopFirst()
		second.Close()
		s.drop()
		fmt.Printf("%-32s one worker %6d/s, two %6d/s: %.2f x (quartiles %.2f to %.2f)\n", load.name,
			quantile(alone, 0.5), quantile(together, 0.5), quantile(ratios, 0.5), quantile(ratios, 0.25), quantile(ratios, 0.75))
	}
}

// runSoak also prints the pages that PostgreSQL touches for each issue, vacuum's
// included: a cost that does not move with the machine's speed.
func runSoak() {
	s := newSteady(0)
	defer s.drop()
	defer s.work(firstRow.agents, s.run)()
	var pagesBefore, startedBefore int64
	for period := 1; period <= 10; period++ {
		rate := s.rate(*soak / 10)
		pages := one[int64](s.database, "SELECT blks_hit + blks_read FROM pg_stat_database WHERE datname = current_database()")
		dead := one[int64](s.database, "SELECT n_dead_tup FROM pg_stat_user_tables WHERE relname = 'issues'")
		started := s.started.Load()
		fmt.Printf("After %-6v %6d/s, %8d finished, %3d pages an issue, %7d dead rows in issues\n",
			*soak/10*time.Duration(period), rate, started, (pages-pagesBefore)/(started-startedBefore), dead)
		pagesBefore, startedBefore = pages, started
	}
}
