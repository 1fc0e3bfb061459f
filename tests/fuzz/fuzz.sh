#!/usr/bin/env bash
# usage: fuzz.sh SECONDS [TARGET[/FORMAT]...]
# Fuzzes each folder of testdata/fuzz/seeds for that long, as many at once as FUZZ_JOBS says
# (default: one for each processor). Corpora, logs and findings go to build/asan/fuzz/.
set -euo pipefail
cd "$(dirname "$0")/../.."

fuzz() {
  local work=build/asan/fuzz/${2//\//-}
  mkdir -p "$work/corpus"
  if [[ $2 == worker* ]]; then
    tests/fuzz/fuzz_worker.sh "$1" "$2" "$work"
    return
  fi
  if SYMBOLICATE_FUZZ_TARGET=${2%%/*} build/asan/symbolicate_fuzzer -max_total_time="$1" \
    -max_len=16384 -timeout=60 -malloc_limit_mb=512 -artifact_prefix="$work/" \
    "$work/corpus" "testdata/fuzz/seeds/$2" >"$work/log" 2>&1; then
    echo "$2: $(tail -n 1 "$work/log")"
  else
    echo "$2: FAILED; see $work/log"
    return 1
  fi
}
export -f fuzz

seconds=$1
shift
# shellcheck disable=SC2016 # The inner shell expands them.
if (($#)); then printf '%s\n' "$@"; else find testdata/fuzz/seeds ! -type d -printf '%h\n' |
  sort -u | cut -d/ -f4-; fi |
  xargs -n 1 -P "${FUZZ_JOBS:-$(nproc)}" bash -c 'fuzz "$0" "$1"' "$seconds"
