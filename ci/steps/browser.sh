#!/usr/bin/env bash
# Opens and prints the HTML reports of real runs in Chromium. CHROMIUM may name the browser to use.
# shellcheck source=ci/lib/registries.sh
source "$(dirname "$0")/../lib/registries.sh"

[[ -n ${CHROMIUM:-} ]] || need chromium
node_tools
serve_kit
judge kit
export ARD=${CARGO_TARGET_DIR:-target}/debug/ard-conformance
"$ARD" demo --out "$REPORTS" >"$REPORTS/demo.txt"
# shellcheck disable=SC2016
serve reference sh -c 'exec "$0" reference --listen "$2:$4"' "$ARD"
"$ARD" registry "$URL" --rng-seed 1 --json "$REPORTS/reference.json" >"$REPORTS/reference.txt"
"$ARD" report "$REPORTS"/{kit,reference}.json --html "$REPORTS/matrix.html" >/dev/null
need openssl
openssl genpkey -algorithm ed25519 -out "$REPORTS/auditor.pem"
"$ARD" certify "$REPORTS"/{kit,reference}.json --vendor Harbour --product Registry --product-version 1 \
  --sign "$REPORTS/auditor.pem" --json "$REPORTS/certificate.json" --html "$REPORTS/certificate.html" >/dev/null

export CHROMIUM=${CHROMIUM:-$(command -v chromium)} REPORT=$REPORTS/kit DEMO=$REPORTS/demo
export MATRIX=$REPORTS/matrix.html RECORDS=$REPORTS/kit.json:$REPORTS/reference.json
# The pages for axe-core.
export PAGES=$REPORT.html:$MATRIX:$REPORTS/certificate.html
node --test ci/node/*.test.cjs
