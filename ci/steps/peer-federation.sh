#!/usr/bin/env bash
# Judges an agentic-ard-kit registry that federates with a second one and with our stub.
#
# Each failure that we report under federation/ is then shown again with curl alone.
# shellcheck source=ci/lib/registries.sh
source "$(dirname "$0")/../lib/registries.sh"
need jq

kit=(env -u ARD_REGISTRY_TOKEN "$WORK/registries/bin/ard-registry")
# The kit issues a token only while its peers find nothing, so the second holds another topic.
jq -n '{specVersion: "1.0", entries: [{
  identifier: "urn:air:second.example:zoo:quokka", displayName: "Quokka", tags: ["furry"],
  type: "application/mcp-server-card+json", url: "https://second.example/quokka.json"}]}' \
  >"$REPORTS/second-catalog.json"
serve second-kit "${kit[@]}" --catalog "$REPORTS/second-catalog.json" --domain second.example
stub=127.0.0.1:$(free_port)
serve first-kit "${kit[@]}" --catalog vectors/fixtures/ard.json --domain kit.example \
  --upstreams "$URL,http://$stub"

# The kit gives a peer 3 seconds.
judge federated-kit --holds vectors/fixtures/ard.json --peer-listen "$stub" --timeout 10

expect() {
  [[ $2 == "$3" ]] || die "$1: expected '$2', found '$3'. See $REPORTS/federated-kit.html"
}
record() { jq -r "$1" "$REPORTS/federated-kit.json"; }
search() {
  curl --silent --noproxy '*' --max-time 20 --header 'content-type: application/json' \
    --data "$1" "${@:2}" "$URL/search"
}

expect profile federated "$(record .profile)"
expect control pass "$(record '.results[] | select(.id == "federation/peer/auto/control").outcome')"
expect failures "federation.auto-obeys-query paging.token-advances" "$(record '
  [.results[] | select(.id | startswith("federation/")).findings[]
    | select(.severity == "fail").requirement] | unique | join(" ")')"

request='{"query": {"text": "tide"}, "federation": "auto", "pageSize": 2}'
next=$(search "$request" | jq --argjson request "$request" '$request + {pageToken: (.pageToken | strings)}')
[[ $next ]] || die "the kit issued no token"
expect "its own token" 400 "$(search "$next" --output /dev/null --write-out '%{http_code}')"

request='{"query": {"text": "quokka", "filter": {"tags": ["scaly"]}}, "federation": "auto"}'
expect "a merged result outside the filter" furry "$(search "$request" | jq -r '.results[].tags[]')"
echo "federated-kit: the refused token and the dropped filter were reported, and curl shows both"
