package depth

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/internal/companies"
	"docket/internal/input"
	"docket/internal/issues"
	"docket/queries"
)

// Range is a stretch of history, read at a step that gives it 60 to 170 points.
type Range struct {
	Name         string
	Length, Step time.Duration
	kept         time.Duration
}

const day = 24 * time.Hour

// Ranges lists the ranges, shortest first.
var Ranges = []Range{
	{"1h", time.Hour, time.Minute, 2 * day},
	{"24h", day, 10 * time.Minute, 2 * day},
	{"7d", 7 * day, time.Hour, 400 * day},
	{"30d", 30 * day, 6 * time.Hour, 400 * day},
}

func (r Range) stepMinutes() int32 { return int32(r.Step / time.Minute) }

// FindRange returns the named range, or with no name the shortest.
func FindRange(name string) (Range, error) {
	names := make([]string, len(Ranges))
	for i, span := range Ranges {
		names[i] = span.Name
	}
	name = cmp.Or(name, names[0])
	if err := input.Choice("range", &name, names...); err != nil {
		return Range{}, err
	}
	return Ranges[slices.Index(names, name)], nil
}

// Levels holds a value for each priority.
type Levels[T any] struct {
	Critical T `json:"critical"`
	High     T `json:"high"`
	Medium   T `json:"medium"`
	Low      T `json:"low"`
}

// LevelsOf makes a value for each level, where 0 is low.
func LevelsOf[T any](value func(level int) T) Levels[T] {
	return Levels[T]{value(3), value(2), value(1), value(0)}
}

// All lists the values from critical to low.
func (l Levels[T]) All() []T { return []T{l.Critical, l.High, l.Medium, l.Low} }

// Seconds holds a wait for each priority.
type Seconds struct{ Levels[*float64] }

// Point is one step of history.
type Point struct {
	At        time.Time       `json:"at" doc:"When the step begins."`
	Minutes   int32           `json:"minutes" doc:"How many of its minutes were sampled."`
	Open      Levels[float64] `json:"open" doc:"Mean open issues."`
	Ready     Levels[float64] `json:"ready" doc:"Mean ready issues."`
	Arrived   int64           `json:"arrived" doc:"Issues created."`
	Completed int64           `json:"completed" doc:"Issues that a run finished."`
	Median    Seconds         `json:"wait_median_seconds" doc:"Of the runs that started; null if none did."`
	P95       Seconds         `json:"wait_p95_seconds"`
}

// History is the recorded depth of a range. A step with no sample has no point.
type History struct {
	Range       string    `json:"range"`
	StepSeconds int64     `json:"step_seconds"`
	From        time.Time `json:"from"`
	To          time.Time `json:"to"`
	Items       []Point   `json:"items"`
}

// History returns the history of a company, or of one of its agents.
func (s *Service) History(ctx context.Context, actor access.Actor, company uuid.UUID, agent *uuid.UUID, rangeName string) (History, error) {
	return queries.Read(ctx, s.store, func(q *queries.Queries) (History, error) {
		if _, err := companies.Find(ctx, q, actor, access.Read, company); err != nil {
			return History{}, err
		}
		span, err := FindRange(rangeName)
		if err != nil {
			return History{}, err
		}
		now, err := q.Now(ctx)
		if err != nil {
			return History{}, err
		}
		to := now.Add(-time.Minute).Truncate(span.Step)
		history := History{span.Name, int64(span.Step.Seconds()), to.Add(span.Step - span.Length), to, []Point{}}

		// The company's rows say which steps were sampled, even those where an agent had nothing.
		rows, err := q.CompanySamples(ctx, company, span.stepMinutes(), history.From)
		if err != nil {
			return history, err
		}
		own, err := agentSamples(ctx, q, company, agent, span, history.From)
		for _, row := range rows {
			sample := own[row.At]
			if agent == nil {
				sample = sampleOf(row)
			}
			history.Items = append(history.Items, sample.point(row.At, row.Samples))
		}
		return history, err
	})
}

func agentSamples(ctx context.Context, q *queries.Queries, company uuid.UUID, agent *uuid.UUID, span Range, since time.Time) (map[time.Time]Sample, error) {
	if agent == nil {
		return nil, nil
	}
	if err := issues.CheckReferences(ctx, q, company, issues.Draft{AssignedAgentID: agent}); err != nil {
		return nil, err
	}
	rows, err := q.AgentSamples(ctx, queries.AgentSamplesParams{CompanyID: company, AgentID: *agent, StepMinutes: span.stepMinutes(), Since: since})
	samples := make(map[time.Time]Sample, len(rows))
	for _, row := range rows {
		samples[row.At] = sampleOf(row)
	}
	return samples, err
}

func (s Sample) point(at time.Time, minutes int32) Point {
	mean := func(sums ByPriority) Levels[float64] {
		return LevelsOf(func(level int) float64 { return math.Round(float64(sums[level])/float64(minutes)*100) / 100 })
	}
	quantile := func(share float64) Seconds {
		return Seconds{LevelsOf(func(level int) *float64 { return s.Waits.Quantile(level, share) })}
	}
	return Point{at, minutes, mean(s.Open), mean(s.Ready), s.Arrived, s.Completed, quantile(0.5), quantile(0.95)}
}
