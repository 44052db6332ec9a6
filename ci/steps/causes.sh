#!/usr/bin/env bash
# Runs the whole suite on each planted fault, and holds that the report leads with it.
set -euo pipefail
cd "$(dirname "$(realpath "$0")")/../.."

cargo test --locked --quiet --test cli -- --ignored --nocapture every_fault_is_the_first_item
