"""stacks: the frames of logs."""

import gzip
import json
import os
import re
import subprocess
import zipfile
from pathlib import Path

import pytest

from support import native, raw
from support.pipes import conversation

# `before` ends where `after` begins, so one byte decides the name.
RECORDS = "FILE 0 a.c\nFUNC 1000 10 0 before\n1000 10 3 0\nFUNC 1010 10 0 after\n1010 10 7 0\n"


@pytest.fixture
def stacks(symbolicate):
    def stacks(log, *flags):
        log = log if isinstance(log, bytes) else log.encode()
        result = symbolicate("stacks", *flags, "--report", "report.json", stdin=log)
        result.modules = json.loads(Path("report.json").read_text())["modules"]
        return result

    return stacks


@pytest.mark.parametrize(
    "frame, named",
    [
        ("#3 0x7f01010  (/x/libt.so+0x1010)", "#3 0x7f01010 in after a.c:7"),
        ("#3 0x7f01010 in wrong(int) (/x (y)/libt.so+0x1010)", "#3 0x7f01010 in after a.c:7"),
        ("#3 0x7f01010  (/x/libt.so:arm64+0x1010)", "#3 0x7f01010 in after a.c:7"),
        ("#3 0x7f01011 (/x/libt.so+0x1010)", "#3 0x7f01011 in after a.c:7"),
        ("#1 <null> <null> (libt.so+0x1010)", "#1 after a.c:7 (libt.so+0x1010)"),
        ("#01: ???[/x/libt.so +0x1010]", "#01: before (a.c:3)"),
        ("#01: f(char[3])[/x y/libt.so +0x1011]", "#01: after (a.c:7)"),
        ("./libt.so(+0x1010)[0x7f01010]", "{} in before a.c:3"),
        ("/x/libt.so(after+0x1) [0x7f01011]", "{} in after a.c:7"),
        ("#00 pc 0000000000001010  /data/app/~~a==/lib/libt.so", "{} in after a.c:7"),
        ("#01 pc 00001010  /data/base.apk!libt.so (offset 0x8000)", "{} in after a.c:7"),
        ("#01 pc 0x1014  /data/libt.so (n::f(int (*)()) const+4)", "{} in after a.c:7"),
        ("SUMMARY: AddressSanitizer: SEGV (/x/libt.so+0x1010)", "{} in after a.c:7"),
    ],
)
def test_each_form_and_its_rule_for_return_addresses(stacks, frame, named):
    raw.write("libt.so.sym", raw.sym(RECORDS))
    around = "[task 2025-01-01T10:00:00Z] \x1b[31m I DEBUG   :   %s\x1b[0m\r\n"
    result = stacks(around % frame, "-s", "libt.so.sym")
    assert result.out == around % named.format(frame)
    assert "1 of 1 frames named, 1 of them unverified" in result.err
    assert stacks(result.out, "-s", "libt.so.sym").out == result.out


def test_all_other_bytes_pass(stacks):
    log = b"\xef\xbb\xbf\xff\0a\rb\r\n\n#0 0x1  (/gone.so+0x1)\n" + b"#0 0x1 (" * 600_000 + b"end"
    result = stacks(log)
    assert result.stdout == log and "gone.so" in result.err


@pytest.mark.parametrize(
    "pack", [lambda it: gzip.compress(it.encode()), lambda it: it.encode("utf-16")]
)
def test_a_packed_log_in_a_file(symbolicate, pack):
    raw.write("libt.so.sym", raw.sym(RECORDS))
    Path("log").write_bytes(pack("#01: ???[libt.so +0x1011]"))
    assert symbolicate("stacks", "log", "-s", "libt.so.sym").out == "#01: after (a.c:7)"


def test_each_line_is_written_as_it_is_read():
    raw.write("libt.so.sym", raw.sym(RECORDS))
    with conversation("stacks", "-s", "libt.so.sym") as ask:
        assert ask("a") == "a"
        assert ask("#01: ???[libt.so +0x1011]") == "#01: after (a.c:7)"
        assert ask("#02: ???[libt.so +0x1010]") == "#02: before (a.c:3)"


def ripple_in(file):
    start, size = native.symbols(file)["swim"]
    return start + native.llvm_lookup(file, range(start, start + size)).index(native.SWIM)


def places(text):
    found = re.findall(r" in (\w+) \S*?([\w.]+):(\d+)", text)
    return [(name, file, int(line)) for name, file, line in found]


def test_a_build_id_decides(stacks):
    file = native.elf("build/libpond.so")
    line = f"ci| #0 0x7f00  (/gone/libpond.so+{ripple_in(file):#x}) (BuildId: %s)\n"
    result = stacks(line % native.build_id(file), "-s", "build")
    assert places(result.out) == native.SWIM and result.out.count("ci| #0 0x7f00 in") == 3
    assert result.modules[0]["status"] == "resolved"
    result = stacks(line % ("ab" * 20), "-s", "build")
    assert (result.out, result.modules[0]["status"]) == (line % ("ab" * 20), "mismatch")


