"""Raw Gecko profiles in; processed, original and folded profiles out."""

import collections
import gzip
import json
from pathlib import Path

import pytest

from support import raw
from support.raw import BASE, ID, lib, names_of, process, profile, sym, table, thread, write


@pytest.fixture
def convert(symbolicate):
    def run(source, format, records=raw.RECORDS):
        write("t.sym", sym(records))
        result = symbolicate(write("p", source), "-s", "t.sym", "-f", format, "-o", "-")
        return raw.stacks_of_folded(result.out) if format == "folded" else json.loads(result.out)

    return run


def test_a_return_address_belongs_to_its_call(convert):
    source = profile([0x1010, 0x2000], [0x1010], [0x1010, "label"])
    assert convert(source, "folded") == {"caller;leaf": 1, "next": 1, "caller;label": 1}


def test_addresses_keep_all_64_bits(convert):
    source = profile(["0xffff800000001234"], libs=[lib(start=18446603336221196288)])
    assert convert(source, "folded", "FUNC 1000 10 0 low\nFUNC 1230 10 0 high\n") == {"high": 1}


def test_arm_has_a_thumb_bit_and_extended_signs(convert):
    source = profile(
        ["0x80001011", "0xffffffff80002001"], libs=[lib(start=0x80000000)], abi="arm-eabi-gcc3"
    )
    assert convert(source, "folded") == {"caller;leaf": 1}


def test_each_process_has_its_own_libraries(convert):
    nameless = process(thread([[4]], pid=2), libs=[lib("", offset=0x2000)])
    grandchild = process(thread([[4]], pid=4), libs=[lib("libu.so", raw.OTHER_ID)])
    child = process(thread([[4]], pid=3), libs=[], children=[grandchild])
    source = profile([0x1004], children=[nameless, child])
    expected = {"caller": 1, "leaf": 1, hex(BASE + 4): 1, "libu.so+0x4": 1}
    assert convert(source, "folded") == expected


def test_locations(convert):
    locations = {
        "f(int (*)()) (in libt.so) + 12": "f(int (*)())",
        "non-virtual thunk to g (in libt.so) (t.c:3)": "g",
        "0x2004 (in libt.so)": "leaf",
        "run (a -> https://x.example/a.js:3:14)[0]": "run",
        "https://x.example/b.js:1": "(root scope) https://x.example/b.js",
        "https://x.example:81/top.js[11]": "(root scope) https://x.example:81/top.js",
        "a -> https://x.example/Page_(1)[2]": "(root scope) https://x.example/Page_(1)",
        "Load https://x.example/?a[0]": "Load https://x.example/?a[0]",
        "js::items[0]": "js::items[0]",
        "Label (with words)": "Label (with words)",
        "a;b\nc": "a:b c",
        "0xno": "0xno",
    }
    stacks = convert(profile(*([location] for location in locations)), "folded")
    assert stacks == dict.fromkeys(locations.values(), 1)


def test_processed_has_inline_frames_files_and_marker_stacks(convert):
    marker = ("Note", 3, None, 0, {"type": "Text", "big": 2**64 + 384, "stack": [0x1005]})
    source = process(thread([["\ud83d é", 0x1024]], [marker]))
    (out,) = convert(source, "processed", raw.INLINE_RECORDS)["threads"]
    frames = raw.frames_of(out, out["samples"]["stack"][0])[1:]
    assert names_of(out, out["samples"]["stack"][0]) == "\ufffd é;out;in"
    column = {
        key: [cells[f] for f in frames]
        for key, cells in out["frameTable"].items()
        if key != "length"
    }
    assert (column["line"], column["inlineDepth"]) == ([5, 71], [0, 1])
    assert column["address"] == [0x1024] * 2
    files = [out["stringArray"][out["funcTable"]["fileName"][func]] for func in column["func"]]
    assert files == ["t.c", "u.h"]
    assert (out["nativeSymbols"]["address"], out["nativeSymbols"]["functionSize"]) == (
        [0x1000],
        [48],
    )
    (data,) = out["markers"]["data"]
    assert names_of(out, data.pop("cause")["stack"]) == "out;in"
    assert data == {"type": "Text", "big": 2**64 + 384}


def test_each_marker_keeps_its_own_stack_however_alike_their_text(convert):
    def captured(columns, row, tid):
        return {"type": "Text", "stack": {"samples": table(columns, [row]), "tid": tid}}

    payloads = [
        captured("stack time", [0, 5], 7),
        captured("stack time", [1, 6], 7),
        captured("stack time", [0, 7], 8),
        {"type": "Text"},
        captured("time stack", [0, 1], 8),
        {"type": "Text", "stack": "no backtrace"},
        captured("time stack", [1, 0], 8),
    ]
    markers = [("M", time, 0, 0, payload) for time, payload in enumerate(payloads)]
    (out,) = convert(process(thread([["a"], ["b"]], markers)), "processed")["threads"]
    data = out["markers"]["data"]
    causes = [it.get("cause") for it in data]
    assert [it and (names_of(out, it["stack"]), it["time"], it["tid"]) for it in causes] == [
        ("a", 5, 7),
        ("b", 6, 7),
        ("a", 7, 8),
        None,
        ("b", 0, 8),
        None,
        ("a", 1, 8),
    ]
    assert data[5] == payloads[5]


