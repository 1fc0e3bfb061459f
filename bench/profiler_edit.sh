#!/usr/bin/env bash
# usage: profiler_edit.sh PROFILER_EDIT_JS WORKLOAD FIRST_PAGE
# The chain of tools that symbolicate replaces: unzip, a symbol server, Node for each page, zip.
# It leaves the first page in FIRST_PAGE, to be checked.
set -euo pipefail
script=$(realpath "$1") workload=$(realpath "$2") first_page=$(realpath "$3") scratch=$(mktemp -d)
trap 'jobs -p | xargs -r kill; rm -rf "$scratch"' EXIT
cd "$scratch"

unzip -q "$workload/symbols.zip" -d symbols
unzip -q "$workload/profiles.zip" -d in
# A home of its own, so that samply finds no index from before.
env -i HOME="$scratch" PATH="$PATH" \
  samply load in/page-00/profile.json --no-open --breakpad-symbol-dir symbols >samply.log 2>&1 &
for _ in {1..600}; do
  grep -q symbolServer= samply.log && break
  sleep 0.05
done
encoded=$(sed -n 's/.*symbolServer=//p' samply.log)
server=$(printf '%b' "${encoded//%/\\x}")

mkdir out
for page in in/*; do
  node --max-old-space-size=8192 "$script" -i "$page/profile.json" -o "out/${page#in/}.json" \
    --symbolicate-with-server "$server" >/dev/null 2>&1
done
zip -qr out.zip out
mv out/page-00.json "$first_page"
