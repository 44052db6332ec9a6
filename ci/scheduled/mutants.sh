#!/usr/bin/env bash
# Runs the suite against every mutant of the standard set.
# shellcheck source=ci/lib/mutants.sh
source "$(dirname "$0")/../lib/mutants.sh"

run_mutants mutants --rng-seed 0
((code == 0)) || die "Too few mutants were reported."
