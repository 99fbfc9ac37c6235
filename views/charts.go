package views

import (
	"math"
	"time"

	"docket/internal/depth"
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

func chartOf(history depth.History, lines []series, values func(depth.Point) []*float64) chart {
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
	Range string `query:"range"`
	Agent string `query:"agent"`
	Count string `query:"count"` // "open" for all open issues, or else the ready ones
	Wait  string `query:"wait"`  // "p95", or else the median
}

func (v ChartView) depthAt(point depth.Point) depth.Levels[float64] {
	return pick(v.Count == "open", point.Open, point.Ready)
}

func (v ChartView) waitAt(point depth.Point) depth.Seconds {
	return pick(v.Wait == "p95", point.P95, point.Median)
}

func (v ChartView) depthChart(history depth.History) chart {
	c := chartOf(history, priorityLines(), func(point depth.Point) []*float64 {
		levels := v.depthAt(point)
		return []*float64{&levels.Critical, &levels.High, &levels.Medium, &levels.Low}
	})
	c.Stacked = true
	return c
}

func perMinute(n int64, point depth.Point) float64 {
	return math.Round(float64(n)/float64(point.Minutes)*100) / 100
}

func flowChart(history depth.History) chart {
	return chartOf(history, []series{{Label: "Arrived", Colour: "accent"}, {Label: "Completed", Colour: "good"}}, func(point depth.Point) []*float64 {
		return []*float64{new(perMinute(point.Arrived, point)), new(perMinute(point.Completed, point))}
	})
}

func (v ChartView) waitChart(history depth.History) chart {
	c := chartOf(history, priorityLines(), func(point depth.Point) []*float64 { return v.waitAt(point).All() })
	c.Unit = "seconds"
	return c
}

// trend says in words whether the queue grew over the range.
func (v ChartView) trend(history depth.History) string {
	if len(history.Items) < 2 {
		return ""
	}
	total := func(point depth.Point) int64 {
		levels := v.depthAt(point)
		return int64(math.Round(levels.Critical + levels.High + levels.Medium + levels.Low))
	}
	first, last := total(history.Items[0]), total(history.Items[len(history.Items)-1])
	if first == last {
		return "Level at " + words.Number(last)
	}
	return pick(last > first, "Up", "Down") + " from " + words.Number(first) + " to " + words.Number(last)
}
