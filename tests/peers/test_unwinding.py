"""Fresh recordings with copied stacks, against `perf script`, sample by sample."""

import json
import os
import re
import shutil
import subprocess
from collections import defaultdict
from functools import cache
from pathlib import Path

import pytest

from support.native import tool
from support.paths import TESTDATA

FRAMES = TESTDATA / "native" / "frames.cpp"
RUST = """
fn main() {
    let start = std::time::Instant::now();
    while start.elapsed().as_millis() < 800 {
        let words: std::collections::BTreeSet<_> = (0..100).map(|i| format!("{i}")).collect();
        std::hint::black_box(words);
    }
}
"""
GO = """package main
import ("sort"; "time")
func main() {
    for start := time.Now(); time.Since(start) < 800*time.Millisecond; {
        numbers := make([]int, 2000)
        for i := range numbers { numbers[i] = i * 7919 % 1013 }
        sort.Ints(numbers)
    }
}
"""
CXX = ["-O2", FRAMES, "-pthread", "-o", "t"]
BUILDS = {
    "gnu": ["g++", *CXX],
    "lld": ["clang++-19", "-fuse-ld=lld", "-s", *CXX],
    "static": ["g++", "-static", *CXX],
    "rust": ["rustc", "-O", "t.rs"],
    "go": ["go", "build", "t.go"],
}


@cache
def segments(path, _folder):
    listed = tool("readelf", "-lW", path) if os.path.isfile(path) else ""
    rows = re.findall(r"LOAD +(\w+) (\w+) \w+ (\w+)", listed)
    return [[int(number, 16) for number in row] for row in rows]


def relative(path, offset):
    loads = segments(path, os.getcwd())
    inside = (offset - at + to - loads[0][1] for at, to, size in loads if 0 <= offset - at < size)
    return next(inside, offset)


def perfs_stacks(recording):
    """By thread, in order: (module, relative address), leaf first."""
    script = tool("perf", "script", "-i", recording, "--no-inline", "-F", "tid,ip,dso")
    threads = defaultdict(list)
    for sample in script.strip().split("\n\n"):
        head, *lines = sample.strip().splitlines()
        frames = [re.fullmatch(r"\s*(\w+) \((.*)\)", line).groups() for line in lines]
        threads[head.strip()].append(
            [(os.path.basename(path), relative(path, int(at, 16))) for at, path in frames
             if path != "[unknown]"]
        )
    return threads


def our_stacks(profile):
    """Likewise, each with its root frame if that tells why it ends."""
    threads = defaultdict(list)
    for thread in profile["threads"]:
        stacks, frames, functions = (thread[f"{each}Table"] for each in ("stack", "frame", "func"))
        for row in thread["samples"]["stack"]:
            stack, end = [], None
            while row is not None:
                frame, row = stacks["frame"][row], stacks["prefix"][row]
                function = frames["func"][frame]
                if frames["address"][frame] < 0:
                    end = thread["stringArray"][functions["name"][function]]
                elif frames["inlineDepth"][frame] == 0:
                    library = thread["resourceTable"]["lib"][functions["resource"][function]]
                    stack.append((profile["libs"][library]["name"], frames["address"][frame]))
            threads[str(thread["tid"])].append((stack, end))
    return threads


def agree(ours, theirs):
    """As far as both go. perf does not nudge the same frames around a signal."""
    return all(a[0] == b[0] and abs(a[1] - b[1]) <= 1 for a, b in zip(ours, theirs))


@pytest.mark.parametrize("build", BUILDS)
def test_stacks_are_those_of_perf(symbolicate, monkeypatch, build):
    for program in ("perf", BUILDS[build][0]):
        if not shutil.which(program):
            pytest.skip(f"{program} is not on PATH")
    Path("t.rs").write_text(RUST)
    Path("t.go").write_text(GO)
    monkeypatch.setenv("GOCACHE", os.path.abspath("cache"))
    tool(*BUILDS[build])
    record = ["perf", "record", "-N", "-q", "-e", "cpu-clock:u", "-F", "3000"]
    if subprocess.run([*record, "--call-graph", "dwarf", "./t"]).returncode != 0:
        pytest.skip("perf cannot record here")
    symbolicate("perf.data", "-s", "t", "-o", "out.json")
    ours, theirs = our_stacks(json.loads(Path("out.json").read_text())), perfs_stacks("perf.data")
    assert {tid: len(each) for tid, each in ours.items()} == {
        tid: len(each) for tid, each in theirs.items()
    }
    samples = [(*a, b) for tid in ours for a, b in zip(ours[tid], theirs[tid])]
    assert len(samples) > 200
    # perf gives up sooner, and has no caller at all in a static or a Go program.
    assert [each for each in samples if not agree(each[0], each[2])] == []
    assert sum(len(stack) >= len(other) for stack, _, other in samples) > 0.99 * len(samples)
    assert sum(end is None for _, end, _ in samples) > 0.8 * len(samples)
