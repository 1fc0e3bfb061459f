#!/bin/sh
# Makes kite_arm64.so, whose tables are in .eh_frame, and kite_arm64_debug_frame.so.
set -eu
cd "$(dirname "$0")"
link() {
  clang-19 --target=aarch64-linux-gnu -march=armv8.3-a -shared -nostdlib -fuse-ld=lld \
    -Wl,--build-id,-Bsymbolic,-zmax-page-size=4096 -x assembler - -o "$1"
}
link kite_arm64.so <kite_arm64.s
{ echo .cfi_sections .debug_frame && cat kite_arm64.s; } | link kite_arm64_debug_frame.so
