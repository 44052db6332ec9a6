# shellcheck shell=bash
# shellcheck source=ci/lib/tools.sh
source "$(dirname "${BASH_SOURCE[0]}")/tools.sh"

# run_mutants NAME FLAG...: runs `mutants` into $WORK/NAME.tsv, and leaves its exit code in $code.
# Of the mutants that ran, only those in ci/expected/mutants.tsv may survive.
run_mutants() {
  local rows=$WORK/$1.tsv
  shift
  cargo build --locked --quiet
  code=0
  "${CARGO_TARGET_DIR:-target}/debug/ard-conformance" mutants "$@" >"$rows" || code=$?
  ((code <= 1)) || die "mutants exited $code. See $rows"
  tail -n 1 "$rows"
  awk -F '\t' '
    FILENAME == ARGV[1] { listed[$1]; next }
    $2 == "SURVIVED" && !($1 in listed) { print "Survived, and is not listed: " $1 "\t" $3; wrong = 1 }
    $2 == "reported" && ($1 in listed) { print "Listed, but was reported: " $1 "\t" $3 }
    END { exit wrong }
  ' ci/expected/mutants.tsv "$rows" || die "The survivors differ from ci/expected/mutants.tsv. See $rows"
}
