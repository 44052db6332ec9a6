#!/usr/bin/env bash
# Usage: ci/fuzz.sh [SECONDS [TARGET...]]. Runs each coverage-guided target, by default for 5 seconds.
# shellcheck source=ci/lib/tools.sh
source "$(dirname "$0")/lib/tools.sh"

seconds=${1:-5}
# To libFuzzer, 0 means for ever.
[[ $seconds =~ ^[1-9][0-9]*$ ]] || die "Usage: ci/fuzz.sh [SECONDS [TARGET...]]"
targets=("${@:2}")

need c++ g++
command -v cargo-fuzz >/dev/null || cargo install cargo-fuzz --version ^0.13 --locked --debug

mapfile -t known < <(cargo fuzz list)
((${#targets[@]})) || targets=("${known[@]}")
for target in "${targets[@]}"; do
  [[ " ${known[*]} " == *" $target "* ]] || die "There is no target $target. Choose from: ${known[*]}"
done

# Sanitizers need a nightly compiler, and the crate has no unsafe code.
build=(--sanitizer none --codegen-units 16)
cargo fuzz build "${build[@]}"

failed=()
for target in "${targets[@]}"; do
  log=$WORK/fuzz-$target.log
  if cargo fuzz run "${build[@]}" "$target" -- -max_total_time="$seconds" \
    -dict=fuzz/ard.dict -max_len=8192 -timeout=20 >"$log" 2>&1; then
    echo "$target: $(grep '^Done' "$log")"
  else
    tail -n 100 "$log" >&2
    failed+=("$target")
  fi
done
((${#failed[@]} == 0)) || die "Failed: ${failed[*]}. The inputs are in fuzz/artifacts/."
