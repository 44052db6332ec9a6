#!/usr/bin/env bash
# Measures `manifest`, with every rule on, beside the validators of Lighthouse and ard-sdk, and
# prints Markdown tables. It builds for release, unless ARD_BINARY names the binary to use.
#
# The generated manifests take 3.3 GB, and stay in target/ci/manifests for the next run.
# shellcheck source=ci/lib/tools.sh
source "$(dirname "$0")/../../ci/lib/tools.sh"
# The clock, sort and awk must agree on the decimal point.
export LC_ALL=C

FILES=$WORK/manifests
GENERATOR=harness/benches/manifest-generate.mjs
SHAPES=(valid rich faulty same-identifier contexts one-line)
SMALL=100000
LARGE=1000000

need /usr/bin/time time
node_tools >&2
# Node.js looks for a module's imports beside the module.
cp harness/benches/manifest-lighthouse.mjs "$WORK/node/"
venv parsers ard-sdk==0.5.0 ard-publish==1.2.1
if [[ -z ${ARD_BINARY:-} ]]; then
  cargo build --locked --release --quiet
  ARD_BINARY=${CARGO_TARGET_DIR:-target}/release/ard-conformance
fi

generate() {
  local shape size jobs=()
  cmp -s $GENERATOR "$FILES/pinned" && return
  mkdir -p "$FILES"
  for size in $SMALL $LARGE; do
    for shape in "${SHAPES[@]}"; do
      node $GENERATOR "$size" "$shape" >"$FILES/$shape-$size.json" &
      jobs+=($!)
    done
  done
  for job in "${jobs[@]}"; do wait "$job"; done
  # Writing back to the disk would otherwise compete with the first measurements.
  sync "$FILES"/*.json
  cp $GENERATOR "$FILES/pinned"
}

# measure TOOL SHAPE SIZE: one run, which has to reach the right verdict.
measure() {
  local file=$FILES/$2-$3.json start end command status=0 wanted=1
  case $1 in
  ours) command=("$ARD_BINARY" manifest "$file" --spec 0.91-kind --max-size 1024 --json "$RUNS/$2-$3.record") ;;
  lighthouse) command=(node "$WORK/node/manifest-lighthouse.mjs" "$file") ;;
  sdk) command=("$WORK/parsers/bin/python" harness/benches/manifest_sdk.py "$file") ;;
  esac
  case $2 in valid | rich | contexts | same-identifier) wanted=0 ;; esac
  start=$EPOCHREALTIME
  /usr/bin/time --quiet -f '%U %S %M' -o "$RUNS/usage" "${command[@]}" >"$RUNS/output" 2>&1 ||
    status=$?
  end=$EPOCHREALTIME
  ((status == wanted)) ||
    die "$(tail "$RUNS/output")"$'\n'"This exited with $status, not $wanted: ${command[*]}"
  awk -v start="$start" -v end="$end" '{ print end - start, $1 + $2, $3 / 1024 }' "$RUNS/usage" \
    >>"$RUNS/$1-$2-$3"
}

# medians TOOL SHAPE SIZE: wall seconds, CPU seconds and peak MiB.
medians() {
  local column
  for column in 1 2 3; do
    cut -d ' ' -f $column "$RUNS/$1-$2-$3" | sort -g |
      awk '{ all[NR] = $1 } END { printf "%s ", all[int((NR + 1) / 2)] }'
  done
}

megabytes() { echo $((($(wc -c <"$FILES/$1-$2.json") + 500000) / 1000000)); }

# compared NAME TOOL SHAPE SIZE
compared() {
  echo "$(medians "$2" "$3" "$4") $(medians ours "$3" "$4")" |
    awk -v row="$3, $4 entries, $(megabytes "$3" "$4") MB | $1" '{
      printf "| %s | %.2f | %.2f | %.0f | %.1f | %.1f |\n", row, $1, $2, $3, $1 / $4, $3 / $6
    }'
}

# growth SHAPE
growth() {
  echo "$(medians ours "$1" $SMALL) $(medians ours "$1" $LARGE)" |
    awk -v row="$1 | $(megabytes "$1" $LARGE)" -v record="$(wc -c <"$RUNS/$1-$LARGE.record")" '{
      printf "| %s | %.2f | %.2f | %.0f | %.1f | %.1f | %.0f |\n",
        row, $4, $5, $6, $5 / $2, $6 / $3, record / 1000
    }'
}

generate
RUNS=$(mktemp -d)
trap 'rm -r "$RUNS"' EXIT
# The tools take turns, so that a change in the machine's load falls on all of them.
for _ in {1..9}; do
  for shape in "${SHAPES[@]}"; do measure ours "$shape" $SMALL; done
  measure lighthouse valid $SMALL
  measure lighthouse rich $SMALL
done
# These two are slow enough to be run only once.
measure lighthouse faulty $SMALL
measure sdk valid $SMALL
for _ in {1..3}; do
  for shape in "${SHAPES[@]}"; do measure ours "$shape" $LARGE; done
  measure lighthouse valid $LARGE
done

echo "| Manifest | Tool | Wall s | CPU s | Peak MiB | Wall time over ours | Memory over ours |"
echo "|---|---|--:|--:|--:|--:|--:|"
compared ard-conformance ours valid $SMALL
compared Lighthouse lighthouse valid $SMALL
compared ard-sdk sdk valid $SMALL
compared ard-conformance ours rich $SMALL
compared Lighthouse lighthouse rich $SMALL
compared ard-conformance ours faulty $SMALL
compared Lighthouse lighthouse faulty $SMALL
compared ard-conformance ours valid $LARGE
compared Lighthouse lighthouse valid $LARGE
echo
echo "| A million entries | MB | Wall s | CPU s | Peak MiB | CPU over 100,000 | Memory over 100,000 | Record kB |"
echo "|---|--:|--:|--:|--:|--:|--:|--:|"
for shape in "${SHAPES[@]}"; do growth "$shape"; done
