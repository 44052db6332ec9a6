#!/usr/bin/env bash
# Formats, lints and types, for every language in the repository.
# shellcheck source=ci/lib/tools.sh
source "$(dirname "$0")/../lib/tools.sh"

sources() { git ls-files --cached --others --exclude-standard -- "$@"; }

cargo fmt --check
cargo clippy --locked --all-targets -- -D warnings

need shellcheck
mapfile -t shell < <(sources '*.sh' .ci/run)
shellcheck --external-sources "${shell[@]}"

mapfile -t python < <(sources '*.py')
if ((${#python[@]})); then
  venv lint ruff==0.17.8 mypy==2.5.0 cryptography==51.0.1 rfc8785==0.1.4
  "$WORK/lint/bin/ruff" check --no-cache "${python[@]}"
  "$WORK/lint/bin/ruff" format --no-cache --check "${python[@]}"
  # Adapters import other people's packages, which live in their own environments.
  "$WORK/lint/bin/mypy" --strict --ignore-missing-imports --cache-dir "$WORK/mypy" "${python[@]}"
fi

node_tools
mapfile -t js < <(sources '*.js' '*.cjs' '*.mjs')
"$NODE_PATH/.bin/eslint" --config ci/node/eslint.config.cjs --max-warnings 0 "${js[@]}"
"$NODE_PATH/.bin/tsc" --project ci/node/tsconfig.json
