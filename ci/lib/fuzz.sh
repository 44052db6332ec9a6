# shellcheck shell=bash
# shellcheck source=ci/lib/tools.sh
source "$(dirname "${BASH_SOURCE[0]}")/tools.sh"
need c++ g++

# choose_targets [TARGET...]: sets `targets` to these, or to all.
choose_targets() {
  local target known
  mapfile -t known < <(basename -s .rs fuzz/targets/*.rs)
  targets=("${@:-${known[@]}}")
  for target in "${targets[@]}"; do
    [[ " ${known[*]} " == *" $target "* ]] || die "There is no target $target. Choose from: ${known[*]}"
  done
}

needs_suite() { grep -q 'properties::full' "fuzz/targets/$1.rs"; }
