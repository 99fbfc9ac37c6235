-- name: GetRun :one
SELECT sqlc.embed(r), (r.outcome IS NULL AND r.lease_expires_at > clock() AND NOT is_revoked(r.issue_id, r.agent_id))::boolean AS live
FROM runs r WHERE r.id = $1;

-- name: LockRun :exec
SELECT FROM runs WHERE id = $1 FOR NO KEY UPDATE;

-- name: RunsOfIssue :many
SELECT * FROM runs
WHERE issue_id = @issue_id::uuid AND (started_at, id) < (@before_time::timestamptz, @before_id::uuid)
ORDER BY started_at DESC, id DESC LIMIT @page_size::integer;

-- name: RunsOfAgent :many
-- The unfinished runs, then the latest finished ones.
SELECT sqlc.embed(r),
  coalesce((SELECT number FROM issues WHERE id = r.issue_id), 0)::bigint AS issue_number,
  coalesce((SELECT title FROM issues WHERE id = r.issue_id), '')::text AS issue_title
FROM runs r WHERE r.id = ANY (
  ARRAY(SELECT u.id FROM runs u WHERE u.agent_id = @agent_id AND u.finished_at IS NULL LIMIT @page_size::integer) ||
  ARRAY(SELECT f.id FROM runs f WHERE f.agent_id = @agent_id AND f.finished_at IS NOT NULL ORDER BY f.finished_at DESC LIMIT @page_size::integer))
ORDER BY r.finished_at DESC NULLS FIRST, r.started_at DESC;

-- name: AgentPace :one
-- What estimates are made from. The mean is 0 without history.
SELECT count(*)::integer AS running,
  coalesce(date_part('epoch', clock() - min(u.started_at)), 0)::double precision AS oldest_run_seconds,
  coalesce((SELECT avg(date_part('epoch', recent.finished_at - recent.started_at))
            FROM (SELECT f.* FROM runs f WHERE f.agent_id = @agent_id AND f.finished_at IS NOT NULL
                  ORDER BY f.finished_at DESC LIMIT 20) recent
            WHERE recent.issue_id IS NOT NULL AND recent.outcome IN ('succeeded', 'failed', 'timed_out')), 0)::double precision AS mean_run_seconds
FROM runs u WHERE u.agent_id = @agent_id AND u.finished_at IS NULL;

-- name: EndRuns :many
WITH ended AS (
  UPDATE runs SET finished_at = clock(), outcome = @outcome::outcome, exit_code = sqlc.narg(exit_code), error = @error, token_hash = NULL
  WHERE id = ANY (@ids::uuid[]) AND runs.outcome IS NULL
  RETURNING id, company_id, agent_id, issue_id
), tallied AS (
  INSERT INTO run_tallies SELECT company_id, @outcome::outcome, count(*) FROM ended GROUP BY company_id
)
SELECT id, agent_id, issue_id FROM ended;

-- name: CompleteIssues :exec
-- The ctid spares a second search of the index. An issue that is held, or was edited this instant, is left for the sweep.
UPDATE issues SET status = 'done', state = 'done', finished_at = clock()
WHERE ctid = ANY (ARRAY(
  SELECT i.ctid FROM issues i WHERE i.id = ANY (@ids::uuid[]) AND i.status = 'in_progress' FOR NO KEY UPDATE SKIP LOCKED));

-- name: LockRunningIssues :many
SELECT id FROM issues WHERE id = ANY (@ids::uuid[]) AND status = 'in_progress' FOR NO KEY UPDATE SKIP LOCKED;

-- name: LatestOutcomes :many
-- The outcome is empty while a run is unfinished.
SELECT i.id, i.attempts,
  coalesce(i.max_attempts, (SELECT a.max_attempts FROM agents a WHERE a.id = i.assigned_agent_id), 1)::integer AS max_attempts,
  coalesce((SELECT coalesce(r.outcome::text, '') FROM runs r WHERE r.issue_id = i.id
            ORDER BY r.finished_at DESC NULLS FIRST, r.id DESC LIMIT 1), 'handed_back')::text AS outcome
FROM issues i WHERE i.id = ANY (@ids::uuid[]);

-- name: FailIssues :exec
UPDATE issues SET status = 'failed', state = 'failed', finished_at = clock() WHERE id = ANY (@ids::uuid[]);

-- name: RetryIssue :exec
UPDATE issues SET status = 'open', state = 'scheduled',
  retry_at = clock() + make_interval(secs => @delay_seconds::double precision),
  ready_at = clock() + make_interval(secs => @delay_seconds::double precision)
WHERE id = @id;

