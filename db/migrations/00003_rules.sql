-- The rules that hold however a row is written: console, API or plain SQL.
-- Functions that plan queries turn sequential scans off: a plan made while a table was
-- small is kept after a bulk load.

-- +goose Up

CREATE FUNCTION is_paused(paused boolean, until timestamptz) RETURNS boolean
LANGUAGE sql STABLE AS 'SELECT paused AND coalesce(until > clock(), true)';

CREATE FUNCTION acting_user() RETURNS text LANGUAGE sql STABLE AS $$
  SELECT coalesce(nullif(current_setting('docket.actor', true), ''), 'SQL')
$$;

-- Punctuation splits words, so that "auth" finds "api/auth.go".
CREATE FUNCTION words_of(title text) RETURNS tsvector LANGUAGE sql IMMUTABLE AS $$
  SELECT strip(to_tsvector('simple', translate(title, '/.-_:@<>&', '         ')))
$$;

CREATE FUNCTION state_of(status status, agent uuid, blocked boolean, ready_at timestamptz) RETURNS state
LANGUAGE sql STABLE AS $$
  SELECT CASE
    WHEN status = 'in_progress' THEN 'running'
    WHEN status <> 'open' THEN status::text::state
    WHEN agent IS NULL THEN 'unassigned'
    WHEN blocked THEN 'blocked'
    WHEN ready_at > clock() THEN 'scheduled'
    ELSE 'ready'
  END
$$;

CREATE VIEW unmet_blockers AS
SELECT b.issue_id, b.blocker_id FROM issue_blockers b
WHERE (SELECT status FROM issues WHERE id = b.blocker_id) <> 'done';

-- Whether an unfinished run should stop: its issue has moved on or, for a tick, its agent is gone.
CREATE FUNCTION is_revoked(issue uuid, agent uuid) RETURNS boolean LANGUAGE sql STABLE SET enable_seqscan = off AS $$
  SELECT CASE WHEN issue IS NULL THEN NOT EXISTS (SELECT FROM agents WHERE id = agent)
              ELSE NOT EXISTS (SELECT FROM issues WHERE id = issue AND status = 'in_progress') END
$$;

CREATE FUNCTION holds_back_another(blocker uuid, blocker_state state) RETURNS boolean LANGUAGE sql STABLE AS $$
  SELECT blocker_state <> 'done' AND EXISTS (
    SELECT FROM issue_blockers b
    WHERE b.blocker_id = blocker AND (SELECT status FROM issues WHERE id = b.issue_id) = 'open')
$$;

-- The stored state is a hint. These are the issues that may really start.
-- OFFSET 0 keeps each check a probe by key.
CREATE VIEW startable_issues AS
SELECT i.* FROM issues i
WHERE i.state = 'ready'
  AND coalesce(i.due_at <= clock(), true)
  AND NOT EXISTS (SELECT FROM unmet_blockers b WHERE b.issue_id = i.id OFFSET 0)
  AND NOT EXISTS (SELECT FROM runs r WHERE r.issue_id = i.id AND r.outcome IS NULL OFFSET 0);

-- +goose StatementBegin
CREATE FUNCTION wake_workers() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  NOTIFY docket, 'work';
  RETURN NULL;
END $$;

CREATE FUNCTION add_state_row() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF tg_table_name = 'companies' THEN
    INSERT INTO company_states (company_id) VALUES (new.id);
  ELSE
    INSERT INTO agent_states (agent_id) VALUES (new.id);
  END IF;
  RETURN NULL;
END $$;

CREATE FUNCTION refuse_start() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE check_violation USING CONSTRAINT = 'only_a_claim_starts_an_issue',
    MESSAGE = 'only a claim sets an issue in_progress',
    HINT = 'Leave it open and assigned, and the heartbeat starts it.';
END $$;

CREATE FUNCTION place_new_issue() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  new.ready_at := greatest(least(new.created_at, clock()), new.due_at, new.retry_at);
  new.state := state_of(new.status, new.assigned_agent_id, false, new.ready_at);
  IF new.status <> 'open' THEN
    new.finished_at := coalesce(new.finished_at, clock());
  END IF;
  RETURN new;
END $$;

-- Any UPDATE of an issue, even one that changes nothing, works out its state afresh.
CREATE FUNCTION place_edited_issue() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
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

