#!/usr/bin/env bash
# Times a black-box run of the reference with 50 ms added to each answer, as it comes and with
# --concurrency 1. It fails past 400 requests or a quarter of the time. It builds for release,
# unless ARD_BINARY names the binary to use.
set -euo pipefail
# The clock and awk must agree on the decimal point.
export LC_ALL=C

here=$(cd "$(dirname "$0")" && pwd)
if [[ -z ${ARD_BINARY:-} ]]; then
  cd "$here/../.."
  cargo build --locked --release --quiet
  ARD_BINARY=${CARGO_TARGET_DIR:-target}/release/ard-conformance
fi

work=$(mktemp -d)
servers=()
trap 'kill "${servers[@]}"; rm -r "$work"' EXIT

# serve COMMAND...: sets url to the first line that it prints.
serve() {
  local pipe=$work/${#servers[@]}
  mkfifo "$pipe"
  "$@" >"$pipe" &
  servers+=("$!")
  read -r url <"$pipe"
  url=${url%/}
}

# median FLAG...: the median of three runs, in microseconds. Each must pass.
median() {
  local start times=()
  for _ in 1 2 3; do
    start=${EPOCHREALTIME/./}
    if ! "$ARD_BINARY" registry "$url" --rng-seed 1 --json "$work/record.json" "$@" >"$work/log"; then
      cat "$work/log" >&2
      return 1
    fi
    times+=($((${EPOCHREALTIME/./} - start)))
  done
  printf '%s\n' "${times[@]}" | sort -n | sed -n 2p
}

serve "$ARD_BINARY" reference --listen 127.0.0.1:0
serve python3 "$here/latency.py" "${url##*:}" 50
in_turn=$(median --concurrency 1)
default=$(median)
requests=$(jq '.exchanges | length' "$work/record.json")
awk -v requests="$requests" -v usual="$default" -v in_turn="$in_turn" 'BEGIN {
  printf "requests        %6d\n", requests
  printf "default         %6.2f s\n", usual / 1e6
  printf "--concurrency 1 %6.2f s\n", in_turn / 1e6
  printf "share           %6.2f\n", usual / in_turn
  exit !(requests <= 400 && usual * 4 <= in_turn)
}'
