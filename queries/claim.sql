-- name: Now :one
SELECT clock()::timestamptz;

-- name: WakeWorkers :exec
SELECT pg_notify('docket', 'work');

-- name: Commit :exec
COMMIT;

-- name: NextDue :one
-- Whether any scheduled issue is due, and the seconds until the next that is not.
SELECT
  coalesce((SELECT true FROM issues WHERE state = 'scheduled' AND ready_at <= clock()
            ORDER BY ready_at DESC LIMIT 1), false)::boolean AS overdue,
  least((SELECT date_part('epoch', ready_at - clock()) FROM issues WHERE state = 'scheduled' AND ready_at > clock()
         ORDER BY ready_at LIMIT 1), 3600)::double precision AS seconds;

-- name: LimitLockWaits :exec
SELECT set_config('lock_timeout', (@ms::bigint)::text, true);

-- name: AwaitCompany :exec
SELECT FROM company_states WHERE company_id = $1 FOR NO KEY UPDATE;

-- name: LockBusyCompanies :many
-- The companies that have work. Whoever holds one's state row is the only one starting that work.
-- The probe for work reads the line backwards, because started issues leave dead entries at its head.
-- One more tells whether anything of the company's can be starving, now or in the next second.
SELECT sqlc.embed(c), (s.tick IS NOT NULL)::boolean AS locked,
  coalesce(s.tick, 0)::bigint AS tick, coalesce(s.tick_starts, 0)::integer AS tick_starts,
  coalesce(s.last_turn, 0)::bigint AS last_turn, coalesce(s.jumps, 0)::integer AS jumps,
  coalesce((SELECT true FROM issues i
            WHERE i.company_id = c.id AND i.state = 'ready' AND i.ready_at < clock() - make_interval(secs => c.starvation_after_seconds - 1)
            ORDER BY i.ready_at DESC LIMIT 1), false)::boolean AS may_starve
FROM companies c
LEFT JOIN LATERAL (SELECT * FROM company_states WHERE company_id = c.id FOR NO KEY UPDATE SKIP LOCKED) s ON true
WHERE (sqlc.narg(only_company)::uuid IS NULL OR c.id = sqlc.narg(only_company))
  AND NOT is_paused(c.paused, c.paused_until)
  AND ((SELECT true FROM issues i WHERE i.company_id = c.id AND i.state = 'ready'
        ORDER BY i.priority, i.created_at DESC, i.number DESC LIMIT 1)
       OR EXISTS (SELECT FROM agents a WHERE a.company_id = c.id AND a.run_every_tick OFFSET 0));

-- name: CompanyRunning :one
SELECT count(*) FROM agents a,
  LATERAL (SELECT 1 FROM runs r WHERE r.agent_id = a.id AND r.finished_at IS NULL OFFSET 0) unfinished
WHERE a.company_id = $1;

-- name: Candidates :many
-- Agents that are awake, have a free place, and have a ready issue or run on every tick.
SELECT a.id, a.company_id, a.adapter_type, a.max_issues_per_tick, a.max_concurrent_runs, a.run_every_tick,
  s.tick, s.tick_starts, s.last_turn, s.failures,
  coalesce(s.asked_at > clock() - interval '30 seconds', false)::boolean AS asking,
  a.running::integer AS running,
  coalesce(a.head::text, '')::text AS head,
  coalesce((SELECT true FROM issues i
            WHERE i.assigned_agent_id = a.id AND i.state = 'ready' AND i.pinned_at IS NOT NULL
            ORDER BY i.pinned_at, i.number LIMIT 1), false)::boolean AS has_pins
