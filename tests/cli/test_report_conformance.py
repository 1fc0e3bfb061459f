"""Real reports and processed profiles, against the values published with them."""

import gzip
import json
import os
import re
from collections import Counter
from pathlib import Path

import pytest

from support.reports import frames_of, processed, read, weight_of


@pytest.fixture
def reports(conformance):
    return conformance / "reports"


def depth(stack):
    return stack.count(";") + 1


@pytest.mark.parametrize(
    "name, threads, deepest",
    [
        ("sample/hang_10.7_v7.crash", [198] + [2210] * 6, 88),
        ("sample/hang_10.8_v7.crash", [1411] * 46, 55),
    ],
)
def test_sample_agrees_with_apples_own_summary(symbolicate, reports, name, threads, deepest):
    result = read(symbolicate, reports / name)
    assert sorted(map(weight_of, processed(symbolicate, reports / name)["threads"])) == threads
    assert (max(map(depth, result.stacks)), result.warnings) == (deepest, {})
    summary = (reports / name).read_text().split("Sort by top of stack")[1]
    listed = re.findall(r"^ +(\S.*?)  \(in lib.*\) +(\d+)$", summary, re.M)
    assert len(listed) > 3 and all(result.leaves[name] == int(count) for name, count in listed)


@pytest.mark.parametrize(
    "name, lines",
    [
        ("sample/hang_10.8_v7.crash", 827),
        ("spindump/hang_10.9_v18.crash", 255),
        ("apple-crash/crash_10.8_v10_2.crash", 260),
    ],
)
def test_offsets_in_modules_agree_with_crsym(symbolicate, reports, name, lines):
    """crsym's fake symbols give each frame its offset in the module as its line."""
    pairs = zip(*((reports / f).read_text().splitlines() for f in (name, name + ".expected")))
    changed = [new for old, new in pairs if old != new]
    offsets = {int(re.search(r":(\d+)\]?$", line)[1]) for line in changed}
    threads = processed(symbolicate, reports / name)["threads"]
    ours = {address for thread in threads for address in thread["frameTable"]["address"]}
    assert len(changed) == lines
    assert [offset for offset in offsets if not {offset, offset - 1} & ours] == []


def test_spindump(symbolicate, reports):
    path = reports / "spindump/hang_10.9_v18.crash"
    profile = processed(symbolicate, path)
    assert list(map(weight_of, profile["threads"])) == [43] * 35
    assert (profile["meta"]["interval"], len(profile["libs"])) == (100, 11)
    assert read(symbolicate, path).leaves["psynch_cvcontinue"] == 989


@pytest.mark.parametrize(
    "name, threads, frames",
    [
        ("crash_10.6_v6.crash", 27, 293),
        ("crash_10.8_v10_2.crash", 40, 473),
        ("objc_exception_sigabrt.crash", 10 + 1, 97),  # With the exception's backtrace.
        ("swift_forced_unwrap.ips", 2, 3),
    ],
)
def test_crash_reports(symbolicate, reports, name, threads, frames):
    result = read(symbolicate, reports / "apple-crash" / name)
    assert (result.samples, result.warnings) == (threads, {})
    assert sum(depth(stack) * count for stack, count in result.stacks.items()) == frames


def test_real_symbols_give_what_apple_printed(symbolicate, reports):
    text = (reports / "apple-crash/crash_10.6_v6.crash").read_text()
    bare, count = re.subn(r"(AppKit\s+0x\w+) .* \+ \d+\n", r"\1 ??? + 0\n", text)
    Path("bare.crash").write_text(bare)
    symbols = next(reports.glob("apple-crash/AppKit_*"))
    assert count == 3
    assert symbolicate("bare.crash", "-s", symbols, "-f", "original", "-o", "-").out == text


def test_instruments(symbolicate, reports):
    profile = processed(symbolicate, reports / "xctrace/cpu-profile.xml")
    (thread,) = profile["threads"]
    assert (thread["processName"], thread["pid"], weight_of(thread)) == ("yes", "37476", 21)
    assert (sum(thread["samples"]["threadCPUDelta"]), len(profile["libs"])) == (343225, 3)
    assert 0x4834 in thread["frameTable"]["address"]
    assert "xctrace export" in read(symbolicate, reports / "xctrace/time-sample.xml", code=1).err


