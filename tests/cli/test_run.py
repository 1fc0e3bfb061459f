"""The main job's contract: inputs, outputs, the report and exit codes."""

import gzip
import json
import os
import pty
import subprocess
import zipfile
from pathlib import Path

import pytest

from support import raw
from support.emulation import path_here
from support.paths import PROGRAM, TESTDATA
from support.raw import ID, OTHER_ID, lib, profile, sym, write, write_zip

DEMO = [TESTDATA / "demo/profiles.zip", "-s", TESTDATA / "demo/symbols.zip"]


def files(folder):
    return sorted(str(p.relative_to(folder)) for p in Path(folder).rglob("*") if not p.is_dir())


def report():
    return json.loads(Path("r.json").read_text())


def test_without_o_the_only_output_is_a_fresh_directory(symbolicate):
    first, second = (symbolicate(*DEMO).out for _ in range(2))
    assert first != second and first.count("\n") == 1
    pages = ["game.example", "news.example", "sheet.example"]
    assert files(path_here(first.strip())) == [f"{p}/cycle_{n}.json" for p in pages for n in (0, 1)]
    assert len(os.listdir(os.environ["TMPDIR"])) == 2


def test_members_are_recognised_by_content(symbolicate):
    packed = gzip.compress(json.dumps(profile()).encode())
    others = {"log.txt": "hello\n", "browsertime.json": "[{}]", "x.json": '{"a":', "t.sym": sym()}
    write_zip("in.zip", {"run/a.json.gz": packed, "run/b.sps": profile(), **others})
    write("out/keep", "mine")
    write("out/run/a.json", "old")
    symbolicate("in.zip", "-o", "out")
    assert files("out") == ["keep", "run/a.json", "run/b.json"]
    assert Path("out/run/a.json").read_bytes() == Path("out/run/b.json").read_bytes()
    symbolicate("-", "-o", "piped", "--gzip", stdin=Path("in.zip").read_bytes())
    assert gzip.open("piped/run/a.json.gz").read() == Path("out/run/a.json").read_bytes()


@pytest.mark.filterwarnings("ignore:Duplicate name")
def test_names_stay_inside_and_apart(symbolicate):
    names = ["../../up.json", "/abs.json", "C:\\w\\in.json", "a.json", "a.json", "A.sps", "x" * 300]
    write_zip("deep.zip", [(name, profile()) for name in names])
    write("d/p.json", profile())
    symbolicate("deep.zip", "d", "-o", "x/y/out/")
    expected = ["A-3", "a-2", "a", "abs", "up", "w/in", "x" * 200]
    assert files("x") == ["y/out/d/p.json", *(f"y/out/deep/{name}.json" for name in expected)]


def test_a_library_name_leads_nowhere(symbolicate):
    write(f"secret/{ID}/secret.sym", sym(name="secret"))
    os.mkdir("store")
    write("p.json", profile(libs=[lib(".."), lib("../secret", start=0)]))
    assert "caller" not in symbolicate("p.json", "-s", "store", "-f", "folded", "-o", "-").out


def test_an_input_is_never_overwritten(symbolicate):
    before = write("p.json", profile()).read_bytes()
    write_zip("s.zip", {"t.sym": sym()})
    symbolicate("p.json", "-o", "./p.json", code=2)
    symbolicate("p.json", "--report", "p.json", code=2)
    symbolicate("p.json", "-s", "s.zip", "-o", "s.zip", code=2)
    symbolicate("p.json", "-o", ".")
    assert files(".") == ["p-2.json", "p.json", "s.zip"]
    assert Path("p.json").read_bytes() == before


def test_the_output_does_not_depend_on_jobs(symbolicate):
    large = profile(*([f"f{n % 997}", 0x1000 + n % 32] for n in range(100_000)))
    write_zip("in.zip", {"large.json": large, "a.json": profile(), "a.sps": profile([4])})
    write("t.sym", sym())
    results = []
    for jobs in (1, 2, 7):
        symbolicate("in.zip", "-s", "t.sym", "-j", jobs, "-o", "out.zip", "--report", "r.json")
        results.append((Path("out.zip").read_bytes(), report()))
    assert results[0] == results[1] == results[2]
    with zipfile.ZipFile("out.zip") as archive:
        assert archive.namelist() == ["large.json", "a.json", "a-2.json"]
        assert json.loads(archive.read("large.json"))["threads"][0]["samples"]["length"] == 100_000


