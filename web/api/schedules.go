package api

import (
	"context"
	"net/http"
	"time"

	"github.com/google/uuid"

	"docket/internal/schedules"
	"docket/queries"
)

// Schedule is a schedule.
type Schedule struct {
	ID              uuid.UUID        `json:"id"`
	CompanyID       uuid.UUID        `json:"company_id"`
	Title           string           `json:"title"`
	Description     string           `json:"description"`
	Priority        queries.Priority `json:"priority" enum:"low,medium,high,critical"`
	AssignedAgentID *uuid.UUID       `json:"assigned_agent_id" nullable:"true"`
	Cron            string           `json:"cron"`
	Timezone        string           `json:"timezone"`
	Sentence        string           `json:"sentence" doc:"The rule in words."`
	StartsAt        *time.Time       `json:"starts_at"`
	EndsAt          *time.Time       `json:"ends_at"`
	Mode            schedules.Mode   `json:"mode" enum:"standing,seed"`
	CatchUp         queries.CatchUp  `json:"catch_up" enum:"latest,all,none"`
	Overlap         queries.Overlap  `json:"overlap" enum:"queue,skip"`
	Paused          bool             `json:"paused"`
	NextAt          *time.Time       `json:"next_at" doc:"The next occurrence of a standing schedule."`
	CreatedAt       time.Time        `json:"created_at"`
}

func scheduleOf(s schedules.Schedule) Schedule {
	return Schedule{
		s.ID, s.CompanyID, s.Title, s.Description, s.Priority, s.AssignedAgentID, s.Cron, s.Timezone, s.Sentence(),
		s.StartsAt, s.EndsAt, s.Mode(), s.CatchUp, s.Overlap, s.Paused, s.NextAt, s.CreatedAt,
	}
}

// SavedSchedule is a schedule, and what saving it did to issues.
type SavedSchedule struct {
	Schedule
	Issues schedules.Effect `json:"issues"`
	isNew  bool
}

func (s SavedSchedule) status() int { return createdOrRepeated(s.isNew) }

func savedOrFault(saved schedules.Saved, err error) (SavedSchedule, error) {
	return SavedSchedule{scheduleOf(saved.Schedule), saved.Effect, saved.New}, err
}

// Preview is when a rule fires.
type Preview struct {
	Times    []time.Time `json:"times" nullable:"false"`
	Sentence string      `json:"sentence"`
}

// Occurrence is an entry of a schedule's log.
type Occurrence struct {
	At      time.Time  `json:"at"`
	IssueID *uuid.UUID `json:"issue_id" nullable:"true"`
	Skipped string     `json:"skipped" doc:"Why it has no issue."`
}

type deleteScheduleQuery struct {
	Seeded schedules.Treatment `json:"seeded" enum:"keep,cancel" doc:"What happens to seeded issues that have not started. Default keep."`
}

type runScheduleBody struct {
	At *time.Time `json:"at" doc:"A skipped occurrence to create. Default: an extra one, now."`
}

func (h *handlers) routeSchedules() {
	route(h, "GET /companies/{id}/schedules", "list-schedules", "List schedules, newest first", func(ctx context.Context, c call, in pageQuery) (List[Schedule], error) {
		page, err := h.Schedules.List(ctx, c.actor, c.id, in.request())
		return listOf(page, scheduleOf), err
	})
	route(h, "POST /companies/{id}/schedules", "create-schedule", "Create a schedule, standing or seeded", func(ctx context.Context, c call, in schedules.Change) (SavedSchedule, error) {
		return savedOrFault(h.Schedules.Create(ctx, c.actor, c.id, in))
	}, http.StatusCreated, http.StatusOK)
	route(h, "POST /companies/{id}/schedules/preview", "preview-schedule", "List the times at which a rule fires", func(ctx context.Context, c call, in schedules.Probe) (Preview, error) {
		rule, times, err := h.Schedules.Times(ctx, c.actor, c.id, in)
		if err != nil {
			return Preview{}, err
		}
		return Preview{append([]time.Time{}, times...), rule.Sentence()}, nil
	})
	route(h, "GET /schedules/{id}", "get-schedule", "Get a schedule", func(ctx context.Context, c call, _ none) (Schedule, error) {
		schedule, err := h.Schedules.Get(ctx, c.actor, c.id)
		return scheduleOf(schedule), err
	})
	route(h, "PATCH /schedules/{id}", "update-schedule", "Change, pause or seed a schedule", func(ctx context.Context, c call, in schedules.Change) (SavedSchedule, error) {
		return savedOrFault(h.Schedules.Update(ctx, c.actor, c.id, in))
	})
	route(h, "DELETE /schedules/{id}", "delete-schedule", "Delete a schedule", func(ctx context.Context, c call, in deleteScheduleQuery) (*none, error) {
		_, err := h.Schedules.Delete(ctx, c.actor, c.id, in.Seeded)
		return nil, err
	}, http.StatusNoContent)
	route(h, "POST /schedules/{id}/run", "run-schedule", "Create one of a schedule's issues by hand", func(ctx context.Context, c call, in runScheduleBody) (FiledIssue, error) {
		filed, err := h.Schedules.Run(ctx, c.actor, c.id, in.At)
		return FiledIssue{issueOf(filed.Issue), filed.New}, err
	}, http.StatusCreated, http.StatusOK)
	route(h, "GET /schedules/{id}/occurrences", "list-occurrences", "List a schedule's log, latest first", func(ctx context.Context, c call, in pageQuery) (List[Occurrence], error) {
		page, err := h.Schedules.Log(ctx, c.actor, c.id, in.request())
		return listOf(page, func(e schedules.Entry) Occurrence { return Occurrence{e.At, e.IssueID, e.Skipped} }), err
	})
}