@pytest.mark.parametrize(
    "name, threads, leaves",
    [
        ("forks.linux-perf.txt", [49, 50, 138, 324], {}),
        ("simple-with-pid.linux-perf.txt", [137], {"beta()": 58, "alpha()": 36, "gamma()": 23}),
        ("rust-mangled.linux-perf.txt", [96], {}),
        ("one-sample.linux-perf.txt", [1], {}),
        ("demo-default.txt", [13, 52, 54], {}),
        ("demo-raw.txt", [13, 52, 54], {}),
        ("demo-srcline.txt", [13, 52, 54], {}),
        ("demo-buildid-mmap.txt", [15, 49, 73], {"leaf": 122}),
        ("demo-dwarf.txt", [11, 55, 57], {"step": 110}),
        ("demo-no-callchain.txt", [13, 51, 51], {"leaf": 102}),
    ],
)
def test_perf(symbolicate, reports, name, threads, leaves):
    path = reports / "perf" / name
    assert sorted(map(weight_of, processed(symbolicate, path)["threads"])) == threads
    result = read(symbolicate, path)
    assert ({name: result.leaves[name] for name in leaves}, result.warnings) == (leaves, {})


@pytest.mark.parametrize("name, count", [("forks.linux-perf.txt", 325), ("demo-default.txt", 9)])
def test_perf_samples_in_the_kernel(symbolicate, reports, name, count):
    profile = processed(symbolicate, reports / "perf" / name)
    names = [category["name"] for category in profile["meta"]["categories"]]
    threads = profile["threads"]
    ends = [t["stackTable"]["category"][stack] for t in threads for stack in t["samples"]["stack"]]
    assert ends.count(names.index("Kernel")) == count


def test_perf_periods_events_and_ids(symbolicate, reports):
    (thread,) = processed(symbolicate, reports / "perf/rust-mangled.linux-perf.txt")["threads"]
    assert sum(thread["samples"]["threadCPUDelta"]) == 1627118592
    threads = processed(symbolicate, reports / "perf/demo-two-events.txt")["threads"]
    assert (sum(map(weight_of, threads)), sum(t["markers"]["length"] for t in threads)) == (40, 3)
    threads = processed(symbolicate, reports / "perf/demo-raw.txt")["threads"]
    assert {t["tid"]: t["pid"] for t in threads} == {15111: "15111", 15113: "15113", 15114: "15111"}
    binary = reports / "perf/demo/demo-fixed"
    profile = processed(symbolicate, reports / "perf/demo-buildid-mmap.txt", "-s", binary)
    frames = profile["threads"][0]["frameTable"]
    assert "298D14D52ABAC9F036DAA239BED88DDA0" in [lib["breakpadId"] for lib in profile["libs"]]
    assert frames["line"][frames["address"].index(0x11D8)] == 11


@pytest.mark.parametrize("symbols", ["demo-pie", "demo-pie.sym"])
def test_perf_without_names(symbolicate, reports, symbols):
    result = read(symbolicate, reports / "perf/demo-raw.txt", "-s", reports / "perf/demo" / symbols)
    own = Counter()
    for stack, count in result.stacks.items():
        own[";".join(f for f in stack.split(";") if "0x" not in f and f != "step")] += count
    assert own == {"worker;mid;leaf": 54, "main;mid;leaf": 52, "main": 13}


def test_folded(symbolicate, reports):
    paths = list(reports.glob("folded/simple*"))
    assert len(paths) == 5
    for path in paths:
        assert read(symbolicate, path).stacks == {"a;b;c": 5, "a;b;d": 4, "a;b": 5}, path
    top = json.loads(symbolicate("top", reports / "folded/recursion.txt", "--json").out)
    assert {f["name"]: f["total"] for f in top["functions"]}["a"] == 9


HASH, PARSE = "Table<int, int>::hash()", "parse(char const*)"
MADE = {f"start;main;run();{PARSE}": 5, f"start;main;run();{HASH}": 3, "start;main": 2}
WORKER = {f"0x300001234;{HASH}": 10}


@pytest.mark.parametrize(
    "name, samples, stacks",
    [
        ("sample.txt", 20, MADE | WORKER),
        *[(f"xctrace-xcode{version}.xml", 21, MADE | WORKER) for version in (14, 26, 27)],
        (
            "spindump.txt",
            20,
            MADE
            | {f"start;main;run();{HASH}": 2, f"start;main;run();{HASH};kernel+0x1000": 1}
            | {f"0x300001234;<patched truncated backtrace>;{HASH}": 10},
        ),
        (
            "xperf-samples.csv",
            5,
            {f"main;run();{PARSE}": 2, f"main;{HASH}": 1, "main": 1}
            | {f"main;run();{HASH};ntoskrnl.exe+0x2fff;ntoskrnl.exe+0x2000": 1},
        ),
    ],
)
def test_constructed_reports(symbolicate, reports, name, samples, stacks):
    result = read(symbolicate, reports / "made" / name, "-s", reports / "made")
    assert (result.samples, result.stacks, result.warnings) == (samples, stacks, {})


def test_xperf_identity(symbolicate, reports):
    parts = [reports / "made" / f"xperf-samples.{end}" for end in ("csv", "symcache.txt")]
    libs = processed(symbolicate, b"".join(part.read_bytes() for part in parts))["libs"]
    ids = {lib["debugName"]: (lib["breakpadId"], lib["codeId"].upper()) for lib in libs}
    assert ids["demo.pdb"] == ("5A6B7C8D9E0F4A1B8C2D3E4F5A6B7C8D1A", "65A1B2C35000")


