-- Schedules, and the log of their occurrences.

-- +goose Up

CREATE TYPE catch_up AS ENUM ('latest', 'all', 'none');
CREATE TYPE overlap AS ENUM ('queue', 'skip');

CREATE TABLE schedules (
  id                uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  company_id        uuid NOT NULL REFERENCES companies ON DELETE CASCADE,
  title             title NOT NULL,
  description       markdown NOT NULL DEFAULT '',
  priority          priority NOT NULL DEFAULT 'medium',
  assigned_agent_id uuid,
  cron              text NOT NULL,
  timezone          text NOT NULL,
  starts_at         moment,
  ends_at           moment,
  standing          boolean NOT NULL DEFAULT true, -- false: it only seeds
  catch_up          catch_up NOT NULL DEFAULT 'latest',
  overlap           overlap NOT NULL DEFAULT 'queue',
  paused            boolean NOT NULL DEFAULT false,
  next_at           moment DEFAULT clock(), -- nothing before it is still to be made; null: nothing at all
  created_at        moment NOT NULL DEFAULT clock(),
  CONSTRAINT schedule_agent_belongs_to_the_company FOREIGN KEY (company_id, assigned_agent_id)
    REFERENCES agents (company_id, id) ON DELETE SET NULL (assigned_agent_id),
  CONSTRAINT schedule_ends_after_it_starts CHECK (ends_at >= starts_at)
);
CREATE INDEX schedules_due ON schedules (next_at) WHERE standing AND NOT paused;
CREATE INDEX schedules_by_company ON schedules (company_id, created_at, id);

-- The key is what makes an occurrence happen once.
CREATE TABLE occurrences (
  schedule_id uuid NOT NULL REFERENCES schedules ON DELETE CASCADE,
  at          timestamptz NOT NULL,
  issue_id    uuid, -- stays after the issue is deleted, so that it is not made again
  skipped     text NOT NULL DEFAULT '', -- why there is no issue
  PRIMARY KEY (schedule_id, at)
);

CREATE TRIGGER wake AFTER INSERT ON schedules EXECUTE FUNCTION wake_workers();
