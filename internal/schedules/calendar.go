package schedules

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"docket/internal/access"
	"docket/queries"
)

// calendarSchedules is how many schedules a calendar looks at, the soonest due first.
const calendarSchedules = 200

// Coming is an occurrence that a standing schedule has yet to create.
type Coming struct {
	Occurrence
	Schedule Schedule
}

// Calendar lists the coming occurrences of some days.
type Calendar struct {
	Days [][]Coming
	// Partial is true if the company has more schedules than were looked at.
	Partial bool
}

// Calendar returns up to perDay occurrences for each day. The days begin at
// the given times, and the last time ends the last day.
func (s *Service) Calendar(ctx context.Context, actor access.Actor, company uuid.UUID, bounds []time.Time, perDay int) (Calendar, error) {
	if err := actor.Require(access.Read, company); err != nil {
		return Calendar{}, err
	}
	end := bounds[len(bounds)-1]
	return queries.Read(ctx, s.store, func(q *queries.Queries) (Calendar, error) {
		rows, err := q.SchedulesDueBy(ctx, end, company, calendarSchedules)
		if err != nil {
			return Calendar{}, err
		}
		ids := make([]uuid.UUID, len(rows))
		for i, row := range rows {
			ids[i] = row.ID
		}
		logged, err := q.TakenOccurrences(ctx, ids, bounds[0], end)
		taken := make(map[queries.TakenOccurrencesRow]bool, len(logged))
		for _, occurrence := range logged {
			taken[occurrence] = true
		}

		calendar := Calendar{Days: make([][]Coming, len(bounds)-1), Partial: len(rows) == calendarSchedules}
		for _, row := range rows {
			Schedule{row}.addTo(calendar.Days, bounds, taken, perDay)
		}
		for i, day := range calendar.Days {
			slices.SortStableFunc(day, func(a, b Coming) int { return a.At.Compare(b.At) })
			calendar.Days[i] = day[:min(len(day), perDay)]
		}
		return calendar, err
	})
}

func (s Schedule) addTo(days [][]Coming, bounds []time.Time, taken map[queries.TakenOccurrencesRow]bool, perDay int) {
	rule, err := s.Rule()
	if err != nil {
		return
	}
	for i := range days {
		from := slices.MaxFunc([]time.Time{bounds[i], *s.NextAt}, time.Time.Compare)
		for _, at := range first(s.after(rule, from.Add(-time.Microsecond)), perDay) {
			if at.Before(bounds[i+1]) && !taken[queries.TakenOccurrencesRow{ScheduleID: s.ID, At: at}] {
				title, _ := fill("title", s.Title, at.In(rule.Zone))
				days[i] = append(days[i], Coming{Occurrence{at, title}, s})
			}
		}
	}
}
