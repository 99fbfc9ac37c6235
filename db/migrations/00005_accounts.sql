-- People and credentials. Secrets are stored only as hashes.

-- +goose Up

CREATE TYPE role AS ENUM ('agent', 'viewer', 'member', 'admin', 'owner');
CREATE TYPE link_kind AS ENUM ('setup', 'login', 'invitation');

CREATE TABLE users (
  id            uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  email         text NOT NULL CONSTRAINT email_is_unique UNIQUE,
  name          text NOT NULL,
  password_hash text NOT NULL,
  is_owner      boolean NOT NULL DEFAULT false,
  created_at    timestamptz NOT NULL DEFAULT clock(),
  CONSTRAINT email_is_lower_case CHECK (email = lower(email))
);

CREATE TABLE members (
  company_id uuid NOT NULL REFERENCES companies ON DELETE CASCADE,
  user_id    uuid NOT NULL REFERENCES users ON DELETE CASCADE,
  role       role NOT NULL CONSTRAINT member_has_a_company_role CHECK (role IN ('viewer', 'member', 'admin')),
  PRIMARY KEY (company_id, user_id)
);
CREATE INDEX members_by_user ON members (user_id);

CREATE TABLE sessions (
  hash       bytea PRIMARY KEY,
  user_id    uuid NOT NULL REFERENCES users ON DELETE CASCADE,
  by_link    boolean NOT NULL, -- opened by a login link, so it may replace a lost password
  created_at timestamptz NOT NULL DEFAULT clock(),
  expires_at timestamptz NOT NULL
);
CREATE INDEX sessions_by_user ON sessions (user_id);

CREATE TABLE links (
  id         uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  hash       bytea NOT NULL UNIQUE,
  kind       link_kind NOT NULL,
  user_id    uuid REFERENCES users ON DELETE CASCADE, -- who signs in, or who invited
  company_id uuid REFERENCES companies ON DELETE CASCADE,
  role       role NOT NULL,
  expires_at timestamptz NOT NULL
);

CREATE TABLE tokens (
  id         uuid PRIMARY KEY DEFAULT gen_random_uuid(),
  hash       bytea NOT NULL UNIQUE,
  name       text NOT NULL,
  role       role NOT NULL,
  company_id uuid REFERENCES companies ON DELETE CASCADE,
  agent_id   uuid,
  created_by uuid REFERENCES users ON DELETE CASCADE,
  created_at timestamptz NOT NULL DEFAULT clock(),
  CONSTRAINT token_agent_belongs_to_the_company FOREIGN KEY (company_id, agent_id)
    REFERENCES agents (company_id, id) ON DELETE CASCADE,
  CONSTRAINT only_owner_tokens_span_companies CHECK ((role = 'owner') = (company_id IS NULL)),
  CONSTRAINT agent_token_names_its_agent CHECK ((role = 'agent') = (agent_id IS NOT NULL))
);
CREATE INDEX tokens_by_company ON tokens (company_id);
