#!/usr/bin/env bash
# Usage: ci/fuzz-coverage.sh [TARGET...]. Replays each corpus, and prints the share of lines that it
# reaches in the code named on the target's first line. Each listing goes to fuzz/coverage/.
#
# It needs llvm-profdata and llvm-cov of the compiler's LLVM, from PATH or else from conda-forge.
# shellcheck source=ci/lib/fuzz.sh
source "$(dirname "$0")/lib/fuzz.sh"
need jq
choose_targets "$@"

PATH=$WORK/llvm/bin:$PATH
llvm=$(rustc -vV | sed -n 's/^LLVM version: \([0-9]*\).*/\1/p')
if ! llvm-cov --version 2>/dev/null | grep -q "version $llvm\."; then
  command -v micromamba >/dev/null || die "Install LLVM $llvm or micromamba and run this again."
  micromamba create -qy -p "$WORK/llvm" --override-channels -c conda-forge "llvm-tools=$llvm"
fi
out=$PWD/fuzz/coverage
LLVM_PROFILE_FILE=$out/build.profraw RUSTFLAGS="--cfg fuzzing -Cinstrument-coverage" \
  cargo build --quiet --locked --manifest-path fuzz/Cargo.toml --features suite --target-dir "$out/target"

for target in "${targets[@]}"; do
  read -ra sources < <(sed -n 's|^// Covers: ||p' "fuzz/targets/$target.rs") || continue
  binary=$out/target/debug/$target
  rm -f "$out"/*.profraw
  find "fuzz/corpus/$target" -type f -print0 |
    LLVM_PROFILE_FILE=$out/%p.profraw xargs -0 "$binary" 2>"$out/$target.log"
  llvm-profdata merge --sparse --output "$out/$target.profdata" "$out"/*.profraw
  inputs=("$binary" --instr-profile "$out/$target.profdata" "${sources[@]/#/harness/}")
  llvm-cov show --show-instantiations=false "${inputs[@]}" >"$out/$target.txt"
  llvm-cov export --summary-only "${inputs[@]}" |
    jq -r --arg name "$target" '.data[0].totals.lines | "\($name): \(.covered) of \(.count) lines, \(.percent | floor)%"'
done
