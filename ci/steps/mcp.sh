#!/usr/bin/env bash
# Tests harness/adapters/mcp_search.py against a real MCP server that wraps the reference registry.
# shellcheck source=ci/lib/registries.sh
source "$(dirname "$0")/../lib/registries.sh"

ARD=${CARGO_TARGET_DIR:-target}/debug/ard-conformance
export PYTHON=$WORK/mcp/bin/python no_proxy='*'
need jq
venv mcp mcp==2.4.1

exec 3< <(exec "$ARD" reference --listen 127.0.0.1:0)
servers+=("$!")
read -r registry <&3
serve mcp-server "$PYTHON" ci/lib/mcp_server.py "$registry"

# expect TOOL EXIT-CODE OUTCOMES-AND-BREACHES
expect() {
  local out=$REPORTS/mcp-$1 code=0 got
  rm -f "$out.json"
  "$ARD" registry "$registry" --only wrapper --json "$out.json" \
    --wrapper "\"\$PYTHON\" harness/adapters/mcp_search.py $URL/mcp $1" >"$out.txt" || code=$?
  got=$(jq --raw-output \
    '[.results[].outcome] + ([.results[].findings[].requirement] | unique) | join(" ")' "$out.json")
  [[ "$code $got" == "$2 $3" ]] || die "$1: expected '$2 $3', got '$code $got'. See $out.txt"
}

for tool in search as_text as_wrapped_text as_list as_blocks; do
  expect "$tool" 0 "pass pass pass"
done
expect unfiltered 0 "pass inconclusive pass"
MCP_HEADERS='Authorization: Bearer open-sesame' expect locked 0 "pass pass pass"
MCP_HEADERS='Authorization: Bearer shut-sesame' expect locked 3 "inconclusive inconclusive inconclusive"
! grep -q shut-sesame "$REPORTS"/mcp-locked.* || die "the adapter passed an echoed credential on."
expect mangled 1 "fail fail pass wrapper.entry-model"
echo "The MCP adapter passes a clean wrapper and fails one that mangles identifiers."
