# shellcheck shell=bash
# Makes the files of a release for this platform, in $DIST. They hold the debug build, which is at hand.
# shellcheck source=ci/lib/tools.sh
source "$(dirname "${BASH_SOURCE[0]}")/tools.sh"
need unzip
need npm
venv maturin maturin==1.17.3
cargo build --locked --quiet

DIST=$WORK/dist
built=$(sha256sum "${CARGO_TARGET_DIR:-target}/debug/ard-conformance" pyproject.toml ci/release/pack.sh ci/release/npm/*)
if [[ ! -f $WORK/dist.made || $(<"$WORK/dist.made") != "$built" ]]; then
  rm -rf "$DIST"
  "$WORK/maturin/bin/maturin" build --quiet --locked --profile dev --compatibility linux --out "$DIST"
  ci/release/pack.sh "$DIST"
  echo "$built" >"$WORK/dist.made"
fi
