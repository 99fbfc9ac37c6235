package web

import (
	"slices"
	"time"

	"docket/internal/fault"
	"docket/internal/input"
	"docket/internal/schedules"
	"docket/internal/wallclock"
	"docket/views"
)

func (s *server) agentNames(v *visit) (views.AgentNames, error) {
	all, err := s.Agents.Names(v.ctx, v.actor, v.Company.ID)
	names := make(views.AgentNames, len(all))
	for _, agent := range all {
		names[agent.ID] = agent.Name
	}
	return names, err
}

func (s *server) listSchedules(v *visit) error {
	page, err := s.Schedules.List(v.ctx, v.actor, v.Company.ID, v.paging())
	if err != nil {
		return err
	}
	names, err := s.agentNames(v)
	if err != nil {
		return err
	}
	return v.show(views.Schedules(v.page(), page, names))
}

// schedule finds the schedule in the address, and its page.
func (s *server) schedule(v *visit) (schedule schedules.Schedule, path string, err error) {
	schedule, err = s.Schedules.Get(v.ctx, v.actor, v.id())
	return schedule, v.Path("/schedules/%s", schedule.ID), v.own(schedule.CompanyID, err)
}

func (s *server) showSchedule(v *visit) (err error) {
	var detail views.ScheduleDetail
	if detail.Schedule, _, err = s.schedule(v); err != nil {
		return err
	}
	if detail.Log, err = s.Schedules.Log(v.ctx, v.actor, detail.ID, v.paging()); err != nil {
		return err
	}
	if detail.Names, err = s.agentNames(v); err != nil {
		return err
	}
	return v.show(views.Schedule(v.page(), detail))
}

func (s *server) pauseSchedule(paused bool) func(*visit) error {
	return func(v *visit) error {
		schedule, path, err := s.schedule(v)
		if err == nil {
			_, err = s.Schedules.Update(v.ctx, v.actor, schedule.ID, schedules.Change{Paused: input.Some(paused)})
		}
		if paused {
			return v.done(err, path, "Paused. Issues that it has already made still run.")
		}
		return v.done(err, path, "Resumed. What fell due meanwhile is logged as skipped.")
	}
}

func (s *server) runSchedule(v *visit) error {
	schedule, path, err := s.schedule(v)
	if err != nil {
		return err
	}
	r := v.reader()
	at := r.time("at", v.value("at"))
	if r.err != nil {
		return r.err
	}
	filed, err := s.Schedules.Run(v.ctx, v.actor, schedule.ID, at)
	return v.done(err, path, "Created #%d.", filed.Number)
}

func (s *server) deleteSchedule(v *visit) error {
	schedule, _, err := s.schedule(v)
	if err != nil {
		return err
	}
	if v.posted() {
		effect, err := s.Schedules.Delete(v.ctx, v.actor, schedule.ID, schedules.Treatment(v.value("seeded")))
		return v.done(err, v.Path("/schedules"), "The schedule is deleted.%s", effectReport(effect))
	}
	seeded, err := s.Schedules.CountSeeded(v.ctx, v.actor, schedule.ID)
	if err != nil {
		return err
	}
	return v.show(views.DeleteSchedule(v.page(), schedule, seeded))
}

// entriesPerDay is how many cards a day of the calendar holds.
const entriesPerDay = 10

func (s *server) upcoming(v *visit) error {
	first := wallclock.Of(v.Now, v.Zone).Truncate(24 * time.Hour)
	if from := v.value("from"); from != "" {
		var err error
		if first, err = time.Parse(time.DateOnly, from); err != nil || wallclock.Check("from", first) != nil {
			return fault.Field("from", "Give the week's first day as a date, such as %s.", v.Now.Format(time.DateOnly))
		}
	}
	bounds := make([]time.Time, 8)
	for i := range bounds {
		bounds[i] = wallclock.Instant(first.AddDate(0, 0, i), v.Zone)
	}
	calendar, err := s.Schedules.Calendar(v.ctx, v.actor, v.Company.ID, bounds, entriesPerDay+1)
	if err != nil {
		return err
	}
	scheduled, err := s.Issues.ScheduledBetween(v.ctx, v.actor, v.Company.ID, bounds, entriesPerDay+1)
	if err != nil {
		return err
	}

	days := make([]views.Day, len(calendar.Days))
	for i, coming := range calendar.Days {
		var entries []views.DayEntry
		for _, issue := range scheduled[i] {
			entries = append(entries, views.DayEntry{At: issue.ReadyAt, Title: issue.Title, Priority: issue.Priority, State: issue.State, Href: v.IssuePath(issue.Number)})
		}
		for _, c := range coming {
			entries = append(entries, views.DayEntry{At: c.At, Title: c.Title, Priority: c.Schedule.Priority, Href: v.Path("/schedules/%s", c.Schedule.ID), Coming: true})
		}
		slices.SortStableFunc(entries, func(a, b views.DayEntry) int { return a.At.Compare(b.At) })
		days[i] = views.Day{Start: bounds[i], Entries: entries[:min(len(entries), entriesPerDay)], More: len(entries) > entriesPerDay}
	}
	return v.show(views.Upcoming(v.page(), days, calendar.Partial))
}
