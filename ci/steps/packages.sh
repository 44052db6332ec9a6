#!/usr/bin/env bash
# Installs the wheel and the npm package with no Rust on the path, and runs `demo` from each. Then
# goes from the wheel through `init` to a red and a green gate on agentic-ard-kit.
# shellcheck source=ci/lib/registries.sh
source "$(dirname "$0")/../lib/registries.sh"
# shellcheck source=ci/lib/release.sh
source ci/lib/release.sh
venv yaml pyyaml==6.0.3

python=$(python313)
port=$(free_port)
home=$WORK/packages
rm -rf "$home"
mkdir -p "$home"/{node,project,gate}
# Only Node.js comes along, in case it lies beside cargo.
for tool in node npm npx; do ln -s "$(command -v $tool)" "$home/node/"; done
IFS=: read -ra folders <<<"$PATH"
without_rust=$home/node
for folder in "${folders[@]}"; do
  [[ -e $folder/cargo || -e $folder/rustc ]] || without_rust+=:$folder
done
PATH=$without_rust
(cd "$DIST" && sha256sum --check --quiet SHA256SUMS)

cd "$home/project"
npm init --yes >/dev/null
npm install --offline --no-audit --no-fund --loglevel error "$DIST"/*.tgz
npx --offline ard-conformance demo >demo.txt || die "The npm package's demo failed. See $PWD/demo.txt"
code=0
npx --offline ard-conformance manifest - <<<'{}' >/dev/null || code=$?
((code == 1)) || die "The npm package gave exit code $code for an invalid manifest."

cd "$home/gate"
started=$SECONDS
"$python" -m venv "$home/venv"
"$home/venv/bin/pip" install --quiet --disable-pip-version-check --no-index "$DIST"/*.whl
PATH=$home/venv/bin:$PATH
ard-conformance fixtures >catalog.json
start="echo \$BASHPID >pid; exec env -u ARD_REGISTRY_TOKEN ${WORK@Q}/registries/bin/ard-registry"
ard-conformance init registry "http://127.0.0.1:$port" --query tide \
  --prepare "$start --catalog catalog.json --domain kit.example --host 127.0.0.1 --port $port" >init.txt

# step NAME: runs that step of the workflow that `init` wrote.
step() {
  local script
  script=$("$WORK/yaml/bin/python" -c '
import sys, yaml
steps = yaml.safe_load(sys.stdin)["jobs"]["conformance"]["steps"]
print(*(step["run"] for step in steps if step.get("name", "").startswith(sys.argv[1])))
' "$1" <.github/workflows/ard.yml)
  ARD_HEADERS='' GITHUB_STEP_SUMMARY=summary.md bash -e -c "$script" >>log.txt 2>&1
}
step Start
trap 'kill "$(<"$home/gate/pid")"' EXIT
code=0
step Judge || code=$?
((code == 1)) || die "The gate exited $code, and should be red. See $PWD/log.txt"
grep -q error.envelope summary.md || die "The job's summary does not name the kit's fault."
bash -c "$(tail -n 1 init.txt)" >>log.txt || true
step Judge || die "The gate is not green with its baseline. See $PWD/log.txt"
took=$((SECONDS - started))

ard-conformance demo >demo.txt || die "The wheel's demo failed. See $PWD/demo.txt"
echo "Both packages ran the demo. From the wheel to a red and then a green gate took $took s."
