# shellcheck shell=bash
# Fuzzes other people's registries, and reads from their logs what crashed them.
# shellcheck source=ci/lib/registries.sh
source "$(dirname "${BASH_SOURCE[0]}")/registries.sh"
need jq

# serve_logged NAME: starts kit or hf-discover afresh, logging to $REPORTS/NAME.log. Neither has an
# upstream, so no request can leave the machine.
serve_logged() {
  case $1 in
    kit)
      serve kit env -u ARD_REGISTRY_TOKEN "$WORK/registries/bin/python" ci/lib/traced_kit.py \
        --catalog vectors/fixtures/ard.json --domain kit.example
      ;;
    hf-discover) PYTHONUNBUFFERED=1 serve_hf_discover ;;
  esac
}

# fuzz NAME SEED: writes $REPORTS/NAME-fuzz.* about URL. Both registries give it something to find.
fuzz() {
  local out=$REPORTS/$1-fuzz code=0
  rm -rf "$out" "$out".{json,html}
  "${CARGO_TARGET_DIR:-target}/debug/ard-conformance" fuzz registry "$URL" --cases 2000 --rng-seed "$2" \
    --finds "$out" --json "$out.json" --html "$out.html" >"$out.txt" 2>&1 || code=$?
  ((code == 1)) || die "$1: expected exit code 1 (something found), got $code. See $out.txt"
}

# crashes NAME: each distinct traceback of the log, as its exception and the registry's innermost
# function. Of chained exceptions, the last counts.
crashes() {
  awk '
    /^Traceback / { if (cause) print cause; cause = ""; place = "the framework"; open = 1; next }
    /^(During handling|The above exception)/ { cause = "" }
    open && /^  File ".*\/(ard_kit|discover)\// { place = $NF }
    open && /^[A-Za-z_.]+(: |$)/ { sub(/:.*/, ""); cause = $0 " in " place; open = 0 }
    END { if (cause) print cause }
  ' "$REPORTS/$1.log" | sort -u
}

# requests NAME: how many the log shows, less the one that waited for the server.
requests() {
  echo $(($(grep -acE 'HTTP/1\.1" [0-9]{3}' "$REPORTS/$1.log") - 1))
}
