-- name: InsertSchedule :one
INSERT INTO schedules (company_id, title, description, priority, assigned_agent_id, cron, timezone, standing, next_at)
VALUES ($1, $2, $3, $4, $5, $6, $7, false, NULL)
RETURNING *;

-- name: UpdateSchedule :one
UPDATE schedules SET title = @title::text, description = @description::text, priority = @priority,
  assigned_agent_id = @assigned_agent_id, cron = @cron, timezone = @timezone,
  starts_at = sqlc.narg(starts_at)::timestamptz, ends_at = sqlc.narg(ends_at)::timestamptz, standing = @standing,
  catch_up = @catch_up, overlap = @overlap, paused = @paused, next_at = sqlc.narg(next_at)::timestamptz
WHERE id = @id RETURNING *;

-- name: LockScheduleTitle :exec
-- Makes two submits of one form take turns.
SELECT pg_advisory_xact_lock(hashtext((@company_id::uuid)::text), hashtext(@title::text));

-- name: LockTwinSchedules :many
SELECT * FROM schedules
WHERE company_id = @company_id AND title = @title::text AND description = @description::text AND priority = @priority
  AND assigned_agent_id IS NOT DISTINCT FROM sqlc.narg(assigned_agent_id) AND cron = @cron AND timezone = @timezone
FOR NO KEY UPDATE;

-- name: GetSchedule :one
SELECT * FROM schedules WHERE id = $1;

-- name: LockSchedule :one
SELECT * FROM schedules WHERE id = $1 FOR NO KEY UPDATE;

-- name: DeleteSchedule :exec
DELETE FROM schedules WHERE id = $1;

-- name: ListSchedules :many
SELECT * FROM schedules WHERE company_id = @company_id AND (created_at, id) < (@before_time::timestamptz, @before_id::uuid)
ORDER BY created_at DESC, id DESC LIMIT @page_size::integer;

-- name: SchedulesDueBy :many
SELECT * FROM schedules WHERE standing AND NOT paused AND next_at < @until::timestamptz AND company_id = @company_id
ORDER BY next_at LIMIT @page_size::integer;

-- name: LockDueSchedule :one
SELECT sqlc.embed(schedules), clock()::timestamptz AS now FROM schedules
WHERE standing AND NOT paused AND next_at <= clock() AND schedules.id <> ALL (@except_ids::uuid[])
  -- Its issue's foreign keys must not wait for someone's open transaction.
  AND (SELECT true FROM companies c WHERE c.id = schedules.company_id FOR KEY SHARE SKIP LOCKED)
  AND (assigned_agent_id IS NULL OR (SELECT true FROM agents a WHERE a.id = schedules.assigned_agent_id FOR KEY SHARE SKIP LOCKED))
ORDER BY next_at LIMIT 1 FOR NO KEY UPDATE SKIP LOCKED;

-- name: AdvanceSchedule :exec
UPDATE schedules SET next_at = sqlc.narg(next_at)::timestamptz, paused = @paused WHERE id = @id;

-- name: OccurrencesBetween :many
SELECT * FROM occurrences WHERE schedule_id = @schedule_id AND at BETWEEN @since AND @until;

-- name: TakenOccurrences :many
SELECT schedule_id, at FROM occurrences WHERE schedule_id = ANY (@schedule_ids::uuid[]) AND at BETWEEN @since AND @until;

-- name: SaveOccurrences :exec
-- A skipped occurrence may later get its issue. One that has an issue keeps it.
INSERT INTO occurrences AS o (schedule_id, at, issue_id, skipped)
SELECT @schedule_id::uuid, unnest(@ats::timestamptz[]),
  nullif(unnest(@issue_ids::uuid[]), '00000000-0000-0000-0000-000000000000'), unnest(@reasons::text[])
ON CONFLICT (schedule_id, at) DO UPDATE SET issue_id = excluded.issue_id, skipped = excluded.skipped
WHERE o.issue_id IS NULL;

-- name: DeleteOccurrences :exec
DELETE FROM occurrences WHERE schedule_id = @schedule_id AND at = ANY (@ats::timestamptz[]);

-- name: PreviousIssueUnfinished :one
SELECT coalesce((
  SELECT (SELECT i.status IN ('open', 'in_progress') FROM issues i WHERE i.id = o.issue_id) FROM occurrences o
  WHERE o.schedule_id = @schedule_id AND o.at < @before AND o.issue_id IS NOT NULL ORDER BY o.at DESC LIMIT 1), false)::boolean;

-- name: OccurrenceLog :many
SELECT o.at, o.issue_id, o.skipped, coalesce(i.number, 0)::bigint AS number, coalesce(i.title, '')::text AS title, coalesce(i.state::text, '')::text AS state
FROM occurrences o LEFT JOIN LATERAL (SELECT number, title, state FROM issues WHERE id = o.issue_id OFFSET 0) i ON true
WHERE o.schedule_id = @schedule_id AND o.at < @before ORDER BY o.at DESC LIMIT @page_size::integer;

-- name: SeededIssues :many
-- Issues made ahead of their time that are still waiting, and have never run.
SELECT o.at, i.id, i.number FROM occurrences o, LATERAL (
  SELECT id, number FROM issues
  WHERE id = o.issue_id AND status = 'open' AND created_at < o.at
    AND NOT EXISTS (SELECT FROM runs r WHERE r.issue_id = issues.id OFFSET 0) OFFSET 0) i
WHERE o.schedule_id = @schedule_id AND o.at > clock() - interval '31 days' ORDER BY o.at;

-- name: RetitleIssue :batchexec
UPDATE issues SET title = @title::text, description = @description::text, priority = @priority, assigned_agent_id = @assigned_agent_id
WHERE id = @id AND status = 'open';

-- name: CancelWaitingIssues :exec
UPDATE issues SET status = 'cancelled' WHERE id = ANY (@ids::uuid[]) AND status = 'open';
