#!/usr/bin/env bash
# Switches on each bug of the registry in ci/blind. Only those in ci/expected/blind.tsv may be missed.
# shellcheck source=ci/lib/blind.sh
source "$(dirname "$0")/../lib/blind.sh"

"$(python313)" -B ci/blind/selftest.py
for bug in $("$(python313)" -B ci/blind/server.py --list-bugs | cut -f1); do
  found=$(blind_findings "$bug")
  echo "$bug: ${found:-MISSED}"
  [[ $found ]] || cut -f1 ci/expected/blind.tsv | grep -qx -- "$bug" || die "$bug is missed, and not listed"
done
