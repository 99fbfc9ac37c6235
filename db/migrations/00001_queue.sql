-- Companies, agents, issues and runs.

-- +goose Up

-- The only clock. Tests replace it to move time.
CREATE FUNCTION clock() RETURNS timestamptz
LANGUAGE sql STABLE PARALLEL SAFE AS 'SELECT statement_timestamp()';

-- A version 7 UUID: ids that grow with time keep index writes on few pages.
CREATE FUNCTION new_id() RETURNS uuid LANGUAGE sql AS $$
  SELECT (lpad(to_hex((date_part('epoch', clock_timestamp()) * 1000)::bigint), 12, '0')
          || '7' || substr(gen_random_uuid()::text, 16))::uuid
$$;

-- PostgreSQL also has infinity and years past 9999, which RFC 3339 cannot write.
CREATE DOMAIN moment AS timestamptz
  CONSTRAINT time_is_within_years_1_to_9999
  CHECK (VALUE >= '0001-01-02Z' AND VALUE < '9999-12-31Z');

CREATE TYPE priority AS ENUM ('low', 'medium', 'high', 'critical');
CREATE TYPE status AS ENUM ('open', 'in_progress', 'done', 'failed', 'cancelled');
CREATE TYPE adapter_type AS ENUM ('shell', 'http', 'pull');

-- Status, with "open" told apart.
CREATE TYPE state AS ENUM
  ('unassigned', 'blocked', 'scheduled', 'ready', 'running', 'done', 'failed', 'cancelled');

CREATE TYPE outcome AS ENUM
  ('succeeded', 'failed', 'later', 'timed_out', 'expired', 'cancelled', 'handed_back');

CREATE TABLE companies (
  id                       uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  name                     text NOT NULL,
  tick_interval_ms         integer NOT NULL DEFAULT 1000,
  max_issues_per_tick      integer NOT NULL DEFAULT 1,
  starvation_after_seconds integer DEFAULT 3600,
  company_issues_per_tick  integer,
  company_concurrent_runs  integer,
  agent_issues_per_minute  integer NOT NULL DEFAULT 600,
  keep_issues_days         integer,
  keep_output_days         integer,
  paused                   boolean NOT NULL DEFAULT false,
  paused_until             moment,
  created_at               moment NOT NULL DEFAULT clock(),
  CONSTRAINT company_name_is_1_to_100_characters CHECK (btrim(name) <> '' AND length(name) <= 100),
  CONSTRAINT tick_is_10_ms_to_a_day CHECK (tick_interval_ms BETWEEN 10 AND 86400000),
  CONSTRAINT company_limits_are_positive CHECK (least(
    max_issues_per_tick, starvation_after_seconds, company_issues_per_tick,
    company_concurrent_runs, agent_issues_per_minute, keep_issues_days, keep_output_days) > 0),
  CONSTRAINT retention_is_at_most_100_years CHECK (greatest(keep_issues_days, keep_output_days) <= 36500)
);

