"""Runs the program on a sampler's report, and gives what it made of it."""

import json
from collections import Counter
from pathlib import Path

from support.paths import TESTDATA

REPORTS = TESTDATA / "reports"
SYMBOLS = ("-s", REPORTS / "symbols")


def fixture(name):
    return (REPORTS / name).read_text()


def as_file(source):
    """A path as it is; text or bytes in a file whose name tells nothing."""
    if isinstance(source, Path):
        return source
    Path("input.dat").write_bytes(source if isinstance(source, bytes) else source.encode())
    return Path("input.dat")


def read(symbolicate, source, *flags, code=0):
    """The result has `lines`, `stacks` and `leaves`, which count samples by whole folded line, by
    frames alone and by innermost frame; and the report's `status`, `warnings` and `modules`."""
    arguments = ["-f", "folded", "-o", "-", "--no-system", "--report", "r.json"]
    result = symbolicate(as_file(source), *arguments, *flags, code=code)
    result.lines, result.stacks, result.leaves = Counter(), Counter(), Counter()
    for line in result.out.splitlines():
        stack, count = line.rsplit(" ", 1)
        result.lines[stack] += float(count)
        result.stacks[stack.split(";", 2)[2]] += float(count)
        result.leaves[stack.rsplit(";", 1)[1]] += float(count)
    report = json.loads(Path("r.json").read_text())
    profile = report["profiles"][0]
    result.status, result.samples = profile["status"], profile["samples"]
    result.warnings = {warning["code"]: warning["message"] for warning in profile["warnings"]}
    result.modules = {module["name"]: module for module in report["modules"]}
    return result


def processed(symbolicate, source, *flags):
    return json.loads(symbolicate(as_file(source), "-o", "-", "--no-system", *flags).out)


def frames_of(thread, stack):
    """Names, outermost first, of a stack in a thread of our processed output."""
    names = []
    while stack is not None:
        func = thread["frameTable"]["func"][thread["stackTable"]["frame"][stack]]
        names.append(thread["stringArray"][thread["funcTable"]["name"][func]])
        stack = thread["stackTable"]["prefix"][stack]
    return names[::-1]


def weight_of(thread):
    return sum(thread["samples"]["weight"] or [1] * thread["samples"]["length"])
