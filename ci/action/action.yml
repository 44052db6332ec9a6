name: ARD conformance
description: Judges an ARD registry, site, manifest, parser or client, and writes the job summary.

inputs:
  command:
    description: The subcommand, such as registry, manifest or fuzz registry.
    default: registry
  target:
    description: The URL, domain or file to judge. Leave it out if the config file names it.
  config:
    description: A TOML file of flags.
  baseline:
    description: A file of known failures to let through.
  wait:
    description: How many seconds to wait for a server that is starting.
  args:
    description: Further arguments, one a line, without quotes.
  headers:
    description: Headers for the target, one a line. Put secrets here.
  reports:
    description: The folder for record.json, junit.xml, report.html and summary.md.
    default: ard-reports
  binary:
    description: An ard-conformance that is already there, to use in place of a release.
  version:
    description: The release to download. By default, the Action's own version.
  repository:
    description: The OWNER/NAME that has the releases. By default, the Action's own repository.
  checksum:
    description: The SHA-256 that the archive must have. By default, the one that the release lists.
  build:
    description: With true, builds the Action's checkout with cargo in place of downloading.

outputs:
  exit-code:
    description: 0 passed, 1 failed, 2 wrong usage, 3 incomplete.
    value: ${{ steps.judge.outputs.exit-code }}
  verdict:
    description: The record's verdict, which a baseline does not change. Empty if there is no record.
    value: ${{ steps.judge.outputs.verdict }}
  record:
    description: The path of the run record. Empty if there is none.
    value: ${{ steps.judge.outputs.record }}

runs:
  using: composite
  steps:
    - id: judge
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/run.sh"
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_TARGET: ${{ inputs.target }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_WAIT: ${{ inputs.wait }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_HEADERS: ${{ inputs.headers }}
        INPUT_REPORTS: ${{ inputs.reports }}
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_VERSION: ${{ inputs.version }}
        INPUT_REPOSITORY: ${{ inputs.repository }}
        INPUT_CHECKSUM: ${{ inputs.checksum }}
        INPUT_BUILD: ${{ inputs.build }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