def test_a_child_is_put_on_the_parents_clock(convert):
    markers = [
        ("Load", 5, 7, 1, {"type": "Network", "startTime": 5, "responseEnd": 6.5, "id": 1}),
        ("IPC", 1, 0, 0, {"type": "IPC", "otherPid": 1}),
        ("GC", 0, 2, 3, {"type": "GCSlice", "timings": {"times": {"mark": 1.5}}}),
        ("A", 4, 0, 0, {"type": "Native allocation", "size": 16, "stack": [0x1004]}),
    ]
    child = process(thread([[0x1004]], markers, pid=2), startTime=1100)
    child["counters"] = [{"name": "malloc", "samples": table("time count", [[1, 8], [2, -4]])}]
    child["pages"] = [
        {"tabID": 1, "innerWindowID": 2**33, "url": "u", "embedderInnerWindowID": 0}
    ]
    result = convert(profile(children=[child]), "processed")
    out = result["threads"][1]
    assert (out["pid"], out["processStartupTime"], out["samples"]["time"]) == ("2", 100, [100])
    assert out["markers"]["startTime"] == [101, None, 105]
    assert out["markers"]["endTime"] == [None, 102, 107]
    assert out["markers"]["data"] == [
        {"type": "IPC", "otherPid": "1"},
        {"type": "GCSlice", "timings": {"phase_times": {"mark": 1500}}},
        {"type": "Network", "startTime": 105, "responseEnd": 106.5, "id": 1},
    ]
    assert (out["nativeAllocations"]["time"], out["nativeAllocations"]["weight"]) == ([104], [16])
    (counter,) = result["counters"]
    assert counter["mainThreadIndex"] == 1
    assert counter["samples"] == {"length": 2, "time": [101, 102], "count": [8, -4]}
    assert result["pages"][0]["innerWindowID"] == 2**33


def test_original_changes_only_names(convert):
    source = process(
        thread([[0x1010, 0x2000], [0x1010], [0x3000]], [(hex(BASE + 0x1010), 0, 0, 0, None)])
    )
    source["unknown"] = {"big": 2**64 + 384}
    result = convert(source, "original")
    assert result["meta"].pop("presymbolicated") is True
    before, after = source["threads"].pop(), result["threads"].pop()
    assert result == source and after["markers"] == before["markers"]
    assert after["stringTable"][: len(before["stringTable"])] == before["stringTable"]

    def locations(stack):
        if stack is None:
            return []
        prefix, frame = after["stackTable"]["data"][stack]
        return [*locations(prefix), after["stringTable"][after["frameTable"]["data"][frame][0]]]

    assert [locations(row[0]) for row in after["samples"]["data"]] == [
        ["caller (in libt.so)", "leaf (in libt.so)"],
        ["next (in libt.so)"],
        [hex(BASE + 0x3000)],
    ]


