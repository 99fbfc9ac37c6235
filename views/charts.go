package views

import (
	"math"
	"slices"
	"time"

	"docket/internal/wire"
	"docket/internal/words"
)

// chart is what charts.js draws. A step with no sample is null, and shows as a gap.
type chart struct {
	Times   []int64  `json:"times"`
	Series  []series `json:"series"`
	Stacked bool     `json:"stacked"`
	Unit    string   `json:"unit"`
}

type series struct {
	Label  string     `json:"label"`
	Colour string     `json:"colour"`
	Values []*float64 `json:"values"`
}

func chartOf(history wire.History, lines []series, values func(wire.Point) []*float64) chart {
	c := chart{Series: lines}
	points := history.Items
	for at := history.From; !at.After(history.To); at = at.Add(time.Duration(history.StepSeconds) * time.Second) {
		row := make([]*float64, len(lines))
		if len(points) > 0 && points[0].At.Equal(at) {
			row, points = values(points[0]), points[1:]
		}
		c.Times = append(c.Times, at.Unix())
		for i := range lines {
			lines[i].Values = append(lines[i].Values, row[i])
		}
	}
	return c
}

func priorityLines() []series {
	return []series{{Label: "Critical", Colour: "critical"}, {Label: "High", Colour: "high"}, {Label: "Medium", Colour: "medium"}, {Label: "Low", Colour: "low"}}
}

// ChartView is the choice of what the charts show, as the address holds it.
type ChartView struct {
	Range string
	Agent string
	Count string // "open" for all open issues, or else the ready ones
	Wait  string // "p95", or else the median
}

func (v ChartView) depthAt(point wire.Point) wire.Levels[float64] {
	return pick(v.Count == "open", point.Open, point.Ready)
}

func (v ChartView) waitAt(point wire.Point) wire.Seconds {
	return pick(v.Wait == "p95", point.P95, point.Median)
}

func (v ChartView) depthChart(history wire.History) chart {
	c := chartOf(history, priorityLines(), func(point wire.Point) []*float64 {
		levels := v.depthAt(point)
		return []*float64{&levels.Critical, &levels.High, &levels.Medium, &levels.Low}
	})
	c.Stacked = true
	return c
}

func perMinute(n int64, point wire.Point) float64 {
	return math.Round(float64(n)/float64(point.Minutes)*100) / 100
}

func flowChart(history wire.History) chart {
	return chartOf(history, []series{{Label: "Arrived", Colour: "accent"}, {Label: "Completed", Colour: "good"}}, func(point wire.Point) []*float64 {
		return []*float64{new(perMinute(point.Arrived, point)), new(perMinute(point.Completed, point))}
	})
}

func (v ChartView) waitChart(history wire.History) chart {
	c := chartOf(history, priorityLines(), func(point wire.Point) []*float64 { return v.waitAt(point).All() })
	c.Unit = "seconds"
	return c
}

// trend says in words how the queue has moved since its last peak or trough, whichever came later.
func (v ChartView) trend(history wire.History) string {
	if len(history.Items) < 2 {
		return ""
	}
	totals := make([]int64, len(history.Items))
	for i, point := range history.Items {
		levels := v.depthAt(point)
		totals[i] = int64(math.Round(levels.Critical + levels.High + levels.Medium + levels.Low))
	}
	now, peak, trough := totals[len(totals)-1], slices.Max(totals), slices.Min(totals)
	for _, total := range slices.Backward(totals) {
		if total != now && (total == peak || total == trough) {
			return pick(now > total, "Up", "Down") + " from " + words.Number(total) + " to " + words.Number(now)
		}
	}
	return "Level at " + words.Number(now)
}
