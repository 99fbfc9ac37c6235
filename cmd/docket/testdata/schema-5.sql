-- A small Docket at schema version 5. Its owner token is dk_stored, and both passwords are stored-password.

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

CREATE TYPE public.adapter_type AS ENUM (
    'shell',
    'http',
    'pull'
);

CREATE TYPE public.catch_up AS ENUM (
    'latest',
    'all',
    'none'
);

CREATE TYPE public.link_kind AS ENUM (
    'setup',
    'login',
    'invitation'
);

CREATE DOMAIN public.markdown AS text
	CONSTRAINT text_is_at_most_256_kb CHECK ((octet_length(VALUE) <= 262144));

CREATE DOMAIN public.moment AS timestamp with time zone
	CONSTRAINT time_is_within_years_1_to_9999 CHECK (((VALUE >= '0001-01-02 00:00:00+00'::timestamp with time zone) AND (VALUE < '9999-12-31 00:00:00+00'::timestamp with time zone)));

CREATE TYPE public.outcome AS ENUM (
    'succeeded',
    'failed',
    'later',
    'timed_out',
    'expired',
    'cancelled',
    'handed_back'
);

CREATE TYPE public.overlap AS ENUM (
    'queue',
    'skip'
);

CREATE TYPE public.priority AS ENUM (
    'low',
    'medium',
    'high',
    'critical'
);

CREATE TYPE public.role AS ENUM (
    'agent',
    'viewer',
    'member',
    'admin',
    'owner'
);

CREATE TYPE public.state AS ENUM (
    'unassigned',
    'blocked',
    'scheduled',
    'ready',
    'running',
    'done',
    'failed',
    'cancelled'
);

CREATE TYPE public.status AS ENUM (
    'open',
    'in_progress',
    'done',
    'failed',
    'cancelled'
);

