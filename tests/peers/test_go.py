"""A stripped Go program beside the same one with DWARF."""

import os
import random
from pathlib import Path

import pytest

from support import native
from support.native import tool

SOURCE = """package main

func reel(n int) int { return n * 7 }

//go:noinline
func tug(n int) int { return reel(n) + 1 }

func main() { println(tug(3)) }
"""


@pytest.mark.parametrize("mode", ["exe", "pie"])
def test_the_function_table_says_what_dwarf_says(symbolicate, monkeypatch, mode):
    Path("kite.go").write_text(SOURCE)
    monkeypatch.setenv("GOCACHE", os.path.abspath("cache"))
    tool("go", "build", f"-buildmode={mode}", "-o", "whole", "kite.go")
    tool("strip", "whole", "-o", "bare")
    functions = [each for each in native.symbols("whole").values() if each[1] > 0]
    chance = random.Random(1)
    addresses = [start + chance.randrange(size) for start, size in functions for _ in range(5)]

    expected = native.llvm_lookup("whole", addresses)
    found = native.lookup(symbolicate, "bare", [at - native.GO_BASE for at in addresses])
    assert sum(len(frames) > 1 for frames in found) > 100
    pairs = [(ours, theirs) for ours, theirs in zip(found, expected) if theirs[0][2]]
    assert len(pairs) > 0.95 * len(addresses)
    assert [ours[0][1:] for ours, _ in pairs] == [theirs[0][1:] for _, theirs in pairs]
    # Go's DWARF leaves out, or places loosely, a few of the inlined calls that its runtime knows.
    for frames in expected:
        frames[-1] = (frames[-1][0].removesuffix(".abi0"), *frames[-1][1:])
    assert sum(ours == theirs for ours, theirs in pairs) > 0.97 * len(pairs)
