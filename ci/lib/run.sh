# shellcheck shell=bash

# run_steps SCRIPT...: runs each script, also after one has failed, and says how long it took.
run_steps() {
  local step start failed=()
  for step; do
    echo "=== $step"
    start=$SECONDS
    bash "$step" || failed+=("$step")
    echo "--- $step took $((SECONDS - start)) s"
  done
  if ((${#failed[@]})); then
    echo "Failed: ${failed[*]}" >&2
    return 1
  fi
  echo "All $# steps passed."
}
