-- Exact counts without counting, and their history.

-- +goose Up

-- Triggers append here and never wait for each other. Workers fold the rows into the two tables below.
-- A row holds one statement's changes in arrays, which costs a fraction of a row for each.
CREATE TABLE issue_count_changes (
  company_id uuid NOT NULL,
  agent_ids  uuid[] NOT NULL,
  states     state[] NOT NULL,
  priorities priority[] NOT NULL,
  ns         bigint[] NOT NULL
) WITH (toast_tuple_target = 8160);
-- It lives for a second, so it is not worth compressing.
ALTER TABLE issue_count_changes ALTER agent_ids SET STORAGE external, ALTER states SET STORAGE external,
  ALTER priorities SET STORAGE external, ALTER ns SET STORAGE external;

CREATE TABLE issue_counts (
  company_id uuid NOT NULL,
  agent_id   uuid,
  state      state NOT NULL,
  priority   priority NOT NULL,
  n          bigint NOT NULL,
  CONSTRAINT issue_counts_key UNIQUE NULLS NOT DISTINCT (company_id, agent_id, state, priority)
) WITH (fillfactor = 60);

CREATE TABLE company_counts (
  company_id uuid NOT NULL,
  state      state NOT NULL,
  priority   priority NOT NULL,
  n          bigint NOT NULL,
  PRIMARY KEY (company_id, state, priority)
) WITH (fillfactor = 30);

-- What makes either table exact at this instant, even if no worker has noticed what fell due.
CREATE VIEW pending_counts AS
SELECT company_id, unnest(agent_ids) AS agent_id, unnest(states) AS state, unnest(priorities) AS priority, unnest(ns) AS n
FROM issue_count_changes
UNION ALL
SELECT due.company_id, due.assigned_agent_id, move.state, due.priority, move.n
FROM (SELECT company_id, assigned_agent_id, priority FROM issues
      WHERE state = 'scheduled' AND ready_at <= clock() ORDER BY ready_at OFFSET 0) due,
     (VALUES ('scheduled'::state, -1::bigint), ('ready', 1)) move (state, n);

CREATE VIEW live_counts AS
SELECT company_id, agent_id, state, priority, n FROM issue_counts WHERE n <> 0
UNION ALL
SELECT company_id, agent_id, state, priority, n FROM pending_counts;

-- Appended to as runs end, and summed for metrics.
CREATE TABLE run_tallies (
  company_id uuid NOT NULL,
  outcome    outcome NOT NULL,
  n          bigint NOT NULL
);

-- Each minute's sample is added to one row of every step, so any chart reads about as many rows.
-- Arrays run from low to critical. An agent with nothing to report has no row.
CREATE TABLE depth_samples (
  company_id   uuid NOT NULL REFERENCES companies ON DELETE CASCADE,
  agent_id     uuid, -- null: the whole company
  step_minutes integer NOT NULL,
  at           timestamptz NOT NULL,
  samples      integer NOT NULL,
  open_sums    bigint[] NOT NULL,
  ready_sums   bigint[] NOT NULL,
  arrived      bigint NOT NULL,
  completed    bigint NOT NULL,
  waits        bigint[] NOT NULL, -- a histogram, as (priority, bucket, count) triples
  CONSTRAINT depth_samples_key UNIQUE NULLS NOT DISTINCT (company_id, agent_id, step_minutes, at)
);
CREATE INDEX depth_samples_by_age ON depth_samples (step_minutes, at);

-- The worker that moves this time on takes the minute's sample.
CREATE TABLE sampler (sampled_at timestamptz NOT NULL);
INSERT INTO sampler VALUES ('2000-01-01Z');
