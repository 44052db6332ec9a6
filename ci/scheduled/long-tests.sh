#!/usr/bin/env bash
# The tests that `cargo test` ignores: more seeds and more editions of what it runs.
set -euo pipefail
cd "$(dirname "$0")/../.."

cargo test --locked --test cli -- --ignored --nocapture --skip every_fault_is_the_first_item
