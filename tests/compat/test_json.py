"""The JSON of release 1.0.0: no field goes or changes its type. Fields may be added.

A shape is a type, a literal value, a tuple of choices, a dict of shapes, or a list of one shape.
"""

import gzip
import json
from numbers import Real
from pathlib import Path

import pytest

from support.servers import call, serving
from support.sources import debug_id, write

TEXT_OR_NULL = (str, None)
WARNING = {"code": str, "message": str, "note": bool}
REPORT = {
    "version": 1,
    "coverage": Real,
    "output": TEXT_OR_NULL,
    "profiles": [
        {
            "input": str,
            "member": TEXT_OR_NULL,
            "status": ("ok", "salvaged", "failed"),
            "error": TEXT_OR_NULL,
            "outputs": [str],
            "samples": int,
            "warnings": [WARNING],
        }
    ],
    "modules": [
        {
            "name": str,
            "debug_id": TEXT_OR_NULL,
            "status": ("resolved", "unverified", "missing"),
            "source": TEXT_OR_NULL,
            "file": TEXT_OR_NULL,
            "addresses": int,
            "resolved": int,
            "share": Real,
            "unnamed_share": Real,
            "tried": [{"source": str, "outcome": str}],
            "warnings": [WARNING],
        }
    ],
    "warnings": [WARNING],
    "errors": [str],
    "failed_gates": [str],
}
RANKING = {
    "unit": ("samples", "ms"),
    "total": Real,
    "functions": [{"name": str, "library": TEXT_OR_NULL, "self": Real, "total": Real}],
}
CHANGE = {
    **dict.fromkeys(["before", "after", "change"], Real),
    **dict.fromkeys(["low", "high"], (Real, None)),
    "significant": bool,
}
FUNCTION_CHANGE = {"name": str, **CHANGE, "total": CHANGE, "status": TEXT_OR_NULL}
PAGE = {"name": str, "runs_before": int, "runs_after": int, **CHANGE}
COMPARISON = {"pages": [{**PAGE, "functions": [FUNCTION_CHANGE]}], "functions": [FUNCTION_CHANGE]}
IO = {
    "version": 1,
    "pid": int,
    "executable": str,
    "session_restore_ms": Real,
    "counters": [{"thread": str, "stage": str, "counter": str, "value": int}],
    "files": [
        {
            **dict.fromkeys(["name", "normalized", "thread", "stage"], str),
            **dict.fromkeys(["tid", "read_count", "read_bytes", "write_count", "write_bytes"], int),
            "allowed": bool,
        }
    ],
    "warnings": [WARNING],
    "failed_gates": [str],
}
BROWSER = ["libbrowser.so", "D3305EED0123456789ABCDEF012345670"]


def misfits(value, shape, place="$"):
    """The places where `value` does not have the shape."""
    if isinstance(shape, dict) and isinstance(value, dict):
        for name, inner in shape.items():
            yield from misfits(value.get(name, ...), inner, f"{place}.{name}")
    elif isinstance(shape, list) and isinstance(value, list):
        for index, element in enumerate(value):
            yield from misfits(element, shape[0], f"{place}[{index}]")
    elif isinstance(shape, tuple):
        if all(list(misfits(value, choice)) for choice in shape):
            yield place
    elif not (isinstance(value, shape) if isinstance(shape, type) else value == shape):
        yield place


def read(text, shape):
    value = json.loads(text)
    assert list(misfits(value, shape)) == []
    return value


def test_a_field_that_went_or_changed_is_noticed():
    value = {"kept": 1, "changed": [{"n": "1"}], "added": 2}
    shape = {"kept": int, "changed": [{"n": (int, None)}], "gone": TEXT_OR_NULL}
    assert list(misfits(value, shape)) == ["$.changed[0].n", "$.gone"]


