# Gates a registry on GitLab CI. Copy it into .gitlab-ci.yml in your repository, which has this
# suite as a submodule at ard-conformance/ and the ard.toml of docs/registry.md.
# Put a token in a masked variable named ARD_TOKEN. A whole header has a space, so it cannot be masked.
ard-conformance:
  stage: test
  image: rust:1
  variables:
    GIT_SUBMODULE_STRATEGY: normal
  cache:
    key: ard-conformance
    paths: [ard-conformance/target/]
  script:
    - (cd ard-conformance && cargo build --locked --target-dir target)
    - 'if [ -n "$ARD_TOKEN" ]; then export ARD_HEADERS="Authorization: Bearer $ARD_TOKEN"; fi'
    # Replace this with whatever starts your registry.
    - ./start-registry >registry.log 2>&1 &
    - >-
      ard-conformance/target/debug/ard-conformance registry
      --config ard.toml --baseline ard-baseline.json
      --json ard-reports/record.json --junit ard-reports/junit.xml --html ard-reports/report.html
  artifacts:
    when: always
    paths: [ard-reports/]
    reports:
      junit: ard-reports/junit.xml