@pytest.mark.parametrize("with_id", [True, False])
def test_a_library_that_is_loaded_from_its_apk(stacks, with_id):
    file = native.elf("libpond.so", target="aarch64-linux-android21")
    with zipfile.ZipFile("base.apk", "w") as apk:
        member = zipfile.ZipInfo("lib/arm64-v8a/libpond.so")
        member.extra = bytes(4096 - 30 - len(member.filename))  # Android loads whole pages.
        apk.writestr(member, file.read_bytes())
        member.extra = b""
    offset = Path("base.apk").read_bytes().index(b"\x7fELF")
    line = f"#00 pc {ripple_in(file):016x}  /data/app/a/base.apk (offset {offset:#x})"
    line += f" (BuildId: {native.build_id(file)})" * with_id
    result = stacks(line, "--apk", "base.apk")
    assert places(result.out) == native.SWIM
    assert result.modules[0]["status"] == ("resolved" if with_id else "unverified")


@pytest.mark.parametrize(
    "line", ["#00 pc 00001004  /data/libt.so (after+4)", "libt.so(after+0x1)[0x7f01051]"]
)
def test_without_an_id_the_logs_own_names_can_show_another_build(stacks, line):
    raw.write("libt.so.sym", raw.sym(RECORDS))
    result = stacks(line, "-s", "libt.so.sym")
    assert (result.out, result.modules[0]["status"]) == (line, "mismatch")


def test_a_fixed_address_needs_the_binary(stacks):
    raw.write("libt.so.sym", raw.sym(RECORDS))
    result = stacks("./libt.so[0x1010]", "-s", "libt.so.sym")
    assert result.out == "./libt.so[0x1010]" and "name the binary" in result.err


def test_what_a_signal_interrupted_made_no_call(stacks):
    raw.write("libt.so.sym", raw.sym(RECORDS + "FUNC 1020 9 0 __restore_rt\n"))
    log = "libt.so(+0x1020)[0x7f1020]\n" + "libt.so(+0x1010)[0x7f1010]\n" * 2
    names = re.findall(r" in (\w+)", stacks(log, "-s", "libt.so.sym").out)
    assert names == ["__restore_rt", "after", "before"]


@pytest.mark.parametrize(
    "in_glibc, expected",
    [
        (["+0x3c050"], "after"),
        (["+0x3c051"], "before"),
        (["qsort+0x10"], "before"),
        (["+0x3c050", "+0x4d060"], "before"),
    ],
)
def test_glibcs_trampoline_is_known_without_its_symbols(stacks, in_glibc, expected):
    raw.write("libt.so.sym", raw.sym(RECORDS))
    own = "libt.so(+0x1010)[0x7f1010]\n"
    log = own + "".join(f"/lib/libc.so.6({it})[0x7e0050]\n" for it in in_glibc) + own * 2
    names = re.findall(r" in (\w+)", stacks(log, "-s", "libt.so.sym").out)
    assert names == ["before", expected, "before"]


CRASH = """#include <execinfo.h>
#include <stdlib.h>
static inline __attribute__((always_inline)) int peek(int* p) { return p[4]; }
__attribute__((noinline)) int use(int* p, int trace) {
  void* frames[2];
  if (trace) backtrace_symbols_fd(frames, backtrace(frames, 2), 2);
  else return peek(p);
  exit(0);
}
int main(int count, char** words) {
  int result = use(malloc(16), count > 1);
  return result + 1;
}
"""


@pytest.mark.parametrize(
    "flags",
    [["-fsanitize=address"], ["-fsanitize=address", "-no-pie"], [], ["-no-pie"], ["-rdynamic"]],
)
def test_the_log_of_a_real_program(stacks, flags):
    Path("crash.c").write_text(CRASH)
    native.tool("gcc", "-g", "-O1", *flags, "crash.c", "-o", "crash")
    is_sanitized = "-fsanitize=address" in flags
    environment = os.environ | {"ASAN_OPTIONS": "symbolize=0"}
    command = ["setarch", "-R", "./crash"] + ["trace"] * (not is_sanitized)
    log = subprocess.run(command, capture_output=True, env=environment).stderr
    callees = [("peek", 3), ("use", 7)] if is_sanitized else [("use", 6)]
    expected = [(name, "crash.c", line) for name, line in [*callees, ("main", 11)]]
    named = stacks(log, "-q").out
    assert places(named)[: len(expected)] == expected
    assert places(stacks(log, "-q", "--no-system").out) == []
