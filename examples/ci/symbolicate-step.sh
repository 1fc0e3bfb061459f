#!/bin/sh
# A CI step to follow a performance test. It leaves readable profiles and a report in the folder
# ARTIFACTS, even when it fails, and fails if a profile is broken or too few frames get a name.
set -eu

if [ $# -ne 3 ]; then
  echo "usage: $0 PROFILES SYMBOLS ARTIFACTS" >&2
  exit 2
fi
mkdir -p "$3"

exec symbolicate "$1" --symbols "$2" \
  --output "$3/profiles.zip" --report "$3/report.json" \
  --min-coverage "${MIN_COVERAGE:-50}" --require-verified
