#!/usr/bin/env bash
# All that the GitHub Action does. Its inputs arrive as INPUT_* variables and are never evaluated.
set -euo pipefail

reports=${INPUT_REPORTS:-ard-reports}
record=$reports/record.json
summary=$reports/summary.md
# An earlier step's reports must not pass for this one's.
rm -f -- "$record" "$summary" "$reports/junit.xml" "$reports/report.html"

read -ra args <<<"$INPUT_COMMAND"
args+=("--json=$record" "--markdown=$summary" "--junit=$reports/junit.xml" "--html=$reports/report.html")
[[ -z $INPUT_CONFIG ]] || args+=("--config=$INPUT_CONFIG")
[[ -z $INPUT_BASELINE ]] || args+=("--baseline=$INPUT_BASELINE")
[[ -z $INPUT_WAIT ]] || args+=("--wait=$INPUT_WAIT")
[[ -z $INPUT_TARGET ]] || args+=("$INPUT_TARGET")
while IFS= read -r line; do
  [[ -z $line ]] || args+=("$line")
done <<<"${INPUT_ARGS//$'\r'/}"
[[ -z $INPUT_HEADERS ]] || export ARD_HEADERS=${ARD_HEADERS:-}$'\n'$INPUT_HEADERS

# The output quotes the target, whose text the runner must not take for workflow commands.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$token"
code=0
binary=${INPUT_BINARY:-$(bash "$(dirname "$0")/install.sh")} || code=2
((code)) || "$binary" "${args[@]}" 2>&1 || code=$?
echo "::$token::"

if [[ -f $summary ]]; then
  cat -- "$summary"
else
  echo "ard-conformance ended with exit code $code before it had a verdict. The step's log says why."
fi >>"$GITHUB_STEP_SUMMARY"

{
  echo "exit-code=$code"
  if [[ -f $record ]]; then
    sed -n 's/^  "verdict": "\(.*\)",$/verdict=\1/p' <"$record"
    printf 'record<<%s\n%s\n%s\n' "$token" "$record" "$token"
  fi
} >>"$GITHUB_OUTPUT"
exit "$code"
