# Long fuzzing on GitHub Actions, a job for each target. To switch it on, copy it to .github/workflows/.
name: fuzz

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  list:
    runs-on: ubuntu-latest
    outputs:
      targets: ${{ steps.list.outputs.targets }}
    steps:
      - uses: actions/checkout@v7
      - id: list
        run: echo "targets=$(basename -s .rs fuzz/targets/*.rs | jq -cnR '[inputs]')" >>"$GITHUB_OUTPUT"

  fuzz:
    needs: list
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        target: ${{ fromJSON(needs.list.outputs.targets) }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v7
      - run: rustup update stable
      - uses: actions/cache@v6
        with:
          path: |
            ~/.cargo/registry
            fuzz/target
          key: fuzz-build-${{ matrix.target }}-${{ hashFiles('fuzz/Cargo.lock') }}
      # A cache cannot be overwritten, so each run saves its own and starts from the newest.
      - uses: actions/cache/restore@v6
        with:
          path: fuzz/corpus/${{ matrix.target }}
          key: corpus-${{ matrix.target }}-${{ github.run_id }}
          restore-keys: corpus-${{ matrix.target }}-
      - name: Fuzz, and minimise the corpus
        run: bash ci/fuzz.sh 3600 "$TARGET"
      - if: ${{ !cancelled() }}
        uses: actions/cache/save@v6
        with:
          path: fuzz/corpus/${{ matrix.target }}
          key: corpus-${{ matrix.target }}-${{ github.run_id }}
      - if: failure()
        uses: actions/upload-artifact@v7
        with:
          name: finds-${{ matrix.target }}
          path: fuzz/artifacts/