CREATE TABLE agents (
  id             uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  company_id     uuid NOT NULL REFERENCES companies ON DELETE CASCADE,
  name           text NOT NULL,
  adapter_type   adapter_type NOT NULL DEFAULT 'pull',
  adapter_config jsonb NOT NULL DEFAULT '{}',
  paused         boolean NOT NULL DEFAULT false,
  paused_until   moment,
  created_at     moment NOT NULL DEFAULT clock(),

  -- Limits, with their defaults. A value of the wrong type is refused here, not met by a worker.
  max_issues_per_tick integer GENERATED ALWAYS AS ((adapter_config ->> 'max_issues_per_tick')::integer) STORED,
  max_concurrent_runs integer NOT NULL GENERATED ALWAYS AS (coalesce((adapter_config ->> 'max_concurrent_runs')::integer, 1)) STORED,
  timeout_seconds     integer NOT NULL GENERATED ALWAYS AS (coalesce((adapter_config ->> 'timeout_seconds')::integer, 3600)) STORED,
  max_attempts        integer NOT NULL GENERATED ALWAYS AS (coalesce((adapter_config ->> 'max_attempts')::integer, 3)) STORED,
  lease_seconds       integer NOT NULL GENERATED ALWAYS AS (coalesce((adapter_config ->> 'lease_seconds')::integer, 600)) STORED,
  run_every_tick      boolean NOT NULL GENERATED ALWAYS AS (adapter_type <> 'pull' AND coalesce((adapter_config ->> 'run_every_tick')::boolean, false)) STORED,

  CONSTRAINT agents_of_company UNIQUE (company_id, id),
  CONSTRAINT agent_name_is_unique_in_company UNIQUE (company_id, name),
  CONSTRAINT agent_name_is_1_to_100_characters CHECK (btrim(name) <> '' AND length(name) <= 100),
  CONSTRAINT agent_limits_are_positive CHECK (least(
    max_issues_per_tick, max_concurrent_runs, timeout_seconds, max_attempts, lease_seconds) > 0),
  CONSTRAINT adapter_config_is_an_object CHECK (jsonb_typeof(adapter_config) = 'object'),
  CONSTRAINT adapter_config_values_have_the_right_types CHECK (NOT jsonb_path_exists(adapter_config,
    '$.keyvalue() ? (@.value.type() != "null" && (
       (@.key like_regex "^(command|cwd|url)$" && @.value.type() != "string") ||
       (@.key like_regex "^(max_issues_per_tick|max_concurrent_runs|max_attempts|timeout_seconds|lease_seconds)$" && @.value.type() != "number") ||
       (@.key == "run_every_tick" && @.value.type() != "boolean") ||
       (@.key like_regex "^(env|headers)$" && (@.value.type() != "object" || @.value.*.type() != "string"))))',
    silent => true))
);
CREATE INDEX agents_on_every_tick ON agents (company_id) WHERE run_every_tick;

-- What the claim remembers, on rows of its own: a foreign key check in someone's open
-- transaction locks the company and the agent, but never these.
-- A "turn" is a stamp that grows with every start.
CREATE TABLE company_states (
  company_id  uuid PRIMARY KEY REFERENCES companies ON DELETE CASCADE,
  tick        bigint NOT NULL DEFAULT 0,
  tick_starts integer NOT NULL DEFAULT 0,
  last_turn   bigint NOT NULL DEFAULT 0,
  jumps       integer NOT NULL DEFAULT 0 -- urgent starts in a row that went ahead of their turn
) WITH (fillfactor = 20);

CREATE TABLE agent_states (
  agent_id      uuid PRIMARY KEY REFERENCES agents ON DELETE CASCADE,
  tick          bigint NOT NULL DEFAULT 0,
  tick_starts   integer NOT NULL DEFAULT 0,
  last_turn     bigint NOT NULL DEFAULT 0,
  low_turn      bigint NOT NULL DEFAULT 0,
  medium_turn   bigint NOT NULL DEFAULT 0,
  high_turn     bigint NOT NULL DEFAULT 0,
  passed_over   integer NOT NULL DEFAULT 0, -- starts made while a level was starving
  failures      integer NOT NULL DEFAULT 0, -- in a row
  rests         integer NOT NULL DEFAULT 0, -- taken since the last success
  resting_until timestamptz,
  rate_limited  boolean NOT NULL DEFAULT false, -- the rest was asked for, not earned by failures
  asked_at      timestamptz                     -- when a pull agent last found no room
) WITH (fillfactor = 30);

-- How many issues an agent has filed in the current minute.
CREATE TABLE agent_filings (
  agent_id uuid PRIMARY KEY REFERENCES agents ON DELETE CASCADE,
  minute   timestamptz NOT NULL,
  filed    integer NOT NULL
);

-- As domains these are checked when written, not again at every claim.
CREATE DOMAIN title AS text
  CONSTRAINT title_is_1_to_500_characters CHECK (btrim(VALUE, E' \t\r\n') <> '' AND length(VALUE) <= 500);
CREATE DOMAIN markdown AS text
  CONSTRAINT text_is_at_most_256_kb CHECK (octet_length(VALUE) <= 262144);

