package web

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/a-h/templ"

	"docket/internal/fault"
	"docket/internal/input"
	"docket/internal/recurrence"
	"docket/internal/schedules"
	"docket/internal/wallclock"
	"docket/internal/words"
	"docket/queries"
	"docket/views"
)

func (s *server) newSchedule(v *visit) error {
	form := views.ScheduleForm{
		Priority: string(queries.PriorityMedium), Plain: recurrence.PlainOf("0 9 * * *"), Timezone: v.Zone.String(),
		CatchUp: string(queries.CatchUpLatest), Overlap: string(queries.OverlapQueue),
	}
	return s.scheduleForm(v, views.ScheduleEditor{}, form, func(change schedules.Change) (schedules.Saved, error) {
		return s.Schedules.Create(v.ctx, v.actor, v.Company.ID, change)
	})
}

func (s *server) editSchedule(v *visit) error {
	schedule, _, err := s.schedule(v)
	if err != nil {
		return err
	}
	editor := views.ScheduleEditor{Schedule: &schedule}
	if editor.Seeded, err = s.Schedules.CountSeeded(v.ctx, v.actor, schedule.ID); err != nil {
		return err
	}
	zone, err := wallclock.Zone(schedule.Timezone)
	if err != nil {
		zone = time.UTC
	}
	form := views.ScheduleForm{
		Title: schedule.Title, Description: schedule.Description, Priority: string(schedule.Priority), Agent: typedID(schedule.AssignedAgentID),
		Plain: recurrence.PlainOf(schedule.Cron), Timezone: schedule.Timezone,
		StartsAt: views.Typed(schedule.StartsAt, zone), EndsAt: views.Typed(schedule.EndsAt, zone),
		CatchUp: string(schedule.CatchUp), Overlap: string(schedule.Overlap), Seeded: string(schedules.Update),
	}
	return s.scheduleForm(v, editor, form, func(change schedules.Change) (schedules.Saved, error) {
		if change.Mode.Value == schedules.Seed {
			// Seeding more leaves a standing schedule standing.
			preview, err := s.Schedules.Preview(v.ctx, v.actor, v.Company.ID, change)
			if err != nil {
				return schedules.Saved{}, err
			}
			change.Mode, change.Count = input.Opt[schedules.Mode]{}, input.Some(new(int32(preview.Seeds)))
		}
		return s.Schedules.Update(v.ctx, v.actor, schedule.ID, change)
	})
}

func (s *server) scheduleForm(v *visit, editor views.ScheduleEditor, form views.ScheduleForm, save func(schedules.Change) (schedules.Saved, error)) (err error) {
	if editor.Agents, err = s.Agents.Names(v.ctx, v.actor, v.Company.ID); err != nil {
		return err
	}
	if v.posted() {
		form.Days = nil
		if err := v.bind(&form); err != nil {
			return err
		}
	} else if editor.Schedule == nil {
		form.Agent = v.likelyAgent(editor.Agents)
	}

	saving := v.posted() && v.value("preview") == ""
	var refused error
	if saving {
		var change schedules.Change
		var saved schedules.Saved
		if change, refused = scheduleChange(v, form); refused == nil {
			saved, refused = save(change)
		}
		if refused == nil {
			return v.redirect(v.Path("/schedules/%s", saved.ID), "The schedule is saved.%s", effectReport(saved.Effect))
		}
	}

	trial := form
	trial.Mode = string(schedules.Seed)
	change, err := scheduleChange(v, trial)
	if err == nil {
		editor.Preview, err = s.Schedules.Preview(v.ctx, v.actor, v.Company.ID, change)
	}
	page := func(faults views.Faults) templ.Component { return views.EditSchedule(v.page(), editor, form, faults) }
	if saving || err != nil && !fault.Is(err, fault.Invalid) {
		return v.form(cmp.Or(refused, err), page)
	}
	// A title not typed yet is no fault, and a preview is no refusal.
	faults := slices.DeleteFunc(fault.All(err), func(f *fault.Error) bool { return f.Field == "title" && form.Title == "" })
	return v.write(http.StatusOK, page(faults), v.partial())
}

func scheduleChange(v *visit, form views.ScheduleForm) (schedules.Change, error) {
	r := v.reader()
	rule, err := form.Rule()
	r.note(err)
	if r.zone, err = wallclock.Zone(form.Timezone); err != nil {
		r.note(err)
		r.zone = time.UTC
	}
	ends := r.time("ends_at", form.EndsAt)
	if ends != nil && !wallclock.NamesTimeOfDay(form.EndsAt) {
		*ends = wallclock.Instant(wallclock.Of(*ends, r.zone).Add(24*time.Hour-time.Minute), r.zone)
	}
	change := schedules.Change{
		Title: input.Some(form.Title), Description: input.Some(unixLines(form.Description)), Priority: input.Some(queries.Priority(form.Priority)),
		AssignedAgentID: input.Some(r.agent(form.Agent)), Cron: input.Some(rule), Timezone: input.Some(form.Timezone),
		StartsAt: input.Some(r.time("starts_at", form.StartsAt)), EndsAt: input.Some(ends),
		CatchUp: input.Some(queries.CatchUp(form.CatchUp)), Overlap: input.Some(queries.Overlap(form.Overlap)),
		Mode: input.Opt[schedules.Mode]{Set: form.Mode != "", Value: schedules.Mode(form.Mode)}, Seeded: input.Some(schedules.Treatment(form.Seeded)),
	}
	if change.Mode.Value == schedules.Seed {
		change.Count = input.Some(r.number("count", form.Count))
	}
	return change, r.err
}

func effectReport(effect schedules.Effect) (report string) {
	for _, part := range []struct {
		n    int
		deed string
	}{{effect.Created, "Created"}, {effect.Updated, "Updated"}, {effect.Cancelled, "Cancelled"}, {effect.Existing, "Already had"}} {
		if part.n > 0 {
			report += " " + part.deed + " " + words.Count(part.n, "issue") + "."
		}
	}
	return report
}
