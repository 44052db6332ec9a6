#!/usr/bin/env bash
# Runs what takes too long for every commit: each script in ci/scheduled/, then a short run of each
# coverage-guided fuzz target.
set -euo pipefail
cd "$(dirname "$0")/.."
source ci/lib/run.sh

run_steps ci/scheduled/*.sh ci/fuzz.sh
