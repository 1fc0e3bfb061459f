"""The commands, flags and exit codes of release 1.0.0, and the text that scripts parse."""

import gzip
import os
import zipfile
from pathlib import Path

import pytest

from support.servers import call, free_port, serving
from support.sources import debug_id

# Nothing is asked of the servers: each run is offline.
SOURCES = """--symbols symbols.zip -s t.sym --apk app.apk --abi arm64-v8a --sysroot . --no-system
    --server http://127.0.0.1:1 --debuginfod http://127.0.0.1:1 --symsrv http://127.0.0.1:1
    --offline --cache-dir cache --no-cache --ignore-id --jobs 1 --max-unpacked 1G --max-cache 2G
    --network-timeout 30 --worker-timeout 120 --encoding cp1252"""
GATES = "--min-coverage 99.5 --require-verified --report report.json"
SELECTION = "--measured-only --thread Gecko --process Parent"
BETWEEN = ["--between", 'Start of test "game.example"', 'End of test "game.example"']
POND_ID = debug_id(4)


@pytest.mark.parametrize(
    "line",
    [
        f"profiles.zip --output out/ --format folded --gzip --split pages --cpu {SELECTION}",
        "run profiles.zip -o out.zip -f original",
        f"merge profiles.zip --output all.json --by-name --format processed --cpu {SELECTION}",
        "merge profiles.zip -o out/ -f pprof --gzip",
        f"top profiles.zip --by library --cpu --limit 3 --json {SELECTION}",
        "top profiles.zip --by function -n 3",
        f"diff profiles.zip profiles.zip --output d.svg --cpu --limit 3 --json {SELECTION}",
        "diff profiles.zip again.zip -o d.html -n 3 --fail-above 5",
        "diff profiles.zip profiles.zip -o d.md",
        "check profiles.zip --json --expect-thread GeckoMain --gap-ms 100 --gap-intervals 20",
    ],
    ids=lambda line: line[:40],
)
def test_the_flags_of_commands_that_read_profiles(symbolicate, line):
    assert symbolicate(*f"{line} {SOURCES} {GATES} --quiet".split()).err == ""
    assert Path("report.json").exists()
    assert symbolicate(*line.split(), "-s", "symbols.zip", "-j", "2", "-q").err == ""
    for flag in ("-v", "--verbose"):
        assert "libbrowser.so" in symbolicate(*line.split(), "-s", "symbols.zip", flag).err


@pytest.mark.parametrize("command", ["run", "merge", "top", "diff"])
def test_between(symbolicate, command):
    zipfile.ZipFile("profiles.zip").extractall("all")
    arguments = {"top": [], "diff": ["all/game.example"]}.get(command, ["-o", "out/"])
    symbolicate(command, "all/game.example", *arguments, *BETWEEN, "--report", "report.json")
    assert '"status":"ok"' in Path("report.json").read_text().replace(" ", "")


@pytest.mark.parametrize(
    "line, printed",
    [
        (f"lookup libpond.so 0x1004 --id {POND_ID} --json {SOURCES}", '"arm64"'),
        (f"lookup libt.so/{debug_id(1)} 1004 -s t.sym -j 1", "named"),
        (f"dump-syms libpond.so --output - --id {POND_ID} {SOURCES}", "FUNC 1000 1f4c 0 arm64\n"),
        ("dump-syms libpond.so -o - -j 1", f"MODULE Linux arm64 {POND_ID} libpond.so\n"),
        ("io startup.csv --exe firefox.exe --allowlist allowlist.json --all-files", "omni.ja"),
        ("io startup.csv --pid 71 --encoding cp1252 --max-unpacked 1G --json", '"counters"'),
        ("io startup.csv --csv", "thread, stage, counter, value\n"),
        ("io startup.csv --files-csv", "filename, tid, stage, readcount, readbytes, writecount,"),
        ("cache path --cache-dir kept", "kept\n"),
        ("half.json -s t.sym -f folded -o -", ";main;named 1\n"),
        ("--version", "symbolicate 1."),
        ("--help", "dump-syms"),
        ("top -h", "--json"),
    ],
    ids=lambda text: text[:30],
)
def test_the_flags_of_other_commands(symbolicate, line, printed):
    assert printed in symbolicate(*line.split()).out


def test_the_flags_of_serve():
    port = free_port()
    own = f"--host 127.0.0.1 --port {port} --base-path /api --max-request 1M --max-open 1G --quiet"
    with serving(*f"half.json {own} {SOURCES}".split()) as served:
        assert served.url == f"http://127.0.0.1:{port}/api"
        link = served.process.stdout.readline()
        assert link.startswith("https://profiler.firefox.com/from-url/")
    for flag in ("-q", "-v", "--verbose"):
        with serving(flag, "-j", "1") as served:
            assert call(served.url).status == 200


@pytest.mark.parametrize(
    "format, name, start",
    [
        ("processed", "half.json", b"{"),
        ("original", "half.json", b"{"),
        ("folded", "half.folded", b""),
        ("pprof", "half.pb.gz", b"\x1f\x8b"),
        ("flamegraph", "half.svg", b"<"),
        ("html", "report.html", b"<"),
    ],
)
def test_where_each_format_goes(symbolicate, format, name, start):
    folder = symbolicate("half.json", "-s", "t.sym", "-f", format).out.removesuffix("\n")
    assert os.listdir(folder) == [name]
    content = Path(folder, name).read_bytes()
    assert content.startswith(start)
    assert b"named" in (gzip.decompress(content) if format == "pprof" else content)


def test_where_a_store_gets_a_dump(symbolicate):
    symbolicate("dump-syms", "libpond.so", "--store", "store")
    assert Path("store/libpond.so", POND_ID, "libpond.so.sym").is_file()


@pytest.mark.parametrize(
    "code, line",
    [
        (0, "half.json"),
        (0, "lookup t.sym 5"),
        (0, "diff slow fast --fail-above 5"),
        (0, "cache prune --max-cache 1K"),
        (0, "cache list"),
        (0, "cache clear"),
        (1, "half.json empty.json"),
        (1, "empty.json half.json --min-coverage 100"),
        (1, f"lookup libu.so/{debug_id(2)} 1000"),
        (1, "dump-syms half.json"),
        (2, "absent.json"),
        (2, "empty.json -s absent"),
        (2, "half.json --no-such-flag"),
        (2, "half.json -f gif"),
        (2, "profiles.zip -o one.json"),
        (3, "half.json -s t.sym --min-coverage 51"),
        (3, "no-id.json -s t.sym --require-verified"),
        (3, "check profiles.zip --expect-thread Compositor"),
        (3, "diff fast slow --fail-above 5"),
        (3, "io startup.csv --allowlist nothing-allowed.json"),
    ],
)
def test_exit_codes(symbolicate, code, line):
    symbolicate(*line.split(), code=code)
