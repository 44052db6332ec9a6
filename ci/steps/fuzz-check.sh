#!/usr/bin/env bash
# Checks that the targets in fuzz/ compile. ci/fuzz.sh builds and runs them.
# shellcheck source=ci/lib/tools.sh
source "$(dirname "$0")/../lib/tools.sh"

cargo fmt --check --manifest-path fuzz/Cargo.toml
# Nothing is linked, so naming any library spares the C++ build of libFuzzer.
CUSTOM_LIBFUZZER_PATH=$PWD/fuzz/Cargo.toml RUSTFLAGS="--cfg fuzzing" \
  cargo check --quiet --locked --features suite --manifest-path fuzz/Cargo.toml
