package web

import (
	"context"

	"github.com/labstack/echo/v4"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"docket/internal/access"
	"docket/internal/companies"
	"docket/internal/issues"
	"docket/queries"
	"docket/web/api"
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("docket_"+name, help, labels, nil)
}

var (
	openMetric     = describe("queue_depth", "Open issues.", "company_id", "company", "agent", "priority")
	readyMetric    = describe("queue_ready", "Open issues that could start now.", "company_id", "company", "agent", "priority")
	runningMetric  = describe("issues_running", "Issues in progress.", "company_id", "company", "agent")
	waitMetric     = describe("longest_wait_seconds", "How long the longest-waiting ready issue has waited.", "company_id", "company")
	startsMetric   = describe("run_starts_total", "Runs started.", "company_id", "company")
	outcomesMetric = describe("run_outcomes_total", "Runs ended.", "company_id", "company", "outcome")
	workersMetric  = describe("live_workers", "Workers heard from in the last ten seconds.")
	tickMetric     = describe("tick_seconds", "The time that a worker's claims take.", "worker")
)

// reading is the metrics of one scrape. All come from the database, so every server gives the same.
type reading []prometheus.Metric

func (reading) Describe(chan<- *prometheus.Desc) {}

func (r reading) Collect(metrics chan<- prometheus.Metric) {
	for _, metric := range r {
		metrics <- metric
	}
}

func (r *reading) add(desc *prometheus.Desc, kind prometheus.ValueType, value float64, labels ...string) {
	*r = append(*r, prometheus.MustNewConstMetric(desc, kind, value, labels...))
}

// metrics reports on the companies that the token can read.
func (s *server) metrics(c echo.Context) error {
	ctx := c.Request().Context()
	actor, err := s.Accounts.ByToken(ctx, api.BearerToken(c.Request()))
	if err != nil {
		return err
	}
	all, err := s.Companies.List(ctx, actor)
	if err != nil {
		return err
	}
	var r reading
	for _, company := range all {
		if err := s.measureCompany(ctx, &r, actor, company); err != nil {
			return err
		}
	}
	workers, err := s.store.LiveWorkers(ctx)
	if err != nil {
		return err
	}
	r.add(workersMetric, prometheus.GaugeValue, float64(len(workers)))
	for _, worker := range workers {
		r = append(r, prometheus.MustNewConstSummary(tickMetric, uint64(worker.Ticks), worker.TickSeconds, nil, worker.ID.String()))
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(r)
	promhttp.HandlerFor(registry, promhttp.HandlerOpts{}).ServeHTTP(c.Response(), c.Request())
	return nil
}

func (s *server) measureCompany(ctx context.Context, r *reading, actor access.Actor, company companies.Company) error {
	table, err := s.Depth.Summarise(ctx, actor, company.ID, 0)
	if err != nil {
		return err
	}
	id, name := company.ID.String(), company.Name
	table.Unassigned.Name = "" // which no agent can be called
	for _, row := range append(table.Agents, table.Unassigned) {
		for _, priority := range issues.Priorities {
			r.add(openMetric, prometheus.GaugeValue, float64(row.Open.Of(priority)), id, name, row.Name, string(priority))
			r.add(readyMetric, prometheus.GaugeValue, float64(row.Ready.Of(priority)), id, name, row.Name, string(priority))
		}
		r.add(runningMetric, prometheus.GaugeValue, float64(row.Running), id, name, row.Name)
	}
	r.add(waitMetric, prometheus.GaugeValue, table.Total.LongestWait.Seconds(), id, name)
	totals, err := s.Depth.RunTotals(ctx, actor, company.ID)
	r.add(startsMetric, prometheus.CounterValue, float64(totals.Started), id, name)
	for _, outcome := range queries.AllOutcomeValues() {
		r.add(outcomesMetric, prometheus.CounterValue, float64(totals.Ended[outcome]), id, name, string(outcome))
	}
	return err
}
