#!/usr/bin/env bash
# Runs the vectors through three real parsers, each against ci/expected/NAME.json, and draws the
# matrix of who passes what. Then fuzzes one of them.
#
# A new failure may be a wrong vector: read it, and the parser's source, before adding it.
# shellcheck source=ci/lib/tools.sh
source "$(dirname "$0")/../lib/tools.sh"

REPORTS=$WORK/reports
ARD=${CARGO_TARGET_DIR:-target}/debug/ard-conformance
mkdir -p "$REPORTS"
need jq
venv parsers ard-sdk==0.5.0 ard-publish==1.2.1
node_tools
# Node.js looks for a module's imports beside the module.
cp harness/examples/adapters/lighthouse.mjs "$WORK/node/"
cargo build --locked --quiet

records=()
failed=()
# judge NAME EDITION COMMAND...
judge() {
  local name=$1 edition=$2 out=$REPORTS/$1 baseline=ci/expected/$1.json
  shift 2
  rm -f "$out".{json,html}
  records+=("$out.json")
  jq --exit-status '[.. | objects | select(has("case")) | .reason // ""] | all(. != "")' \
    "$baseline" >/dev/null || die "$baseline: every entry needs a reason"
  "$ARD" parser --spec "$edition" --baseline "$baseline" --json "$out.json" --html "$out.html" \
    -- "$@" >"$out.txt" || { failed+=("$name") && tail -n 30 "$out.txt"; }
}

judge lighthouse 0.91-kind node "$WORK/node/lighthouse.mjs"
judge ard-sdk 0.9 "$WORK/parsers/bin/python" harness/examples/adapters/ard_sdk_adapter.py
judge ard-publish 0.91 "$WORK/parsers/bin/python" harness/examples/adapters/ard_publish_adapter.py

# Lighthouse takes a publisher of one word. The fuzzer has to find that, shrink it to a manifest
# of one short entry, and write a vector that Lighthouse fails.
fuzz_lighthouse() {
  local finds=$REPORTS/lighthouse-finds id=fuzz/manifest/accepts/urn.publisher-fqdn status=0
  local on=(--spec 0.91-kind -- node "$WORK/node/lighthouse.mjs")
  rm -rf "$finds"
  "$ARD" fuzz parser --rng-seed 1 --finds "$finds" "${on[@]}" >"$finds.txt" || status=$?
  ((status == 1)) || die "Fuzzing Lighthouse exited with $status, not 1. See $finds.txt"
  jq --exit-status '.vectors[0].input.text | length < 150' "$finds/${id//\//-}.json" >/dev/null ||
    die "Fuzzing Lighthouse gave no shrunk $id. See $finds.txt"
  status=0
  "$ARD" parser --suite "$finds" --only "$id" "${on[@]}" >/dev/null || status=$?
  ((status == 1)) || die "The vector $id exited with $status, not 1, on Lighthouse"
}
fuzz_lighthouse

"$ARD" report "${records[@]}" --html "$REPORTS/parsers.html"
((${#failed[@]} == 0)) || die "No longer as in its baseline: ${failed[*]}. See $REPORTS"
echo "All ${#records[@]} parsers match their baselines. The matrix is $REPORTS/parsers.html"
