#!/usr/bin/env bash
# A registry that was written from the spec alone, in another language, draws no warning.
# shellcheck source=ci/lib/blind.sh
source "$(dirname "$0")/../lib/blind.sh"

found=$(blind_findings "")
[[ -z $found ]] || die "The registry without a bug is blamed for: $found"
echo "The registry in ci/blind passes a seeded and federated run."
