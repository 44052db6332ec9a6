# Gates a registry on GitHub Actions. Copy it to .github/workflows/ in your repository, which has
# this suite as a submodule at ard-conformance/ and the ard.toml of docs/implementing.md.
name: ard

on: [push, pull_request]

permissions:
  contents: read

jobs:
  conformance:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - run: rustup update stable
      # Replace this with whatever starts your registry.
      - run: ./start-registry >registry.log 2>&1 &
      - id: ard
        uses: ./ard-conformance/ci/action
        with:
          config: ard.toml
          baseline: ard-baseline.json
          headers: ${{ secrets.ARD_HEADERS }}
      - if: ${{ !cancelled() && steps.ard.outputs.record != '' }}
        uses: actions/upload-artifact@v4
        with:
          name: ard-reports
          path: ard-reports/
