# Checks each pull request to the ARD specification. Copy it to .github/workflows/ there, and set the
# repository variable ARD_CONFORMANCE to the owner/name of this suite.
name: ard-conformance

on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  change:
    runs-on: ubuntu-latest
    steps:
      # For a pull request, this is the result of merging it.
      - uses: actions/checkout@v7
        with:
          path: new
          fetch-depth: 2
          persist-credentials: false
      - run: git -C new worktree add --detach ../old HEAD^1
      - uses: actions/checkout@v7
        with:
          repository: ${{ vars.ARD_CONFORMANCE }}
          ref: v0.1.0
          path: ard-conformance
          sparse-checkout: ci/action
          persist-credentials: false
      - id: ard
        uses: ./ard-conformance/ci/action
        with:
          repository: ${{ vars.ARD_CONFORMANCE }}
          command: spec
          target: new
          args: --against=old
      # A fork's token cannot write, so its report is in the job summary alone.
      - if: ${{ !cancelled() && steps.ard.outputs.record != '' && github.event.pull_request.head.repo.full_name == github.repository }}
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.html_url }}
        run: gh pr comment "$PULL_REQUEST" --body-file ard-reports/summary.md --edit-last --create-if-none
