# The slow checks on GitHub Actions, once a week. To switch it on, copy it to .github/workflows/.
name: scheduled

on:
  schedule:
    - cron: "43 3 * * 0"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  scheduled:
    runs-on: ubuntu-latest
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v7
      - run: rustup update stable
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: bash ci/scheduled.sh