FROM (
  SELECT a.id, a.company_id, a.adapter_type, a.max_issues_per_tick, a.max_concurrent_runs, a.run_every_tick, a.running,
    (SELECT i.priority FROM issues i WHERE i.assigned_agent_id = a.id AND i.state = 'ready'
     ORDER BY i.priority DESC, i.created_at, i.number LIMIT 1) AS head
  FROM (
    SELECT a.id, a.company_id, a.adapter_type, a.max_issues_per_tick, a.max_concurrent_runs, a.run_every_tick,
      (SELECT count(*) FROM runs r WHERE r.agent_id = a.id AND r.finished_at IS NULL) AS running
    FROM agents a
    WHERE a.company_id = ANY (@company_ids::uuid[])
      AND (sqlc.narg(only_agent)::uuid IS NULL OR a.id = sqlc.narg(only_agent))
      AND NOT is_paused(a.paused, a.paused_until)
    OFFSET 0) a
  WHERE a.running < a.max_concurrent_runs
  OFFSET 0) a
JOIN agent_states s ON s.agent_id = a.id
WHERE (a.head IS NOT NULL OR a.run_every_tick)
  AND coalesce(s.resting_until <= clock(), true)
  -- While a flood of issues falls due, an agent's line is not yet complete.
  AND NOT (@skip_overdue::boolean AND EXISTS (
    SELECT FROM unnest(enum_range(NULL::priority)) p,
      LATERAL (SELECT 1 FROM issues i
               WHERE i.assigned_agent_id = a.id AND i.state = 'scheduled' AND i.priority = p AND i.ready_at <= clock()
               ORDER BY i.ready_at, i.number LIMIT 1) overdue));

-- name: LockAgents :many
SELECT s.agent_id, s.low_turn, s.medium_turn, s.high_turn, s.passed_over,
  a.adapter_config, a.timeout_seconds, a.lease_seconds
FROM agent_states s JOIN agents a ON a.id = s.agent_id
WHERE s.agent_id = ANY (@ids::uuid[])
FOR NO KEY UPDATE OF s SKIP LOCKED;

-- name: LockLines :many
-- For each request, the first issues of an agent's line from the given level down.
SELECT i.id, i.assigned_agent_id, i.priority, i.ready_at, i.attempts, i.pinned_at
FROM (SELECT unnest(@agent_ids::uuid[]) AS agent_id, unnest(@tops::text[])::priority AS top, unnest(@counts::integer[]) AS n) want,
  LATERAL (SELECT id, assigned_agent_id, priority, ready_at, attempts, pinned_at FROM startable_issues
           WHERE assigned_agent_id = want.agent_id AND priority <= want.top AND pinned_at IS NULL
           ORDER BY priority DESC, created_at, number LIMIT want.n
           FOR NO KEY UPDATE SKIP LOCKED) i;

-- name: PeekLines :many
-- LockLines, for a reader.
SELECT i.id, i.assigned_agent_id, i.priority, i.ready_at, i.attempts, i.pinned_at
FROM (SELECT unnest(@agent_ids::uuid[]) AS agent_id, unnest(@tops::text[])::priority AS top, unnest(@counts::integer[]) AS n) want,
  LATERAL (SELECT id, assigned_agent_id, priority, ready_at, attempts, pinned_at FROM startable_issues
           WHERE assigned_agent_id = want.agent_id AND priority <= want.top AND pinned_at IS NULL
           ORDER BY priority DESC, created_at, number LIMIT want.n) i;

-- name: LockPins :many
SELECT i.id, i.assigned_agent_id, i.priority, i.ready_at, i.attempts, i.pinned_at
FROM (SELECT unnest(@agent_ids::uuid[]) AS agent_id, unnest(@counts::integer[]) AS n) want,
  LATERAL (SELECT id, assigned_agent_id, priority, ready_at, attempts, pinned_at FROM startable_issues
           WHERE assigned_agent_id = want.agent_id AND pinned_at IS NOT NULL
           ORDER BY pinned_at, number LIMIT want.n
           FOR NO KEY UPDATE SKIP LOCKED) i;