def test_the_report(symbolicate):
    write("cut.folded", b"main;work 3\nmain;wo")
    inputs = ["half.json", "empty.json", "cut.folded"]
    symbolicate(*inputs, "-s", "t.sym", "--min-coverage", 51, "--report", "r.json", code=1)
    report = read(Path("r.json").read_text(), REPORT)
    assert [profile["status"] for profile in report["profiles"]] == ["ok", "failed", "salvaged"]
    assert [warning["code"] for warning in report["profiles"][2]["warnings"]] == ["truncated"]
    modules = [(it["name"], it["status"], it["unnamed_share"]) for it in report["modules"]]
    assert modules == [("libu.so", "missing", 50), ("libt.so", "resolved", 0)]
    assert report["coverage"] == 50 and len(report["failed_gates"]) == 1
    assert report["modules"][1]["tried"][0]["source"] == "t.sym"


def test_check(symbolicate):
    report = read(symbolicate("check", "profiles.zip", "--json").out, REPORT)
    assert [profile["samples"] for profile in report["profiles"]] == [400] * 6


@pytest.mark.parametrize("flags, unit", [([], "samples"), (["--cpu"], "ms")])
def test_top(symbolicate, flags, unit):
    printed = symbolicate("top", "profiles.zip", "-s", "symbols.zip", "--json", *flags).out
    ranking = read(printed, RANKING)
    main = next(row for row in ranking["functions"] if row["name"] == "main")
    assert (ranking["unit"], main["library"], main["self"]) == (unit, "libbrowser.so", 0)
    assert main["total"] == ranking["total"] == pytest.approx(2400, abs=6 if flags else 0)


def test_diff(symbolicate):
    comparison = read(symbolicate("diff", "fast", "slow", "--json").out, COMPARISON)
    (page,) = comparison["pages"]
    assert (page["name"], page["runs_before"], page["before"]) == ("page", 5, 1002)
    for change in (page, page["functions"][0], comparison["functions"][0]):
        assert change["significant"] and change["low"] < change["change"] == 1000 < change["high"]


def test_io(symbolicate):
    report = read(symbolicate("io", "startup.csv", "--json").out, IO)
    assert report["counters"] and report["files"][0]["normalized"] == "{firefox}\\omni.ja"


def test_lookup(symbolicate):
    lines = symbolicate("lookup", "symbols.zip", "--json", stdin=b"1950\n5\n").out.splitlines()
    inner = {"function": "js::gc::Mark(Cell*)", "file": "inline.h", "line": 90}
    outer = {"function": "js::gc::Collect()", "file": "browser.cpp", "line": 1001}
    frames = read(lines[0], {"address": "0x1950", "frames": list})["frames"]
    assert len(frames) == 2 and [*misfits(frames[0], inner), *misfits(frames[1], outer)] == []
    assert read(lines[1], {"address": "0x5"})["frames"] == []


def test_the_routes():
    request = {"memoryMap": [BROWSER, ["libu.so", debug_id(2)]], "stacks": [[[0, 0x1950]]]}
    frame = {"frame": 0, "module": "libbrowser.so", "module_offset": "0x1950"}
    frame |= {"function": "js::gc::Collect()", "function_offset": "0x50", "function_size": "0x100"}
    frame |= {"file": "browser.cpp", "line": 1001}
    inline = {"function": "js::gc::Mark(Cell*)", "file": "inline.h", "line": 90}
    with serving("half.json", "-s", "symbols.zip") as served:
        for body in (request, {"jobs": [request]}):
            (result,) = served.post(body)["results"]
            ((found,),) = result["stacks"]
            assert [*misfits(found, frame), *misfits(found["inlines"][0], inline)] == []
            assert result["found_modules"]["/".join(BROWSER)] is True
        for path in ("/symbolicate/v4", "/"):
            answer = served.post({**request, "version": 4}, path)
            assert answer["symbolicatedStacks"] == [["js::gc::Collect() (in libbrowser.so)"]]
            assert answer["knownModules"][0] is True
        (missing,) = served.post({**request, "stacks": [[[1, 5]]]})["results"]
        assert list(missing["module_errors"]) == [f"libu.so/{debug_id(2)}"]
        assert isinstance(served.post(b"{", status=400)["error"], str)
        read(call(served.url).body, {"version": str, "open_tables": int, "open_bytes": int})
        assert "threads" in json.loads(gzip.decompress(call(served.url + "/profile.json").body))
        assert call(served.url + "/other").status == 404
    with serving("profiles.zip") as served:
        assert call(served.url + "/profile.zip").body.startswith(b"PK")