CREATE FUNCTION record_edit() RETURNS trigger LANGUAGE plpgsql AS $$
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

CREATE FUNCTION after_issues_inserted() RETURNS trigger LANGUAGE plpgsql AS $$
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

CREATE FUNCTION after_issues_updated() RETURNS trigger LANGUAGE plpgsql
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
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

CREATE FUNCTION after_issues_deleted() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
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

CREATE FUNCTION after_issues_truncated() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  TRUNCATE issue_counts, company_counts, issue_count_changes, issue_words;
  DELETE FROM runs WHERE issue_id IS NOT NULL AND outcome IS NOT NULL;
  RETURN NULL;
END $$;

CREATE FUNCTION check_blocker() RETURNS trigger LANGUAGE plpgsql
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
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

CREATE FUNCTION after_blockers_changed() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
  INSERT INTO blocker_rechecks (issue_id, blocker_id) SELECT issue_id, blocker_id FROM edges;
  UPDATE issues SET status = status WHERE id = ANY (ARRAY(SELECT issue_id FROM edges)) AND status = 'open';
  RETURN NULL;
END $$;

CREATE FUNCTION refuse_blocker_update() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  RAISE check_violation USING MESSAGE = 'a row of issue_blockers cannot be updated',
    HINT = 'Delete it and insert another.';
END $$;
-- +goose StatementEnd

CREATE TRIGGER add_state AFTER INSERT ON companies FOR EACH ROW EXECUTE FUNCTION add_state_row();
CREATE TRIGGER add_state AFTER INSERT ON agents FOR EACH ROW EXECUTE FUNCTION add_state_row();
CREATE TRIGGER wake AFTER UPDATE ON companies EXECUTE FUNCTION wake_workers();
CREATE TRIGGER wake AFTER INSERT OR UPDATE ON agents EXECUTE FUNCTION wake_workers();

-- Triggers of one kind fire in the order of their names.
CREATE TRIGGER insert_1_refuse_start BEFORE INSERT ON issues FOR EACH ROW
  WHEN (new.status = 'in_progress') EXECUTE FUNCTION refuse_start();
CREATE TRIGGER insert_2_place BEFORE INSERT ON issues FOR EACH ROW EXECUTE FUNCTION place_new_issue();

-- Starting an issue and settling it set state and status together. Everything else is an edit.
CREATE TRIGGER update_1_refuse_start BEFORE UPDATE ON issues FOR EACH ROW
  WHEN (new.status = 'in_progress' AND old.status <> 'in_progress' AND new.state <> 'running')
  EXECUTE FUNCTION refuse_start();
CREATE TRIGGER update_2_record BEFORE UPDATE ON issues FOR EACH ROW
  WHEN (new.state = old.state) EXECUTE FUNCTION record_edit();
CREATE TRIGGER update_3_place BEFORE UPDATE ON issues FOR EACH ROW
  WHEN (new.state = old.state OR new.status = old.status) EXECUTE FUNCTION place_edited_issue();

CREATE TRIGGER inserted AFTER INSERT ON issues
  REFERENCING NEW TABLE AS new_rows EXECUTE FUNCTION after_issues_inserted();
CREATE TRIGGER updated AFTER UPDATE ON issues
  REFERENCING OLD TABLE AS old_rows NEW TABLE AS new_rows EXECUTE FUNCTION after_issues_updated();
CREATE TRIGGER deleted AFTER DELETE ON issues
  REFERENCING OLD TABLE AS old_rows EXECUTE FUNCTION after_issues_deleted();
CREATE TRIGGER truncated AFTER TRUNCATE ON issues EXECUTE FUNCTION after_issues_truncated();

CREATE TRIGGER check_edge BEFORE INSERT ON issue_blockers FOR EACH ROW EXECUTE FUNCTION check_blocker();
CREATE TRIGGER refuse_update BEFORE UPDATE ON issue_blockers EXECUTE FUNCTION refuse_blocker_update();
CREATE TRIGGER inserted AFTER INSERT ON issue_blockers
  REFERENCING NEW TABLE AS edges EXECUTE FUNCTION after_blockers_changed();
CREATE TRIGGER deleted AFTER DELETE ON issue_blockers
  REFERENCING OLD TABLE AS edges EXECUTE FUNCTION after_blockers_changed();
