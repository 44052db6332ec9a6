#!/usr/bin/env bash
# Holds --sign and verify against OpenSSL's keys and signatures, and Python's RFC 8785.
# shellcheck source=ci/lib/tools.sh
source "$(dirname "$0")/../lib/tools.sh"

need jq
need openssl
venv audit rfc8785==0.1.4
cargo build --locked --quiet
ARD=$(realpath "${CARGO_TARGET_DIR:-target}/debug/ard-conformance")
rm -rf "$WORK/signing"
mkdir "$WORK/signing"
cd "$WORK/signing"

canonical() {
  jq 'del(.signature)' "$1" | "$WORK/audit/bin/python" -c \
    'import json, sys, rfc8785; rfc8785.dump(json.load(sys.stdin.buffer), sys.stdout.buffer)'
}

openssl genpkey -algorithm ed25519 -out key.pem
openssl pkey -in key.pem -pubout -out public.pem
echo '{"entries": [{"identifier": "é\u2028\u007f\u0001😀"}]}' >ard.json
"$ARD" manifest ard.json --json run.json --sign key.pem >/dev/null || (($? == 1))

# Members on whose order or spelling a careless canonical form goes wrong.
jq 'del(.signature) | .later = {"\ufb33": 1e21, "😀": 0.000001, "a": 1e-7}' run.json >odd.json
openssl pkey -in key.pem -aes256 -passout pass:throwaway -out locked.pem
"$ARD" report odd.json --json stored.json --sign <(openssl pkey -in locked.pem -passin pass:throwaway) \
  --attestation attestation.json --attestation-uri https://registry.example/stored.json >/dev/null
[[ $(jq -r .digest attestation.json) == sha256:$(openssl dgst -sha256 -r stored.json | cut -d' ' -f1) ]] ||
  die "The attestation's digest is not that of the record's file."

for record in run.json stored.json; do
  canonical "$record" >signed.bin
  jq -r .signature.value "$record" | openssl base64 -d -A >signature.bin
  openssl pkeyutl -verify -pubin -inkey public.pem -rawin -in signed.bin -sigfile signature.bin
done

openssl genpkey -algorithm ed25519 -out other.pem
openssl pkey -in other.pem -pubout -out other-public.pem
value=$(openssl pkeyutl -sign -inkey other.pem -rawin -in signed.bin | openssl base64 -A)
jq --arg value "$value" --arg key "$(sed -n 2p other-public.pem)" \
  '.signature = {algorithm: "Ed25519", $key, $value}' stored.json >theirs.json
"$ARD" verify theirs.json --key other-public.pem

# refused CAUSE KEY
refused() {
  local said
  said=$("$ARD" report run.json --json never.json --sign "$2" 2>&1) && die "$2 was accepted."
  [[ $said == *"$1"* ]] || die "$2: $said"
}
refused "it is encrypted" locked.pem
refused "a public key" public.pem
for algorithm in ed448 x25519 rsa; do
  openssl genpkey -quiet -algorithm "$algorithm" -out "$algorithm.pem"
  refused "not an Ed25519 key" "$algorithm.pem"
done
echo "OpenSSL accepts our signatures, and we accept its."
