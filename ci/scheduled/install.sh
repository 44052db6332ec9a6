#!/usr/bin/env bash
# Installs from a git URL and from the `cargo package` archive, and runs each binary's demo
# outside the checkout.
# shellcheck source=ci/lib/tools.sh
source "$(dirname "$0")/../lib/tools.sh"
need jq
cargo build --locked --quiet

target=$(realpath "${CARGO_TARGET_DIR:-target}")
build=$target/install
outside=$(mktemp -d)
trap 'rm -rf "$build" "$outside"' EXIT

# Hard links spare building the dependencies again, and the checkout's own binary is left alone.
rm -rf "$build"
mkdir -p "$build/debug"
cp -al "$target"/debug/{build,deps} "$build/debug"
cp -a "$target/debug/.fingerprint" "$build/debug"

# install_as NAME SOURCE...: installs to $outside/NAME.
install_as() {
  # Cargo would take the checkout's build for the archive's, and so miss a file that was left out.
  rm -rf "$build"/debug/{.fingerprint,build,deps}/{,lib}ard[-_]conformance-*
  CARGO_INCREMENTAL=0 cargo install --quiet --locked --debug --target-dir "$build" --root "$outside/$1" "${@:2}"
}

# digest BINARY: runs the demo in an empty folder, and prints its suite digest.
digest() {
  local folder
  folder=$(mktemp -d "$outside/run.XXXXXX")
  (cd "$folder" && "$1" demo >/dev/null) || die "$1: the demo failed"
  [[ -s $folder/ard-reports/demo.html ]] || die "$1: the demo wrote no report"
  jq -er '.tool.suiteDigest' "$folder/ard-reports/demo.json"
}

# A repository of the files as they stand, since the checkout may be shallow or have edits.
repository=$build/ard-conformance.git
git init --quiet --bare "$repository"
snapshot=(git --git-dir "$repository" --work-tree . -c user.name=ci -c user.email=ci@install.test)
"${snapshot[@]}" add --all
"${snapshot[@]}" commit --quiet --no-gpg-sign --no-verify --message Snapshot
install_as git --git "file://$repository" ard-conformance

cargo package --quiet --locked --no-verify --allow-dirty --target-dir "$build"
archive=("$build"/package/ard-conformance-*.crate)
size=$(wc -c <"${archive[0]}")
((size < 10000000)) || die "The archive has $size bytes, and the limit is 10 MB"
mkdir "$outside/source"
tar -xzf "${archive[0]}" -C "$outside/source" --strip-components 1
install_as archive --path "$outside/source"
rm -rf "$outside/source"

expected=$(digest "$target/debug/ard-conformance")
for way in git archive; do
  found=$(digest "$outside/$way/bin/ard-conformance")
  [[ $found == "$expected" ]] || die "$way: the suite digest is $found, and the checkout's is $expected"
done
echo "Both installs ran the demo with the checkout's suite. The archive has $size bytes"
