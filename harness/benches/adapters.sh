#!/usr/bin/env bash
# Times the manifest vectors through a long-lived adapter and through --exit-code, with our binary
# on both ends. It builds for release, unless ARD_BINARY names the binary to use.
set -euo pipefail
# The clock and awk must agree on the decimal point.
export LC_ALL=C

if [[ -z ${ARD_BINARY:-} ]]; then
  cd "$(dirname "$0")/../.."
  cargo build --locked --release --quiet
  ARD_BINARY=${CARGO_TARGET_DIR:-target}/release/ard-conformance
fi

# median ARGUMENT...: the median of three runs of `parser`, in microseconds. Each must pass.
median() {
  local start output times=()
  for _ in 1 2 3; do
    start=${EPOCHREALTIME/./}
    if ! output=$("$ARD_BINARY" parser --only manifest "$@"); then
      printf '%s\nThis run did not pass: parser %s\n' "$output" "$*" >&2
      return 1
    fi
    times+=($((${EPOCHREALTIME/./} - start)))
  done
  tail -n 1 <<<"$output" >&2
  printf '%s\n' "${times[@]}" | sort -n | sed -n 2p
}

adapter=$(median -- "$ARD_BINARY" adapter)
exit_code=$(median --exit-code -- "$ARD_BINARY" manifest '{}')
awk -v adapter="$adapter" -v exit_code="$exit_code" 'BEGIN {
  printf "long-lived adapter %9.1f ms\n", adapter / 1000
  printf "--exit-code        %9.1f ms\n", exit_code / 1000
  printf "ratio              %9.1f\n", exit_code / adapter
}'
