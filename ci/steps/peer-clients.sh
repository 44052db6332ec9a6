#!/usr/bin/env bash
# Judges three real clients, each against ci/expected/NAME-client.json.
#
# A new failure may be a wrong case: read it, and the client's source, before adding it.
# shellcheck source=ci/lib/tools.sh
source "$(dirname "$0")/../lib/tools.sh"

REPORTS=$WORK/reports
ARD=${CARGO_TARGET_DIR:-target}/debug/ard-conformance
mkdir -p "$REPORTS"
need jq
# Apart, so that nothing brings dnspython to ard-sdk, which would then query real DNS servers.
venv parsers ard-sdk==0.5.0 ard-publish==1.2.1
venv registries agentic-ard-kit==0.23.1 hf-discover==1.3.7
venv neuronto neuronto==1.0.0
cargo build --locked --quiet

# judge NAME VENV ADAPTER REQUIREMENT...: each requirement has to be reported as broken.
judge() {
  local name=$1 out=$REPORTS/$1-client baseline=ci/expected/$1-client.json requirement
  jq --exit-status '[.. | objects | select(has("case")) | .reason // ""] | all(. != "")' \
    "$baseline" >/dev/null || die "$baseline: every entry needs a reason"
  "$ARD" client --strict --baseline "$baseline" --json "$out.json" --html "$out.html" \
    -- "$WORK/$2/bin/python" "harness/examples/adapters/$3" >"$out.txt" ||
    die "$name is no longer as in its baseline. See $out.txt"
  shift 3
  for requirement; do
    jq --exit-status --arg id "$requirement" 'any(.results[].findings[]; .requirement == $id)' \
      "$out.json" >/dev/null || die "$name: the known breach of $requirement was not reported"
  done
}

judge ard-sdk parsers ard_sdk_client.py consumer.link-html-rules consumer.sparse-results
judge hf-discover registries hf_discover_client.py consumer.fetch-well-known consumer.sparse-results
judge neuronto neuronto neuronto_client.py consumer.registry-base
echo "All three clients match their baselines."
