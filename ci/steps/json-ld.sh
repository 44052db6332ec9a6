#!/usr/bin/env bash
# Holds the term vectors against PyLD. Our own expansion passes the same vectors in `cargo test`,
# so where a vector gives an IRI, neither processor can give another. The baseline lists the
# exceptions, where ARD's prose departs from JSON-LD. They only warn, so the run is strict.
# shellcheck source=ci/lib/tools.sh
source "$(dirname "$0")/../lib/tools.sh"

venv pyld PyLD==3.3.0
cargo run --locked --quiet -- parser --strict --baseline ci/expected/pyld.json \
  -- "$WORK/pyld/bin/python" harness/examples/adapters/pyld_terms.py
