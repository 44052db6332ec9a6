# Gates a registry on GitHub Actions. Copy it to .github/workflows/ in your repository, which has
# the ard.toml of docs/registry.md. Set the variable ARD_CONFORMANCE to the OWNER/NAME of this suite.
name: ard

on: [push, pull_request]

permissions:
  contents: read

jobs:
  conformance:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      # Or leave this step out, and write `uses: OWNER/NAME/ci/action@v0.1.0` below.
      - uses: actions/checkout@v7
        with:
          repository: ${{ vars.ARD_CONFORMANCE }}
          ref: v0.1.0
          path: ard-conformance
          sparse-checkout: ci/action
      # Replace this with whatever starts your registry.
      - run: ./start-registry >registry.log 2>&1 &
      - id: ard
        uses: ./ard-conformance/ci/action
        with:
          repository: ${{ vars.ARD_CONFORMANCE }}
          config: ard.toml
          baseline: ard-baseline.json
          headers: ${{ secrets.ARD_HEADERS }}
      - if: ${{ !cancelled() && steps.ard.outputs.record != '' }}
        uses: actions/upload-artifact@v7
        with:
          name: ard-reports
          path: ard-reports/