-- Indexes of issues and runs do not deduplicate: equal keys are only old versions, better deleted than merged.
CREATE TABLE issues (
  id                uuid PRIMARY KEY WITH (deduplicate_items = off) DEFAULT new_id(),
  number            bigint NOT NULL GENERATED ALWAYS AS IDENTITY UNIQUE WITH (deduplicate_items = off),
  company_id        uuid NOT NULL REFERENCES companies ON DELETE CASCADE,
  title             title NOT NULL,
  description       markdown NOT NULL DEFAULT '',
  priority          priority NOT NULL DEFAULT 'medium',
  status            status NOT NULL DEFAULT 'open',
  assigned_agent_id uuid,
  due_at            moment,
  created_at        moment NOT NULL DEFAULT clock(),
  created_by        text NOT NULL DEFAULT 'SQL',
  idempotency_key   text,
  pinned_at         moment,
  max_attempts      integer, -- null: the agent's

  -- Kept by Docket.
  state       state NOT NULL DEFAULT 'unassigned',
  ready_at    timestamptz NOT NULL DEFAULT clock(), -- when it became ready, or will
  retry_at    moment,
  attempts    integer NOT NULL DEFAULT 0,
  finished_at moment,

  CONSTRAINT agent_belongs_to_the_company FOREIGN KEY (company_id, assigned_agent_id)
    REFERENCES agents (company_id, id) ON DELETE SET NULL (assigned_agent_id)
) WITH (
  -- Started issues leave dead index entries at the head of each line, however big the table is.
  autovacuum_vacuum_scale_factor = 0.1, autovacuum_vacuum_threshold = 20000,
  autovacuum_vacuum_cost_delay = 0, vacuum_index_cleanup = on, vacuum_truncate = off,
  -- ANALYZE holds a snapshot, which slows every claim meanwhile, and no claim needs its statistics.
  autovacuum_analyze_scale_factor = 1
);

-- Every claim and every list reads a few ranges of one of these two.
CREATE INDEX issues_by_agent ON issues (assigned_agent_id, state, priority DESC, created_at, number) WITH (deduplicate_items = off);
CREATE INDEX issues_by_company ON issues (company_id, state, priority DESC, created_at, number) WITH (deduplicate_items = off);

CREATE INDEX issues_waiting ON issues (assigned_agent_id, priority, ready_at)
  WITH (deduplicate_items = off) WHERE state = 'ready';
CREATE INDEX issues_waiting_by_company ON issues (company_id, ready_at) WITH (deduplicate_items = off) WHERE state = 'ready';
CREATE INDEX issues_pinned ON issues (assigned_agent_id, pinned_at, number)
  WHERE state = 'ready' AND pinned_at IS NOT NULL;
-- Without the number, so that it cannot be mistaken for the next two.
CREATE INDEX issues_due ON issues (ready_at) WHERE state = 'scheduled';
CREATE INDEX issues_due_by_agent ON issues (assigned_agent_id, priority, ready_at, number) WHERE state = 'scheduled';
CREATE INDEX issues_due_by_company ON issues (company_id, priority, ready_at, number) WHERE state = 'scheduled';
CREATE INDEX issues_dated ON issues (company_id, due_at, number) WHERE state < 'scheduled' AND due_at IS NOT NULL;
CREATE UNIQUE INDEX idempotency_key_is_unique_in_company ON issues (company_id, idempotency_key)
  WHERE idempotency_key IS NOT NULL;

-- The search index lives apart from issues, so that claims do not rewrite it.
CREATE TABLE issue_words (
  number     bigint PRIMARY KEY,
  created_at timestamptz NOT NULL,
  words      tsvector NOT NULL
) WITH (autovacuum_analyze_scale_factor = 1, autovacuum_vacuum_cost_delay = 0);
CREATE INDEX issue_words_search ON issue_words USING gin (words);

CREATE TABLE issue_blockers (
  issue_id   uuid NOT NULL REFERENCES issues ON DELETE CASCADE,
  blocker_id uuid NOT NULL REFERENCES issues ON DELETE CASCADE,
  PRIMARY KEY (issue_id, blocker_id)
);
CREATE INDEX issue_blockers_by_blocker ON issue_blockers (blocker_id);

-- Edges to look at again once the transactions that touched them have ended.
CREATE TABLE blocker_rechecks (
  id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  issue_id   uuid NOT NULL,
  blocker_id uuid NOT NULL
);

