"""The tutorial's walk from diff to a line, against pprof's `list` and `perf annotate`."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support.paths import ROOT

RECORD = "perf record -q -N -g --buildid-mmap -e cpu-clock:u -F 999 -o perf.data".split()
SCRIPT = "perf script -i perf.data --show-mmap-events -F comm,pid,tid,time,period,event,ip,dso"


def run(*command):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not on PATH")
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def build(name, source):
    Path("orders.cpp").write_text(source)
    run("g++", "-O2", "-g", "-fno-omit-frame-pointer", "orders.cpp", "-o", name)


def record(program, output):
    run(*RECORD, f"./{program}")
    Path(output).parent.mkdir(exist_ok=True)
    Path(output).write_text(run(*SCRIPT.split()))


@pytest.fixture
def source():
    if not shutil.which("perf") or subprocess.run([*RECORD, "true"]).returncode:
        pytest.skip("perf may not record here")
    return (ROOT / "examples/regression/orders.cpp").read_text()


def test_from_diff_to_the_line(symbolicate, source):
    build("old", source)
    build("new", source.replace("std::lower_bound", "std::find"))
    for cycle in range(6):
        record("old", f"before/run{cycle}.txt")
        record("new", f"after/run{cycle}.txt")
    cause = json.loads(symbolicate("diff", "before", "after", "--json").out)["causes"][0]
    assert cause["name"].startswith("list_customers")
    listing = json.loads(symbolicate("show", cause["name"], "after", "--json").out)
    assert "std::lower_bound" in source.splitlines()[listing["lines"][0]["line"] - 1]


def test_lines_are_those_of_pprof(symbolicate, source):
    build("old", source)
    record("old", "run/a.txt")
    symbolicate("run/a.txt", "-o", "a.pb.gz")
    text = run("go", "tool", "pprof", "-sample_index=samples", "-list=^read_orders", "a.pb.gz")
    rows = re.findall(r"^ +(\d+|\.) +(\d+) +(\d+):", text, re.M)
    ours = json.loads(symbolicate("show", "read_orders", "run", "--json").out)["lines"]
    assert len(rows) > 1 and {it["line"]: (it["self"], it["total"]) for it in ours} == {
        int(line): (int(flat.replace(".", "0")), int(cum)) for flat, cum, line in rows
    }


def test_instructions_are_those_of_perf_annotate(symbolicate, source):
    build("old", source)
    record("old", "run/a.txt")
    flags = "--stdio", "--show-nr-samples", "--no-source", "--no-demangle"
    text = run("perf", "annotate", "-i", "perf.data", *flags, "_Z11read_ordersl")
    rows = re.findall(r"^ +(\d+) +: +([0-9a-f]+): +\w", text, re.M)
    ours = json.loads(symbolicate("show", "read_orders", "run", "--asm", "--json").out)
    sampled = {int(it["address"], 16): it["self"] for it in ours["instructions"] if it["self"]}
    assert sampled and sampled == {int(at, 16): int(n) for n, at in rows if n != "0"}
    addresses = {int(it["address"], 16) for it in ours["instructions"]}
    assert {int(at, 16) for _, at in rows} <= addresses
