# shellcheck shell=bash
# Starts the registry in ci/stack and judges it. ARD names a binary to use in place of a new build.
# shellcheck source=ci/lib/tools.sh
source "$(dirname "${BASH_SOURCE[0]}")/tools.sh"
need_nginx
need curl
need jq
need openssl
if [[ -z ${ARD:-} ]]; then
  cargo build --locked --quiet
  ARD=${CARGO_TARGET_DIR:-target}/debug/ard-conformance
fi
PYTHON=$(python313)
DOMAIN=corp.example
ADMIN_CURL="curl --silent --show-error --fail --noproxy '*'"
REQUIRED=()
for feature in search paging filter-{type,tags,capabilities,version,publisher} explore list; do
  REQUIRED+=(--require "$feature")
done

started=()
stop_started() {
  kill "${started[@]}" 2>/dev/null || true
  wait "${started[@]}" 2>/dev/null || true
}

# start_stack FOLDER [FLAG...]: sets folder, url and admin. Call it in a subshell, with which the stack ends.
start_stack() {
  folder=${1:?}
  shift
  rm -rf "$folder"
  exec 3< <(exec "$PYTHON" -B -m ci.stack "$folder" --domain "$DOMAIN" "$@")
  started+=($!)
  trap stop_started EXIT
  read -r url admin <&3 || die "The stack in $folder did not start."
}

# judge EXIT-CODE [FLAG...]: makes a seeded run, which has to end with that code and to clean up.
judge() {
  local expected=$1 code=0 send="$ADMIN_CURL $admin/manifest --data-binary @\"\$ARD_FIXTURE_PATH\""
  shift
  "$ARD" registry "$url" --ca-cert "$folder/ca.pem" \
    --client-cert "$folder/client.pem" --client-key "$folder/client.key" --domain "$DOMAIN" \
    --seed "$send -X PUT -o ${folder@Q}/seeded" --unseed "$send -X DELETE -o ${folder@Q}/unseeded" \
    --json "$folder/report.json" "$@" >"$folder/report.txt" 2>&1 || code=$?
  ((code == expected)) || die "Exit code $code, not $expected. See $folder/report.txt"
  jq --exit-status '.changed > 0 and .refused == 0' "$folder/seeded" >/dev/null ||
    die "Not every fixture is under $DOMAIN. See $folder/seeded"
  cmp -s "$folder/seeded" "$folder/unseeded" || die "The fixtures were not removed. See $folder/report.txt"
}
