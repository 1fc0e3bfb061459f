"""Processed profiles as input."""

import json
import struct
from pathlib import Path

import pytest

from support.modules import ID, RECORDS, profile_of, sym
from support.paths import TESTDATA
from support.reports import REPORTS, SYMBOLS, frames_of, processed, read


def table(**columns):
    return columns | {"length": len(next(iter(columns.values())))}


def profile(version):
    """Samples at 0x1004 under a call that returns to 0x2010, and at 0x2010, which is past `second`.
    A marker has a stack and a string."""
    caller = 0x2010 if version < 38 else 0x200F
    strings = ["0x2010", "0x1004", "libt.so", "Note", "its text"]
    libs = [{"name": "libt.so", "debugName": "libt.so", "breakpadId": ID}]
    tables = {
        "stackTable": table(frame=[0, 1, 2], prefix=[None, 0, None]),
        "frameTable": table(func=[0, 1, 0], address=[caller, 0x1004, 0x2010]),
        "funcTable": table(name=[0, 1], resource=[0, 0], isJS=[False, False]),
        "resourceTable": table(type=[1], name=[2], lib=[0]),
    }
    if version >= 66:
        tables["stackTable"] = table(frame=[0, 1, 2], prefixOffset=[0, 1, 0])
    if version >= 70:
        tables["resourceTable"].pop("lib")
        tables["frameTable"]["lib"] = [0, 0, 0]
    if version >= 71:  # Cells that a frame lacks hold 0.
        tables["frameTable"] |= {"flags": [2, 2, 2], "line": [0] * 3, "nativeSymbol": [0] * 3}
    if version >= 75:
        tables["funcTable"] = table(flags=[4, 4], name=[0, 1], resource=[0, 0], source=[0, 0])
    times = {"time": [5, 7]} if version < 50 else {"timeDeltas": [5, 2]}
    moment = {"time": [6]} if version < 30 else {"startTime": [6], "endTime": [0], "phase": [0]}
    data = {"type": "Text", "text": 4, "cause": {"stack": 0, "time": 6}}
    thread = {"name": "T", "pid": 1, "samples": table(stack=[1, 2], **times)}
    thread["markers"] = table(name=[3], data=[data], **moment)
    fields = {"data" if version < 55 else "fields": [{"key": "text", "format": "unique-string"}]}
    meta = {"interval": 1, "markerSchema": [{"name": "Text", "display": []} | fields]}
    root = {"meta": meta | ({"preprocessedProfileVersion": version} if version else {})}
    (thread if version < 41 else root)["libs"] = libs
    shared = root.setdefault("shared", {})
    (thread if version < 56 else shared)["stringArray"] = strings
    (thread if version < 60 else shared).update(tables)
    return root | {"threads": [thread]}


def jslb(root, slabs=()):
    """`slabs` are pairs of a type and bytes, numbered from 1."""
    slabs = [(10, json.dumps(root).encode()), *slabs]
    entries, data = b"", b""
    for kind, content in slabs:
        entries += struct.pack("<3I", kind, 20 + 12 * len(slabs) + len(data), len(content))
        data += content + bytes(-len(content) % 8)
    return b"\xdc\xdfJSLB\x01\x00" + struct.pack("<3I", 1, len(slabs), 0) + entries + data


STACKS = {"second;outer;inner": 1, "libt.so+0x2010": 1}


@pytest.fixture
def symbols():
    Path("libt.so.sym").write_bytes(sym())
    return "-s", "libt.so.sym"


@pytest.mark.parametrize("version", [0, 29, 37, 38, 41, 50, 55, 56, 60, 66, 70, 71, 75])
def test_each_layout(symbolicate, symbols, version):
    text = json.dumps(profile(version))
    assert read(symbolicate, text, *symbols).stacks == STACKS
    output = processed(symbolicate, text, *symbols)
    thread = output["threads"][0]
    data = thread["markers"]["data"][0]
    assert thread["samples"]["time"] == [5, 7]
    assert (thread["markers"]["startTime"], thread["markers"]["endTime"]) == ([6], [None])
    assert frames_of(thread, data["cause"]["stack"]) == ["second"]
    assert thread["stringArray"][data["text"]] == "its text"
    assert output["meta"]["markerSchema"][0]["data"][0]["key"] == "text"


