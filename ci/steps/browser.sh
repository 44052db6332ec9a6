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
CHROMIUM=${CHROMIUM:-$(command -v chromium)} REPORT=$REPORTS/kit DEMO=$REPORTS/demo node --test ci/node/*.test.cjs
