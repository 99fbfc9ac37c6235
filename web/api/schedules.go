package api

import (
	"context"
	"net/http"

	"docket/internal/schedules"
	"docket/internal/wire"
)

func (h *handlers) routeSchedules() {
	const created, repeated = http.StatusCreated, http.StatusOK
	route(h, "GET /companies/{id}/schedules", "list-schedules", "List schedules, newest first", h.listSchedules)
	route(h, "POST /companies/{id}/schedules", "create-schedule", "Create a schedule, standing or seeded", h.createSchedule, created, repeated)
	route(h, "POST /companies/{id}/schedules/preview", "preview-schedule", "List the times at which a rule fires", h.previewSchedule)
	route(h, "GET /schedules/{id}", "get-schedule", "Get a schedule", h.getSchedule)
	route(h, "PATCH /schedules/{id}", "update-schedule", "Change, pause or seed a schedule", h.updateSchedule)
	route(h, "DELETE /schedules/{id}", "delete-schedule", "Delete a schedule", h.deleteSchedule, http.StatusNoContent)
	route(h, "POST /schedules/{id}/run", "run-schedule", "Create one of a schedule's issues by hand", h.runSchedule, created, repeated)
	route(h, "GET /schedules/{id}/occurrences", "list-occurrences", "List a schedule's log, latest first", h.listOccurrences)
}

func (h *handlers) listSchedules(ctx context.Context, c call, in wire.PageQuery) (wire.List[wire.Schedule], error) {
	page, err := h.Schedules.List(ctx, c.actor, c.id, pageRequest(in))
	return listOf(page, func(s schedules.Schedule) wire.Schedule { return s.Schedule }), err
}

func (h *handlers) createSchedule(ctx context.Context, c call, in wire.ScheduleChange) (wire.SavedSchedule, error) {
	saved, err := h.Schedules.Create(ctx, c.actor, c.id, schedules.Change{ScheduleChange: in})
	c.answerCreated(saved.New)
	return wire.SavedSchedule{Schedule: saved.Schedule.Schedule, Issues: saved.Effect}, err
}

func (h *handlers) previewSchedule(ctx context.Context, c call, in wire.Probe) (wire.Preview, error) {
	return h.Schedules.Times(ctx, c.actor, c.id, in)
}

func (h *handlers) getSchedule(ctx context.Context, c call, _ none) (wire.Schedule, error) {
	schedule, err := h.Schedules.Get(ctx, c.actor, c.id)
	return schedule.Schedule, err
}

func (h *handlers) updateSchedule(ctx context.Context, c call, in wire.ScheduleChange) (wire.SavedSchedule, error) {
	saved, err := h.Schedules.Update(ctx, c.actor, c.id, schedules.Change{ScheduleChange: in})
	return wire.SavedSchedule{Schedule: saved.Schedule.Schedule, Issues: saved.Effect}, err
}

func (h *handlers) deleteSchedule(ctx context.Context, c call, in wire.ScheduleDeletion) (*none, error) {
	_, err := h.Schedules.Delete(ctx, c.actor, c.id, in.Seeded)
	return nil, err
}

func (h *handlers) runSchedule(ctx context.Context, c call, in wire.ScheduleRun) (wire.Issue, error) {
	filed, err := h.Schedules.Run(ctx, c.actor, c.id, in.At)
	c.answerCreated(filed.New)
	return filed.Issue.Issue, err
}

func (h *handlers) listOccurrences(ctx context.Context, c call, in wire.PageQuery) (wire.List[wire.Occurrence], error) {
	page, err := h.Schedules.Log(ctx, c.actor, c.id, pageRequest(in))
	return listOf(page, func(entry schedules.Entry) wire.Occurrence { return entry.Occurrence }), err
}
