#!/usr/bin/env bash
# Holds our findings on two real registries against ci/expected/NAME.txt.
#
# Each line there is a breach that was confirmed with curl. A missing one is a check that stopped
# biting. An extra failure may be false: confirm it before adding it.
# shellcheck source=ci/lib/registries.sh
source "$(dirname "$(realpath "$0")")/../lib/registries.sh"
need jq

compare() {
  local expected found
  expected=$(awk '/^(fail|warn|note) / { print $1, $2 }' "ci/expected/$1.txt" | sort)
  found=$(jq -r '.results[].findings[] | "\(.severity) \(.requirement)"' "$REPORTS/$1.json" | sort -u)
  # Failures must match exactly. Of milder findings, those that are listed must be there.
  diff --label expected --label found -u <(echo "$expected") \
    <(grep -x -e 'fail .*' -f <(echo "$expected") <<<"$found") ||
    die "$1: the findings changed. See $REPORTS/$1.html"
  echo "$1: all $(wc -l <<<"$expected") known breaches were reported, and no other failure"
}

serve_kit
judge kit
compare kit

serve_hf_discover
judge hf-discover
compare hf-discover