OLD_LIBS = json.dumps([{"start": 0x10000, "end": 0x20000, "name": "/x/libt.so", "breakpadId": ID}])
OLD_SAMPLE = {"name": "(root)", "frames": [{"location": "0x11010"}, {"location": "0x12000"}]}
OLD = {"libs": OLD_LIBS, "meta": {"version": 2}, "threads": [{"samples": [OLD_SAMPLE]}]}
TEXT = f"m-Start\ns-(root)\nl-0x11010\nl-12000\nr-0.5\nh-{OLD_LIBS}\n"
WRAPPER = {"format": "profileJSONWithSymbolicationTable,1", "symbolicationTable": {"0x12000": "x"}}
SHAPES = {
    "text": TEXT,
    "text with a title and CRLF": ("A profile\n\n" + TEXT).replace("\n", "\r\n"),
    "version 2": OLD,
    "a child as a string": OLD | {"threads": [{"samples": []}, json.dumps(OLD)]},
    "Cleopatra": WRAPPER | {"profileJSON": OLD},
    "Cleopatra around text": WRAPPER | {"profileString": TEXT},
    "DevTools": {
        "fileType": "Recorded Performance Data",
        "profile": profile(["(root)", 0x1010, 0x2000]),
    },
    "indented, keys sorted, with a mark": "\ufeff\r\n"
    + json.dumps(profile(["(root)", 0x1010, 0x2000]), indent=2, sort_keys=True).replace(
        "\n", "\r\n"
    ),
    "UTF-16": json.dumps(OLD).encode("utf-16"),
    "gzip in two members": gzip.compress(TEXT[:9].encode()) + gzip.compress(TEXT[9:].encode()),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_gives_the_same_stack(symbolicate, convert, shape):
    assert convert(SHAPES[shape], "folded") == {"(root);caller;leaf": 1}
    rewritten = symbolicate("p", "-s", "t.sym", "-f", "original", "-o", "-").stdout
    again = symbolicate("-", "-f", "folded", "-o", "-", stdin=rewritten)
    assert raw.stacks_of_folded(again.out) == {"(root);caller;leaf": 1}


def test_a_stack_of_100000_frames(convert):
    source = profile(["f"] * 99_999 + [0x2000])
    assert convert(source, "folded") == {"f;" * 99_999 + "leaf": 1}
    assert convert(source, "processed")["threads"][0]["stackTable"]["length"] == 100_000
    assert "leaf (in libt.so)" in convert(source, "original")["threads"][0]["stringTable"]


OWN = {"(root);main;draw;clamp": 1, "(root);layout::Flush;draw": 1}
CONFORMING = {
    **{f"gecko/v{n:02}.json": "gecko-v03.folded" for n in (3, 4, 5, 6, 8, 9, 11, 12)},
    "gecko/v13.json": "gecko-v13.folded",
    "devtools/v09-firefox59.json.gz": "devtools-v09-firefox59.folded.gz",
    "devtools/v19-firefox79.json.gz": "devtools-v19-firefox79.folded",
    "own/gecko-v36-two-pages.json": "own-gecko-v36-two-pages.symbolicated.folded",
    "own/text-2012.txt": OWN,
    "own/gecko-v02-2012.json": OWN,
    "own/gecko-v02-2015.json": {"(root);main;draw": 4, "(root);main;draw;clamp": 2},
    "own/cleopatra-saved.json": {"(root);main;draw": 1, "(root);main": 1},
}


@pytest.mark.parametrize("name", CONFORMING)
def test_public_profiles(symbolicate, conformance, name):
    folder, expected = conformance / "profiles", CONFORMING[name]
    if isinstance(expected, str):
        content = (folder / "expected" / expected).read_bytes()
        text = (gzip.decompress(content) if expected.endswith(".gz") else content).decode()
        expected = raw.stacks_of_folded(text, drop=1)
    result = symbolicate(folder / name, "-s", folder / "own/symbols", "-f", "folded", "-o", "-")
    assert raw.stacks_of_folded(result.out) == expected


@pytest.mark.parametrize(
    "name, samples, markers",
    [
        ("gecko/v03.json", [7, 7, 7], [8, 8, 8]),
        ("gecko/v12.json", [7, 7, 7], [8, 8, 8]),
        ("gecko/v13.json", [7, 7, 7], [10, 8, 10]),
        ("devtools/v09-firefox59.json.gz", [10161], [2747]),
        ("devtools/v19-firefox79.json.gz", [483], [223]),
    ],
)
def test_public_row_counts(symbolicate, conformance, name, samples, markers):
    threads = json.loads(symbolicate(conformance / "profiles" / name, "-o", "-").out)["threads"]
    assert [len(t["samples"]["time"]) for t in threads] == samples
    assert [len(t["markers"]["name"]) for t in threads] == markers


def test_a_real_recording_with_real_symbols(symbolicate, conformance):
    folder = conformance / "firefox"
    symbols = folder / "libc.crashreporter-symbols.zip"
    result = symbolicate(folder / "three-pages.json.gz", "-s", symbols, "--no-system", "-o", "-")
    whole = json.loads(result.out)
    assert [t["samples"]["length"] for t in whole["threads"]] == [2373, 2155, 2154, 422, 1855, 1049]
    in_libc = collections.Counter()
    for out in whole["threads"]:
        for stack in filter(lambda stack: stack is not None, out["samples"]["stack"]):
            frame = out["stackTable"]["frame"][stack]
            symbol = out["frameTable"]["nativeSymbol"][frame]
            if symbol is not None:
                in_libc[raw.function_of(out, frame)] += 1
    assert in_libc.total() == 8112
    assert in_libc.most_common(4) == [
        ("__futex_abstimed_wait_common", 4107),
        ("__poll", 3050),
        ("___pthread_cond_signal", 221),
        ("__lll_lock_wait", 141),
    ]


def test_markers_outlive_the_text_of_a_large_profile(symbolicate):
    """The memory of a thread's text is given back as soon as the thread is read."""
    names = [f"{number} " * 2000 for number in range(2000)]
    markers = [("M", n, n, 0, {"type": "Text", "name": name}) for n, name in enumerate(names)]
    assert write("in.json", process(thread([[0x1010]], markers))).stat().st_size > 16 << 20
    symbolicate("in.json", "-o", "out.json")
    (written,) = json.loads(Path("out.json").read_text())["threads"]
    assert [payload["name"] for payload in written["markers"]["data"]] == names
