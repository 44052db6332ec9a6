#!/usr/bin/env bash
# tinyproxy carries an HTTPS run, and bearer tokens that last three seconds carry another.
# shellcheck source=ci/lib/stack.sh
source "$(dirname "$0")/../lib/stack.sh"
# Unlike the package tinyproxy, this one has no service.
need tinyproxy tinyproxy-bin

# start_proxy HOST:PORT: sets proxy. By default tinyproxy listens on every address, for anyone, and connects anywhere.
start_proxy() {
  local port tries=0
  port=$(free_port)
  proxy=http://127.0.0.1:$port
  printf '%s\n' '^127\.0\.0\.1$' >"$folder/hosts"
  cat >"$folder/tinyproxy.conf" <<CONF
Listen 127.0.0.1
Port $port
Allow 127.0.0.1
# A loopback address of its own tells the proxy's connections apart in nginx's log.
Bind 127.0.0.2
ConnectPort ${1#*:}
Filter "$folder/hosts"
FilterDefaultDeny Yes
MaxClients 32
Timeout 60
LogLevel Info
CONF
  tinyproxy -d -c "$folder/tinyproxy.conf" >"$folder/tinyproxy.log" 2>&1 &
  started+=($!)
  until grep -qs 'Accepting connections' "$folder/tinyproxy.log"; do
    ((++tries < 200)) || die "tinyproxy did not start. See $folder/tinyproxy.log"
    sleep 0.1
  done
}

through_proxy() {
  local target
  start_stack "$WORK/proxy/tunnel" --calm
  target=$(cut -d/ -f3 <<<"$url")
  start_proxy "$target"
  judge 0 --rng-seed 1 "${REQUIRED[@]}" --proxy "$proxy"
  grep -qF "CONNECT $target " "$folder/tinyproxy.log" || die "No tunnel was asked for. See $folder/tinyproxy.log"
  awk '$5 != "127.0.0.2" { exit 1 }' "$folder/access.log" ||
    die "A request went round the proxy. See $folder/access.log"
}

with_tokens() {
  local format reports=() found=0
  start_stack "$WORK/proxy/tokens" --calm --bearer-life 3
  for format in junit html markdown sarif; do reports+=("--$format" "$folder/report.$format"); done
  # At this rate the run outlives several tokens, however fast the machine is.
  judge 0 --rng-seed 2 "${REQUIRED[@]}" "${reports[@]}" --verbose --rate 120 --header-command \
    "$ADMIN_CURL -X POST $admin/token | jq -r .access_token | tee -a ${folder@Q}/issued | sed 's/^/Authorization: Bearer /'"
  (($(sort -u "$folder/issued" | wc -l) >= 3)) || die "Fewer than three tokens were issued. See $folder/issued"
  grep -lFf "$folder/issued" "$folder"/report.{txt,json,junit,html,markdown,sarif} || found=$?
  ((found == 1)) || die "A report in $folder holds a token, or is missing."
}

(through_proxy)
(with_tokens)
echo "A run passes through tinyproxy, and another on $(wc -l <"$WORK/proxy/tokens/issued") tokens that reach no report."