def test_talos(symbolicate, reports):
    dump, counters, allowlist = (
        reports / f"made/xperf-talos.{end}" for end in ("csv", "thread_stats.csv", "allowlist.json")
    )
    assert symbolicate("io", dump, "--csv").out == counters.read_text()
    report = json.loads(symbolicate("io", dump, "--json", "--allowlist", allowlist, code=3).out)
    assert (report["pid"], report["session_restore_ms"]) == (904, 1234.567)
    assert [list(file.values())[5:] for file in report["files"]] == [
        [2, 8192, 0, 0, True],
        [0, 0, 1, 256, True],
        [1, 100, 0, 0, False],
    ]
    assert report["files"][2]["normalized"] == r"c:\windows\fonts\café, bold.ttf"

    dump = reports / "made/xperf-talos-no-marker.csv"
    assert json.loads(symbolicate("io", dump, "--json").out)["session_restore_ms"] is None
    lines = symbolicate("io", dump, "--csv").out.splitlines()
    assert {"main, startup, file_io_bytes, 9636", "nonmain, startup, net_io_bytes, 1800"} < {*lines}


def stacks_by_thread(profile):
    """As the Firefox Profiler's loader gave them."""
    stacks = Counter()
    for index, thread in enumerate(profile["threads"]):
        frames, strings = thread["frameTable"], thread["stringArray"]
        for func, address in zip(frames["func"], frames["address"]):
            name, resource = (thread["funcTable"][key][func] for key in ("name", "resource"))
            if address >= 0 and strings[name].startswith("0x"):
                library = profile["libs"][thread["resourceTable"]["lib"][resource]]
                thread["funcTable"]["name"][func] = len(strings)
                strings.append(f"{library['debugName']}+{address:#x}")
        samples = thread["samples"]
        for stack, weight in zip(samples["stack"], samples["weight"] or [1] * samples["length"]):
            if stack is not None:
                stacks[";".join([f"{index} {thread['name']}", *frames_of(thread, stack)])] += weight
    return stacks


@pytest.mark.parametrize(
    "name, expected",
    [
        ("processed/v00.json", "gecko-v03.folded"),
        ("processed/v16.json", "gecko-v03.folded"),
        ("processed/v07.json", "processed-v07.folded"),
        ("processed/v24.json", "processed-v07.folded"),
        ("processed/v41-samply-ls.json.gz", "processed-v41-samply-ls.folded.gz"),
        ("processed/v49-samply-macos.json", "processed-v49-samply-macos.folded"),
        ("processed/v49-samply-macos.json.gz", "processed-v49-samply-macos.folded"),
        ("processed/v66-samply-js.json", "processed-v66-samply-js.folded"),
        ("processed/v68-js.json", "processed-v68-js.folded"),
        ("own/processed-v49.json", "own-processed-v49.folded"),
        ("own/processed-v70.json", "own-processed-v49.folded"),
        ("own/processed-v70.jslb", "own-processed-v49.folded"),
    ],
)
def test_processed(symbolicate, conformance, name, expected):
    text = (conformance / "profiles/expected" / expected).read_bytes()
    lines = (gzip.decompress(text) if expected.endswith(".gz") else text).decode().splitlines()
    wanted = {line.rsplit(" ", 1)[0]: int(line.rsplit(" ", 1)[1]) for line in lines}
    assert stacks_by_thread(processed(symbolicate, conformance / "profiles" / name)) == wanted


def test_flow_ids_follow_their_strings(symbolicate, conformance):
    path = conformance / "profiles/processed/v66-samply-flow-markers.json"
    (thread,) = processed(symbolicate, path)["threads"]
    (data,) = thread["markers"]["data"]
    ids = [thread["stringArray"][data[key]] for key in ("flowId", "termFlowId")]
    assert ids == ["ab54a98ceb1f0ad2", "891087b8e3b70cb1"]


def test_samplys_recording_of_ls(symbolicate, conformance):
    folder = Path(os.environ.get("SYMBOLICATE_UPSTREAM_DIR", ""), "samply/other/ls-linux")
    if not (folder / "ls").exists():
        pytest.skip("SYMBOLICATE_UPSTREAM_DIR does not hold the upstream binaries")
    path = conformance / "profiles/processed/v41-samply-ls.json.gz"
    thread = processed(symbolicate, path, "-s", folder)["threads"][1]
    stacks, depths = thread["stackTable"], thread["frameTable"]["inlineDepth"]
    inlined = [row for row, frame in enumerate(stacks["frame"]) if depths[frame] == 1]
    assert ["gobble_file", "do_lstat"] in [frames_of(thread, row)[-2:] for row in inlined]
