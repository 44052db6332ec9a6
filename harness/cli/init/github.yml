# Fails on a failure that ard-baseline.json does not list, or when the suite sees too little.
name: ard

on: [push, pull_request]

permissions:
  contents: read

jobs:
  conformance:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - run: pipx install ard-conformance==@VERSION@
      - name: Start or build what is tested
        run: @PREPARE@
      - name: Judge it
        env:
          # Headers for the target, one a line. It may be unset.
          ARD_HEADERS: ${{ secrets.ARD_HEADERS }}
        run: |
          # The output quotes the target, whose text must not be taken for workflow commands.
          token=$(openssl rand -hex 16)
          echo "::stop-commands::$token"
          trap 'echo "::$token::"' EXIT
          ard-conformance @SUBCOMMAND@ --config ard.toml --markdown "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: ard-reports
          path: ard-reports/
