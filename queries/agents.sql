-- name: InsertAgent :one
INSERT INTO agents (company_id, name, adapter_type, adapter_config) VALUES ($1, $2, $3, $4) RETURNING *;

-- name: GetAgent :one
SELECT sqlc.embed(a), sqlc.embed(s), clock()::timestamptz AS now
FROM agents a JOIN agent_states s ON s.agent_id = a.id WHERE a.id = $1;

-- name: LockAgent :one
SELECT * FROM agents WHERE id = $1 FOR NO KEY UPDATE;

-- name: UpdateAgent :exec
-- Keys that Docket does not know, put there by SQL, are kept.
UPDATE agents SET name = @name, adapter_type = @adapter_type,
  adapter_config = (adapter_config - @known_keys::text[]) || @adapter_config::jsonb
WHERE id = @id;

-- name: PauseAgent :exec
UPDATE agents SET paused = @paused, paused_until = sqlc.narg(paused_until)::timestamptz WHERE id = @id;

-- name: DeleteAgent :exec
DELETE FROM agents WHERE id = $1;

-- name: AgentNameTaken :one
SELECT EXISTS (SELECT FROM agents WHERE company_id = @company_id AND lower(name) = lower(@name) AND id <> @except_id);

-- name: ListAgents :many
SELECT sqlc.embed(a), sqlc.embed(s), clock()::timestamptz AS now
FROM agents a JOIN agent_states s ON s.agent_id = a.id
WHERE a.company_id = @company_id AND a.name > @after::text ORDER BY a.name LIMIT @page_size::integer;

-- name: AgentNames :many
SELECT id, name FROM agents WHERE company_id = $1 ORDER BY name;

-- name: CompaniesOfAgents :many
SELECT id, company_id FROM agents WHERE id = ANY (@ids::uuid[]);

-- name: RecentOutcomes :many
SELECT a.id::uuid AS agent_id, r.outcome
FROM (SELECT unnest(@agent_ids::uuid[]) AS id) a, LATERAL (
  SELECT outcome FROM runs WHERE agent_id = a.id AND finished_at IS NOT NULL ORDER BY finished_at DESC LIMIT 10) r;

-- name: RestingAgents :many
SELECT sqlc.embed(a), sqlc.embed(s), clock()::timestamptz AS now
FROM agents a JOIN agent_states s ON s.agent_id = a.id
WHERE a.company_id = $1 AND s.resting_until > clock() ORDER BY a.name LIMIT 5;
