"""The check that `./run dist` makes of its binaries can fail."""

from pathlib import Path
from subprocess import check_call

from distribution.elf import portability_faults
from support.sources import write


def test_what_ties_a_binary_to_this_machine_is_listed():
    write("tree", {})
    write("old.c", b'int puts(const char*); void old(void) { puts(""); }')
    write("new.c", b"int gettid(), zlibVersion(); int f() { return gettid() + zlibVersion(); }")
    check_call(["gcc", "-shared", "-fPIC", "old.c", "-o", "tree/old.so", "-Wl,-rpath,$ORIGIN"])
    check_call(["gcc", "-shared", "-fPIC", "new.c", "-o", "tree/new.so", "-lz", "-Wl,-rpath,/opt"])
    assert portability_faults(Path("tree")) == [
        "new.so needs GLIBC_2.30",
        "new.so looks for libraries in /opt",
        "new.so needs libz.so.1, which is not bundled",
    ]
