"""Names that a binary has outside plain DWARF, and names that several tools spell."""

import json
import re
import struct
from pathlib import Path

import pytest

from support import native
from support.native import SWIM, dll, gcc_elf, lookup, outermost, tool
from support.paths import TESTDATA

LOCAL = TESTDATA / "native" / "local.cpp"


@pytest.mark.parametrize("flags", [[], ["-gdwarf-4"], ["-flto"], ["-gsplit-dwarf"]], ids=str)
def test_an_inlined_function_has_the_name_that_its_symbol_would_have(symbolicate, flags):
    # Without inlining each has a symbol, which LLVM demangles.
    apart = gcc_elf("apart.so", "-O0", "-Dalways_inline=noinline", source=LOCAL)
    listed = tool("llvm-nm-19", "--demangle", "--defined-only", apart).splitlines()
    expected = {line.split(" ", 2)[2] for line in listed if line.split()[1] in "tTW"}
    assert len(expected) == 8

    binary = gcc_elf("libkite.so", *flags, source=LOCAL)
    start, size = native.symbols(binary)["_ZN4kite3flyEi"]
    stacks = lookup(symbolicate, binary, range(start, start + size))
    assert {frames[0][0] for frames in stacks} == expected


@pytest.mark.parametrize("arch, underscore", [("x86_64", ""), ("i686", "_")])
def test_mingw_has_dwarf_and_else_coff_symbols(symbolicate, arch, underscore):
    for debug in ("dwarf", "symtab"):
        binary = native.mingw("pond.dll", arch, debug)
        start = native.symbols(binary)[underscore + "swim"][0] - native.MINGW_BASE
        stacks = lookup(symbolicate, binary, range(start, start + 16))
        assert {frames[-1][0] for frames in stacks} == {"swim"}
        if debug == "dwarf":
            assert SWIM in lookup(symbolicate, binary, range(start, start + 64))


def test_a_stripped_go_program_has_functions_lines_and_inlined_calls(symbolicate):
    binary = native.go_table("kite")
    text = re.search(r"\.text +PROGBITS +(\w+)", tool("llvm-readelf-19", "-S", binary))
    fly = int(text[1], 16) - native.GO_BASE
    assert lookup(symbolicate, binary, [fly, fly + 4, fly + 8, fly + 12]) == [
        [("main.fly", "kite.go", 10)],
        [("main.tug", "kite.go", 3), ("main.fly", "kite.go", 11)],
        [("main.fly", "kite.go", 11)],
        [],
    ]
    assert f"INFO CODE_ID {b'a/b/c/d'.hex().upper()}\n" in symbolicate("dump-syms", binary).out


def set_debug_stream(pdb, slot, stream):
    """Changes one of the 11 stream numbers that end a PDB's DBI stream, which fits in a block."""
    data = bytearray(pdb.read_bytes())
    dbi = data.index(struct.pack("<iI", -1, 19990903))
    sizes = struct.unpack_from("<5i4x2i", data, dbi + 24)
    struct.pack_into("<H", data, dbi + 64 + sum(sizes) - sizes[5] + 2 * slot, stream)
    pdb.write_bytes(data)


@pytest.mark.parametrize(
    "slot, stream, cause", [(3, 1, "OMAP"), (4, 1, "OMAP"), (5, 0xFFFF, "no section headers")]
)
def test_a_pdb_that_cannot_place_its_symbols_gives_no_names(symbolicate, slot, stream, cause):
    pdb = dll("pond.dll").with_suffix(".pdb")
    assert outermost(symbolicate, pdb, 0x1000) is not None
    set_debug_stream(pdb, slot, stream)
    result = symbolicate("lookup", pdb, "1000", code=1)
    assert cause in result.err and "cannot be placed" in result.err and not result.out


def write_perf_script(path, name):
    Path(path).write_text(f"kite 7/7 1.0: 1 cpu-clock:\n\t 1090 {name}+0x10 (/opt/kite)\n\n")


def test_rust_names_that_perf_left_half_demangled_are_finished(symbolicate):
    write_perf_script("a.txt", "_$LT$a..B$u20$as$u20$c..D$GT$::e::h0123456789abcdef")
    folded = symbolicate("a.txt", "--no-system", "-f", "folded", "-o", "-").out
    assert folded.endswith(";<a::B as c::D>::e 1\n")


@pytest.mark.parametrize(
    "before, after", [("JS:~fib a.js:2:13", "JS:*fib a.js:4:13"), ("tug.isra.0", "tug.llvm.77")]
)
def test_diff_sees_one_function_under_two_names(symbolicate, before, after):
    write_perf_script("a.txt", before)
    write_perf_script("b.txt", after)
    result = json.loads(symbolicate("diff", "a.txt", "b.txt", "--no-system", "--json").out)
    assert len(result["functions"]) == 1