-- name: HandBackIssues :exec
-- They are due at once, and keep the time that they have waited.
UPDATE issues SET status = 'open', state = 'scheduled', attempts = greatest(attempts - 1, 0) WHERE id = ANY (@ids::uuid[]);

-- name: RenewLeases :many
UPDATE runs SET lease_expires_at = clock() + make_interval(secs => @lease_seconds::double precision)
WHERE id = ANY (@ids::uuid[]) AND outcome IS NULL
RETURNING id;

-- name: RevokedRuns :many
SELECT id FROM runs WHERE id = ANY (@ids::uuid[]) AND is_revoked(issue_id, agent_id);

-- name: RenewPulledRun :exec
UPDATE runs SET lease_expires_at = least(deadline_at,
  clock() + make_interval(secs => (SELECT a.lease_seconds FROM agents a WHERE a.id = runs.agent_id)))
WHERE runs.id = $1;

-- name: DetachRuns :exec
UPDATE runs SET worker_id = NULL, lease_expires_at = deadline_at WHERE id = ANY (@ids::uuid[]) AND outcome IS NULL;

-- name: LockAbandonedRuns :many
-- Runs whose lease ran out, and revoked runs that no worker is there to stop.
SELECT r.id, r.adapter_type, (r.lease_expires_at > clock())::boolean AS revoked,
  (r.worker_id IS NULL AND r.deadline_at <= clock())::boolean AS timed_out
FROM runs r
WHERE r.finished_at IS NULL AND (r.lease_expires_at <= clock() OR r.worker_id IS NULL AND is_revoked(r.issue_id, r.agent_id))
FOR NO KEY UPDATE SKIP LOCKED;

-- name: UnsettledIssues :many
-- Issues that someone's transaction held when their run ended.
SELECT i.id FROM companies c,
  LATERAL (SELECT id FROM issues WHERE company_id = c.id AND state = 'running' ORDER BY priority DESC, created_at, number OFFSET 0) i
WHERE NOT EXISTS (SELECT FROM runs r WHERE r.issue_id = i.id AND r.outcome IS NULL OFFSET 0);

-- name: DeleteRunsOfDeletedIssues :exec
DELETE FROM runs r WHERE r.issue_id = ANY (@issue_ids::uuid[])
  AND NOT EXISTS (SELECT FROM issues i WHERE i.id = r.issue_id OFFSET 0);

-- name: PruneTickRuns :exec
DELETE FROM runs WHERE id = ANY (ARRAY(
  SELECT r.id FROM runs r WHERE r.agent_id = @agent_id AND r.issue_id IS NULL AND r.finished_at IS NOT NULL
  ORDER BY r.finished_at DESC OFFSET @keep::integer));

-- name: ForgiveAgents :exec
UPDATE agent_states SET failures = 0, rests = 0, resting_until = CASE WHEN rate_limited THEN resting_until END
WHERE agent_id = ANY (ARRAY(
  SELECT s.agent_id FROM agent_states s WHERE s.agent_id = ANY (@ids::uuid[]) AND s.failures > 0 FOR KEY SHARE SKIP LOCKED));

-- name: LockAgentHealth :one
-- It waits for a claim, which is brief, but passes over an agent that an open transaction has deleted.
SELECT failures, rests, resting_until, rate_limited, clock()::timestamptz AS now
FROM agent_states WHERE agent_id = (SELECT s.agent_id FROM agent_states s WHERE s.agent_id = $1 FOR KEY SHARE SKIP LOCKED)
FOR NO KEY UPDATE;

-- name: SetAgentHealth :exec
UPDATE agent_states SET failures = $2, rests = $3, resting_until = $4, rate_limited = $5 WHERE agent_id = $1;

-- name: SaveOutput :exec
-- A chunk may be sent twice, the second time longer. Output for a run that has ended is dropped.
INSERT INTO run_output (run_id, position, company_id, text)
SELECT chunk.run_id, chunk.position, r.company_id, chunk.text
FROM (SELECT unnest(@run_ids::uuid[]) AS run_id, unnest(@positions::bigint[]) AS position, unnest(@texts::text[]) AS text) chunk,
  LATERAL (SELECT company_id FROM runs WHERE id = chunk.run_id AND outcome IS NULL OFFSET 0) r
ON CONFLICT (run_id, position) DO UPDATE SET text = excluded.text;

-- name: TrimOutput :exec
DELETE FROM run_output WHERE run_id = @run_id AND position >= @head_end::bigint AND position < @tail_start::bigint;

-- name: OutputOfRun :many
-- The chunks that begin within the last so many bytes.
SELECT o.position, o.text FROM run_output o
WHERE o.run_id = @run_id AND o.position >= (SELECT max(m.position) FROM run_output m WHERE m.run_id = @run_id) - @last_bytes::bigint
ORDER BY o.position;
