#!/usr/bin/env bash
# Runs the suite against 500 mutants of the standard set.
# shellcheck source=ci/lib/mutants.sh
source "$(dirname "$0")/../lib/mutants.sh"

run_mutants mutants --sample 500 --rng-seed 0
((code == 0)) || die "Too few mutants were reported."
