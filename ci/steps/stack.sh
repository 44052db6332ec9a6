#!/usr/bin/env bash
# A registry with a search index, two replicas and a gateway passes every seeded run, and fails with a bug planted.
# shellcheck source=ci/lib/stack.sh
source "$(dirname "$0")/../lib/stack.sh"

runs=${STACK_RUNS:-20}
bug_runs=${STACK_BUG_RUNS:-2}
at_once=${STACK_JOBS:-3}
rm -rf "$WORK/stack"

# passes SEED
passes() {
  start_stack "$WORK/stack/clean-$1"
  judge 0 --rng-seed "$1" "${REQUIRED[@]}"
  awk '$1 != "HTTP/2.0" || $3 != "SUCCESS" { exit 1 }' "$folder/access.log" ||
    die "A request came without HTTP/2 or the client certificate. See $folder/access.log"
  (($(awk '$2 == 200 { print $4 }' "$folder/access.log" | sort -u | wc -l) == 2)) ||
    die "The run did not reach both replicas. See $folder/access.log"
}

# fails BUG SEED: a bug's name starts like the requirements that should catch it.
fails() {
  start_stack "$WORK/stack/$1-$2" --bug "$1"
  judge 1 --rng-seed "$2"
  jq --exit-status --arg family "${1%%-*}." \
    'any(.results[].findings[]; .severity == "fail" and (.requirement | startswith($family)))' \
    "$folder/report.json" >/dev/null || die "$1 fails no ${1%%-*} requirement. See $folder/report.txt"
}

# A run mostly waits for the rate limit, so a few go at once, each on its own stack.
pids=()
spawn() {
  while (($(jobs -pr | wc -l) >= at_once)); do sleep 0.2; done
  "$@" &
  pids+=($!)
}

for ((seed = 1; seed <= runs; seed++)); do spawn passes "$seed"; done
for bug in filter-values-anded filter-key-ignored filter-match-lost paging-skips; do
  for ((run = 0; run < bug_runs; run++)); do spawn fails "$bug" $((seed++)); done
done
wrong=0
for pid in "${pids[@]}"; do wait "$pid" || ((++wrong)); done
((wrong == 0)) || die "$wrong of ${#pids[@]} runs went wrong."

if ((runs)); then
  for status in 429 502 503 504 444; do
    grep -q "^HTTP/2.0 $status " "$WORK"/stack/clean-*/access.log || die "The gateway never gave $status."
  done
fi
echo "The registry in ci/stack passes $runs of $runs seeded runs, and fails $bug_runs of $bug_runs with each bug."
