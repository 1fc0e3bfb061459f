"""Another platform's program writes, byte for byte, what this machine's does."""

import gzip
import lzma
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest

from bench.harness import Skip
from bench.workloads import workload
from support import native
from support.paths import BUILD, EMULATED, PROGRAM, TESTDATA
from support.sources import android, profile_of, write

pytestmark = pytest.mark.skipif(not EMULATED, reason="it is for `./run test windows` or `aarch64`")

DEMO = [TESTDATA / "demo/profiles.zip", "-s", TESTDATA / "demo/symbols.zip"]
FORMATS = ["processed", "jslb", "folded", "pprof", "flamegraph"]


def both(*arguments):
    """What each prints."""
    command = [*map(str, arguments), "--no-system"]
    programs = BUILD.parent / "symbolicate", PROGRAM
    return [subprocess.check_output([program, *command]) for program in programs]


def content_of(path):
    """On ARM, ISA-L packs the same bytes in another way."""
    if EMULATED == "aarch64" and path.suffix == ".gz":
        return gzip.decompress(path.read_bytes())
    if EMULATED == "aarch64" and path.suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            return [(name, archive.read(name)) for name in archive.namelist()]
    return path.read_bytes()


def assert_same_files(*arguments, naming):
    """`naming` is what the outputs must name, lest both be equally empty."""
    outputs = []
    for side, program in {"here": BUILD.parent / "symbolicate", "there": PROGRAM}.items():
        subprocess.check_call([program, *map(str, arguments), "--no-system", "-o", f"{side}/"])
        files = filter(Path.is_file, Path(side).rglob("*"))
        outputs.append({path.relative_to(side): content_of(path) for path in files})
    assert outputs[0] and outputs[0] == outputs[1]
    assert naming is None or any(naming in content for content in outputs[1].values())


@pytest.mark.parametrize("format", [*FORMATS, "original"])
def test_the_demo(format):
    assert_same_files(*DEMO, "-f", format, naming=None if format == "pprof" else b"Shaper")


def test_a_zip_and_a_report():
    for name in ("out.zip", "out.html"):
        contents = []
        for program in (BUILD.parent / "symbolicate", PROGRAM):
            subprocess.check_call([program, *DEMO, "-o", name])
            contents.append(content_of(Path(name)))
        assert contents[0] == contents[1]
    assert len(zipfile.ZipFile("out.zip").namelist()) == 6


@pytest.mark.xdist_group("workload")  # The first to run makes it.
@pytest.mark.parametrize("format", ["processed", "jslb"])
def test_the_benchmarks_one(format):
    try:
        one = workload("one")
    except Skip as reason:
        pytest.skip(str(reason))
    assert_same_files(one / "profiles.zip", "-s", one / "symbols.zip", "-f", format, naming=b"ceph")


def test_a_constructed_etl_trace():
    assert_same_files(TESTDATA / "etl/app.etl", naming=b".exe")


def test_a_real_etl_trace(conformance):
    Path("trace.etl").write_bytes(lzma.open(conformance / "etl/net.4.5.x86.etl.xz").read())
    assert_same_files(Path("trace.etl"), naming=b"clr.")


def test_an_apk():
    write("app.apk", {"lib/armeabi-v7a/libxul.so": android("armv7.szip")})
    write("p.json", profile_of("/data/app/app.apk!/lib/armeabi-v7a/libxul.so"))
    assert_same_files("p.json", "--apk", "app.apk", naming=b"armv7")


def test_a_pdb():
    pdb = native.dll("pond.dll").with_suffix(".pdb")
    here, there = both("lookup", pdb, "--json", *(hex(0x1000 + 4 * n) for n in range(64)))
    assert here == there and b"ripple" in there


def test_a_recording_that_must_be_unwound():
    assert_same_files(TESTDATA / "perf/dwarf.data", "-s", TESTDATA / "perf", naming=b"kite.c")


def test_a_comparison(conformance):
    tarfile.open(conformance / "regression/captures.tar.xz").extractall()
    sides = "before", "after"
    here, there = both("diff", *sides, "--split", "pages", "--cpu")
    assert here == there and b"positionRow" in there
