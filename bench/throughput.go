package main

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/riverqueue/river"

	"docket/db"
	"docket/internal/accounts"
	"docket/internal/adapters"
	"docket/internal/issues"
	"docket/queries"
	"docket/web"
)

type shape struct {
	name                string
	agents, runsEach, n int
}

var firstRow = shape{"100 agents, one run each", 100, 1, 30_000}

func (s shape) docket(workers int) int {
	c := newCompany(s.agents, s.runsEach)
	defer c.drop()
	c.file(s.n, "", "")
	c.exec("VACUUM ANALYZE")
	return c.drain(s.n, workers, s.agents*s.runsEach)
}

func (s shape) river() int {
	count, allStarted := countdown(s.n)
	p := newPeer(s.agents, s.runsEach, true, func(*river.Job[job]) { count() })
	defer p.drop()
	p.file(s.n, s.agents)
	p.exec("VACUUM ANALYZE")
	began := time.Now()
	defer p.work()()
	<-allStarted
	p.await("NOT EXISTS (SELECT FROM river_job WHERE state = 'running')")
	return perSecond(s.n, began)
}

func compareThroughput() {
	for _, s := range []shape{
		firstRow,
		{"1,000 agents, one run each", 1000, 1, 10_000},
		{"100 agents, 20 runs each", 100, 20, 60_000},
		{"2,000 runs at once on one agent", 1, 2000, 60_000},
	} {
		compare(s.name, func() int { return s.docket(1) }, s.river)
	}
}

func secondWorker() {
	longer := firstRow
	longer.n *= 3 // so that opening the second worker's connections does not weigh
	rates := medians(func() int { return longer.docket(1) }, func() int { return longer.docket(2) })
	fmt.Printf("%s: one worker %d/s, two workers %d/s\n", firstRow.name, rates[0], rates[1])
}

const million = 1_000_000

// measureBacklogs runs the first row beside a million other issues, and without them for comparison.
func measureBacklogs() {
	for _, backlog := range []struct {
		name string
		load func(company)
	}{
		{"scheduled", func(c company) { c.file(million, ", due_at", ", now() + interval '1 day' + n * interval '1 s'") }},
		{"ready", func(c company) { c.file(million, "", "") }},
		{"blocked", func(c company) {
			c.file(million, "", "")
			c.exec("ANALYZE issues")
			c.exec("INSERT INTO issue_blockers SELECT id, $1 FROM issues WHERE id <> $1",
				one[uuid.UUID](c.database, "INSERT INTO issues (company_id, title) VALUES ($1, 'Blocker') RETURNING id", c.id))
			c.exec("TRUNCATE blocker_rechecks") // as workers would have by the time that so many had piled up
		}},
	} {
		c := newCompany(firstRow.agents, firstRow.runsEach)
		backlog.load(c)
		c.exec("VACUUM ANALYZE")
		rates := medians(func() int { return firstRow.docket(1) }, func() int {
			c.file(firstRow.n, "", "")
			return c.drain(firstRow.n, 1, firstRow.agents)
		})
		fmt.Printf("With 1,000,000 %-10s %6d/s, alone %6d/s: %3d%%\n", backlog.name, rates[1], rates[0], 100*rates[1]/rates[0])
		c.drop()
	}
}

// runSoak keeps the first row's agents busy, filing as fast as they finish.
func runSoak() {
	c := newCompany(firstRow.agents, firstRow.runsEach)
	defer c.drop()
	var started atomic.Int64
	defer c.work(firstRow.agents, func(adapters.Job) { started.Add(1) })()
	filed := int64(0)
	for period := 1; period <= 10; period++ {
		began, before := time.Now(), started.Load()
		for time.Since(began) < *soak/10 {
			if filed-started.Load() < 10_000 {
				c.file(4000, "", "")
				filed += 4000
			}
			time.Sleep(20 * time.Millisecond)
		}
		fmt.Printf("After %-6v %6d/s, %8d finished\n", *soak/10*time.Duration(period), perSecond(int(started.Load()-before), began), started.Load())
	}
}

func compareInserts() {
	const n, agents = 50_000, 100
	river := func() int {
		p := newPeer(agents, 1, true, nil)
		defer p.drop()
		began := time.Now()
		p.file(n, agents)
		return perSecond(n, began)
	}
	docket := func(insert func(company)) func() int {
		return func() int {
			c := newCompany(agents, 1)
			defer c.drop()
			began := time.Now()
			insert(c)
			return perSecond(n, began)
		}
	}
	compare("One INSERT of 50,000", docket(func(c company) { c.file(n, "", "") }), river)
	compare("Five batches of 10,000 through the API", docket(func(c company) {
		listener := db.NewListener(c.DB)
		site := httptest.NewServer(must(web.New(c.store, listener, web.Config{PublicURL: "http://bench"})))
		defer site.Close()
		caller := client{url: site.URL, token: must(accounts.New(c.store).CreateToken(ctx, owner, nil, "Bench", queries.RoleOwner))}
		for batch := range n / issues.MaxBatch {
			drafts := make([]string, issues.MaxBatch)
			for i := range drafts {
				drafts[i] = fmt.Sprintf(`{"title": "Review the checkout report %d", "assigned_agent_id": "%s", "priority": %d}`, batch*len(drafts)+i, c.agents[i%agents], 1+i/agents%4)
			}
			caller.do("/api/companies/"+c.id.String()+"/issues/batch", `{"issues": [`+strings.Join(drafts, ",")+`]}`)
		}
	}), river)
}
