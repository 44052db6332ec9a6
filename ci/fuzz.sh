#!/usr/bin/env bash
# Usage: ci/fuzz.sh [SECONDS [TARGET...]]. Runs each coverage-guided target, by default for 5 seconds,
# then minimises its corpus. JOBS says how many run at a time, by default one for each core.
# shellcheck source=ci/lib/fuzz.sh
source "$(dirname "$0")/lib/fuzz.sh"

seconds=${1:-5}
# To libFuzzer, 0 means for ever.
[[ $seconds =~ ^[1-9][0-9]*$ ]] || die "Usage: ci/fuzz.sh [SECONDS [TARGET...]]"
choose_targets "${@:2}"
command -v cargo-fuzz >/dev/null || cargo install cargo-fuzz --version ^0.13 --locked --debug
binaries=fuzz/target/$(rustc --print host-tuple)/release

for target in "${targets[@]}"; do
  # Sanitizers need a nightly compiler, and the crate has no unsafe code.
  # Tracing comparisons would halve the speed, and the dictionary has the words that we compare.
  flags=(--sanitizer none --codegen-units 16 -O --no-trace-compares)
  ! needs_suite "$target" || flags+=(--features suite)
  cargo fuzz build "${flags[@]}" "$target"
done

# Ends the target's job, and leaves the others running.
fail() {
  tail -n 100 "$WORK/fuzz-$1.log" >&2
  echo "$1" >>"$WORK/fuzz-failed"
  exit 1
}

fuzz() {
  local log=$WORK/fuzz-$1.log corpus=fuzz/corpus/$1 TIMEFORMAT='CPU %U %S'
  local longest
  longest=$(sed -n 's|^// Longest input: ||p' "fuzz/targets/$1.rs")
  local command=("$binaries/$1" "-max_len=${longest:-8192}" -timeout=20 "-artifact_prefix=fuzz/artifacts/$1/")
  rm -rf "$corpus.least"
  mkdir -p "$corpus" "$corpus.least" "fuzz/artifacts/$1"
  # Seeking shorter inputs would take a quarter of the time, and merging prefers short ones.
  local options=(-max_total_time="$seconds" -dict=fuzz/ard.dict -reduce_inputs=0)
  { time "${command[@]}" "${options[@]}" "$corpus"; } >"$log" 2>&1 || fail "$1"
  awk -v name="$1" '/^Done/ { runs = $2 } /^CPU/ { cpu = $2 + $3 }
    END { printf "%s: %d runs in %.0f CPU seconds, %.0f a second\n", name, runs, cpu, runs / cpu }' "$log"
  "${command[@]}" -merge=1 "$corpus.least" "$corpus" >>"$log" 2>&1 || fail "$1"
  rm -r "$corpus"
  mv "$corpus.least" "$corpus"
}

: >"$WORK/fuzz-failed"
for target in "${targets[@]}"; do
  while (($(jobs -pr | wc -l) >= ${JOBS:-$(nproc)})); do wait -n || true; done
  fuzz "$target" &
done
wait
[[ ! -s $WORK/fuzz-failed ]] || die "Failed: $(xargs <"$WORK/fuzz-failed"). The inputs are in fuzz/artifacts/."
