# shellcheck shell=bash
# Starts other people's registries on loopback, judges them, and stops them when the script ends.
# shellcheck source=ci/lib/tools.sh
source "$(dirname "${BASH_SOURCE[0]}")/tools.sh"

REPORTS=$WORK/reports
mkdir -p "$REPORTS"
need curl
venv registries agentic-ard-kit==0.23.1 hf-discover==1.3.7
cargo build --locked --quiet

servers=()
stop_servers() {
  ((${#servers[@]})) || return 0
  kill "${servers[@]}" 2>/dev/null || true
  wait "${servers[@]}" 2>/dev/null || true
}
trap stop_servers EXIT

# serve NAME COMMAND...: adds --host and --port, waits for an answer, and sets URL.
serve() {
  local log=$REPORTS/$1.log port deadline=$((SECONDS + 60))
  shift
  port=$(free_port)
  "$@" --host 127.0.0.1 --port "$port" >"$log" 2>&1 &
  servers+=("$!")
  URL=http://127.0.0.1:$port
  until curl --silent --noproxy '*' --max-time 2 --output /dev/null "$URL/"; do
    if ! kill -0 "${servers[-1]}" 2>/dev/null || ((SECONDS > deadline)); then
      die "$1 did not start: $(<"$log")"
    fi
    sleep 0.2
  done
}

serve_kit() {
  serve kit env -u ARD_REGISTRY_TOKEN "$WORK/registries/bin/ard-registry" \
    --catalog vectors/fixtures/ard.json --domain kit.example
}

# `challenge` matters: plain `hf-discover serve` calls the live Hugging Face Hub.
serve_hf_discover() {
  serve hf-discover "$WORK/registries/bin/hf-discover" challenge serve
}

# judge NAME [FLAG...]: writes $REPORTS/NAME.* about URL. These registries all break the spec.
judge() {
  local out=$REPORTS/$1 code=0
  rm -f "$out".{json,html,xml}
  "${CARGO_TARGET_DIR:-target}/debug/ard-conformance" registry "$URL" --rng-seed 1 "${@:2}" \
    --json "$out.json" --html "$out.html" --junit "$out.xml" >"$out.txt" || code=$?
  ((code == 1)) || die "$1: expected exit code 1 (not conformant), got $code. See $out.txt"
}
