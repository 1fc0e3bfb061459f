"""Fresh recordings of Go, gperftools, jemalloc and Node, against the tools made for them."""

import collections
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support import native, viewer

PROGRAM = """#include <stdlib.h>
volatile long work;
void* volatile kept;
__attribute__((noinline)) void slow(void) { for (long i = 0; i < 400000000; i++) work++; }
__attribute__((noinline)) void quick(void) { for (long i = 0; i < 200000000; i++) work++; }
__attribute__((noinline)) void big(void) { for (int i = 0; i < 300; i++) kept = malloc(70000); }
__attribute__((noinline)) void small(void) { for (int i = 0; i < 90000; i++) kept = malloc(96); }
int main(int count, char** words) { if (count > 1) { slow(); quick(); } big(); small(); work++; }
"""
GO = """package main
import ("context"; "os"; "runtime/pprof")
var kept [][]byte
func fib(n int) int { if n < 2 { return n }; return fib(n-1) + fib(n-2) }
func main() {
    cpu, _ := os.Create("cpu.pb.gz")
    pprof.StartCPUProfile(cpu)
    pprof.Do(context.Background(), pprof.Labels("route", "/a"), func(context.Context) { fib(38) })
    for i := 0; i < 9000; i++ { kept = append(kept, make([]byte, 4000)) }
    pprof.StopCPUProfile()
    heap, _ := os.Create("heap.pb.gz")
    pprof.Lookup("allocs").WriteTo(heap, 0)
}
"""


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not on PATH")


def record(library, *arguments, **variables):
    if native.tool("gcc", f"-print-file-name={library}").strip() == library:
        pytest.skip(f"{library} is not installed")
    Path("app.c").write_text(PROGRAM)
    native.tool("gcc", "-g", "-O1", "app.c", "-o", "app")
    environment = os.environ | variables | {"LD_PRELOAD": library}
    subprocess.run(["./app", *arguments], env=environment, check=True, capture_output=True)


def ours(symbolicate, *arguments):
    rows = json.loads(symbolicate("top", *arguments, "--json").out)["functions"]
    return {it["name"]: it["self"] for it in rows if it["self"]}


def pprof_top(*arguments):
    text = native.tool("go", "tool", "pprof", "-top", "-nodefraction=0", *arguments)
    rows = re.findall(r"^ *(\d+)\w* .*% +(\S+)(?: \(.*inline\))?$", text, re.M)
    return {name: int(value) for value, name in rows if int(value)}


def test_gos_profiles(symbolicate):
    need("go")
    Path("main.go").write_text(GO)
    native.tool("go", "run", "main.go")
    for file, unit in (("cpu.pb.gz", "ms"), ("heap.pb.gz", "B")):
        expected = pprof_top("-symbolize=none", f"-unit={unit}", file)
        assert ours(symbolicate, file) == expected and expected
        symbolicate(file, "-o", "out.pb.gz")
        dumps = [native.tool("go", "tool", "pprof", "-raw", it) for it in (file, "out.pb.gz")]
        assert dumps[0] == dumps[1]


def test_gperftools_cpu(symbolicate):
    need("go")
    record("libprofiler.so.0", "spin", CPUPROFILE="cpu")
    found, expected = ours(symbolicate, "cpu", "-s", "app"), pprof_top("-unit=ms", "app", "cpu")
    assert [found[it] for it in ("slow", "quick")] == [expected[it] for it in ("slow", "quick")]


def test_gperftools_heap(symbolicate):
    need("go")
    record("libtcmalloc.so.4", HEAPPROFILE="app")
    found = ours(symbolicate, "app.0001.heap", "-s", "app")
    assert found == pprof_top("-unit=B", "app", "app.0001.heap")
    assert found == {"big": 300 * 70000, "small": 90000 * 96}


def test_jemalloc(symbolicate):
    need("jeprof")
    record("libjemalloc.so.2", MALLOC_CONF="prof:true,prof_final:true,lg_prof_sample:16")
    (dump,) = Path().glob("jeprof.*.heap")
    text = native.tool("jeprof", "--text", "--show_bytes", "app", dump)
    totals = {name: int(it) for it, name in re.findall(r"(\d+) +[\d.]+% (big|small)$", text, re.M)}
    found = ours(symbolicate, dump, "-s", "app")
    assert {it: found[it] for it in ("big", "small")} == pytest.approx(totals, abs=1)


def test_nodes_profile_in_the_firefox_profiler(symbolicate):
    """Its importer drops a sample that follows another within 0.5 ms."""
    need("node")
    Path("a.js").write_text("function fib(n) { return n < 2 ? n : fib(n-1) + fib(n-2) } fib(36)")
    native.tool("node", "--cpu-prof", "--cpu-prof-name=a.cpuprofile", "a.js")
    close = sum(it < 500 for it in json.loads(Path("a.cpuprofile").read_text())["timeDeltas"])
    symbolicate("a.cpuprofile", "-o", "out.json")
    counts = [collections.Counter(), collections.Counter()]
    for file, own in zip(("a.cpuprofile", "out.json"), counts):
        with viewer.loaded(file):
            for function in viewer.functions(0):
                own[function["name"]] += function["selfSamples"]
    assert counts[0]["fib"] > 10 and not counts[0] - counts[1]
    assert (counts[1] - counts[0]).total() <= 2 * close
