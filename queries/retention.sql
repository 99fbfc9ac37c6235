-- A failed or cancelled issue is kept while it holds another back: deleting it would release that one.

-- name: CountOldIssues :one
SELECT count(*) FROM issues i
WHERE i.company_id = @company_id AND i.state IN ('done', 'failed', 'cancelled') AND i.finished_at < @cutoff::timestamptz
  AND NOT holds_back_another(i.id, i.state);

-- name: DeleteOldIssues :execrows
DELETE FROM issues WHERE id = ANY (ARRAY(
  SELECT old.id FROM unnest('{done,failed,cancelled}'::state[]) s, unnest(enum_range(NULL::priority)) p, LATERAL (
    SELECT i.id FROM issues i
    WHERE i.company_id = @company_id AND i.state = s AND i.priority = p AND i.created_at < @cutoff::timestamptz
      AND i.finished_at < @cutoff::timestamptz AND NOT holds_back_another(i.id, i.state)
    ORDER BY i.created_at, i.number LIMIT @batch::integer FOR UPDATE SKIP LOCKED) old
  LIMIT @batch::integer));

-- name: MeasureOldOutput :one
SELECT count(DISTINCT o.run_id) AS runs, coalesce(sum(octet_length(o.text)), 0)::bigint AS bytes
FROM run_output o WHERE o.company_id = @company_id AND o.written_at < @cutoff::timestamptz
  AND (SELECT r.finished_at FROM runs r WHERE r.id = o.run_id) < @cutoff::timestamptz;

-- name: DeleteOldOutput :execrows
DELETE FROM run_output WHERE run_id = ANY (ARRAY(
  SELECT o.run_id FROM run_output o WHERE o.company_id = @company_id AND o.written_at < @cutoff::timestamptz
    AND (SELECT r.finished_at FROM runs r WHERE r.id = o.run_id) < @cutoff::timestamptz
  ORDER BY o.written_at LIMIT @batch::integer));
