-- What lists need besides their filter, which is in filter.go.

-- name: ListDated :many
-- Issues with a time ahead of them that are unassigned or blocked, and so not scheduled.
SELECT number FROM issues
WHERE company_id = @company_id AND state IN ('unassigned', 'blocked') AND due_at >= greatest(@since::timestamptz, clock()) AND due_at < @until::timestamptz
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

-- name: SaveSelection :one
INSERT INTO selections (company_id, numbers) VALUES ($1, $2) RETURNING id;

-- name: GetSelection :one
SELECT numbers FROM selections WHERE id = $1 AND company_id = $2;

-- name: DeleteSelection :exec
DELETE FROM selections WHERE id = $1;

-- name: ForgetOldSelections :exec
DELETE FROM selections WHERE created_at < clock() - interval '1 day';
