#!/usr/bin/env bash
# Follows docs/registry.md as a new user would, with agentic-ard-kit as their registry: red,
# green with a baseline, and red again on a new fault. The config file and commands are the page's.
# shellcheck source=ci/lib/registries.sh
source "$(dirname "$0")/../lib/registries.sh"
need jq

# block LANGUAGE: the code blocks of the section "From red to green".
block() {
  awk -v fence='```'"$1" '
    /^##+ / { wanted = $0 == "## From red to green" }
    /^```/ { inside = wanted && $0 == fence; next }
    inside
  ' docs/registry.md
}
mapfile -t commands < <(block sh)
((${#commands[@]} == 5)) || die "docs/registry.md has other commands than this script expects."
port=$(free_port)
config=$(block toml)

PATH=$(realpath "${CARGO_TARGET_DIR:-target}")/debug:$PATH
rm -rf "$WORK/gate"
mkdir "$WORK/gate"
cd "$WORK/gate"
echo "${config/:9010/:$port}" >ard.toml

# step NUMBER CODE [TEXT]: runs that command, and expects this exit code and text.
step() {
  local command=${commands[$1 - 1]} code=0
  bash -c "$command" >"step-$1.txt" 2>&1 || code=$?
  if ((code != $2)) || ! grep -qF -e "${3:-}" "step-$1.txt"; then
    die "$command: expected exit code $2 and '${3:-}', got $code. See $PWD/step-$1.txt"
  fi
  echo "exit $code: $command"
}

# Nothing here waits for the server: that is the job of `wait` in ard.toml.
ard-conformance fixtures >catalog.json
env -u ARD_REGISTRY_TOKEN "$WORK/registries/bin/ard-registry" --catalog catalog.json \
  --domain kit.example --host 127.0.0.1 --port "$port" >kit.log 2>&1 &
servers+=("$!")

step 1 1 error.envelope
step 2 1
step 3 0

# The kit rereads its catalog for each request, and serves an entry as it finds it.
fault=search.result-identifier-valid
! grep -qF "$fault" ard-baseline.json || die "$fault is not a new fault."
ard-conformance fixtures | jq '.entries[0].identifier = "tide-tables"' >catalog.json
step 4 1 "$fault"
step 5 1 "$fault"
