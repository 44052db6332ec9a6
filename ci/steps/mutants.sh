#!/usr/bin/env bash
# Runs the suite against a sample of the mutants. It is too small to be held to a percentage.
# shellcheck source=ci/lib/mutants.sh
source "$(dirname "$0")/../lib/mutants.sh"

run_mutants mutants-sample --sample 20 --rng-seed 0