CREATE DOMAIN public.title AS text
	CONSTRAINT title_is_1_to_500_characters CHECK (((btrim(VALUE, ' 	
'::text) <> ''::text) AND (length(VALUE) <= 500)));

CREATE FUNCTION public.acting_user() RETURNS text
    LANGUAGE sql STABLE
    AS $$
  SELECT coalesce(nullif(current_setting('docket.actor', true), ''), 'SQL')
$$;

CREATE FUNCTION public.add_state_row() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  IF tg_table_name = 'companies' THEN
    INSERT INTO company_states (company_id) VALUES (new.id);
  ELSE
    INSERT INTO agent_states (agent_id) VALUES (new.id);
  END IF;
  RETURN NULL;
END $$;

CREATE FUNCTION public.after_blockers_changed() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
BEGIN
  INSERT INTO blocker_rechecks (issue_id, blocker_id) SELECT issue_id, blocker_id FROM edges;
  UPDATE issues SET status = status WHERE id = ANY (ARRAY(SELECT issue_id FROM edges)) AND status = 'open';
  RETURN NULL;
END $$;

CREATE FUNCTION public.after_issues_deleted() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
BEGIN
  INSERT INTO issue_count_changes
  SELECT company_id, array_agg(assigned_agent_id), array_agg(state), array_agg(priority), array_agg(n)
  FROM (SELECT company_id, assigned_agent_id, state, priority, -count(*) AS n FROM old_rows GROUP BY 1, 2, 3, 4) gone GROUP BY 1;
  DELETE FROM issue_words WHERE number = ANY (ARRAY(SELECT number FROM old_rows));
  DELETE FROM runs WHERE issue_id = ANY (ARRAY(SELECT id FROM old_rows)) AND outcome IS NOT NULL;
  IF EXISTS (SELECT FROM old_rows WHERE state = 'running') THEN
    NOTIFY docket, 'revoked';
  END IF;
  RETURN NULL;
END $$;

CREATE FUNCTION public.after_issues_inserted() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  INSERT INTO issue_count_changes
  SELECT company_id, array_agg(assigned_agent_id), array_agg(state), array_agg(priority), array_agg(n)
  FROM (SELECT company_id, assigned_agent_id, state, priority, count(*) AS n FROM new_rows GROUP BY 1, 2, 3, 4) added GROUP BY 1;
  INSERT INTO issue_words SELECT number, created_at, words_of(title) FROM new_rows;
  IF EXISTS (SELECT FROM new_rows WHERE state IN ('ready', 'scheduled')) THEN
    NOTIFY docket, 'work';
  END IF;
  RETURN NULL;
END $$;

CREATE FUNCTION public.after_issues_truncated() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  TRUNCATE issue_counts, company_counts, issue_count_changes, issue_words;
  DELETE FROM runs WHERE issue_id IS NOT NULL AND outcome IS NOT NULL;
  RETURN NULL;
END $$;

CREATE FUNCTION public.after_issues_updated() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
  dependants uuid[];
BEGIN
  INSERT INTO issue_count_changes
  SELECT company_id, array_agg(assigned_agent_id), array_agg(state), array_agg(priority), array_agg(n)
  FROM (SELECT company_id, assigned_agent_id, state, priority, sum(n) AS n
        FROM (SELECT company_id, assigned_agent_id, state, priority, -1 AS n FROM old_rows
              UNION ALL
              SELECT company_id, assigned_agent_id, state, priority, 1 FROM new_rows) moves
        GROUP BY 1, 2, 3, 4 HAVING sum(n) <> 0) moved
  GROUP BY 1;

  -- Dependants that are locked now, or whose other blocker is finishing too, wait for the recheck.
  WITH noted AS (
    INSERT INTO blocker_rechecks (issue_id, blocker_id)
    SELECT issue_id, blocker_id FROM issue_blockers
    WHERE blocker_id = ANY (ARRAY(SELECT id FROM new_rows WHERE state = 'done'
                                  UNION ALL
                                  SELECT id FROM old_rows WHERE state = 'done'))
    RETURNING issue_id)
  SELECT array_agg(issue_id) INTO dependants FROM noted;
  IF dependants IS NOT NULL THEN
    UPDATE issues SET status = status WHERE id = ANY (ARRAY(
      SELECT id FROM issues WHERE id = ANY (dependants) AND status = 'open' FOR NO KEY UPDATE SKIP LOCKED));
  END IF;

  IF EXISTS (SELECT FROM new_rows WHERE state IN ('ready', 'scheduled')) THEN
    NOTIFY docket, 'work';
  END IF;
  RETURN NULL;
END $$;

CREATE FUNCTION public.check_blocker() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
  dependant record;
  blocker record;
  waiting uuid[];
  locked uuid[];
BEGIN
  SELECT number, company_id INTO dependant FROM issues WHERE id = new.issue_id;
  SELECT number, company_id INTO blocker FROM issues WHERE id = new.blocker_id FOR KEY SHARE;
  IF blocker.company_id <> dependant.company_id THEN
    RAISE check_violation USING CONSTRAINT = 'blocker_belongs_to_the_company',
      MESSAGE = 'a blocker must be an issue of the same company';
  END IF;

  -- Two transactions could each add half of a cycle. The other's blocker would then be among the
  -- issues that wait for this one, so locking those makes the two take turns.
  LOOP
    WITH RECURSIVE chain (id) AS (
      SELECT new.issue_id
      UNION
      SELECT b.issue_id FROM chain c, LATERAL (SELECT issue_id FROM issue_blockers WHERE blocker_id = c.id OFFSET 0) b)
    SELECT array_agg(id ORDER BY id) INTO waiting FROM chain;
    EXIT WHEN waiting = locked;
    PERFORM FROM issues WHERE id = ANY (waiting) FOR UPDATE;
    locked := waiting;
  END LOOP;
  IF new.blocker_id = ANY (waiting) THEN
    RAISE check_violation USING CONSTRAINT = 'blockers_form_no_cycle',
      MESSAGE = format('#%s cannot wait for #%s: it would end up waiting for itself', dependant.number, blocker.number);
  END IF;
  IF (SELECT count(*) FROM issue_blockers WHERE issue_id = new.issue_id) >= 100 THEN
    RAISE check_violation USING CONSTRAINT = 'issue_has_at_most_100_blockers',
      MESSAGE = 'an issue can have at most 100 blockers';
  END IF;
  RETURN new;
END $$;

CREATE FUNCTION public.clock() RETURNS timestamp with time zone
    LANGUAGE sql STABLE PARALLEL SAFE
    AS $$SELECT statement_timestamp()$$;

CREATE FUNCTION public.holds_back_another(blocker uuid, blocker_state public.state) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
  SELECT blocker_state <> 'done' AND EXISTS (
    SELECT FROM issue_blockers b
    WHERE b.blocker_id = blocker AND (SELECT status FROM issues WHERE id = b.issue_id) = 'open')
$$;

CREATE FUNCTION public.is_paused(paused boolean, until timestamp with time zone) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$SELECT paused AND coalesce(until > clock(), true)$$;

CREATE FUNCTION public.is_revoked(issue uuid, agent uuid) RETURNS boolean
    LANGUAGE sql STABLE
    SET enable_seqscan TO 'off'
    AS $$
  SELECT CASE WHEN issue IS NULL THEN NOT EXISTS (SELECT FROM agents WHERE id = agent)
              ELSE NOT EXISTS (SELECT FROM issues WHERE id = issue AND status = 'in_progress') END
$$;

CREATE FUNCTION public.new_id() RETURNS uuid
    LANGUAGE sql
    AS $$
  SELECT (lpad(to_hex((date_part('epoch', clock_timestamp()) * 1000)::bigint), 12, '0')
          || '7' || substr(gen_random_uuid()::text, 16))::uuid
$$;

CREATE FUNCTION public.place_edited_issue() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
DECLARE
  reassigned boolean := new.assigned_agent_id IS DISTINCT FROM old.assigned_agent_id;
  blocked boolean := new.status = 'open' AND EXISTS (SELECT FROM unmet_blockers WHERE issue_id = new.id);
BEGIN
  IF (new.id, new.number, new.company_id) <> (old.id, old.number, old.company_id) THEN
    RAISE check_violation USING CONSTRAINT = 'issue_keeps_its_identity',
      MESSAGE = 'an issue keeps its id, number and company';
  ELSIF new.status = 'in_progress' AND reassigned THEN
    RAISE check_violation USING CONSTRAINT = 'running_issue_keeps_its_agent',
      MESSAGE = format('#%s is running, so it cannot change agent', old.number),
      HINT = 'Cancel it or wait for it to finish.';
  END IF;

  IF new.status <> old.status THEN
    new.retry_at := NULL;
    IF new.status = 'open' THEN
      new.attempts := 0;
      new.finished_at := NULL;
    ELSE
      new.pinned_at := NULL;
      new.finished_at := clock();
    END IF;
    IF old.status = 'in_progress' THEN
      NOTIFY docket, 'revoked';
    END IF;
  END IF;

  IF reassigned THEN
    new.retry_at := NULL;
  END IF;
  new.ready_at := greatest(new.due_at, new.retry_at, CASE
    WHEN new.created_at <> old.created_at THEN least(new.created_at, clock())
    WHEN new.status = old.status AND NOT reassigned AND old.state <> 'blocked' THEN least(old.ready_at, clock())
    ELSE clock()
  END);
  new.state := state_of(new.status, new.assigned_agent_id, blocked, new.ready_at);

  IF (new.title, new.created_at) <> (old.title, old.created_at) THEN
    UPDATE issue_words SET created_at = new.created_at, words = words_of(new.title) WHERE number = new.number;
  END IF;
  RETURN new;
END $$;

CREATE FUNCTION public.place_new_issue() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  new.ready_at := greatest(least(new.created_at, clock()), new.due_at, new.retry_at);
  new.state := state_of(new.status, new.assigned_agent_id, false, new.ready_at);
  IF new.status <> 'open' THEN
    new.finished_at := coalesce(new.finished_at, clock());
  END IF;
  RETURN new;
END $$;

CREATE FUNCTION public.record_edit() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  -- Not in the trigger's WHEN, which every claim would parse again.
  IF new IS NOT DISTINCT FROM old THEN
    RETURN new;
  END IF;
  INSERT INTO events (company_id, issue_id, actor, action, old_value, new_value)
  SELECT old.company_id, old.id, acting_user(), field, old_value, new_value
  FROM (VALUES
    ('title', old.title::text, new.title::text),
    ('description', NULL, CASE WHEN new.description <> old.description THEN 'edited' END),
    ('priority', old.priority::text, new.priority::text),
    ('status', old.status::text, new.status::text),
    ('pin', (old.pinned_at IS NOT NULL)::text, (new.pinned_at IS NOT NULL)::text),
    ('due_at', to_json(old.due_at) #>> '{}', to_json(new.due_at) #>> '{}'),
    ('agent', (SELECT name FROM agents WHERE id = old.assigned_agent_id),
              (SELECT name FROM agents WHERE id = new.assigned_agent_id))
  ) change (field, old_value, new_value)
  WHERE old_value IS DISTINCT FROM new_value;
  RETURN new;
END $$;

CREATE FUNCTION public.refuse_blocker_update() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  RAISE check_violation USING MESSAGE = 'a row of issue_blockers cannot be updated',
    HINT = 'Delete it and insert another.';
END $$;

CREATE FUNCTION public.refuse_start() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  RAISE check_violation USING CONSTRAINT = 'only_a_claim_starts_an_issue',
    MESSAGE = 'only a claim sets an issue in_progress',
    HINT = 'Leave it open and assigned, and the heartbeat starts it.';
END $$;

CREATE FUNCTION public.state_of(status public.status, agent uuid, blocked boolean, ready_at timestamp with time zone) RETURNS public.state
    LANGUAGE sql STABLE
    AS $$
  SELECT CASE
    WHEN status = 'in_progress' THEN 'running'
    WHEN status <> 'open' THEN status::text::state
    WHEN agent IS NULL THEN 'unassigned'
    WHEN blocked THEN 'blocked'
    WHEN ready_at > clock() THEN 'scheduled'
    ELSE 'ready'
  END
$$;

CREATE FUNCTION public.wake_workers() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
  NOTIFY docket, 'work';
  RETURN NULL;
END $$;

CREATE FUNCTION public.words_of(title text) RETURNS tsvector
    LANGUAGE sql IMMUTABLE
    AS $$
  SELECT strip(to_tsvector('simple', translate(title, '/.-_:@<>&', '         ')))
$$;

SET default_tablespace = '';

SET default_table_access_method = heap;

CREATE TABLE public.agent_filings (
    agent_id uuid NOT NULL,
    minute timestamp with time zone NOT NULL,
    filed integer NOT NULL
);

CREATE TABLE public.agent_states (
    agent_id uuid NOT NULL,
    tick bigint DEFAULT 0 NOT NULL,
    tick_starts integer DEFAULT 0 NOT NULL,
    last_turn bigint DEFAULT 0 NOT NULL,
    low_turn bigint DEFAULT 0 NOT NULL,
    medium_turn bigint DEFAULT 0 NOT NULL,
    high_turn bigint DEFAULT 0 NOT NULL,
    passed_over integer DEFAULT 0 NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    rests integer DEFAULT 0 NOT NULL,
    resting_until timestamp with time zone,
    rate_limited boolean DEFAULT false NOT NULL,
    asked_at timestamp with time zone
)
WITH (fillfactor='30');

CREATE TABLE public.agents (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    company_id uuid NOT NULL,
    name text NOT NULL,
    adapter_type public.adapter_type DEFAULT 'pull'::public.adapter_type NOT NULL,
    adapter_config jsonb DEFAULT '{}'::jsonb NOT NULL,
    paused boolean DEFAULT false NOT NULL,
    paused_until public.moment,
    created_at public.moment DEFAULT public.clock() NOT NULL,
    max_issues_per_tick integer GENERATED ALWAYS AS (((adapter_config ->> 'max_issues_per_tick'::text))::integer) STORED,
    max_concurrent_runs integer GENERATED ALWAYS AS (COALESCE(((adapter_config ->> 'max_concurrent_runs'::text))::integer, 1)) STORED NOT NULL,
    timeout_seconds integer GENERATED ALWAYS AS (COALESCE(((adapter_config ->> 'timeout_seconds'::text))::integer, 3600)) STORED NOT NULL,
    max_attempts integer GENERATED ALWAYS AS (COALESCE(((adapter_config ->> 'max_attempts'::text))::integer, 3)) STORED NOT NULL,
    lease_seconds integer GENERATED ALWAYS AS (COALESCE(((adapter_config ->> 'lease_seconds'::text))::integer, 600)) STORED NOT NULL,
    run_every_tick boolean GENERATED ALWAYS AS (((adapter_type <> 'pull'::public.adapter_type) AND COALESCE(((adapter_config ->> 'run_every_tick'::text))::boolean, false))) STORED NOT NULL,
    CONSTRAINT adapter_config_is_an_object CHECK ((jsonb_typeof(adapter_config) = 'object'::text)),
    CONSTRAINT adapter_config_values_have_the_right_types CHECK ((NOT jsonb_path_exists(adapter_config, '$.keyvalue()?(@."value".type() != "null" && (((@."key" like_regex "^(command|cwd|url)$" && @."value".type() != "string" || @."key" like_regex "^(max_issues_per_tick|max_concurrent_runs|max_attempts|timeout_seconds|lease_seconds)$" && @."value".type() != "number") || @."key" == "run_every_tick" && @."value".type() != "boolean") || @."key" like_regex "^(env|headers)$" && (@."value".type() != "object" || @."value".*.type() != "string")))'::jsonpath, silent => true))),
    CONSTRAINT agent_limits_are_positive CHECK ((LEAST(max_issues_per_tick, max_concurrent_runs, timeout_seconds, max_attempts, lease_seconds) > 0)),
    CONSTRAINT agent_name_is_1_to_100_characters CHECK (((btrim(name) <> ''::text) AND (length(name) <= 100)))
);

CREATE TABLE public.blocker_rechecks (
    id bigint NOT NULL,
    issue_id uuid NOT NULL,
    blocker_id uuid NOT NULL
);

ALTER TABLE public.blocker_rechecks ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.blocker_rechecks_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.comments (
    id uuid DEFAULT public.new_id() NOT NULL,
    issue_id uuid NOT NULL,
    author text DEFAULT 'SQL'::text NOT NULL,
    body public.markdown NOT NULL,
    created_at public.moment DEFAULT public.clock() NOT NULL
);

CREATE TABLE public.companies (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    name text NOT NULL,
    tick_interval_ms integer DEFAULT 1000 NOT NULL,
    max_issues_per_tick integer DEFAULT 1 NOT NULL,
    starvation_after_seconds integer DEFAULT 3600,
    company_issues_per_tick integer,
    company_concurrent_runs integer,
    agent_issues_per_minute integer DEFAULT 600 NOT NULL,
    keep_issues_days integer,
    keep_output_days integer,
    paused boolean DEFAULT false NOT NULL,
    paused_until public.moment,
    created_at public.moment DEFAULT public.clock() NOT NULL,
    CONSTRAINT company_limits_are_positive CHECK ((LEAST(max_issues_per_tick, starvation_after_seconds, company_issues_per_tick, company_concurrent_runs, agent_issues_per_minute, keep_issues_days, keep_output_days) > 0)),
    CONSTRAINT company_name_is_1_to_100_characters CHECK (((btrim(name) <> ''::text) AND (length(name) <= 100))),
    CONSTRAINT retention_is_at_most_100_years CHECK ((GREATEST(keep_issues_days, keep_output_days) <= 36500)),
    CONSTRAINT tick_is_10_ms_to_a_day CHECK (((tick_interval_ms >= 10) AND (tick_interval_ms <= 86400000)))
);

CREATE TABLE public.company_counts (
    company_id uuid NOT NULL,
    state public.state NOT NULL,
    priority public.priority NOT NULL,
    n bigint NOT NULL
)
WITH (fillfactor='30');

CREATE TABLE public.company_states (
    company_id uuid NOT NULL,
    tick bigint DEFAULT 0 NOT NULL,
    tick_starts integer DEFAULT 0 NOT NULL,
    last_turn bigint DEFAULT 0 NOT NULL,
    jumps integer DEFAULT 0 NOT NULL
)
WITH (fillfactor='20');

CREATE TABLE public.depth_samples (
    company_id uuid NOT NULL,
    agent_id uuid,
    step_minutes integer NOT NULL,
    at timestamp with time zone NOT NULL,
    samples integer NOT NULL,
    open_sums bigint[] NOT NULL,
    ready_sums bigint[] NOT NULL,
    arrived bigint NOT NULL,
    completed bigint NOT NULL,
    waits bigint[] NOT NULL
);

CREATE TABLE public.events (
    id bigint NOT NULL,
    company_id uuid,
    issue_id uuid,
    actor text NOT NULL,
    action text NOT NULL,
    old_value text,
    new_value text,
    created_at timestamp with time zone DEFAULT public.clock() NOT NULL
);

ALTER TABLE public.events ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.goose_db_version (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);

ALTER TABLE public.goose_db_version ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME public.goose_db_version_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.issue_blockers (
    issue_id uuid NOT NULL,
    blocker_id uuid NOT NULL
);

CREATE TABLE public.issue_count_changes (
    company_id uuid NOT NULL,
    agent_ids uuid[] NOT NULL,
    states public.state[] NOT NULL,
    priorities public.priority[] NOT NULL,
    ns bigint[] NOT NULL
)
WITH (toast_tuple_target='8160');
ALTER TABLE ONLY public.issue_count_changes ALTER COLUMN agent_ids SET STORAGE EXTERNAL;
ALTER TABLE ONLY public.issue_count_changes ALTER COLUMN states SET STORAGE EXTERNAL;
ALTER TABLE ONLY public.issue_count_changes ALTER COLUMN priorities SET STORAGE EXTERNAL;
ALTER TABLE ONLY public.issue_count_changes ALTER COLUMN ns SET STORAGE EXTERNAL;

CREATE TABLE public.issue_counts (
    company_id uuid NOT NULL,
    agent_id uuid,
    state public.state NOT NULL,
    priority public.priority NOT NULL,
    n bigint NOT NULL
)
WITH (fillfactor='60');

CREATE TABLE public.issue_words (
    number bigint NOT NULL,
    created_at timestamp with time zone NOT NULL,
    words tsvector NOT NULL
)
WITH (autovacuum_analyze_scale_factor='1', autovacuum_vacuum_cost_delay='0');

CREATE TABLE public.issues (
    id uuid DEFAULT public.new_id() NOT NULL,
    number bigint NOT NULL,
    company_id uuid NOT NULL,
    title public.title NOT NULL,
    description public.markdown DEFAULT ''::text NOT NULL,
    priority public.priority DEFAULT 'medium'::public.priority NOT NULL,
    status public.status DEFAULT 'open'::public.status NOT NULL,
    assigned_agent_id uuid,
    due_at public.moment,
    created_at public.moment DEFAULT public.clock() NOT NULL,
    created_by text DEFAULT 'SQL'::text NOT NULL,
    idempotency_key text,
    pinned_at public.moment,
    max_attempts integer,
    state public.state DEFAULT 'unassigned'::public.state NOT NULL,
    ready_at timestamp with time zone DEFAULT public.clock() NOT NULL,
    retry_at public.moment,
    attempts integer DEFAULT 0 NOT NULL,
    finished_at public.moment
)
WITH (autovacuum_vacuum_scale_factor='0.1', autovacuum_vacuum_threshold='20000', autovacuum_vacuum_cost_delay='0', vacuum_index_cleanup='on', vacuum_truncate=off, autovacuum_analyze_scale_factor='1');

ALTER TABLE public.issues ALTER COLUMN number ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.issues_number_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);

CREATE TABLE public.links (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    hash bytea NOT NULL,
    kind public.link_kind NOT NULL,
    user_id uuid,
    company_id uuid,
    role public.role NOT NULL,
    expires_at timestamp with time zone NOT NULL
);

CREATE VIEW public.pending_counts AS
 SELECT issue_count_changes.company_id,
    unnest(issue_count_changes.agent_ids) AS agent_id,
    unnest(issue_count_changes.states) AS state,
    unnest(issue_count_changes.priorities) AS priority,
    unnest(issue_count_changes.ns) AS n
   FROM public.issue_count_changes
UNION ALL
 SELECT due.company_id,
    due.assigned_agent_id AS agent_id,
    move.state,
    due.priority,
    move.n
   FROM ( SELECT issues.company_id,
            issues.assigned_agent_id,
            issues.priority
           FROM public.issues
          WHERE ((issues.state = 'scheduled'::public.state) AND (issues.ready_at <= public.clock()))
          ORDER BY issues.ready_at
         OFFSET 0) due,
    ( VALUES ('scheduled'::public.state,(- (1)::bigint)), ('ready'::public.state,1)) move(state, n);

CREATE VIEW public.live_counts AS
 SELECT issue_counts.company_id,
    issue_counts.agent_id,
    issue_counts.state,
    issue_counts.priority,
    issue_counts.n
   FROM public.issue_counts
  WHERE (issue_counts.n <> 0)
UNION ALL
 SELECT pending_counts.company_id,
    pending_counts.agent_id,
    pending_counts.state,
    pending_counts.priority,
    pending_counts.n
   FROM public.pending_counts;

CREATE TABLE public.workers (
    id uuid NOT NULL,
    host text NOT NULL,
    pid integer NOT NULL,
    run_as text NOT NULL,
    isolated boolean NOT NULL,
    slots integer NOT NULL,
    running integer NOT NULL,
    ticks bigint NOT NULL,
    tick_seconds double precision NOT NULL,
    started_at timestamp with time zone DEFAULT public.clock() NOT NULL,
    seen_at timestamp with time zone DEFAULT public.clock() NOT NULL
);

CREATE VIEW public.live_workers AS
 SELECT workers.id,
    workers.host,
    workers.pid,
    workers.run_as,
    workers.isolated,
    workers.slots,
    workers.running,
    workers.ticks,
    workers.tick_seconds,
    workers.started_at,
    workers.seen_at
   FROM public.workers
  WHERE (workers.seen_at > (public.clock() - '00:00:10'::interval));

CREATE TABLE public.members (
    company_id uuid NOT NULL,
    user_id uuid NOT NULL,
    role public.role NOT NULL,
    CONSTRAINT member_has_a_company_role CHECK ((role = ANY (ARRAY['viewer'::public.role, 'member'::public.role, 'admin'::public.role])))
);

CREATE TABLE public.occurrences (
    schedule_id uuid NOT NULL,
    at timestamp with time zone NOT NULL,
    issue_id uuid,
    skipped text DEFAULT ''::text NOT NULL
);

CREATE TABLE public.run_output (
    run_id uuid NOT NULL,
    "position" bigint NOT NULL,
    company_id uuid NOT NULL,
    text text NOT NULL,
    written_at timestamp with time zone DEFAULT public.clock() NOT NULL
);

CREATE TABLE public.run_tallies (
    company_id uuid NOT NULL,
    outcome public.outcome NOT NULL,
    n bigint NOT NULL
);

CREATE TABLE public.runs (
    id uuid NOT NULL,
    company_id uuid NOT NULL,
    agent_id uuid NOT NULL,
    issue_id uuid,
    worker_id uuid,
    ready_at timestamp with time zone NOT NULL,
    started_at timestamp with time zone NOT NULL,
    deadline_at timestamp with time zone NOT NULL,
    lease_expires_at timestamp with time zone NOT NULL,
    finished_at timestamp with time zone,
    attempt integer NOT NULL,
    priority public.priority,
    adapter_type public.adapter_type NOT NULL,
    outcome public.outcome,
    exit_code integer,
    error text DEFAULT ''::text NOT NULL,
    token_hash bytea
)
WITH (autovacuum_vacuum_threshold='20000', autovacuum_analyze_scale_factor='1', autovacuum_vacuum_cost_delay='0', vacuum_index_cleanup='on', vacuum_truncate=off);

CREATE TABLE public.sampler (
    sampled_at timestamp with time zone NOT NULL
);

CREATE TABLE public.schedules (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    company_id uuid NOT NULL,
    title public.title NOT NULL,
    description public.markdown DEFAULT ''::text NOT NULL,
    priority public.priority DEFAULT 'medium'::public.priority NOT NULL,
    assigned_agent_id uuid,
    cron text NOT NULL,
    timezone text NOT NULL,
    starts_at public.moment,
    ends_at public.moment,
    standing boolean DEFAULT true NOT NULL,
    catch_up public.catch_up DEFAULT 'latest'::public.catch_up NOT NULL,
    overlap public.overlap DEFAULT 'queue'::public.overlap NOT NULL,
    paused boolean DEFAULT false NOT NULL,
    next_at public.moment DEFAULT public.clock(),
    created_at public.moment DEFAULT public.clock() NOT NULL,
    CONSTRAINT schedule_ends_after_it_starts CHECK (((ends_at)::timestamp with time zone >= (starts_at)::timestamp with time zone))
);

CREATE TABLE public.sessions (
    hash bytea NOT NULL,
    user_id uuid NOT NULL,
    by_link boolean NOT NULL,
    created_at timestamp with time zone DEFAULT public.clock() NOT NULL,
    expires_at timestamp with time zone NOT NULL
);

CREATE VIEW public.unmet_blockers AS
 SELECT b.issue_id,
    b.blocker_id
   FROM public.issue_blockers b
  WHERE (( SELECT issues.status
           FROM public.issues
          WHERE (issues.id = b.blocker_id)) <> 'done'::public.status);

CREATE VIEW public.startable_issues AS
 SELECT i.id,
    i.number,
    i.company_id,
    i.title,
    i.description,
    i.priority,
    i.status,
    i.assigned_agent_id,
    i.due_at,
    i.created_at,
    i.created_by,
    i.idempotency_key,
    i.pinned_at,
    i.max_attempts,
    i.state,
    i.ready_at,
    i.retry_at,
    i.attempts,
    i.finished_at
   FROM public.issues i
  WHERE ((i.state = 'ready'::public.state) AND COALESCE(((i.due_at)::timestamp with time zone <= public.clock()), true) AND (NOT (EXISTS ( SELECT
           FROM public.unmet_blockers b
          WHERE (b.issue_id = i.id)
         OFFSET 0))) AND (NOT (EXISTS ( SELECT
           FROM public.runs r
          WHERE ((r.issue_id = i.id) AND (r.outcome IS NULL))
         OFFSET 0))));

CREATE TABLE public.tokens (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    hash bytea NOT NULL,
    name text NOT NULL,
    role public.role NOT NULL,
    company_id uuid,
    agent_id uuid,
    created_by uuid,
    created_at timestamp with time zone DEFAULT public.clock() NOT NULL,
    CONSTRAINT agent_token_names_its_agent CHECK (((role = 'agent'::public.role) = (agent_id IS NOT NULL))),
    CONSTRAINT only_owner_tokens_span_companies CHECK (((role = 'owner'::public.role) = (company_id IS NULL)))
);

CREATE TABLE public.users (
    id uuid DEFAULT gen_random_uuid() NOT NULL,
    email text NOT NULL,
    name text NOT NULL,
    password_hash text NOT NULL,
    is_owner boolean DEFAULT false NOT NULL,
    created_at timestamp with time zone DEFAULT public.clock() NOT NULL,
    CONSTRAINT email_is_lower_case CHECK ((email = lower(email)))
);

COPY public.agent_filings (agent_id, minute, filed) FROM stdin;
\.

COPY public.agent_states (agent_id, tick, tick_starts, last_turn, low_turn, medium_turn, high_turn, passed_over, failures, rests, resting_until, rate_limited, asked_at) FROM stdin;
e488c9a3-ac93-46f6-b8a2-346bc2603a5a	0	0	0	0	0	0	0	0	0	\N	f	\N
59fe8938-d4c9-4c97-a0e4-483a5b50f660	0	0	0	0	0	0	0	0	0	\N	f	\N
fb573c0b-1e13-4acc-a03d-0e8706505624	1798907146000	2	1798907146075309	0	1798907146075309	0	0	1	0	\N	f	\N
\.

COPY public.agents (id, company_id, name, adapter_type, adapter_config, paused, paused_until, created_at) FROM stdin;
fb573c0b-1e13-4acc-a03d-0e8706505624	d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	shell	shell	{"env": {"KEY": "stored-secret"}, "command": "cat; test \\"$KEY\\" = stored-secret && test \\"$DOCKET_ISSUE_TITLE\\" != Fails", "max_attempts": 1}	f	\N	2027-01-02 16:25:45.980539+00
59fe8938-d4c9-4c97-a0e4-483a5b50f660	d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	pull	pull	{}	f	\N	2027-01-02 16:25:46.013285+00
e488c9a3-ac93-46f6-b8a2-346bc2603a5a	d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	http	http	{"url": "http://127.0.0.1:9/", "headers": {"X-Key": "stored-header"}}	t	\N	2027-01-02 16:25:45.995658+00
\.

COPY public.blocker_rechecks (id, issue_id, blocker_id) FROM stdin;
\.

COPY public.comments (id, issue_id, author, body, created_at) FROM stdin;
01a2d738-b3d3-76cc-8113-3dde5569366b	01a2d738-b3aa-77f3-8168-fde7e2903389	Command line (token)	A comment	2027-01-02 16:25:47.219423+00
\.

COPY public.companies (id, name, tick_interval_ms, max_issues_per_tick, starvation_after_seconds, company_issues_per_tick, company_concurrent_runs, agent_issues_per_minute, keep_issues_days, keep_output_days, paused, paused_until, created_at) FROM stdin;
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	Stored	1000	5	3600	\N	4	600	\N	\N	f	\N	2027-01-02 16:25:45.872065+00
\.

COPY public.company_counts (company_id, state, priority, n) FROM stdin;
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	done	medium	1
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	failed	medium	1
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	ready	high	1
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	blocked	medium	1
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	unassigned	low	1
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	cancelled	medium	1
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	scheduled	medium	3
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	ready	medium	1
\.

COPY public.company_states (company_id, tick, tick_starts, last_turn, jumps) FROM stdin;
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	1798907146000	2	1798907146075309	0
\.

COPY public.depth_samples (company_id, agent_id, step_minutes, at, samples, open_sums, ready_sums, arrived, completed, waits) FROM stdin;
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	\N	1	2027-01-02 16:25:00+00	1	{1,5,1,0}	{0,1,1,0}	10	1	{1,21,1,1,27,1}
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	fb573c0b-1e13-4acc-a03d-0e8706505624	1	2027-01-02 16:25:00+00	0	{0,2,0,0}	{0,0,0,0}	4	1	{1,21,1,1,27,1}
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	e488c9a3-ac93-46f6-b8a2-346bc2603a5a	1	2027-01-02 16:25:00+00	0	{0,2,0,0}	{0,0,0,0}	2	0	{}
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	59fe8938-d4c9-4c97-a0e4-483a5b50f660	1	2027-01-02 16:25:00+00	0	{0,1,1,0}	{0,1,1,0}	2	0	{}
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	\N	10	2027-01-02 16:20:00+00	1	{1,5,1,0}	{0,1,1,0}	10	1	{1,21,1,1,27,1}
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	e488c9a3-ac93-46f6-b8a2-346bc2603a5a	10	2027-01-02 16:20:00+00	0	{0,2,0,0}	{0,0,0,0}	2	0	{}
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	59fe8938-d4c9-4c97-a0e4-483a5b50f660	10	2027-01-02 16:20:00+00	0	{0,1,1,0}	{0,1,1,0}	2	0	{}
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	fb573c0b-1e13-4acc-a03d-0e8706505624	10	2027-01-02 16:20:00+00	0	{0,2,0,0}	{0,0,0,0}	4	1	{1,21,1,1,27,1}
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	fb573c0b-1e13-4acc-a03d-0e8706505624	60	2027-01-02 16:00:00+00	0	{0,2,0,0}	{0,0,0,0}	4	1	{1,21,1,1,27,1}
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	e488c9a3-ac93-46f6-b8a2-346bc2603a5a	60	2027-01-02 16:00:00+00	0	{0,2,0,0}	{0,0,0,0}	2	0	{}
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	\N	60	2027-01-02 16:00:00+00	1	{1,5,1,0}	{0,1,1,0}	10	1	{1,21,1,1,27,1}
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	59fe8938-d4c9-4c97-a0e4-483a5b50f660	60	2027-01-02 16:00:00+00	0	{0,1,1,0}	{0,1,1,0}	2	0	{}
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	\N	360	2027-01-02 12:00:00+00	1	{1,5,1,0}	{0,1,1,0}	10	1	{1,21,1,1,27,1}
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	fb573c0b-1e13-4acc-a03d-0e8706505624	360	2027-01-02 12:00:00+00	0	{0,2,0,0}	{0,0,0,0}	4	1	{1,21,1,1,27,1}
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	e488c9a3-ac93-46f6-b8a2-346bc2603a5a	360	2027-01-02 12:00:00+00	0	{0,2,0,0}	{0,0,0,0}	2	0	{}
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	59fe8938-d4c9-4c97-a0e4-483a5b50f660	360	2027-01-02 12:00:00+00	0	{0,1,1,0}	{0,1,1,0}	2	0	{}
\.

COPY public.events (id, company_id, issue_id, actor, action, old_value, new_value, created_at) FROM stdin;
1	\N	\N	Command line	created the owner token Command line	\N	\N	2027-01-02 16:25:45.797135+00
2	\N	\N	Owner	became the first owner	\N	\N	2027-01-02 16:25:45.857032+00
3	d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	\N	Command line (token)	created the company Stored	\N	\N	2027-01-02 16:25:45.874069+00
4	d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	\N	Owner	made an invitation link for the role viewer	\N	\N	2027-01-02 16:25:45.891636+00
5	d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	\N	Viewer	joined by an invitation for the role viewer	\N	\N	2027-01-02 16:25:45.953077+00
6	d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	\N	Command line (token)	changed max_issues_per_tick from 1 to 5	\N	\N	2027-01-02 16:25:45.964556+00
7	d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	\N	Command line (token)	changed company_concurrent_runs from none to 4	\N	\N	2027-01-02 16:25:45.964702+00
8	d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	\N	Command line (token)	added the agent shell	\N	\N	2027-01-02 16:25:45.981956+00
9	d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	\N	Command line (token)	added the agent http	\N	\N	2027-01-02 16:25:45.99607+00
10	d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	\N	Command line (token)	added the agent pull	\N	\N	2027-01-02 16:25:46.013618+00
11	d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	\N	Command line (token)	paused the agent http	\N	\N	2027-01-02 16:25:46.03271+00
12	d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	01a2d738-b3aa-77f3-8168-fde7e2903389	Command line (token)	pin	false	true	2027-01-02 16:25:47.19527+00
13	d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	01a2d738-b3aa-77f3-8168-fde7e2903389	Command line (token)	priority	low	medium	2027-01-02 16:25:47.207475+00
14	d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	01a2d738-b3e0-75e8-82e2-3e7688c48513	Command line (token)	status	open	cancelled	2027-01-02 16:25:47.250736+00
\.

COPY public.goose_db_version (id, version_id, is_applied, tstamp) FROM stdin;
1	0	t	2027-01-02 16:25:42.461868
2	1	t	2027-01-02 16:25:42.467686
3	2	t	2027-01-02 16:25:42.520472
4	3	t	2027-01-02 16:25:42.530508
5	4	t	2027-01-02 16:25:42.537562
6	5	t	2027-01-02 16:25:42.545016
\.

COPY public.issue_blockers (issue_id, blocker_id) FROM stdin;
01a2d738-b357-7a13-99dc-c4da6a1f354b	01a2d738-af51-72cf-a4ab-e936a68113cc
\.

COPY public.issue_count_changes (company_id, agent_ids, states, priorities, ns) FROM stdin;
\.

COPY public.issue_counts (company_id, agent_id, state, priority, n) FROM stdin;
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	fb573c0b-1e13-4acc-a03d-0e8706505624	done	medium	1
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	fb573c0b-1e13-4acc-a03d-0e8706505624	failed	medium	1
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	fb573c0b-1e13-4acc-a03d-0e8706505624	scheduled	medium	1
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	59fe8938-d4c9-4c97-a0e4-483a5b50f660	ready	medium	1
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	\N	cancelled	medium	1
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	\N	unassigned	low	1
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	e488c9a3-ac93-46f6-b8a2-346bc2603a5a	scheduled	medium	2
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	59fe8938-d4c9-4c97-a0e4-483a5b50f660	ready	high	1
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	fb573c0b-1e13-4acc-a03d-0e8706505624	blocked	medium	1
\.

COPY public.issue_words (number, created_at, words) FROM stdin;
1	2027-01-02 16:25:46.045182+00	'größe' 'prüfen'
2	2027-01-02 16:25:46.065284+00	'fails'
3	2027-01-02 16:25:47.095735+00	'blocked'
4	2027-01-02 16:25:47.118593+00	'scheduled'
5	2027-01-02 16:25:47.139832+00	'unassigned'
6	2027-01-02 16:25:47.160753+00	'ready'
7	2027-01-02 16:25:47.178576+00	'pinned'
8	2027-01-02 16:25:47.232453+00	'cancelled'
9	2027-01-02 16:25:47.266779+00	'01' '06' '2200' 'report'
10	2027-01-02 16:25:47.266779+00	'01' '13' '2200' 'report'
\.

COPY public.issues (id, number, company_id, title, description, priority, status, assigned_agent_id, due_at, created_at, created_by, idempotency_key, pinned_at, max_attempts, state, ready_at, retry_at, attempts, finished_at) FROM stdin;
01a2d738-af3c-71f6-b4c4-8a057eb44cd4	1	d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	Größe prüfen	**Bold** text	medium	done	fb573c0b-1e13-4acc-a03d-0e8706505624	\N	2027-01-02 16:25:46.045182+00	Command line (token)	\N	\N	\N	done	2027-01-02 16:25:46.045182+00	\N	1	2027-01-02 16:25:46.073506+00
01a2d738-af51-72cf-a4ab-e936a68113cc	2	d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	Fails		medium	failed	fb573c0b-1e13-4acc-a03d-0e8706505624	\N	2027-01-02 16:25:46.065284+00	Command line (token)	\N	\N	\N	failed	2027-01-02 16:25:46.065284+00	\N	1	2027-01-02 16:25:46.08365+00
01a2d738-b357-7a13-99dc-c4da6a1f354b	3	d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	Blocked		medium	open	fb573c0b-1e13-4acc-a03d-0e8706505624	\N	2027-01-02 16:25:47.095735+00	Command line (token)	\N	\N	\N	blocked	2027-01-02 16:25:47.095735+00	\N	0	\N
01a2d738-b36e-77cd-bba0-a1ae66d41a99	4	d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	Scheduled		medium	open	fb573c0b-1e13-4acc-a03d-0e8706505624	2200-01-01 09:00:00+00	2027-01-02 16:25:47.118593+00	Command line (token)	stored-key	\N	\N	scheduled	2200-01-01 09:00:00+00	\N	0	\N
01a2d738-b383-7b58-b6e3-0e4012794f62	5	d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	Unassigned		low	open	\N	\N	2027-01-02 16:25:47.139832+00	Command line (token)	\N	\N	\N	unassigned	2027-01-02 16:25:47.139832+00	\N	0	\N
01a2d738-b398-7a7a-bca9-c21878c7b8c6	6	d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	Ready		high	open	59fe8938-d4c9-4c97-a0e4-483a5b50f660	\N	2027-01-02 16:25:47.160753+00	Command line (token)	\N	\N	\N	ready	2027-01-02 16:25:47.160753+00	\N	0	\N
01a2d738-b3aa-77f3-8168-fde7e2903389	7	d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	Pinned		medium	open	59fe8938-d4c9-4c97-a0e4-483a5b50f660	\N	2027-01-02 16:25:47.178576+00	Command line (token)	\N	2027-01-02 16:25:47.19527+00	\N	ready	2027-01-02 16:25:47.178576+00	\N	0	\N
01a2d738-b3e0-75e8-82e2-3e7688c48513	8	d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	Cancelled		medium	cancelled	\N	\N	2027-01-02 16:25:47.232453+00	Command line (token)	\N	\N	\N	cancelled	2027-01-02 16:25:47.250736+00	\N	0	2027-01-02 16:25:47.250736+00
01a2d738-b402-7a8d-8036-138fcfa379cc	9	d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	Report 2200-01-06		medium	open	e488c9a3-ac93-46f6-b8a2-346bc2603a5a	2200-01-06 08:00:00+00	2027-01-02 16:25:47.266779+00	Command line (token)	\N	\N	\N	scheduled	2200-01-06 08:00:00+00	\N	0	\N
01a2d738-b402-7a93-a5da-0d4c2ded6c61	10	d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	Report 2200-01-13		medium	open	e488c9a3-ac93-46f6-b8a2-346bc2603a5a	2200-01-13 08:00:00+00	2027-01-02 16:25:47.266779+00	Command line (token)	\N	\N	\N	scheduled	2200-01-13 08:00:00+00	\N	0	\N
\.

COPY public.links (id, hash, kind, user_id, company_id, role, expires_at) FROM stdin;
\.

COPY public.members (company_id, user_id, role) FROM stdin;
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	ead01530-ce01-4374-8883-c838ff639242	viewer
\.

COPY public.occurrences (schedule_id, at, issue_id, skipped) FROM stdin;
fedbad30-dca7-40f9-86e0-613b8f255ba1	2200-01-06 08:00:00+00	01a2d738-b402-7a8d-8036-138fcfa379cc	
fedbad30-dca7-40f9-86e0-613b8f255ba1	2200-01-13 08:00:00+00	01a2d738-b402-7a93-a5da-0d4c2ded6c61	
\.

COPY public.run_output (run_id, "position", company_id, text, written_at) FROM stdin;
01a2d738-af4a-7a46-8a90-b7f6842396f2	0	d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	# Größe prüfen\n\n**Bold** text\n	2027-01-02 16:25:46.072033+00
01a2d738-af5c-755a-b58f-b83cdfba9885	0	d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	# Fails\n	2027-01-02 16:25:46.081629+00
\.

COPY public.run_tallies (company_id, outcome, n) FROM stdin;
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	succeeded	1
d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	failed	1
\.

COPY public.runs (id, company_id, agent_id, issue_id, worker_id, ready_at, started_at, deadline_at, lease_expires_at, finished_at, attempt, priority, adapter_type, outcome, exit_code, error, token_hash) FROM stdin;
01a2d738-af4a-7a46-8a90-b7f6842396f2	d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	fb573c0b-1e13-4acc-a03d-0e8706505624	01a2d738-af3c-71f6-b4c4-8a057eb44cd4	d917e364-e985-4ad1-9f51-6a04c45ae041	2027-01-02 16:25:46.045182+00	2027-01-02 16:25:46.051469+00	2027-01-02 17:25:46.051469+00	2027-01-02 16:26:16.051469+00	2027-01-02 16:25:46.072917+00	1	medium	shell	succeeded	0		\N
01a2d738-af5c-755a-b58f-b83cdfba9885	d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	fb573c0b-1e13-4acc-a03d-0e8706505624	01a2d738-af51-72cf-a4ab-e936a68113cc	d917e364-e985-4ad1-9f51-6a04c45ae041	2027-01-02 16:25:46.065284+00	2027-01-02 16:25:46.075308+00	2027-01-02 17:25:46.075308+00	2027-01-02 16:26:16.075308+00	2027-01-02 16:25:46.082017+00	1	medium	shell	failed	1	The command exited with code 1.	\N
\.

COPY public.sampler (sampled_at) FROM stdin;
2027-01-02 16:26:00+00
\.

COPY public.schedules (id, company_id, title, description, priority, assigned_agent_id, cron, timezone, starts_at, ends_at, standing, catch_up, overlap, paused, next_at, created_at) FROM stdin;
fedbad30-dca7-40f9-86e0-613b8f255ba1	d2f9349d-a62b-40f1-adba-6ca5bfc7c10d	Report {date}		medium	e488c9a3-ac93-46f6-b8a2-346bc2603a5a	0 9 * * 1	Europe/Berlin	2200-01-01 00:00:00+00	\N	t	latest	queue	f	2200-01-06 08:00:00+00	2027-01-02 16:25:47.265029+00
\.

COPY public.sessions (hash, user_id, by_link, created_at, expires_at) FROM stdin;
\.

COPY public.tokens (id, hash, name, role, company_id, agent_id, created_by, created_at) FROM stdin;
1944c748-32e8-4bed-9c2f-51788cc1c521	\\x2765621d8d4b24581de87c986d10119beb83c4197df84060ed3684e8086bd9a1	Command line	owner	\N	\N	\N	2027-01-02 16:25:45.795978+00
\.

COPY public.users (id, email, name, password_hash, is_owner, created_at) FROM stdin;
7be384b0-d861-4cd5-961e-0de859d64e3b	owner@example.com	Owner	$argon2id$v=19$m=19456,t=2,p=1$6nHh6/mHQM5R8gkAIKdIRA$PbFcZYPdBN9a9a1znzzRlnPra2zniXhqHUG5bbNvOSo	t	2027-01-02 16:25:45.856182+00
ead01530-ce01-4374-8883-c838ff639242	viewer@example.com	Viewer	$argon2id$v=19$m=19456,t=2,p=1$hzIwTS6ywEiSNA8ZguDxvg$/j7d2dpZW3onJfBK/ko2Pjs8dfJL6u8nlBSrK2Rmarg	f	2027-01-02 16:25:45.95199+00
\.

COPY public.workers (id, host, pid, run_as, isolated, slots, running, ticks, tick_seconds, started_at, seen_at) FROM stdin;
\.

SELECT pg_catalog.setval('public.blocker_rechecks_id_seq', 1, true);

SELECT pg_catalog.setval('public.events_id_seq', 14, true);

SELECT pg_catalog.setval('public.goose_db_version_id_seq', 6, true);

SELECT pg_catalog.setval('public.issues_number_seq', 10, true);

ALTER TABLE ONLY public.agent_filings
    ADD CONSTRAINT agent_filings_pkey PRIMARY KEY (agent_id);

ALTER TABLE ONLY public.agents
    ADD CONSTRAINT agent_name_is_unique_in_company UNIQUE (company_id, name);

ALTER TABLE ONLY public.agent_states
    ADD CONSTRAINT agent_states_pkey PRIMARY KEY (agent_id);

ALTER TABLE ONLY public.agents
    ADD CONSTRAINT agents_of_company UNIQUE (company_id, id);

ALTER TABLE ONLY public.agents
    ADD CONSTRAINT agents_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.blocker_rechecks
    ADD CONSTRAINT blocker_rechecks_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.comments
    ADD CONSTRAINT comments_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.companies
    ADD CONSTRAINT companies_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.company_counts
    ADD CONSTRAINT company_counts_pkey PRIMARY KEY (company_id, state, priority);

ALTER TABLE ONLY public.company_states
    ADD CONSTRAINT company_states_pkey PRIMARY KEY (company_id);

ALTER TABLE ONLY public.depth_samples
    ADD CONSTRAINT depth_samples_key UNIQUE NULLS NOT DISTINCT (company_id, agent_id, step_minutes, at);

ALTER TABLE ONLY public.users
    ADD CONSTRAINT email_is_unique UNIQUE (email);

ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.goose_db_version
    ADD CONSTRAINT goose_db_version_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.issue_blockers
    ADD CONSTRAINT issue_blockers_pkey PRIMARY KEY (issue_id, blocker_id);

ALTER TABLE ONLY public.issue_counts
    ADD CONSTRAINT issue_counts_key UNIQUE NULLS NOT DISTINCT (company_id, agent_id, state, priority);

ALTER TABLE ONLY public.issue_words
    ADD CONSTRAINT issue_words_pkey PRIMARY KEY (number);

ALTER TABLE ONLY public.issues
    ADD CONSTRAINT issues_number_key UNIQUE (number) WITH (deduplicate_items=off);

ALTER TABLE ONLY public.issues
    ADD CONSTRAINT issues_pkey PRIMARY KEY (id) WITH (deduplicate_items=off);

ALTER TABLE ONLY public.links
    ADD CONSTRAINT links_hash_key UNIQUE (hash);

ALTER TABLE ONLY public.links
    ADD CONSTRAINT links_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.members
    ADD CONSTRAINT members_pkey PRIMARY KEY (company_id, user_id);

ALTER TABLE ONLY public.occurrences
    ADD CONSTRAINT occurrences_pkey PRIMARY KEY (schedule_id, at);

ALTER TABLE ONLY public.run_output
    ADD CONSTRAINT run_output_pkey PRIMARY KEY (run_id, "position");

ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id) WITH (deduplicate_items=off);

ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT schedules_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_pkey PRIMARY KEY (hash);

ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_hash_key UNIQUE (hash);

ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.users
    ADD CONSTRAINT users_pkey PRIMARY KEY (id);

ALTER TABLE ONLY public.workers
    ADD CONSTRAINT workers_pkey PRIMARY KEY (id);

CREATE INDEX agents_on_every_tick ON public.agents USING btree (company_id) WHERE run_every_tick;

CREATE INDEX comments_by_issue ON public.comments USING btree (issue_id, created_at, id);

CREATE INDEX depth_samples_by_age ON public.depth_samples USING btree (step_minutes, at);

CREATE INDEX events_audited ON public.events USING btree (company_id, id) WHERE ((issue_id IS NULL) OR (action = ANY (ARRAY['priority'::text, 'pin'::text])));

CREATE INDEX events_by_issue ON public.events USING btree (issue_id, id) WHERE (issue_id IS NOT NULL);

CREATE UNIQUE INDEX idempotency_key_is_unique_in_company ON public.issues USING btree (company_id, idempotency_key) WHERE (idempotency_key IS NOT NULL);

CREATE INDEX issue_blockers_by_blocker ON public.issue_blockers USING btree (blocker_id);

CREATE UNIQUE INDEX issue_has_one_unfinished_run ON public.runs USING btree (issue_id, (
CASE
    WHEN (outcome IS NOT NULL) THEN id
    ELSE NULL::uuid
END)) NULLS NOT DISTINCT WITH (deduplicate_items=off) WHERE (issue_id IS NOT NULL);

CREATE INDEX issue_words_search ON public.issue_words USING gin (words);

CREATE INDEX issues_by_agent ON public.issues USING btree (assigned_agent_id, state, priority DESC, created_at, number) WITH (deduplicate_items=off);

CREATE INDEX issues_by_company ON public.issues USING btree (company_id, state, priority DESC, created_at, number) WITH (deduplicate_items=off);

CREATE INDEX issues_dated ON public.issues USING btree (company_id, due_at, number) WHERE ((state < 'scheduled'::public.state) AND (due_at IS NOT NULL));

CREATE INDEX issues_due ON public.issues USING btree (ready_at) WHERE (state = 'scheduled'::public.state);

CREATE INDEX issues_due_by_agent ON public.issues USING btree (assigned_agent_id, priority, ready_at, number) WHERE (state = 'scheduled'::public.state);

CREATE INDEX issues_due_by_company ON public.issues USING btree (company_id, priority, ready_at, number) WHERE (state = 'scheduled'::public.state);

CREATE INDEX issues_pinned ON public.issues USING btree (assigned_agent_id, pinned_at, number) WHERE ((state = 'ready'::public.state) AND (pinned_at IS NOT NULL));

CREATE INDEX issues_waiting ON public.issues USING btree (assigned_agent_id, priority, ready_at) WITH (deduplicate_items=off) WHERE (state = 'ready'::public.state);

CREATE INDEX issues_waiting_by_company ON public.issues USING btree (company_id, ready_at) WITH (deduplicate_items=off) WHERE (state = 'ready'::public.state);

CREATE INDEX members_by_user ON public.members USING btree (user_id);

CREATE INDEX run_output_by_age ON public.run_output USING btree (company_id, written_at);

CREATE INDEX runs_finished ON public.runs USING btree (agent_id, finished_at) WHERE (finished_at IS NOT NULL);

CREATE INDEX runs_of_ticks ON public.runs USING btree (agent_id, finished_at) WHERE ((issue_id IS NULL) AND (finished_at IS NOT NULL));

CREATE INDEX runs_unfinished ON public.runs USING btree (agent_id) WITH (deduplicate_items=off) WHERE (finished_at IS NULL);

CREATE INDEX schedules_by_company ON public.schedules USING btree (company_id, created_at, id);

CREATE INDEX schedules_due ON public.schedules USING btree (next_at) WHERE (standing AND (NOT paused));

CREATE INDEX sessions_by_user ON public.sessions USING btree (user_id);

CREATE INDEX tokens_by_company ON public.tokens USING btree (company_id);

CREATE TRIGGER add_state AFTER INSERT ON public.agents FOR EACH ROW EXECUTE FUNCTION public.add_state_row();

CREATE TRIGGER add_state AFTER INSERT ON public.companies FOR EACH ROW EXECUTE FUNCTION public.add_state_row();

CREATE TRIGGER check_edge BEFORE INSERT ON public.issue_blockers FOR EACH ROW EXECUTE FUNCTION public.check_blocker();

CREATE TRIGGER deleted AFTER DELETE ON public.issue_blockers REFERENCING OLD TABLE AS edges FOR EACH STATEMENT EXECUTE FUNCTION public.after_blockers_changed();

CREATE TRIGGER deleted AFTER DELETE ON public.issues REFERENCING OLD TABLE AS old_rows FOR EACH STATEMENT EXECUTE FUNCTION public.after_issues_deleted();

CREATE TRIGGER insert_1_refuse_start BEFORE INSERT ON public.issues FOR EACH ROW WHEN ((new.status = 'in_progress'::public.status)) EXECUTE FUNCTION public.refuse_start();

CREATE TRIGGER insert_2_place BEFORE INSERT ON public.issues FOR EACH ROW EXECUTE FUNCTION public.place_new_issue();

CREATE TRIGGER inserted AFTER INSERT ON public.issue_blockers REFERENCING NEW TABLE AS edges FOR EACH STATEMENT EXECUTE FUNCTION public.after_blockers_changed();

CREATE TRIGGER inserted AFTER INSERT ON public.issues REFERENCING NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.after_issues_inserted();

CREATE TRIGGER refuse_update BEFORE UPDATE ON public.issue_blockers FOR EACH STATEMENT EXECUTE FUNCTION public.refuse_blocker_update();

CREATE TRIGGER truncated AFTER TRUNCATE ON public.issues FOR EACH STATEMENT EXECUTE FUNCTION public.after_issues_truncated();

CREATE TRIGGER update_1_refuse_start BEFORE UPDATE ON public.issues FOR EACH ROW WHEN (((new.status = 'in_progress'::public.status) AND (old.status <> 'in_progress'::public.status) AND (new.state <> 'running'::public.state))) EXECUTE FUNCTION public.refuse_start();

CREATE TRIGGER update_2_record BEFORE UPDATE ON public.issues FOR EACH ROW WHEN ((new.state = old.state)) EXECUTE FUNCTION public.record_edit();

CREATE TRIGGER update_3_place BEFORE UPDATE ON public.issues FOR EACH ROW WHEN (((new.state = old.state) OR (new.status = old.status))) EXECUTE FUNCTION public.place_edited_issue();

CREATE TRIGGER updated AFTER UPDATE ON public.issues REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows FOR EACH STATEMENT EXECUTE FUNCTION public.after_issues_updated();

CREATE TRIGGER wake AFTER INSERT OR UPDATE ON public.agents FOR EACH STATEMENT EXECUTE FUNCTION public.wake_workers();

CREATE TRIGGER wake AFTER UPDATE ON public.companies FOR EACH STATEMENT EXECUTE FUNCTION public.wake_workers();

CREATE TRIGGER wake AFTER INSERT ON public.schedules FOR EACH STATEMENT EXECUTE FUNCTION public.wake_workers();

ALTER TABLE ONLY public.issues
    ADD CONSTRAINT agent_belongs_to_the_company FOREIGN KEY (company_id, assigned_agent_id) REFERENCES public.agents(company_id, id) ON DELETE SET NULL (assigned_agent_id);

ALTER TABLE ONLY public.agent_filings
    ADD CONSTRAINT agent_filings_agent_id_fkey FOREIGN KEY (agent_id) REFERENCES public.agents(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.agent_states
    ADD CONSTRAINT agent_states_agent_id_fkey FOREIGN KEY (agent_id) REFERENCES public.agents(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.agents
    ADD CONSTRAINT agents_company_id_fkey FOREIGN KEY (company_id) REFERENCES public.companies(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.comments
    ADD CONSTRAINT comments_issue_id_fkey FOREIGN KEY (issue_id) REFERENCES public.issues(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.company_states
    ADD CONSTRAINT company_states_company_id_fkey FOREIGN KEY (company_id) REFERENCES public.companies(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.depth_samples
    ADD CONSTRAINT depth_samples_company_id_fkey FOREIGN KEY (company_id) REFERENCES public.companies(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_company_id_fkey FOREIGN KEY (company_id) REFERENCES public.companies(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.events
    ADD CONSTRAINT events_issue_id_fkey FOREIGN KEY (issue_id) REFERENCES public.issues(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.issue_blockers
    ADD CONSTRAINT issue_blockers_blocker_id_fkey FOREIGN KEY (blocker_id) REFERENCES public.issues(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.issue_blockers
    ADD CONSTRAINT issue_blockers_issue_id_fkey FOREIGN KEY (issue_id) REFERENCES public.issues(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.issues
    ADD CONSTRAINT issues_company_id_fkey FOREIGN KEY (company_id) REFERENCES public.companies(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.links
    ADD CONSTRAINT links_company_id_fkey FOREIGN KEY (company_id) REFERENCES public.companies(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.links
    ADD CONSTRAINT links_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.members
    ADD CONSTRAINT members_company_id_fkey FOREIGN KEY (company_id) REFERENCES public.companies(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.members
    ADD CONSTRAINT members_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.occurrences
    ADD CONSTRAINT occurrences_schedule_id_fkey FOREIGN KEY (schedule_id) REFERENCES public.schedules(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.run_output
    ADD CONSTRAINT run_output_run_id_fkey FOREIGN KEY (run_id) REFERENCES public.runs(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT schedule_agent_belongs_to_the_company FOREIGN KEY (company_id, assigned_agent_id) REFERENCES public.agents(company_id, id) ON DELETE SET NULL (assigned_agent_id);

ALTER TABLE ONLY public.schedules
    ADD CONSTRAINT schedules_company_id_fkey FOREIGN KEY (company_id) REFERENCES public.companies(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.sessions
    ADD CONSTRAINT sessions_user_id_fkey FOREIGN KEY (user_id) REFERENCES public.users(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT token_agent_belongs_to_the_company FOREIGN KEY (company_id, agent_id) REFERENCES public.agents(company_id, id) ON DELETE CASCADE;

ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_company_id_fkey FOREIGN KEY (company_id) REFERENCES public.companies(id) ON DELETE CASCADE;

ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_created_by_fkey FOREIGN KEY (created_by) REFERENCES public.users(id) ON DELETE CASCADE;