CREATE TABLE comments (
  id         uuid PRIMARY KEY DEFAULT new_id(),
  issue_id   uuid NOT NULL REFERENCES issues ON DELETE CASCADE,
  author     text NOT NULL DEFAULT 'SQL',
  body       markdown NOT NULL,
  created_at moment NOT NULL DEFAULT clock()
);
CREATE INDEX comments_by_issue ON comments (issue_id, created_at, id);

-- The history of issues, and the audit log.
CREATE TABLE events (
  id         bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
  company_id uuid REFERENCES companies ON DELETE CASCADE, -- null: the whole instance
  issue_id   uuid REFERENCES issues ON DELETE CASCADE,
  actor      text NOT NULL,
  action     text NOT NULL, -- for an issue the field that changed, otherwise a sentence
  old_value  text,
  new_value  text,
  created_at timestamptz NOT NULL DEFAULT clock()
);
CREATE INDEX events_by_issue ON events (issue_id, id) WHERE issue_id IS NOT NULL;
CREATE INDEX events_audited ON events (company_id, id) WHERE issue_id IS NULL OR action IN ('priority', 'pin');

-- No foreign keys: a run must outlive a deleted issue until its process is gone.
-- An unfinished run whose issue is no longer in progress has been revoked.
CREATE TABLE runs (
  id               uuid PRIMARY KEY WITH (deduplicate_items = off),
  company_id       uuid NOT NULL,
  agent_id         uuid NOT NULL,
  issue_id         uuid, -- null: a scheduler agent's tick
  worker_id        uuid, -- null: pulled, or accepted with 202
  ready_at         timestamptz NOT NULL,
  started_at       timestamptz NOT NULL,
  deadline_at      timestamptz NOT NULL,
  lease_expires_at timestamptz NOT NULL,
  finished_at      timestamptz,
  attempt          integer NOT NULL,
  priority         priority,
  adapter_type     adapter_type NOT NULL,
  outcome          outcome,
  exit_code        integer,
  error            text NOT NULL DEFAULT '',
  token_hash       bytea
) WITH (
  autovacuum_vacuum_threshold = 20000, autovacuum_analyze_scale_factor = 1,
  autovacuum_vacuum_cost_delay = 0, vacuum_index_cleanup = on, vacuum_truncate = off
);
-- Also finds the runs of an issue.
CREATE UNIQUE INDEX issue_has_one_unfinished_run ON runs (issue_id, (CASE WHEN outcome IS NOT NULL THEN id END))
  NULLS NOT DISTINCT WITH (deduplicate_items = off) WHERE issue_id IS NOT NULL;
CREATE INDEX runs_unfinished ON runs (agent_id) WITH (deduplicate_items = off) WHERE finished_at IS NULL;
CREATE INDEX runs_finished ON runs (agent_id, finished_at) WHERE finished_at IS NOT NULL;
CREATE INDEX runs_of_ticks ON runs (agent_id, finished_at) WHERE issue_id IS NULL AND finished_at IS NOT NULL;

CREATE TABLE run_output (
  run_id     uuid NOT NULL REFERENCES runs ON DELETE CASCADE,
  position   bigint NOT NULL, -- of the chunk's first byte in the whole output
  company_id uuid NOT NULL,
  text       text NOT NULL,
  written_at timestamptz NOT NULL DEFAULT clock(),
  PRIMARY KEY (run_id, position)
);
CREATE INDEX run_output_by_age ON run_output (company_id, written_at);

CREATE TABLE workers (
  id           uuid PRIMARY KEY,
  host         text NOT NULL,
  pid          integer NOT NULL,
  run_as       text NOT NULL,
  isolated     boolean NOT NULL, -- shell agents run as another user than the worker
  slots        integer NOT NULL,
  running      integer NOT NULL,
  ticks        bigint NOT NULL,
  tick_seconds double precision NOT NULL,
  started_at   timestamptz NOT NULL DEFAULT clock(),
  seen_at      timestamptz NOT NULL DEFAULT clock()
);

CREATE VIEW live_workers AS
SELECT * FROM workers WHERE seen_at > clock() - interval '10 seconds';
