"""Lookups in other projects' files, whose answers their tests or independent tools give."""

import csv
import json
import os
from itertools import groupby
from pathlib import Path

import pytest

from support.native import lookup


def folders():
    """The conformance data has only the text files; the upstream folder has the binaries too."""
    data = os.environ.get("SYMBOLICATE_CONFORMANCE_DIR")
    named = [os.environ.get("SYMBOLICATE_UPSTREAM_DIR"), data and os.path.join(data, "symbols")]
    return [Path(each).absolute() for each in named if each and Path(each, "expected.tsv").exists()]


FOLDERS = folders()


def modules():
    if not FOLDERS:
        return []
    with open(FOLDERS[0] / "expected.tsv") as table:
        rows = list(csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE))
    groups = groupby(rows, lambda row: (row["file"], row["debug_id"]))
    return [pytest.param(*key, list(group), id=key[0]) for key, group in groups]


def find(name):
    if not (FOLDERS and (FOLDERS[0] / name).exists()):
        pytest.skip("SYMBOLICATE_UPSTREAM_DIR does not hold the upstream binaries")
    return FOLDERS[0] / name


def comparable(frames, match):
    if match == "symbol":
        return [frame[0] for frame in frames[-1:]]
    stem = (lambda name: name.split("(")[0]) if match == "stem" else str
    return [(stem(name), file, line) for name, file, line in frames]


@pytest.mark.parametrize("name, debug_id, rows", modules())
def test_expected_lookups(symbolicate, name, debug_id, rows):
    addresses = [int(row["address"], 16) for row in rows]
    files = [find(name)]
    if "sym" not in rows[0]["needs"].split(","):
        symbolicate("dump-syms", files[0], "--id", debug_id, "-o", "dump.sym")
        files.append("dump.sym")
    for file in files:
        for row, frames in zip(rows, lookup(symbolicate, file, addresses, "--id", debug_id)):
            expected = comparable(json.loads(row["frames"]), row["match"])
            assert comparable(frames, row["match"]) == expected, (file, row["address"])


def test_calls_inlined_from_another_module(symbolicate):
    """LLVM's own lookup crashes here. The lines are those that symbolic finds."""
    (frames,) = lookup(symbolicate, find("symbolic/windows/crash.pdb"), [0x1333])
    assert [line for _, _, line in frames] == [341, 3914, 2270]
    assert all(name.startswith("std::") for name, _, _ in frames)
