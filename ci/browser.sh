#!/usr/bin/env bash
# Opens the HTML report of a real run in Chromium. CHROMIUM may name the browser to use.
# shellcheck source=ci/lib/registries.sh
source "$(dirname "$0")/lib/registries.sh"

[[ -n ${CHROMIUM:-} ]] || need chromium
node_tools
serve_kit
judge kit
CHROMIUM=${CHROMIUM:-$(command -v chromium)} REPORT=$REPORTS/kit node --test ci/node/report.test.cjs
