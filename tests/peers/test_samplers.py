"""The samplers' readers, against perf itself and the Firefox Profiler."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support import viewer
from support.native import tool
from support.reports import REPORTS, SYMBOLS, read

PROGRAM = """
static volatile unsigned long sink;
#define WORK(name, rounds) __attribute__((noinline)) void name(void) { \\
  for (long i = 0; i < (rounds) * 1000000L; ++i) sink = sink * 3 + 1; }
WORK(parse, 30)
WORK(layout, 20)
WORK(paint, 10)
int main(void) { parse(); layout(); paint(); return 0; }
"""


def require(name):
    if not shutil.which(name):
        pytest.skip(f"{name} is not on PATH")


@pytest.mark.parametrize("link", ["-pie", "-no-pie", "-fuse-ld=lld"])
@pytest.mark.parametrize("chains", [["-g"], []])
def test_raw_perf_script_agrees_with_perf_report(symbolicate, link, chains):
    require("perf")
    Path("t.c").write_text(PROGRAM)
    tool("clang-19", "-O1", "-g", "-fPIE", "-fno-omit-frame-pointer", link, "t.c", "-o", "t")
    record = ["perf", "record", "-N", "-q", "-e", "cpu-clock", "-F", "2000", *chains, "./t"]
    if subprocess.run(record).returncode != 0:
        pytest.skip("perf cannot record here")
    fields = "comm,pid,tid,time,ip,dso"
    script = tool("perf", "script", "-i", "perf.data", "-F", fields, "--show-mmap-events")
    assert "layout" not in script
    options = ["--stdio", "--no-children", "-g", "none", "--dsos", "t", "-F", "sample,sym"]
    report = tool("perf", "report", "-i", "perf.data", *options)
    theirs = {name: int(n) for n, name in re.findall(r"^ +(\d+) +\[\.\] (\w+)", report, re.M)}
    ours = read(symbolicate, script, "-s", "t").leaves
    assert {"parse", "layout", "paint"} <= set(theirs)
    assert {name: ours[name] for name in theirs} == theirs


NAMES = ["sample.txt", "spindump.txt", "crash.txt", "crash.ips", "instruments.xml", "xperf.csv"]


@pytest.mark.parametrize("name", [*NAMES, "perf.txt", "folded", "processed"])
def test_output_loads_in_the_firefox_profiler(symbolicate, name):
    Path("folded").write_text("main;work;leaf 6\n")
    symbolicate(REPORTS / "perf.txt", "-o", "bare.json", "--no-system")
    source = {"folded": "folded", "processed": "bare.json"}.get(name, REPORTS / name)
    symbolicate(source, "-o", "out.json", "--no-system", *SYMBOLS)
    with viewer.loaded("out.json"):
        functions = viewer.functions(0)
    count = 1 if name.startswith("crash") else 6
    found = {f["name"]: (f["selfSamples"], f["totalSamples"]) for f in functions}
    assert found == {"main": (0, count), "work": (0, count), "leaf": (count, count)}
