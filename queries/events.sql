-- name: LatestEvents :many
SELECT * FROM events WHERE issue_id = @issue_id::uuid ORDER BY id DESC LIMIT @page_size::integer;

-- name: AuditLog :many
SELECT sqlc.embed(e), coalesce((SELECT number FROM issues WHERE id = e.issue_id), 0)::bigint AS issue_number
FROM events e WHERE e.id = ANY (
  ARRAY(SELECT c.id FROM events c WHERE c.company_id = sqlc.narg(company_id) AND c.id < @before::bigint
          AND (c.issue_id IS NULL OR c.action IN ('priority', 'pin')) ORDER BY c.company_id DESC, c.id DESC LIMIT @page_size::integer) ||
  ARRAY(SELECT n.id FROM events n WHERE sqlc.narg(company_id) IS NULL AND n.company_id IS NULL AND n.id < @before::bigint
          AND (n.issue_id IS NULL OR n.action IN ('priority', 'pin')) ORDER BY n.company_id DESC, n.id DESC LIMIT @page_size::integer))
ORDER BY e.id DESC;

-- name: InsertEvent :exec
INSERT INTO events (company_id, issue_id, actor, action, subject, old_value, new_value)
VALUES (@company_id, @issue_id, @actor, @action, @subject, nullif(@old_value::text, ''), nullif(@new_value::text, ''));
