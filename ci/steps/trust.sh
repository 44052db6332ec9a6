#!/usr/bin/env bash
# Holds the trust vectors against their generator, jwcrypto and our own verifier, then runs them
# through two other verifiers, each against ci/expected/NAME-trust.json.
# shellcheck source=ci/lib/tools.sh
source "$(dirname "$0")/../lib/tools.sh"

ARD=${CARGO_TARGET_DIR:-target}/debug/ard-conformance
PYTHON=$WORK/trust/bin/python
OUT=$WORK/trust-vectors
REPORTS=$WORK/reports
export PYTHONDONTWRITEBYTECODE=1
need jq
venv trust cryptography==51.0.1 rfc8785==0.1.4 jwcrypto==1.6.4 ard-sdk==0.5.0 agentic-ard-kit==0.23.1
cargo build --locked --quiet
rm -rf "$OUT"
mkdir -p "$REPORTS"

"$PYTHON" vectors/generators/trust/generate.py "$OUT/rebuilt"
diff --recursive --brief vectors/trust "$OUT/rebuilt" ||
  die "Run vectors/generators/trust/generate.py vectors/trust, and commit the result."
"$PYTHON" vectors/generators/trust/cross_check.py vectors/trust

# The fresh vectors stay in $OUT, so that a failure can be repeated with the same keys.
"$PYTHON" vectors/generators/trust/fresh.py "$OUT/fresh"
"$ARD" parser --suite "$OUT/fresh" --only trust -- "$ARD" adapter

# judge NAME ADAPTER
judge() {
  local out=$REPORTS/$1-trust baseline=ci/expected/$1-trust.json
  jq --exit-status '.failures | all((.reason // "") != "")' "$baseline" >/dev/null ||
    die "$baseline: every entry needs a reason"
  "$ARD" parser --only trust --baseline "$baseline" --json "$out.json" --html "$out.html" \
    -- "$PYTHON" "harness/examples/adapters/$2" >"$out.txt" ||
    { tail -n 30 "$out.txt" && die "$1 is no longer as in its baseline."; }
}

judge ard-sdk ard_sdk_trust.py
judge ard-kit ard_kit_trust.py
echo "Both other verifiers match their baselines."
