#!/usr/bin/env bash
# Counts the distinct faults that `fuzz registry` and Schemathesis find in two real registries.
#
#   harness/benches/schemathesis.sh SPEC/schemas/ard.openapi.yaml [SEED]
#
# One rule serves both tools. A 500 counts once for each cause in the server's tracebacks. Anything
# else counts once for each requirement that it breaks. Schemathesis gets at least as many requests
# as we sent, shrinking included.
(($#)) || { echo "Give the path of ARD 0.91's ard.openapi.yaml." >&2 && exit 2; }
openapi=$(realpath -e "$1") || exit 2
seed=${2:-1}
# shellcheck source=ci/lib/fuzzing.sh
source "$(dirname "$0")/../../ci/lib/fuzzing.sh"
venv schemathesis schemathesis==4.32.5

# Without its $id, the schema beside the OpenAPI file has no remote address to be fetched from.
copy=$WORK/openapi
mkdir -p "$copy"
cat "$openapi" >"$copy/ard.openapi.yaml"
jq 'del(."$id")' "$(dirname "$openapi")/ard-entry.schema.json" >"$copy/ard-entry.schema.json"
if grep -E "[$]ref\"?: *[\"']?https?:" "$copy"/ard*; then
  die "Point these references at local files."
fi

# schemathesis NAME REQUESTS: every check, phase and mode, and no stop at the first failure.
schemathesis() {
  local out=$REPORTS/$1-schemathesis code=0
  rm -f "$out.ndjson"
  (cd "$copy" && no_proxy='*' "$WORK/schemathesis/bin/st" run ard.openapi.yaml --url "$URL" \
    --checks all --mode all --continue-on-failure --max-examples $((($2 + 2) / 3)) --seed "$seed" \
    --generation-database none --suppress-health-check all --max-redirects 0 --no-color \
    --report ndjson --report-ndjson-path "$out.ndjson") >"$out.txt" 2>&1 || code=$?
  ((code == 1)) || die "$1: expected exit code 1 from Schemathesis, got $code. See $out.txt"
}

# show NAME TOOL: reads what the tool flagged, one line for each, and adds the crashes.
show() {
  local lines
  lines=$({ cat && crashes "$1" | sed 's/^/fault: 500, /'; } | sort -u)
  echo "$1, $2: $(grep -c '^fault: ' <<<"$lines") faults in $(requests "$1") requests"
  echo "  ${lines//$'\n'/$'\n'  }"
}

# breaches RECORD: a 500 shows under the requirement that is left out here.
breaches() {
  jq -r '.results[].findings[] | select(.severity != "note") | .requirement
    | select(. != "error.no-5xx-on-bad-input") | "fault: \(.)"' "$REPORTS/$1.json"
}

for name in kit hf-discover; do
  serve_logged "$name"
  fuzz "$name" "$seed"
  sent=$(requests "$name")
  breaches "$name-fuzz" | show "$name" "fuzz registry"

  # The fixed cases, for comparison.
  serve_logged "$name"
  judge "$name"
  breaches "$name" | show "$name" registry

  serve_logged "$name"
  schemathesis "$name" "$sent"
  jq -r -f harness/benches/schemathesis.jq "$REPORTS/$name-schemathesis.ndjson" | show "$name" Schemathesis
done
