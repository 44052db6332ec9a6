# Fails on a failure that ard-baseline.json does not list, or when the suite sees too little.
# Put a bearer token in a masked variable named ARD_TOKEN.
ard-conformance:
  stage: test
  image: python:3
  script:
    - pip install ard-conformance==@VERSION@
    - 'if [ -n "$ARD_TOKEN" ]; then export ARD_HEADERS="Authorization: Bearer $ARD_TOKEN"; fi'
    # Start or build what is tested.
    - @PREPARE@
    - ard-conformance @SUBCOMMAND@ --config ard.toml
  artifacts:
    when: always
    paths: [ard-reports/]
    reports:
      junit: ard-reports/junit.xml
