"""Breakpad files, through `lookup`."""

import gzip
import json
import random
import re
from collections import Counter
from pathlib import Path

import pytest

from support.raw import ID, INLINE_RECORDS, OTHER_ID, profile, sym, write, write_zip


def frames(result):
    lines = map(json.loads, result.out.splitlines())
    return [[(f["function"], f["file"], f["line"]) for f in line["frames"]] for line in lines]


def bare(name):
    return [(name, None, None)]


UNNAMED = "FILE 0 t.c\nINLINE_ORIGIN 0{}\nFUNC 1000 10 0 a\nINLINE 0 3 0 0 1000 8\n1000 10 9 0\n"
CASES = {
    "the m flag": (
        "FUNC m 1000 10 0 a(int, char)\nPUBLIC m 2000 0 b\n",
        {0x1004: bare("a(int, char)"), 0x2004: bare("b")},
    ),
    "a function covers its own bytes": (
        "FUNC 1020 10 0 second\nFUNC 1000 10 0 first\n",
        {0xFFF: [], 0x1000: bare("first"), 0x100F: bare("first"), 0x1010: [], 0x1030: []},
    ),
    "a function without lines": (
        "FILE 0 t.c\nFUNC 1000 10 0 a\n1000 10 7 0\nFUNC 1010 10 0 b\n",
        {0x1014: bare("b")},
    ),
    "a line that starts before its function": (
        "FILE 0 t.c\nFUNC 1000 10 0 a\n1000 10 1 0\nFUNC 1010 10 0 b\n1008 18 9 0\n",
        {0x100C: [("a", "t.c", 1)], 0x1010: [("b", "t.c", 9)]},
    ),
    **{
        f"an origin named {blank!r}": (
            UNNAMED.format(blank),
            {0x1004: [("<name omitted>", "t.c", 9), ("a", "t.c", 3)]},
        )
        for blank in ("", "   ")
    },
    "publics": (
        "FUNC 1000 10 0 a(int)\nPUBLIC 800 0 early\nPUBLIC 1000 0 a_export\nPUBLIC 2000 0 late\n"
        "PUBLIC 2000 0 twin\nPUBLIC 0 0 zero\n",
        {4: [], 0x900: bare("early"), 0x1004: bare("a(int)"), 0x1800: [], 0x2004: bare("late")},
    ),
    "overlaps and empty functions": (
        "FUNC 1000 20 0 a\nFUNC 1010 20 0 b\nPUBLIC 2000 0 p\nFUNC 2010 0 0 empty\n",
        {0x1018: bare("a"), 0x1028: [], 0x2010: bare("p")},
    ),
    "inline ranges": (
        INLINE_RECORDS,
        {0x1024: [("in", "u.h", 71), ("out", "t.c", 5)], 0x1010: [("out", "t.c", 6)]},
    ),
    "the old inline form": (
        "FILE 7 t.c\nINLINE_ORIGIN 0 -1 mid\nINLINE_ORIGIN 1 7 in\nFUNC 1000 10 0 out\n"
        "INLINE 0 5 0 1000 10\nINLINE 1 6 1 1000 8\n1000 10 9 7\n",
        {0x1004: [("in", "t.c", 9), ("mid", "t.c", 6), ("out", "t.c", 5)]},
    ),
    "records in any order": (
        "STACK CFI INIT 1 2 x\nFUNC 1000 10 0 a\n1008 8 2 16693\nSTACK CFI 1 x\n1000 8 1 16693\n"
        "FILE 16693 late.c\n",
        {0x1004: [("a", "late.c", 1)], 0x100C: [("a", "late.c", 2)]},
    ),
    "64-bit addresses": ("FUNC ffff800000001230 10 0 high\n", {0xFFFF800000001234: bare("high")}),
}


@pytest.mark.parametrize("case", CASES)
def test_records(symbolicate, case):
    records, expected = CASES[case]
    result = symbolicate("lookup", write("t.sym", sym(records)), "--json", *map(hex, expected))
    assert frames(result) == list(expected.values())
    assert result.err == ""