-- name: PeekPins :many
-- LockPins, for a reader.
SELECT i.id, i.assigned_agent_id, i.priority, i.ready_at, i.attempts, i.pinned_at
FROM (SELECT unnest(@agent_ids::uuid[]) AS agent_id, unnest(@counts::integer[]) AS n) want,
  LATERAL (SELECT id, assigned_agent_id, priority, ready_at, attempts, pinned_at FROM startable_issues
           WHERE assigned_agent_id = want.agent_id AND pinned_at IS NOT NULL
           ORDER BY pinned_at, number LIMIT want.n) i;

-- name: CountStarving :many
-- For each level asked about, how many of its issues were ready before the cutoff, up to a limit.
SELECT want.agent_id::uuid AS agent_id, want.level::priority AS priority, starving.n::integer AS n
FROM (SELECT unnest(@agent_ids::uuid[]) AS agent_id, unnest(@levels::text[])::priority AS level,
             unnest(@cutoffs::timestamptz[]) AS cutoff, unnest(@counts::integer[]) AS n) want,
  LATERAL (SELECT count(*) AS n FROM (
    SELECT 1 FROM issues
    WHERE assigned_agent_id = want.agent_id AND state = 'ready' AND priority = want.level
      AND ready_at < want.cutoff AND pinned_at IS NULL
    ORDER BY ready_at LIMIT want.n) oldest) starving
WHERE starving.n > 0;

-- name: StartIssues :many
-- The claim has locked them, ready.
UPDATE issues SET status = 'in_progress', state = 'running', attempts = attempts + 1, pinned_at = NULL, retry_at = NULL
WHERE id = ANY (@ids::uuid[])
RETURNING *;

-- name: InsertRuns :exec
INSERT INTO runs (id, company_id, agent_id, issue_id, worker_id, ready_at, started_at, deadline_at, lease_expires_at,
                  attempt, priority, adapter_type, token_hash)
SELECT unnest(@ids::uuid[]), unnest(@company_ids::uuid[]), unnest(@agent_ids::uuid[]),
  nullif(unnest(@issue_ids::uuid[]), '00000000-0000-0000-0000-000000000000'), sqlc.narg(worker_id)::uuid,
  unnest(@ready_ats::timestamptz[]), @started_at::timestamptz, unnest(@deadline_ats::timestamptz[]), @lease_expires_at::timestamptz,
  unnest(@attempts::integer[]), nullif(unnest(@priorities::text[]), '')::priority,
  unnest(@adapter_types::text[])::adapter_type, unnest(@token_hashes::bytea[]);

-- name: SaveAgentStates :exec
-- The rows exist. An upsert is the one batched update that always goes by key.
INSERT INTO agent_states (agent_id, tick, tick_starts, last_turn, low_turn, medium_turn, high_turn, passed_over)
SELECT unnest(@agent_ids::uuid[]), unnest(@ticks::bigint[]), unnest(@tick_starts::integer[]), unnest(@last_turns::bigint[]),
  unnest(@low_turns::bigint[]), unnest(@medium_turns::bigint[]), unnest(@high_turns::bigint[]), unnest(@passed_over::integer[])
ON CONFLICT (agent_id) DO UPDATE SET
  tick = excluded.tick, tick_starts = excluded.tick_starts, last_turn = excluded.last_turn, low_turn = excluded.low_turn,
  medium_turn = excluded.medium_turn, high_turn = excluded.high_turn, passed_over = excluded.passed_over, asked_at = NULL;

-- name: SaveCompanyState :exec
UPDATE company_states SET tick = $2, tick_starts = $3, last_turn = $4, jumps = $5 WHERE company_id = $1;

-- name: MarkAsking :exec
UPDATE agent_states SET asked_at = clock() WHERE agent_id = $1;

-- name: AnyFreeSlot :one
SELECT EXISTS (SELECT FROM live_workers WHERE running < slots);

-- name: AgentsWithReady :many
SELECT a.id::uuid FROM (SELECT unnest(@ids::uuid[]) AS id) a
WHERE (SELECT true FROM issues WHERE assigned_agent_id = a.id AND state = 'ready' ORDER BY priority, created_at DESC, number DESC LIMIT 1);
