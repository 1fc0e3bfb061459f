"""The Firefox Profiler's own code loads what we write, and shows the expected functions."""

import json
import shutil
import subprocess

import pytest

from support import raw
from support.paths import TESTDATA

pytestmark = pytest.mark.skipif(not shutil.which("profiler-cli"), reason="profiler-cli is absent")


@pytest.fixture
def self_samples(tmp_path_factory, monkeypatch):
    """Loads a profile, and gives the self samples of each function over all its threads."""
    monkeypatch.setenv("PROFILER_CLI_SESSION_DIR", str(tmp_path_factory.mktemp("s")))

    def ask(*arguments):
        return subprocess.run(["profiler-cli", *arguments], check=True, capture_output=True).stdout

    def load(path, threads):
        # A closed local port, so that nothing is asked of Mozilla's server.
        ask("load", path, "--symbol-server", "http://127.0.0.1:3999")
        counts = {}
        for index in range(threads):
            query = ["--thread", f"t-{index}", "--limit", "0", "--include-idle", "--json"]
            for function in json.loads(ask("thread", "functions", *query))["functions"]:
                counts[function["name"]] = counts.get(function["name"], 0) + function["selfSamples"]
            ask("thread", "markers", "--thread", f"t-{index}", "--json")
        return counts

    yield load
    subprocess.run(["profiler-cli", "stop", "--all"], capture_output=True)


@pytest.mark.parametrize(
    "format, expected",
    [("processed", {"in": 2, "out": 1}), ("original", {"out": 3})],
)
def test_inline_frames(symbolicate, self_samples, format, expected):
    raw.write("t.sym", raw.sym(raw.INLINE_RECORDS))
    raw.write("p.json", raw.profile([0x1004], [0x1024], [0x1010]))
    symbolicate("p.json", "-s", "t.sym", "-f", format, "-o", "out.json")
    assert self_samples("out.json", 1) == expected


@pytest.mark.parametrize("format", ["processed", "original"])
def test_the_demo(symbolicate, self_samples, format):
    demo = TESTDATA / "demo"
    symbolicate(demo / "profiles.zip", "-s", demo / "symbols.zip", "-f", format, "-o", "out")
    name = "cycle_0.json" if format == "processed" else "cycle_0.profile"
    counts = self_samples(f"out/game.example/{name}", 1)
    assert sum(counts.values()) == 400 and counts["gfx::Canvas::FillPath(Path const&)"] > 0


@pytest.mark.parametrize("format", ["processed", "original"])
def test_a_real_recording(symbolicate, conformance, self_samples, format):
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
def test_old_versions(symbolicate, conformance, self_samples, name, threads, samples):
    symbolicate(conformance / "profiles" / name, "-o", "out.json")
    assert sum(self_samples("out.json", threads).values()) == samples
