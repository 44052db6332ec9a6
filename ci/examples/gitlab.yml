# Gates a registry on GitLab CI. Copy it into .gitlab-ci.yml in your repository, which has the
# ard.toml of docs/registry.md, and set these variables:
#
#   ARD_REPOSITORY  The URL of this suite's repository, which has the releases.
#   ARD_CHECKSUM    Optional: the archive's SHA-256, in place of the one that the release lists.
#   ARD_BUILD       Optional: a checkout to build instead. That needs an image with Rust.
#   ARD_TOKEN       Optional, masked: a bearer token. A whole header has a space, so it cannot be masked.
ard-conformance:
  stage: test
  image: buildpack-deps:stable-curl
  variables:
    ARD_VERSION: 0.1.0
    ARD_PLATFORM: linux-x64
  script:
    - |
      bin=$(mktemp -d)
      if [ -n "$ARD_BUILD" ]; then
        (cd "$ARD_BUILD" && cargo build --locked --target-dir target && cp target/debug/ard-conformance "$bin")
      else
        archive=ard-conformance-$ARD_VERSION-$ARD_PLATFORM.tar.gz
        release=${ARD_REPOSITORY:?set it to the URL of the repository}/releases/download/v$ARD_VERSION
        curl -fsSL --retry 3 -o "$bin/$archive" "$release/$archive"
        sum=${ARD_CHECKSUM:-$(curl -fsSL --retry 3 "$release/SHA256SUMS" | awk -v name="$archive" '$2 == name { print $1 }')}
        echo "$sum  $bin/$archive" | sha256sum --check
        tar -xzf "$bin/$archive" -C "$bin"
      fi
    - 'if [ -n "$ARD_TOKEN" ]; then export ARD_HEADERS="Authorization: Bearer $ARD_TOKEN"; fi'
    # Replace this with whatever starts your registry.
    - ./start-registry >registry.log 2>&1 &
    - >-
      "$bin/ard-conformance" registry --config ard.toml --baseline ard-baseline.json
      --json ard-reports/record.json --junit ard-reports/junit.xml --html ard-reports/report.html
  artifacts:
    when: always
    paths: [ard-reports/]
    reports:
      junit: ard-reports/junit.xml
