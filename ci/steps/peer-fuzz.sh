#!/usr/bin/env bash
# Fuzzes two real registries, and checks that it finds the 500s that each is known to have.
#
# A crash counts only if the curl line of a find brings it about again, on a fresh server.
# shellcheck source=ci/lib/fuzzing.sh
source "$(dirname "$0")/../lib/fuzzing.sh"

# expect NAME CAUSE...: each cause is a line of `crashes`.
expect() {
  local name=$1 fuzzed find line status cause found
  shift
  serve_logged "$name"
  fuzz "$name" 1
  fuzzed=$URL

  serve_logged "$name"
  for find in "$REPORTS/$name-fuzz"/*-500-*.yaml; do
    [[ -f $find ]] || die "$name: no 500 was found. See $REPORTS/$name-fuzz.html"
    line=$(sed -n '1s/^# //p' "$find")
    status=$(no_proxy='*' sh <<<"${line//"$fuzzed"/$URL}" | sed -n '/^HTTP.* [2-5].. /p')
    [[ $status == *" 500 "* ]] || die "$name: the curl line of $find got $status"
  done
  # A server may answer before it writes the traceback, but not after it answers the next request.
  curl --silent --noproxy '*' --output /dev/null "$URL/"

  found=$(crashes "$name")
  for cause; do
    grep -qxF "$cause" <<<"$found" || die "$name: no find shows $cause. See $REPORTS/$name-fuzz.html"
  done
  echo "$name: all $# known causes of a 500 were found, and their curl lines repeat them"
}

# In order: a number such as 1e999, and a lone surrogate.
expect kit "OverflowError in _as_int" "UnicodeEncodeError in _send"
expect hf-discover "ValueError in the framework" "UnicodeEncodeError in the framework"
