# shellcheck shell=bash
# shellcheck source=ci/lib/tools.sh
source "$(dirname "${BASH_SOURCE[0]}")/tools.sh"
need curl
need jq
cargo build --locked --quiet

# blind_findings BUG: judges the registry in ci/blind with that bug, or with none for "", and prints what warns or fails.
blind_findings() {
  local peer url server code=0 record=$WORK/blind.json
  peer=127.0.0.1:$(free_port)
  exec 3< <(exec "$(python313)" -B ci/blind/server.py --peer "http://$peer" ${1:+--bug "$1"})
  server=$!
  read -r url <&3
  "${CARGO_TARGET_DIR:-target}/debug/ard-conformance" registry "$url" --peer-listen "$peer" --rng-seed 1 \
    --seed "curl -sf --noproxy '*' -X PUT --data-binary @\"\$ARD_FIXTURE_PATH\" $url/admin/manifest" \
    --json "$record" >"$WORK/blind.txt" || code=$?
  kill "$server"
  ((code <= 1)) || die "${1:-clean}: exit code $code. See $WORK/blind.txt"
  jq -r '[.results[].findings[] | select(.severity != "note").requirement] | unique | join(" ")' "$record"
}