def test_jslb(symbolicate, symbols):
    root = profile(70)
    frames = root["shared"]["frameTable"]
    slabs = [(4, struct.pack("<3i", *frames["address"])), (7, struct.pack("<2d", 5, 2.5))]
    frames["address"], root["threads"][0]["samples"]["timeDeltas"] = {"$s": 1}, {"$s": 2}
    slabs.append((10, json.dumps(root["threads"]).encode()))
    whole = jslb(root | {"threads": {"$s": 3}}, slabs)
    assert read(symbolicate, whole, *symbols).stacks == STACKS
    assert processed(symbolicate, whole)["threads"][0]["samples"]["time"] == [5, 7.5]
    assert "cut short" in read(symbolicate, whole[:-20], code=1).err
    assert "itself" in read(symbolicate, jslb({"threads": {"$s": 0}}), code=1).err
    assert "slab 9" in read(symbolicate, jslb({"threads": {"$s": 9}}), code=1).err


def test_better_symbols_improve_it_and_none_take_nothing_away(symbolicate):
    Path("poor.sym").write_bytes(sym(records="PUBLIC 1000 0 export\nFUNC 2000 10 0 kept\n"))
    Path("good.sym").write_bytes(sym(records=RECORDS.split("FUNC 2000")[0]))
    Path("raw.json").write_bytes(profile_of(["libt.so"], (0x1004, 0x2004)))
    symbolicate("raw.json", "-s", "poor.sym", "-o", "1.json")
    symbolicate("1.json", "-s", "good.sym", "-o", "2.json")
    assert read(symbolicate, Path("2.json")).stacks == {"outer;inner": 1, "kept": 1}
    assert read(symbolicate, Path("2.json"), "-s", "poor.sym").stacks == {"export": 1, "kept": 1}


@pytest.mark.parametrize("has_symbols", [False, True])
def test_our_own_output_comes_back_byte_for_byte(symbolicate, has_symbols):
    flags = [*SYMBOLS, "-s", TESTDATA / "demo/symbols.zip"] if has_symbols else []
    symbolicate(TESTDATA / "demo/profiles.zip", REPORTS, "-o", "1/", "--no-system", *flags)
    symbolicate("1", "-o", "2/", "--no-system", *flags)
    symbolicate("1", "-o", "3/", "--no-system")
    first, *others = [
        {path.relative_to(run): path.read_bytes() for path in Path(run).rglob("*.json")}
        for run in "123"
    ]
    assert len(first) > 7 and others == [first, first]


@pytest.mark.parametrize(
    "name, column, value, message",
    [
        ("stackTable", "prefix", [None, 2, None], "stackTable.prefix[1]"),
        ("stackTable", "prefix", [None], "stackTable.prefix"),
        ("stackTable", "frame", [0, 1, 9], "stackTable.frame[2]"),
        ("frameTable", "func", [0, None, 0], "frameTable.func[1]"),
        ("frameTable", "length", 4e9, "frameTable.func has 3 cells"),
        ("resourceTable", "lib", [1], "resourceTable.lib[0]"),
        ("samples", "stack", [1, 3], "samples.stack[1]"),
        ("markers", "data", [{"cause": {"stack": 3}}], "markers.data[0]"),
    ],
)
def test_bad_table_is_named(symbolicate, name, column, value, message):
    root = profile(49)
    root["threads"][0][name][column] = value
    assert message in read(symbolicate, json.dumps(root), code=1).err


def test_cut_short(symbolicate, symbols):
    root = profile(66)
    root["threads"] *= 2
    text = json.dumps(root)
    result = read(symbolicate, text[:-30], *symbols)
    assert (result.status, result.stacks) == ("salvaged", STACKS)
    root["shared"] = root.pop("shared")
    assert "cut short" in read(symbolicate, json.dumps(root)[:-30], code=1).err


def test_newer_version_is_refused(symbolicate):
    assert "version 99" in read(symbolicate, json.dumps(profile(99)), code=1).err


def test_many_threads_may_share_one_deep_stack(symbolicate):
    root, depth = profile(66), 100_000
    root["shared"]["stackTable"] = table(frame=[0] * depth, prefixOffset=[0] + [1] * (depth - 1))
    root["threads"][0]["samples"]["stack"] = [depth - 1, 0]
    assert max(map(len, read(symbolicate, json.dumps(root)).stacks)) > depth
    root["threads"] *= 200
    assert sum(read(symbolicate, json.dumps(root)).stacks.values()) == 400
