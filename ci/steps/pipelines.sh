#!/usr/bin/env bash
# Lints every workflow in ci/, then runs the Action and the GitLab job against the reference, in a
# repository laid out as the examples expect and with a release served on loopback.
# shellcheck source=ci/lib/release.sh
source "$(dirname "$0")/../lib/release.sh"
need curl
need openssl
need jq
need shellcheck
venv yaml pyyaml==6.0.3
PATH=$PATH:$WORK/actionlint/bin
if ! command -v actionlint >/dev/null; then
  command -v micromamba >/dev/null || die "Install actionlint or micromamba and run this again."
  micromamba create -qy -p "$WORK/actionlint" --override-channels -c conda-forge actionlint
fi

suite=$PWD
repository=$(mktemp -d)
stop_registry() {
  [[ ! -f $repository/pid ]] || kill "$(<"$repository/pid")" 2>/dev/null || true
  rm -f "$repository/pid"
}
cd "$repository"
version=$("$suite/target/debug/ard-conformance" --version | cut -d ' ' -f 2)
release=forge/owner/suite/releases/download/v$version
mkdir -p "$release"
cp "$DIST"/{*.tar.gz,SHA256SUMS} "$release"
port=$(free_port)
"$(python313)" -m http.server --bind 127.0.0.1 --directory forge "$port" 2>forge.log >&2 &
forge=$!
trap 'stop_registry; kill "$forge"; rm -rf "$repository"' EXIT
platform=$(basename "$release"/*.tar.gz .tar.gz | cut -d - -f 4-)
export no_proxy='*' GITHUB_SERVER_URL=http://127.0.0.1:$port ACTION_REPOSITORY=owner/suite
export RUNNER_OS=Linux RUNNER_ARCH=${platform#*-} RUNNER_TEMP=$repository TMPDIR=$repository
export ARD_REPOSITORY=$GITHUB_SERVER_URL/owner/suite ARD_PLATFORM=$platform
git init --quiet
ln -s "$suite" ard-conformance

# query FILE [JQ_ARGUMENT...]: jq on a YAML file.
query() {
  "$WORK/yaml/bin/python" -c 'import json, sys, yaml; print(json.dumps(yaml.safe_load(sys.stdin)))' <"$1" |
    jq -r "${@:2}"
}

# actionlint reads an Action only through a workflow of the same repository that uses it.
mkdir -p .github/workflows
(cd "$suite" && git grep -lz --untracked '^jobs:' -- 'ci/*.yml' 'ci/*.yaml' | xargs -0 cp -t "$repository/.github/workflows")
"$suite/target/debug/ard-conformance" init site site.example --prepare 'make site' >/dev/null
actionlint
for slip in 's/ baseline:/ basline:/' 's/outputs.record/outputs.recrod/'; do
  sed "$slip" "$suite/ci/examples/github.yml" >.github/workflows/slip.yml
  actionlint >lint.txt && die "actionlint does not check the Action: it let $slip through"
  grep -q 'is not defined' lint.txt || die "$(<lint.txt)"
done

# actionlint does not look into the Action's own step.
action=$suite/ci/action/action.yml
# shellcheck disable=SC2016 # These are GitHub's expressions.
query "$action" -e '.runs.steps[0] as $step
  | ($step.env | del(.ACTION_REPOSITORY)) == (.inputs | with_entries({key: "INPUT_\(.key | ascii_upcase)", value: "${{ inputs.\(.key) }}"}))
    and all(.outputs | to_entries[]; .value.value == "${{ steps.\($step.id).outputs.\(.key) }}")
    and ($step.run | contains("${{") | not)' >/dev/null ||
  die "action.yml has to pass each input through the environment, and each output by its name"

# prepare [FLAG...]: writes the user's files for a reference that is slow to start.
prepare() {
  local address
  address=127.0.0.1:$(free_port)
  stop_registry
  printf '[registry]\nurl = "http://%s"\nwait = 60\n' "$address" >ard.toml
  cat >start-registry <<END
#!/bin/sh
echo \$\$ >pid
sleep 1
exec ard-conformance/target/debug/ard-conformance reference --listen $address $*
END
  chmod +x start-registry
}

# act CODE [VARIABLE=VALUE...]: runs the Action's step with its defaults, and expects this exit code.
act() {
  local defaults code=0
  mapfile -t defaults < <(query "$action" '.inputs | to_entries[] | "INPUT_\(.key | ascii_upcase)=\(.value.default // "")"')
  rm -f outputs summary
  env "${defaults[@]}" "${@:2}" GITHUB_OUTPUT=outputs GITHUB_STEP_SUMMARY=summary \
    GITHUB_ACTION_PATH="$suite/ci/action" bash -eo pipefail -c "$(query "$action" '.runs.steps[0].run')" >log 2>&1 || code=$?
  ((code == $1)) || die "The Action exited $code, not $1: $(<log)"
  has outputs "^exit-code=$1$"
}

# gitlab CODE TEXT: runs the job, and expects this exit code, and TEXT in the JUnit artifact.
gitlab() {
  local job=$suite/ci/examples/gitlab.yml code=0
  rm -rf ard-reports
  ARD_VERSION=$(query "$job" '.[].variables.ARD_VERSION') bash -eo pipefail -c "$(query "$job" '.[].script[]')" >log 2>&1 || code=$?
  ((code == $1)) || die "The GitLab job exited $code, not $1: $(<log)"
  [[ -z $2 ]] || has "$(query "$job" '.[].artifacts.reports.junit')" "$2"
}

has() { grep -q -e "$2" "$1" || die "$1 lacks $2: $(<"$1")"; }

echo '{"format": 1, "failures": []}' >ard-baseline.json
prepare --token hunter2hunter2
ARD_TOKEN=hunter2hunter2 gitlab 0 '<testcase'
prepare --fault score-over-100
ARD_BUILD=ard-conformance ARD_REPOSITORY='' gitlab 1 '<failure'

example=(INPUT_CONFIG=ard.toml INPUT_BASELINE=ard-baseline.json)
act 1 "${example[@]}"
has outputs '^verdict=not-conformant$'
has summary 'score-range'

manifest=(INPUT_COMMAND=manifest "INPUT_TARGET=$suite/vectors/fixtures/ard.json")
sum=$(sha256sum "$release"/*.tar.gz | cut -d ' ' -f 1)
act 0 "${manifest[@]}" "INPUT_VERSION=v$version" "INPUT_CHECKSUM=${sum^^}"
act 0 "${manifest[@]}" INPUT_BUILD=true ACTION_REPOSITORY=
act 2 "${manifest[@]}" ACTION_REPOSITORY=
has log "'repository'"
act 2 "${manifest[@]}" INPUT_VERSION=0.0.1
has log 'cannot download'
act 2 "${manifest[@]}" "INPUT_CHECKSUM=${sum//?/0}"
has log 'the checksum of'
# An archive with a byte more still unpacks, so only its checksum can refuse it.
printf '\0' >>"$(echo "$release"/*.tar.gz)"
act 2 "${manifest[@]}"
has log 'the checksum of'
gitlab 1 ''
has log 'did NOT match'

built=INPUT_BINARY=$suite/target/debug/ard-conformance
prepare --token hunter2hunter2
./start-registry >registry.log 2>&1 &
registry=$!
# shellcheck disable=SC2016 # No shell may expand it.
text='$(touch evaluated) "*'
act 0 "$built" "${example[@]}" "INPUT_HEADERS=Authorization: Bearer hunter2hunter2" \
  "INPUT_ARGS=--query"$'\r\n'"$text"$'\n\n' "INPUT_REPORTS=my reports"
has outputs '^verdict=conformant$'
has outputs '^my reports/record.json$'
[[ $(jq -r '.settings.query[]' "my reports/record.json") == "$text" && ! -e evaluated ]] || die "An input was evaluated."
! grep -rq hunter2 log summary outputs "my reports" || die "A header reached the reports."

stop_registry
wait "$registry" || true
act 3 "$built" INPUT_CONFIG=ard.toml INPUT_WAIT=1
has summary 'cannot connect'
cp -r "$suite/vectors/spec" old
cp -r old new
sed -i 's/MUST NOT/SHOULD NOT/' new/prose.md
mapfile -t check < <(query "$suite/ci/examples/spec.yml" '.jobs[].steps[] | select(.id == "ard").with | to_entries[] | "INPUT_\(.key | ascii_upcase)=\(.value)"')
act 0 "$built" "${check[@]}"
has summary 'MUST NOT → SHOULD NOT'
act 2 "$built" INPUT_CONFIG=absent.toml
has summary 'before it had a verdict'
! grep -q '^verdict' outputs || die "The Action gave the verdict of an earlier run."
echo "The workflows are clean, and the Action and the GitLab job keep each exit code and refuse a wrong checksum."
