#!/usr/bin/env bash
# Runs the benchmarks on a release build. schemathesis.sh is left out, since it needs the
# specification's OpenAPI file.
set -euo pipefail
cd "$(dirname "$0")/../.."

for benchmark in adapters latency manifest; do
  bash "harness/benches/$benchmark.sh"
done
