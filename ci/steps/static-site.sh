#!/usr/bin/env bash
# Runs `publisher --root` on what MkDocs builds: as it is by default, whole, and with a file deleted.
# shellcheck source=ci/lib/tools.sh
source "$(dirname "$0")/../lib/tools.sh"

ARD=$(realpath "${CARGO_TARGET_DIR:-target}")/debug/ard-conformance
venv mkdocs mkdocs==1.6.1
cargo build --locked --quiet

rm -rf "$WORK/static-site"
mkdir -p "$WORK/static-site/docs/.well-known"
cd "$WORK/static-site"
echo '# Tides' >docs/index.md
echo '{"openapi": "3.1.0", "info": {"title": "Tides", "version": "1"}, "paths": {}}' >docs/openapi.json
cat >docs/.well-known/ard.json <<'JSON'
{"entries": [
  {"identifier": "urn:air:site.example:api", "displayName": "API", "type": "application/vnd.oai.openapi+json",
   "url": "https://site.example/openapi.json", "representativeQueries": ["high tide", "low tide"]},
  {"identifier": "urn:air:site.example:guide", "displayName": "Guide", "type": "text/html",
   "url": "https://site.example/", "representativeQueries": ["how to read tides", "tide guide"]}
]}
JSON

# expect EXIT-CODE TEXT: builds the site, and judges the result.
expect() {
  local code=0
  "$WORK/mkdocs/bin/mkdocs" build --quiet
  "$ARD" publisher site.example --root site --strict >report.txt || code=$?
  if ((code != $1)) || ! grep -qF -e "$2" report.txt; then
    die "Expected exit code $1 and '$2', got $code. See $PWD/report.txt"
  fi
}

# MkDocs leaves out a folder whose name begins with a dot, unless it is told otherwise.
printf 'site_name: Tides\nsite_url: https://site.example/\n' >mkdocs.yml
expect 1 discovery.some-source
printf 'exclude_docs: |\n  !.well-known\n' >>mkdocs.yml
expect 0 CONFORMANT
rm docs/openapi.json
expect 1 urn:air:site.example:api
echo "A site built by MkDocs passes, and is told of a dropped manifest and a deleted file."
