#!/usr/bin/env bash
# usage: fuzz_worker.sh SECONDS worker/FORMAT FOLDER      (fuzz.sh calls it)
# LLVM crashes, hangs and allocates wildly on some damaged files, which is why there is a worker. So
# this goes on after each finding, and fails for those whose innermost frame is in our own code.
set -uo pipefail
fuzzer=build/asan/symbolicate_worker_fuzzer
limits=(-timeout=10 -malloc_limit_mb=512)
export TMPDIR=$3/tmp
mkdir -p "$TMPDIR"
trap 'rm -rf "$TMPDIR"' EXIT

"$fuzzer" "${limits[@]}" -fork=1 -ignore_crashes=1 -ignore_ooms=1 -ignore_timeouts=1 \
  -max_total_time="$1" -artifact_prefix="$3/" "$3/corpus" "testdata/fuzz/seeds/$2" >"$3/log" 2>&1
progress=$(grep '^#.* cov: ' "$3/log" | tail -n 1)
if [[ -z $progress ]]; then
  echo "$2: FAILED to run; see $3/log"
  exit 1
fi

status=0
theirs=0
shopt -s nullglob
for finding in "$3"/{crash,timeout,oom}-*; do
  report=$3/report-${finding##*/}
  UBSAN_OPTIONS=print_stacktrace=1 "$fuzzer" "${limits[@]}" "$finding" >"$report" 2>&1 && continue
  # Of LLVM's frames, those from its headers are compiled with ours, and act for their caller.
  innermost=$(grep -E '^ +#[0-9]+ ' "$report" | grep -v ' /usr/.*include/' |
    grep -m 1 -E 'llvm::|symbolicate::')
  if [[ $innermost == *llvm::* && $innermost != *" $PWD/"* ]]; then
    theirs=$((theirs + 1))
  else
    echo "$2: FAILED; see $report"
    status=1
  fi
done
echo "$2: $progress ($theirs findings within LLVM)"
exit "$status"
