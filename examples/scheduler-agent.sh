# Runs on every tick and files today's report. The key makes that happen once a day.
# The report goes to the agent in REPORTER_ID, or else to this one.
if [ -n "$DOCKET_ISSUE_ID" ]; then
  echo "Doing: $DOCKET_ISSUE_TITLE"
  exit 0
fi
today=$(date -u +%F)
curl -sS --fail-with-body -H "Authorization: Bearer $DOCKET_TOKEN" \
  "$DOCKET_API_URL/companies/$DOCKET_COMPANY_ID/issues" -d '{
    "title": "Daily report: '"$today"'",
    "assigned_agent_id": "'"${REPORTER_ID:-$DOCKET_AGENT_ID}"'",
    "idempotency_key": "daily-report-'"$today"'"
  }'
