#!/usr/bin/env bash
# Twenty runs of the demo, each with a seed of its own, have to give the same results.
# shellcheck source=ci/lib/tools.sh
source "$(dirname "$0")/../lib/tools.sh"
need jq
cargo build --locked --quiet

out=$WORK/repeatable
rm -rf "$out"
seq 20 | xargs -P 2 -I{} "${CARGO_TARGET_DIR:-target}/debug/ard-conformance" demo --out "$out/{}" >/dev/null
# The system chooses the port of the demo's site.
distinct=$(jq -c '[.verdict, (.results[] | [.id, .outcome, .requirements, .findings])]' "$out"/*/demo.json |
  sed -E 's/site[.]test:[0-9]+/site.test/g' | sort -u | wc -l)
((distinct == 1)) || die "20 runs gave $distinct different results. See $out"
echo "20 runs gave the same results"