@pytest.mark.parametrize(
    "content, warning",
    [
        (sym("FUNC 1000 10 0 a\n").replace("\n", "\r\n").encode(), ""),
        (sym("FUNC 1000 10 0 a\n").replace("\n", "  \n").encode(), ""),
        (b"\xef\xbb\xbf" + sym("FUNC 1000 10 0 a\n").encode(), ""),
        (("symbols of libt\n\n" + sym("\nFUNC 1000 10 0 a\n")).encode(), ""),
        (gzip.compress(sym("FUNC 1000 10 0 a\n").encode()), ""),
        (sym("FUNC 1000 10 0 a\nSTACK CFI INIT 1000 10 .cfa: $rsp\n\n\n").encode(), ""),
        (sym("FUNC 1000 10 0 a").encode(), "no newline"),
        (sym("what\nFUNC 1000 10 0 a\n1000 zz 1 0\n").encode(), "skipped: 2"),
    ],
)
def test_files_as_they_are_saved(symbolicate, content, warning):
    result = symbolicate("lookup", write("t.txt", content), "--json", stdin=b"0x1004\r\n\n")
    assert frames(result) == [bare("a")]
    assert warning in result.err and bool(warning) == bool(result.err)


@pytest.mark.parametrize(
    "content",
    [
        sym("FUNC 1000 10 0 a\n1000 1").encode(),
        sym("FUNC 1000 10 0 a\nFUN").encode(),
        sym("FUNC 1000 10 0 a\n").replace("\n", "\r").encode(),
        gzip.compress(sym("FUNC 1000 10 0 a\n").encode())[:-4],
        (sym("FUNC 1000 10 0 a\n") + sym("FUNC 2000 10 0 b\n", OTHER_ID)).encode(),
    ],
)
def test_a_damaged_file_is_corrupt(symbolicate, content):
    result = symbolicate("lookup", write("t.sym", content), "1004", code=1)
    assert "t.sym" in result.err and "corrupt" in result.err and result.out == ""


def test_identity_is_checked(symbolicate):
    write("t.sym", sym(id=ID[:32].lower()))
    assert "caller" in symbolicate("lookup", "t.sym", "1004", "--id", ID).out
    refused = symbolicate("lookup", "t.sym", "1004", "--id", OTHER_ID, code=1).err
    assert ID in refused and OTHER_ID in refused
    assert "caller" in symbolicate("lookup", f"libt.so/{ID}", "1004", "-s", "t.sym").out
    symbolicate("lookup", "t.sym", "xyz", code=2)
    symbolicate("lookup", "absent.sym", "1004", code=2)


@pytest.mark.parametrize("shuffled", [False, True])
def test_a_file_of_several_megabytes_in_a_zip(symbolicate, shuffled):
    """Function f has a line record for every 4 bytes, whose line is its address."""
    chance = random.Random(1)
    text = ["FILE 0 t.c"]
    for start in range(0x1000, 0x100000, 0x100):
        lines = [f"{at:x} 4 {at} 0" for at in range(start, start + 0x100, 4)]
        if shuffled:
            chance.shuffle(lines)
        text += [f"FUNC {start:x} 100 0 f{start >> 8}", *lines]
        if start == 0x80000:  # Enough to be left out of the scratch copy.
            text[-3:-3] = ["STACK CFI 1000 .cfa: $rsp 8 +"] * 100_000
    write_zip("s.zip", {f"libt.so/{ID}/libt.so.sym": sym("\n".join(text) + "\n")})
    addresses = [chance.randrange(0x1000, 0x100000) for _ in range(25000)]
    stdin = "\n".join(map(hex, addresses)).encode()
    result = symbolicate("lookup", f"libt.so/{ID}", "-s", "s.zip", "--json", stdin=stdin)
    assert frames(result) == [[(f"f{at >> 8}", "t.c", at & ~3)] for at in addresses]


def test_pages_that_share_some_addresses_each_get_their_own_answers(symbolicate):
    """The answers for a large page are kept for later ones."""
    records = "FILE 0 t.c\n" + "".join(
        f"INLINE_ORIGIN {n} in{n}\nFUNC {16 * n:x} 10 0 out{n}\nINLINE 0 5 0 {n} {16 * n:x} 8\n"
        f"{16 * n:x} 10 7 0\n"
        for n in range(3000)
    )
    write("libt.so.sym", sym(records))
    pages = [random.Random(seed).sample(range(16, 48000, 4), 5000) for seed in range(4)]
    write_zip("in.zip", {f"{n}.json": profile(*zip(page)) for n, page in enumerate(pages)})
    symbolicate("in.zip", "-s", "libt.so.sym", "-o", "out/", "--format", "folded", "-j", 1)
    for number, page in enumerate(pages):
        expected = Counter(f"out{it // 16}" + f";in{it // 16}" * (it % 16 < 8) for it in page)
        lines = Path(f"out/{number}.folded").read_text().splitlines()
        stacks = (re.search(r"(out.*) (\d+)", line).groups() for line in lines)
        assert {stack: int(count) for stack, count in stacks} == expected
