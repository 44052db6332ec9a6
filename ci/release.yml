# Tests and builds for every platform, and publishes on a tag such as v0.1.0. To switch it on, copy
# it to .github/workflows/, and make it the trusted publisher of the PyPI and npm packages.
# npm allows that only for a package that exists, so publish its first tarball by hand.
name: release

on:
  push:
    branches: [main]
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, macos-15-intel, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - run: rustup update stable
      - run: cargo test --locked
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --locked --strip --out dist
          manylinux: "2014"
      - run: |
          pipx install dist/*.whl
          ard-conformance demo
      - uses: actions/upload-artifact@v7
        with:
          name: wheel-${{ matrix.os }}
          path: dist/

  pack:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v7
        with:
          pattern: wheel-*
          merge-multiple: true
          path: dist/
      - run: bash ci/release/pack.sh dist
      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: dist/

  publish:
    if: github.ref_type == 'tag'
    needs: pack
    # A job for each, so that one that fails can be run again alone.
    strategy:
      fail-fast: false
      matrix:
        to: [github, pypi, npm]
    runs-on: ubuntu-latest
    environment: release
    permissions:
      contents: write
      id-token: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: release
          path: dist/
      - name: The tag has to be the version
        run: test -f "dist/ard-conformance-${GITHUB_REF_NAME#v}.tgz"
      - if: matrix.to == 'github'
        run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
      - run: mkdir wheels && cp dist/*.whl wheels/
      - if: matrix.to == 'pypi'
        uses: pypa/gh-action-pypi-publish@release/v1
        with:
          packages-dir: wheels/
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - if: matrix.to == 'npm'
        run: npm publish ./dist/*.tgz
