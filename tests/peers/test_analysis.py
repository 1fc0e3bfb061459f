"""Splits, pprof files and comparisons, against the tools that make or read them."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support import viewer
from support.paths import TESTDATA
from support.recordings import load

DEMO = TESTDATA / "demo/profiles.zip", "-s", TESTDATA / "demo/symbols.zip"


def peer(name):
    if not shutil.which(name):
        pytest.skip(f"{name} is not on PATH")

    def run(*arguments):
        command = [name, *map(str, arguments)]
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout

    return run


def test_each_page_loads_in_the_firefox_profiler(symbolicate, conformance):
    source = conformance / "firefox/three-pages.json.gz"
    symbolicate(source, "--no-system", "--split", "pages", "-o", "out/")
    own = [{"buildTable"}, {"fib", "sortRecords"}, {"drawCircles"}]
    for part, functions in zip(sorted(Path("out").iterdir()), own, strict=True):
        threads = load(part)["threads"]
        found = set()
        with viewer.loaded(part):
            for index in (n for n, it in enumerate(threads) if it["processType"] == "tab"):
                found |= {function["name"] for function in viewer.functions(index)}
        assert found & set().union(*own) == functions


def test_pprof_reads_the_same_totals(symbolicate):
    go = peer("go")
    symbolicate("merge", *DEMO, "-o", "all.pb.gz")
    text = go("tool", "pprof", "-top", "-nodefraction=0", "all.pb.gz")
    rows = re.findall(r"^ *(\d+) +\S+% +\S+% +(\d+) +\S+% +(.*?)( \(inline\))?$", text, re.M)
    ours = json.loads(symbolicate("top", *DEMO, "--json").out)["functions"]
    assert {name: (int(flat), int(cum)) for flat, cum, name, _ in rows} == {
        it["name"]: (it["self"], it["total"]) for it in ours
    }
    assert "of 2400 total" in text and "gfx::Blend(Pixel, Pixel) (inline)" in text


RECORD = "record -q -N -g --buildid-mmap -e cpu-clock:u -o perf.data".split()
# Without `sym`, so that the names are ours.
FIELDS = "comm,pid,tid,time,period,event,ip,dso"
PROGRAM = """
static volatile unsigned long sink;
#define WORK(name, rounds) __attribute__((noinline)) void name(void) { \\
  unsigned long x = sink; \\
  for (long i = 0; i < (rounds) * 100000L; ++i) x = x * x + __LINE__; \\
  sink = x; }
WORK(parse, 60)
WORK(layout, LAYOUT)
WORK(paint, 100)
int main(void) { for (int i = 0; i < 10; ++i) { parse(); layout(); paint(); } }
"""


def test_a_regression_between_two_builds_under_perf(symbolicate):
    perf, compiler = peer("perf"), peer("cc")
    if subprocess.run(["perf", *RECORD, "true"], capture_output=True).returncode:
        pytest.skip("perf may not record here")
    Path("program.c").write_text(PROGRAM)
    builds = {"before": 40, "again": 40, "after": 80}
    for side, rounds in builds.items():
        compiler(
            "-O1",
            "-g",
            "-fno-omit-frame-pointer",
            f"-DLAYOUT={rounds}",
            "program.c",
            "-o",
            side + ".bin",
        )
        Path(side).mkdir()
    for cycle in range(8):
        for side in builds:
            rate = 1999 if side == "after" else 999
            perf(*RECORD, "-F", rate, f"./{side}.bin")
            script = perf("script", "-i", "perf.data", "--show-mmap-events", "-F", FIELDS)
            Path(f"{side}/cycle_{cycle}.txt").write_text(script)
    print(symbolicate("diff", "before", "after", "--fail-above", 5, code=3).out)
    first = json.loads(symbolicate("diff", "before", "after", "--json").out)["functions"][0]
    assert first["name"] == "layout" and first["significant"]
    assert first["after"] == pytest.approx(2 * first["before"], rel=0.25)
    print(symbolicate("diff", "before", "again", "--fail-above", 5).out)
