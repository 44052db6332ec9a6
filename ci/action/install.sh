#!/usr/bin/env bash
# Downloads or builds the binary for the Action, and prints its path.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)

die() {
  echo "error: $*" >&2
  exit 2
}

if [[ $INPUT_BUILD == true ]]; then
  # A release build would take longer to make than it could save.
  (cd "$root" && cargo build --locked --quiet --target-dir target)
  echo "$root/target/debug/ard-conformance"
  exit
fi

repository=${INPUT_REPOSITORY:-$ACTION_REPOSITORY}
version=${INPUT_VERSION:-$(sed -n 's/^version = "\(.*\)"$/\1/p' "$root/Cargo.toml")}
version=${version#v}
[[ $repository =~ ^[[:alnum:]_.-]+/[[:alnum:]_.-]+$ ]] ||
  die "set the input 'repository' to the OWNER/NAME that has the releases, or 'build' to true"
[[ $version =~ ^[0-9][[:alnum:].+-]*$ ]] || die "the input 'version' has to be one such as 0.1.0"
platform=$(tr '[:upper:]' '[:lower:]' <<<"$RUNNER_OS-$RUNNER_ARCH")
archive=ard-conformance-$version-$platform.tar.gz
release=$GITHUB_SERVER_URL/$repository/releases/download/v$version

download() { curl --fail --silent --show-error --location --retry 3 "$release/$1" || die "cannot download $release/$1"; }

cd "$(mktemp -d "$RUNNER_TEMP/ard-conformance.XXXXXX")"
download "$archive" >release.tar.gz
wanted=${INPUT_CHECKSUM:-$(download SHA256SUMS | awk -v name="$archive" '$2 == name { print $1 }')}
wanted=$(tr '[:upper:]' '[:lower:]' <<<"$wanted")
found=$(openssl dgst -sha256 -r release.tar.gz)
[[ ${found%% *} == "${wanted#sha256:}" ]] ||
  die "the checksum of $archive is ${found%% *}, and should be ${wanted:-listed in SHA256SUMS}"
tar -xzf release.tar.gz
echo "$PWD/ard-conformance"
