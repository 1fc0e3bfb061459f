#!/usr/bin/env bash
# Builds kite.c with lld, and records it with frame pointers and with stack copies. Each NAME.folded
# has the stacks that `perf script` prints for NAME.data. Run it as root, on x86-64.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
mkdir /tmp/kite
trap 'rm -r /tmp/kite' EXIT
cd /tmp/kite
cp "$here/kite.c" .

build() {
  clang-19 -O1 -g -fdebug-compilation-dir=. -fPIE -static-pie -nostdlib -fuse-ld=lld \
    -Wl,--build-id=sha1 kite.c "$@"
}

record() {
  local name=$1
  shift
  unshare -u sh -c 'hostname kite && exec "$@"' - \
    perf record -q -N --no-bpf-event -e cpu-clock:u -F 500 -o "$name.data" "$@"
  perf script -i "$name.data" --no-inline -F comm,ip,sym |
    awk '/^\t/ { stack = $2 (stack == "" ? "" : ";") stack } /^$/ { print stack; stack = "" }' |
    sort | uniq -c | awk '{ print $2, $1 }' >"$name.folded"
}

build -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer -o kite-fp
build -o kite
record fp -g ./kite-fp
record dwarf --call-graph dwarf,256 ./kite
record zstd -z --buildid-mmap --call-graph dwarf ./kite
llvm-objcopy-19 --only-keep-debug kite kite.debug
llvm-objcopy-19 --strip-all kite
install -m 644 ./*.data ./*.folded kite kite-fp kite.debug "$here"
