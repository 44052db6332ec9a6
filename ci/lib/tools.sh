# shellcheck shell=bash
# Sourced by the scripts in ci/. Moves to the repository's root, and installs tools on demand.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

WORK=$PWD/target/ci
mkdir -p "$WORK"

die() {
  echo "$*" >&2
  exit 1
}

# need COMMAND [PACKAGE]: takes a missing command from Debian, which only root may do.
need() {
  command -v "$1" >/dev/null && return
  ((EUID == 0)) || die "Install ${2:-$1} and run this again."
  apt-get update -qq
  DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${2:-$1}" >/dev/null
}

# Debian's package starts a public server on port 80, unless policy-rc.d forbids it with 101.
need_nginx() {
  local policy=0
  export PATH=$PATH:/usr/sbin
  command -v nginx >/dev/null && return
  policy-rc.d nginx start 2>/dev/null || policy=$?
  ((policy == 101)) || die "Install nginx and run this again: installing it here would start its service."
  need nginx nginx-light
}

# Prints the path of a Python 3.13, which the other implementations need.
python313() {
  local found
  # A pyenv shim can be on PATH and still refuse to run.
  for found in python3.13 "$(pyenv root 2>/dev/null)"/versions/3.13*/bin/python3.13; do
    "$found" -c 'import sys; print(sys.executable)' 2>/dev/null && return
  done
  if [[ ! -x $WORK/python/bin/python3.13 ]]; then
    command -v micromamba >/dev/null || die "Install Python 3.13 or micromamba and run this again."
    micromamba create -qy -p "$WORK/python" --override-channels -c conda-forge python=3.13 >&2 || return
  fi
  echo "$WORK/python/bin/python3.13"
}

free_port() {
  "$(python313)" -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

# venv NAME PACKAGE==VERSION...: makes $WORK/NAME, unless it already holds just these.
venv() {
  local folder=$WORK/$1 python
  shift
  [[ -f $folder/pinned && $(<"$folder/pinned") == "$*" ]] && return
  python=$(python313)
  "$python" -m venv --clear "$folder"
  "$folder/bin/pip" install --quiet --disable-pip-version-check "$@"
  echo "$*" >"$folder/pinned"
}

# Installs ci/node/package.json, and sets NODE_PATH to the result.
node_tools() {
  need npm
  export NODE_PATH=$WORK/node/node_modules
  cmp -s ci/node/package.json "$WORK/node/pinned" && return
  mkdir -p "$WORK/node"
  cp ci/node/package.json "$WORK/node/"
  (cd "$WORK/node" && npm install --no-package-lock --ignore-scripts --no-audit --no-fund --loglevel error)
  cp ci/node/package.json "$WORK/node/pinned"
}
