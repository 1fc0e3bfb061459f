"""The Firefox Profiler's own code loads what we write, and shows the expected functions."""

import collections

import pytest

from support import raw, viewer
from support.paths import TESTDATA


def self_samples(path, threads):
    """Of each function, over all threads. Their markers must load too."""
    counts = collections.Counter()
    with viewer.loaded(path):
        for index in range(threads):
            for function in viewer.functions(index):
                counts[function["name"]] += function["selfSamples"]
            viewer.ask("thread", "markers", "--thread", f"t-{index}")
    return counts


@pytest.mark.parametrize(
    "format, expected",
    [("processed", {"in": 2, "out": 1}), ("original", {"out": 3})],
)
def test_inline_frames(symbolicate, format, expected):
    raw.write("t.sym", raw.sym(raw.INLINE_RECORDS))
    raw.write("p.json", raw.profile([0x1004], [0x1024], [0x1010]))
    symbolicate("p.json", "-s", "t.sym", "-f", format, "-o", "out.json")
    assert self_samples("out.json", 1) == expected


@pytest.mark.parametrize("format", ["processed", "original"])
def test_the_demo(symbolicate, format):
    demo = TESTDATA / "demo"
    symbolicate(demo / "profiles.zip", "-s", demo / "symbols.zip", "-f", format, "-o", "out")
    name = "cycle_0.json" if format == "processed" else "cycle_0.profile"
    counts = self_samples(f"out/game.example/{name}", 1)
    assert sum(counts.values()) == 400 and counts["gfx::Canvas::FillPath(Path const&)"] > 0


@pytest.mark.parametrize("format", ["processed", "original"])
def test_a_real_recording(symbolicate, conformance, format):
    folder = conformance / "firefox"
    sources = ["-s", folder / "libc.crashreporter-symbols.zip", "--no-system"]
    symbolicate(folder / "three-pages.json.gz", *sources, "-f", format, "-o", "out.json")
    counts = self_samples("out.json", 6)
    assert sum(counts.values()) == 10008 and "sortRecords" in counts
    assert (counts["__poll"], counts["syscall"]) == (3050, 122)
    assert counts["__futex_abstimed_wait_common"] == 4107


@pytest.mark.parametrize(
    "name, threads, samples",
    [
        ("gecko/v03.json", 3, 21),
        ("gecko/v13.json", 3, 21),
        ("devtools/v09-firefox59.json.gz", 1, 10161),
        ("devtools/v19-firefox79.json.gz", 1, 483),
        ("own/text-2012.txt", 1, 2),
        ("own/gecko-v02-2015.json", 2, 6),
    ],
)
def test_old_versions(symbolicate, conformance, name, threads, samples):
    symbolicate(conformance / "profiles" / name, "-o", "out.json")
    assert sum(self_samples("out.json", threads).values()) == samples