def test_a_stale_file_is_never_used(symbolicate):
    write("p.json", profile([0x1010, 0x2000], [0x1010, 0x3000], ["label", "0x1"]))
    write(f"old/libt.so/{OTHER_ID}/libt.so.sym", sym("FUNC 0 9000 0 wrong\n", OTHER_ID))
    write("new/anything.txt", sym())
    common = ["p.json", "--no-system", "-f", "folded", "-o", "-", "--report", "r.json", "-s", "old"]

    stale = symbolicate(*common, "--min-coverage", 1, code=3)
    assert "wrong" not in stale.out and ID in stale.err and OTHER_ID in stale.err
    assert (report()["modules"][0]["status"], report()["coverage"]) == ("mismatch", 0)

    assert "wrong" in symbolicate(*common, "--ignore-id", "--require-verified", code=3).out
    assert report()["modules"][0]["status"] == "unverified"

    symbolicate(*common, "-s", "new", "--min-coverage", 75, "--require-verified")
    (module,) = report()["modules"]
    expected = {"name": "libt.so", "debug_id": ID, "status": "resolved", "source": "new"}
    assert module.items() >= (expected | {"addresses": 3, "resolved": 2}).items()
    assert module["tried"][0]["source"] == "old"
    assert module["tried"][0]["outcome"].startswith("mismatch")
    assert report()["coverage"] == 75 and report()["profiles"][0]["samples"] == 3


def test_store_paths(symbolicate):
    libs = [
        lib("t.dll", debugName="t.pdb"),
        lib("libt.so.6", OTHER_ID, 0),
        lib("idle", start=2**40),
    ]
    write("p.json", profile([0x1010, "0x2000"], libs=libs))
    write(f"s/t.pdb/{ID}/t.sym", sym(name="t.pdb"))
    write(f"s/libt.so.6/{OTHER_ID}/libt.so.6.sym", sym(id=OTHER_ID, name="libt.so.6"))
    result = symbolicate("p.json", "-s", "s", "-o", "out.folded", "--report", "r.json", "-q")
    assert Path("out.folded").read_text() == "default;GeckoMain;caller;leaf 1\n"
    assert len(report()["modules"]) == 2 and result.out == result.err == ""


def test_the_summary_puts_the_worst_first(symbolicate):
    libs = [lib(f"lib{n}\x1b.so", f"{n + 1:033X}", n << 16) for n in range(20)]
    samples = [[hex((n << 16) + 4)] for n in range(20) for _ in range(n + 1)]
    write("t.sym", sym())
    summary = symbolicate(write("p.json", profile(*samples, libs=libs)), "-s", "t.sym").err
    assert "coverage 0.0%" in summary and "\x1b" not in summary
    assert summary.index("9.5%  lib19") < summary.index("9.0%  lib18")
    assert "t.sym" in summary and len(summary.splitlines()) < 25


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["absent.json"],
        [*DEMO, "-s", "absent"],
        [*DEMO, "--what"],
        [*DEMO, "-j", "-1"],
        [*DEMO, "--min-coverage", "101"],
        [*DEMO, "-f", "xml"],
        [*DEMO, "-o", "one.json"],
        [*DEMO, "-o", "-"],
    ],
)
def test_wrong_usage(symbolicate, arguments):
    result = symbolicate(*arguments, code=2)
    assert result.err.startswith("error: ") and result.out == ""
    assert os.listdir(".") == os.listdir(os.environ["TMPDIR"]) == []


def test_progress_is_for_terminals(symbolicate):
    terminal, follower = pty.openpty()
    subprocess.run([PROGRAM, *DEMO, "-o", "out"], stderr=follower, check=True)
    assert b"] 6/6 profiles" in os.read(terminal, 65536)
    assert "6/6" not in symbolicate(*DEMO, "-o", "out").err


def test_the_demo_is_fully_named(symbolicate):
    symbolicate(*DEMO, "-f", "folded", "-o", "out", "--min-coverage", 100)
    stacks = raw.stacks_of_folded(Path("out/game.example/cycle_0.folded").read_text())
    assert sum(stacks.values()) == 400
    assert any(stack.endswith("js::gc::Collect();js::gc::Mark(Cell*)") for stack in stacks)
