-- Each list reads one index range per state and priority, by company or by agent, and merges them.
-- It returns keys: a time and the issue's number.

-- name: ListNewest :many
SELECT k.at::timestamptz AS at, k.number::bigint AS number
FROM unnest(@states::text[]) s, unnest(@priorities::text[]) p, LATERAL (
  (SELECT created_at AS at, number FROM issues
   WHERE sqlc.narg(agent_id)::uuid IS NULL AND company_id = @company_id::uuid AND state = s::state AND priority = p::priority
     AND (created_at, number) < (@key_time::timestamptz, @key_number::bigint)
   ORDER BY created_at DESC, number DESC LIMIT @page_size::integer)
  UNION ALL
  (SELECT created_at, number FROM issues
   WHERE assigned_agent_id = sqlc.narg(agent_id)::uuid AND state = s::state AND priority = p::priority
     AND (created_at, number) < (@key_time::timestamptz, @key_number::bigint)
   ORDER BY created_at DESC, number DESC LIMIT @page_size::integer)) k
ORDER BY 1 DESC, 2 DESC LIMIT @page_size::integer;

-- name: ListLine :many
SELECT k.at::timestamptz AS at, k.number::bigint AS number
FROM unnest(@states::text[]) s, unnest(@priorities::text[]) p, LATERAL (
  (SELECT created_at AS at, number FROM issues
   WHERE sqlc.narg(agent_id)::uuid IS NULL AND company_id = @company_id::uuid AND state = s::state AND priority = p::priority
     AND pinned_at IS NULL AND (created_at, number) > (@key_time::timestamptz, @key_number::bigint)
   ORDER BY created_at, number LIMIT @page_size::integer)
  UNION ALL
  (SELECT created_at, number FROM issues
   WHERE assigned_agent_id = sqlc.narg(agent_id)::uuid AND state = s::state AND priority = p::priority
     AND pinned_at IS NULL AND (created_at, number) > (@key_time::timestamptz, @key_number::bigint)
   ORDER BY created_at, number LIMIT @page_size::integer)) k
ORDER BY 1, 2 LIMIT @page_size::integer;

-- name: ListSoonest :many
SELECT k.at::timestamptz AS at, k.number::bigint AS number
FROM unnest(@states::text[]) s, unnest(@priorities::text[]) p, LATERAL (
  (SELECT ready_at AS at, number FROM issues
   WHERE sqlc.narg(agent_id)::uuid IS NULL AND company_id = @company_id::uuid AND state = 'scheduled' AND priority = p::priority
     AND (ready_at, number) > (@key_time::timestamptz, @key_number::bigint)
   ORDER BY ready_at, number LIMIT @page_size::integer)
  UNION ALL
  (SELECT ready_at, number FROM issues
   WHERE assigned_agent_id = sqlc.narg(agent_id)::uuid AND state = 'scheduled' AND priority = p::priority
     AND (ready_at, number) > (@key_time::timestamptz, @key_number::bigint)
   ORDER BY ready_at, number LIMIT @page_size::integer)) k
WHERE s = 'scheduled'
ORDER BY 1, 2 LIMIT @page_size::integer;

-- name: ListPinned :many
SELECT k.pinned_at::timestamptz AS at, k.number::bigint AS number
FROM (SELECT * FROM issues WHERE state = 'ready' AND pinned_at IS NOT NULL ORDER BY assigned_agent_id, pinned_at, number OFFSET 0) k
WHERE k.state::text = ANY (@states::text[]) AND k.priority::text = ANY (@priorities::text[])
  AND (sqlc.narg(agent_id)::uuid IS NULL OR k.assigned_agent_id = sqlc.narg(agent_id)) AND k.company_id = @company_id::uuid
  AND (k.pinned_at, k.number) > (@key_time::timestamptz, @key_number::bigint)
ORDER BY 1, 2 LIMIT @page_size::integer;

-- name: ListDated :many
-- Issues with a time ahead of them that are unassigned or blocked, and so not scheduled.
SELECT number FROM issues
WHERE company_id = @company_id AND state < 'scheduled' AND due_at >= greatest(@since::timestamptz, clock()) AND due_at < @until::timestamptz
ORDER BY due_at, number LIMIT @page_size::integer;

-- name: SearchTerms :one
-- The text as a query in which every word must begin a word of the title.
SELECT coalesce(string_agg('''' || replace(replace(word, '\', '\\'), '''', '''''') || ''':*', ' & '), '')::text
FROM unnest(tsvector_to_array(words_of(@text::text))) word;

-- name: AllowBitmapScans :exec
-- A GIN index has no other kind.
SELECT set_config('enable_bitmapscan', 'on', true), set_config('enable_sort', 'on', true);

-- name: SearchAmong :many
-- Checks the titles of the given issues: quick for a common word.
SELECT w.number FROM (SELECT number, words FROM issue_words WHERE number = ANY (@numbers::bigint[]) OFFSET 0) w
WHERE w.words @@ (SELECT (@terms::text)::tsquery);

-- name: SearchIndex :many
-- Starts from the word index: quick for a rare word.
SELECT w.created_at::timestamptz AS at, w.number::bigint AS number FROM (
  SELECT m.created_at, m.number FROM (SELECT created_at, number FROM issue_words WHERE words @@ (SELECT (@terms::text)::tsquery) OFFSET 0) m
  WHERE (m.created_at, m.number) < (@key_time::timestamptz, @key_number::bigint) ORDER BY 1 DESC, 2 DESC OFFSET 0) w,
  LATERAL (SELECT 1 FROM (SELECT * FROM issues WHERE number = w.number OFFSET 0) i
           WHERE i.state::text = ANY (@states::text[]) AND i.priority::text = ANY (@priorities::text[]) AND i.company_id = @company_id::uuid
             AND (sqlc.narg(agent_id)::uuid IS NULL OR i.assigned_agent_id = sqlc.narg(agent_id)) OFFSET 0) fits
ORDER BY w.created_at DESC, w.number DESC LIMIT @page_size::integer;
