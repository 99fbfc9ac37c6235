#!/bin/sh
# A pull agent: claims issues one by one and gives each to a command.
#
#   DOCKET_API_URL=http://127.0.0.1:3100/api DOCKET_TOKEN=dk_... sh pull-agent.sh claude -p
#
# It needs curl and jq. It does not renew, so the agent's lease_seconds must cover the longest run.
post() { curl -sS --fail-with-body -H "Authorization: Bearer $DOCKET_TOKEN" --data-binary @- "$DOCKET_API_URL/$1"; }

while :; do
  claim=$(echo '{"wait_seconds": 30}' | post agents/me/claim) || { echo "$claim" >&2; sleep 5; continue; }
  [ -n "$claim" ] || continue
  output=$(printf '%s' "$claim" | jq -r '.issue | "# \(.title)\n\n\(.description)"' | "$@" 2>&1) && outcome=succeeded || outcome=failed
  printf '%s' "$output" | jq -Rs --arg outcome "$outcome" '{$outcome, output: .}' |
    post "runs/$(printf '%s' "$claim" | jq -r .run.id)/finish" && echo
done
