#!/usr/bin/env bash
# Builds and tests the library without its default features, and checks that it stays light.
# shellcheck source=ci/lib/tools.sh
source "$(dirname "$0")/../lib/tools.sh"

core=(--locked --no-default-features)
# These tests are short, so optimising would cost more time than it saves.
unoptimised=(--config profile.dev.package.ard-conformance.opt-level=0)

cargo clippy "${core[@]}" --all-targets -- -D warnings
cargo test --quiet "${core[@]}" "${unoptimised[@]}"
ingested=$(cargo run --quiet "${core[@]}" "${unoptimised[@]}" --example ingest -- vectors/fixtures/ard.json)
[[ $ingested == *"from harbour.example"* && $ingested != *refused* ]] ||
  die "The ingest example did not take in the fixtures: $ingested"

crates=$(cargo tree "${core[@]}" --edges normal --prefix none | awk 'NR > 1 { print $1, $2 }' | sort -u)
! grep -E '^(tokio|reqwest|axum|clap) ' <<<"$crates" || die "The core may not depend on these."
echo "The core depends on $(wc -l <<<"$crates") crates, and not on tokio, reqwest, axum or clap."
