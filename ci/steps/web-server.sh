#!/usr/bin/env bash
# Runs `publisher` on the fixtures behind nginx, which answers every unknown path with an app's page.
# shellcheck source=ci/lib/tools.sh
source "$(dirname "$0")/../lib/tools.sh"

ARD=${CARGO_TARGET_DIR:-target}/debug/ard-conformance
export no_proxy='*'
need_nginx
need curl
need jq
cargo build --locked --quiet

prefix=$WORK/web-server
port=$(free_port)
origin=http://127.0.0.1:$port
rm -rf "$prefix"
mkdir -p "$prefix/site/.well-known"
cp vectors/fixtures/ard.json "$prefix/site/.well-known/"
echo '<!doctype html><title>App</title><div id="app"></div>' >"$prefix/site/index.html"
cat >"$prefix/nginx.conf" <<CONF
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
  access_log access.log;
  $(printf '%s_temp_path temp; ' client_body fastcgi proxy scgi uwsgi)
  types { text/html html; application/json json; }
  gzip on;
  gzip_types application/json;
  server {
    listen 127.0.0.1:$port;
    root site;
    location / { try_files \$uri /index.html; }
  }
}
CONF
nginx -p "$prefix" -c nginx.conf -e error.log &
server=$!
trap 'kill "$server" 2>/dev/null && wait "$server"' EXIT
curl --silent --fail --retry 20 --retry-connrefused --retry-delay 1 --output /dev/null "$origin/" ||
  die "nginx did not start. See $prefix/error.log"

# expect NAME 'EXIT-CODE ENTRIES FAILED-REQUIREMENTS'
expect() {
  local out=$prefix/$1 code=0 got
  "$ARD" publisher "$origin" --json "$out.json" >"$out.txt" || code=$?
  got=$(jq --raw-output '[[.sources[]?.identifiers[]?] | unique | length]
    + ([.results[].findings[] | select(.severity == "fail").requirement] | unique) | join(" ")' "$out.json")
  [[ "$code $got" == "$2" ]] || die "$1: expected '$2', got '$code $got'. See $out.txt"
}

expect published "0 135"
rm "$prefix/site/.well-known/ard.json"
[[ $(curl --silent --fail "$origin/.well-known/ard.json") == '<!doctype html>'* ]] ||
  die "nginx does not fall back to the app's page."
expect fallback "1 0 discovery.some-source"
echo "Behind nginx, publisher finds the fixtures, and takes the fallback page for no manifest."
