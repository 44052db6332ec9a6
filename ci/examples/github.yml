# Gates a registry on GitHub Actions. Copy it to .github/workflows/ in your repository, which has
# this suite as a submodule at ard-conformance/ and the ard.toml of docs/registry.md.
name: ard

on: [push, pull_request]

permissions:
  contents: read

jobs:
  conformance:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          submodules: true
      - run: rustup update stable
      - uses: actions/cache@v6
        with:
          path: |
            ~/.cargo/registry
            ard-conformance/target
          key: ard-conformance-${{ runner.os }}-${{ hashFiles('ard-conformance/Cargo.lock') }}
      # Replace this with whatever starts your registry.
      - run: ./start-registry >registry.log 2>&1 &
      - id: ard
        uses: ./ard-conformance/ci/action
        with:
          config: ard.toml
          baseline: ard-baseline.json
          headers: ${{ secrets.ARD_HEADERS }}
      - if: ${{ !cancelled() && steps.ard.outputs.record != '' }}
        uses: actions/upload-artifact@v7
        with:
          name: ard-reports
          path: ard-reports/
