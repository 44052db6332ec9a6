#!/usr/bin/env bash
# Usage: ci/release/pack.sh FOLDER. From the wheels in FOLDER, makes an archive for each platform,
# one npm package for all, and SHA256SUMS. Every form of a release thus holds the same binaries.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
cd "${1:?Usage: ci/release/pack.sh FOLDER}"
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cp -r "$root/ci/release/npm" "$stage/"
cp "$root"/{LICENSE,README.md} "$stage/npm/"
version=$(sed -n 's/^version = "\(.*\)"$/\1/p' "$root/Cargo.toml")

for wheel in *.whl; do
  case $wheel in
    *linux*x86_64.whl) platform=linux-x64 ;;
    *linux*aarch64.whl) platform=linux-arm64 ;;
    *macosx*x86_64.whl) platform=macos-x64 ;;
    *macosx*arm64.whl) platform=macos-arm64 ;;
    *win_amd64.whl) platform=windows-x64 ;;
    *) echo "$wheel is no wheel for a platform that we know." >&2 && exit 1 ;;
  esac
  folder=$stage/npm/$platform
  unzip -qj "$wheel" '*.data/scripts/*' -d "$folder"
  chmod +x "$folder"/*
  tar -czf "ard-conformance-$version-$platform.tar.gz" --owner 0 --group 0 \
    -C "$root" LICENSE -C "$folder" "$(ls "$folder")"
done

(
  cd "$stage/npm"
  npm pkg set "version=$version"
  # npm's provenance has to name the repository from which the package is published.
  [[ -z ${GITHUB_REPOSITORY:-} ]] || npm pkg set "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
)
npm pack --loglevel error "$stage/npm" >/dev/null
sha256sum -- *.tar.gz *.tgz *.whl >SHA256SUMS
