"""Input that is cut, damaged or too large."""

import gzip
import io
import json
import os
import zipfile
import zlib
from pathlib import Path

import pytest

from support import raw
from support.paths import SANITIZED
from support.raw import process, profile, sym, thread, write, write_zip


def profiles():
    return json.loads(Path("r.json").read_text())["profiles"]


def with_table(name, rows):
    damaged = profile()
    damaged["threads"][0][name]["data"] = rows
    return damaged


def gzip_of_repeats(start, repeated, times, end=b""):
    """The middle is one gzip member many times over, so it is quick to make."""
    return gzip.compress(start) + gzip.compress(repeated) * times + gzip.compress(end)


BAD = {
    "empty": (b"", "empty"),
    "cut in meta": ('{"meta":{"version":31,', "cut short"),
    "bad syntax": (json.dumps(profile()).replace('"GeckoMain"', "nope"), "byte "),
    "text after the end": (json.dumps(profile()) + "x", "follows"),
    "a column without a position": (
        json.dumps(profile()).replace('"time": 1', '"time": "1"'),
        "no position",
    ),
    "cyclic stacks": (with_table("stackTable", [[1, 0], [0, 1]]), "not an earlier row"),
    "no such stack": (with_table("samples", [[9, 0]]), "stack 9 is out of range"),
    "no such string": (with_table("frameTable", [[0], [9]]), "string 9 is out of range"),
    "deep nesting": (gzip_of_repeats(b'{"meta":', b"[" * 2**20, 9000), "limit of 1000"),
    "a bomb": (gzip_of_repeats(b'{"meta":"', b"a" * 2**20, 9000), "limit of 256 MiB"),
    "wrong checksum": (gzip.compress(json.dumps(profile()).encode())[:-8] + bytes(8), "checksum"),
}


@pytest.mark.parametrize("case", BAD)
def test_a_bad_profile_costs_only_itself(symbolicate, case):
    content, cause = BAD[case]
    write_zip("in.zip", {"a.json": profile(), "bad.json": content, "c.json": profile()})
    result = symbolicate("in.zip", "-o", "out", "--report", "r.json", "--min-coverage", 100, code=1)
    assert sorted(os.listdir("out")) == ["a.json", "c.json"]
    assert [p["status"] for p in profiles()] == ["ok", "failed", "ok"]
    assert "in.zip: bad.json: " in result.err and cause in profiles()[1]["error"]


def test_an_input_without_a_profile_fails_and_keeps_the_old_output(symbolicate):
    write("out.zip", "earlier")
    for path in (write("a.txt", "hello\n"), write_zip("b.zip", {"a": "x"}), write("c", b"PK\3\4")):
        assert f"{path}: " in symbolicate(path, "-o", "out.zip", code=1).err
    assert Path("out.zip").read_text() == "earlier"


def test_a_stated_limit_is_named(symbolicate):
    write_zip("in.zip", {"a.json": profile(*[[0x1000]] * 20000)})
    error = symbolicate("in.zip", "--max-unpacked", "100K", code=1).err
    assert "--max-unpacked" in error and "102400" in error and "cut" not in error


WHOLE = json.dumps(
    process(
        thread([[0x1010, 0x2000]] * 2),
        children=[process(thread([["first", "second"]] * 3, name="Child", pid=2))],
    ),
    separators=(",", ":"),
)
PARENT = {"caller;leaf": 2}


@pytest.mark.parametrize("format", ["folded", "original"])
@pytest.mark.parametrize(
    "before, expected, loss",
    [
        ('"processes":[{', PARENT, "followed"),
        ('"interval":1,"startTime":1000,"stackwalk":1,"processType":0,"cat', PARENT, "a child"),
        ('"frameTable"', PARENT, 'the thread "Child"'),
        ('ond"]', PARENT | {"first;(lost in truncation)": 3}, 'the end of the thread "Child"'),
        ("]}]}", PARENT | {"first;second": 3}, "followed"),
    ],
)
def test_a_cut_profile_is_salvaged(symbolicate, format, before, expected, loss):
    cut = WHOLE[: WHOLE.rindex(before)]
    write("t.sym", sym())
    result = symbolicate(
        write("p", cut), "-s", "t.sym", "-f", format, "-o", "-", "--report", "r.json"
    )
    if format == "original":
        assert "processes" in json.loads(result.out)
        result = symbolicate("-", "-f", "folded", "-o", "-", stdin=result.stdout)
    assert raw.stacks_of_folded(result.out) == expected
    (warning,) = (w for w in profiles()[0]["warnings"] if w["code"] == "truncated")
    assert profiles()[0]["status"] == "salvaged"
    assert loss in warning["message"] and f"byte {len(cut)}" in warning["message"]


def test_a_cut_child_string_keeps_its_whole_samples(symbolicate):
    samples = [{"frames": [{"location": name}]} for name in ("kept", "lost")]
    child = json.dumps({"threads": [{"samples": samples}]})
    text = json.dumps({"threads": [{"samples": samples[:1]}, child]})
    result = symbolicate(write("p", text[: text.rindex("}]}]}]}")]), "-f", "folded", "-o", "-")
    assert raw.stacks_of_folded(result.out) == {"kept": 2} and "salvaged" in result.err


def test_a_cut_gzip_is_salvaged(symbolicate):
    packer = zlib.compressobj(wbits=31)
    start = packer.compress(WHOLE[: WHOLE.rindex('"frameTable"')].encode())
    for cut in (start + packer.flush(zlib.Z_SYNC_FLUSH), gzip.compress(WHOLE.encode())[:-3]):
        symbolicate(write("p", cut), "-o", "out", "--report", "r.json")
        assert profiles()[0]["status"] == "salvaged"


class Unseekable(io.BytesIO):
    def seek(self, *_):
        raise OSError


@pytest.mark.parametrize("stream", [io.BytesIO, Unseekable])
@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED])
def test_a_cut_zip_is_salvaged(symbolicate, method, stream):
    """A zip written to a pipe has its sizes after each member, not before."""
    content = stream()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name in "abc":
            archive.writestr(f"{name}.json", WHOLE)
        last = archive.infolist()[-1]
    end = last.header_offset + 30 + len(last.filename) + last.compress_size
    write("in.zip", content.getvalue()[: end - 8])
    result = symbolicate("in.zip", "-o", "out", "--report", "r.json")
    assert [p["status"] for p in profiles()] == ["ok", "ok", "salvaged"]
    assert "inside c.json" in result.err and len(os.listdir("out")) == 3


@pytest.mark.skipif(SANITIZED, reason="too slow under a sanitizer")
def test_a_profile_of_over_600_megabytes(symbolicate):
    start, end = json.dumps(with_table("samples", [[1, 7, 0]])).split("[1, 7, 0]")
    row, times = b"[1,1000.000125,0.000125,null,null,null,null,null,null,null,null],", 100
    write("p.gz", gzip_of_repeats(start.encode(), row * 100_000, times, f"[1,2000]{end}".encode()))
    assert len(row) * 100_000 * times > 600e6
    result = symbolicate("p.gz", "-s", write("t.sym", sym()), "-f", "folded", "-o", "-")
    assert raw.stacks_of_folded(result.out) == {"caller;leaf": 10_000_001}
