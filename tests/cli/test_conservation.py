"""What was recorded survives each writer and reader, `merge` and `split`."""

import gzip
import json
from pathlib import Path

import pytest

from support import raw

TEXT_SCHEMA = {"name": "Text", "display": [], "data": [{"key": "name", "format": "string"}]}


def load(path):
    return json.loads(Path(path).read_text())


def convert(symbolicate, source, *names, flags=()):
    """Writes `source` as each of `names` in turn, and gives the last."""
    for name in names:
        symbolicate(source, "-o", name, "--no-system", "--report", "report.json", *flags)
        source = name
    return source


def totals(symbolicate, *inputs):
    def top(*flags):
        return json.loads(symbolicate("top", *inputs, "--no-system", "--json", *flags).out)

    return {metric: top("--metric", metric)["total"] for metric in top()["metrics"]}


def subtests(interval=2):
    """Six samples of 1.5 ms of CPU and 70 allocated bytes, in two subtests."""
    markers = [
        ('Start of test "a"', 0, None, 0, None),
        ("JS", 1, None, 0, {"type": "JS allocation", "size": 30, "stack": ["main", "new"]}),
        ('End of test "a"', 2.5, None, 0, None),
        ('Start of test "b"', 3, None, 0, None),
        ("JS", 4, None, 0, {"type": "JS allocation", "size": 40, "stack": ["main"]}),
        ('End of test "b"', 6, None, 0, None),
    ]
    thread = raw.thread([["main", 0x1004], ["main", "f (http://h/a.js:1:2)"]] * 3, markers)
    rows = [[stack, time, 1500] for stack, time, _ in thread["samples"]["data"]]
    thread["samples"] = raw.table("stack time threadCPUDelta", rows)
    return raw.process(thread, interval=interval, sampleUnits={"threadCPUDelta": "µs"})


SUBTESTS = {"samples": 6, "time": 12, "cpu": 9, "js-allocations": 70}
PERF = "".join(
    f"app 7/7 1.00{n}: {period} {event}:\n\t1010 f+0x10 (/opt/app)\n\n"
    for n, (period, event) in enumerate([(500, "cache-misses"), (7, "page-faults")] * 2)
)


@pytest.mark.parametrize("ending", ["json", "jslb", "jslb.gz", "pb.gz"])
def test_each_metric_is_conserved_by_each_writer(symbolicate, ending):
    gecko = convert(symbolicate, raw.write("p.json", subtests()), f"a.{ending}", f"b.{ending}")
    assert totals(symbolicate, gecko) == pytest.approx(SUBTESTS)
    events = totals(symbolicate, convert(symbolicate, raw.write("p.txt", PERF), f"c.{ending}"))
    assert (events["cache-misses"], events["page-faults"]) == (1000, 14) and "time" not in events


@pytest.mark.parametrize("metric", SUBTESTS)
def test_folded_stacks_hold_the_chosen_metric(symbolicate, metric):
    convert(symbolicate, raw.write("p.json", subtests()), "a.folded", flags=["--metric", metric])
    assert totals(symbolicate, "a.folded")["samples"] == pytest.approx(SUBTESTS[metric])


@pytest.mark.parametrize("mode", [[], ["--by-name"]])
@pytest.mark.parametrize("ending", ["json", "jslb"])
def test_each_metric_is_conserved_by_merge(symbolicate, mode, ending):
    inputs = raw.write("a.json", subtests()), raw.write("b.json", subtests(interval=10))
    symbolicate("merge", *inputs, raw.write("p.txt", PERF), *mode, "-o", f"all.{ending}")
    found = totals(symbolicate, f"all.{ending}")
    expected = {"time": 12 + 60, "cpu": 18, "js-allocations": 140, "cache-misses": 1000}
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_each_metric_is_conserved_by_split(symbolicate):
    symbolicate(raw.write("p.json", subtests()), "--split", "pages", "-o", "parts/")
    assert len(list(Path("parts").rglob("*.json"))) == 2
    assert totals(symbolicate, "parts") == pytest.approx(SUBTESTS)


@pytest.fixture
def recorded():
    url = "moz-extension://1234/"
    thread = raw.thread([["f (https://a.example/b.js:1:2)[0]"], [f"g ({url}x.js:1:2)"]])
    thread["samples"] = raw.table("stack time argumentValues", [[0, 1, 8], [1, 2, None]])
    thread |= {"tracedValues": "AAAAAA==", "tracedObjectShapes": [["x"]]}
    root = raw.process(thread, extensions=raw.table("id name baseURL", [["e@x", "Blocker", url]]))
    source = ["id-1", "https://a.example/b.js", 3, 4, "b.js.map"]
    root["sources"] = raw.table("id filename startLine startColumn sourceMapURL", [source])
    overhead = raw.table(
        "time locking expiredMarkerCleaning counters threads", [[2000, 1, 2, 3, 4]]
    )
    root["profilerOverhead"] = {"samples": overhead, "statistics": {"samplingCount": 1}}
    root |= {"profilingLog": {"1": {"note": "x"}}, "profileGatheringLog": {"1": {"events": []}}}
    return raw.write("p.json", root)


@pytest.mark.parametrize("way", [["out.json"], ["a.jslb", "b.jslb", "out.json"]])
def test_what_gecko_records_beside_samples_is_kept(symbolicate, recorded, way):
    out = load(convert(symbolicate, recorded, *way))
    (thread,) = out["threads"]
    assert 'Extension "Blocker" (ID: e@x)' in thread["stringArray"]
    assert thread["samples"]["argumentValues"] == [8, None]
    assert (thread["tracedValuesBuffer"], thread["tracedObjectShapes"]) == ("AAAAAA==", [["x"]])
    overhead = out["profilerOverhead"][0]
    assert (overhead["samples"]["time"], overhead["samples"]["threads"]) == ([2], [4])
    assert out["profilingLog"] == {"1": {"note": "x"}} and "1" in out["profileGatheringLog"]
    (note,) = load("report.json")["profiles"][0]["warnings"]
    assert note["code"] == "left-out" and "source maps" in note["message"]


def test_jslb_keeps_sources_and_their_maps(symbolicate, recorded):
    content = gzip.decompress(
        Path(convert(symbolicate, recorded, "a.jslb", "b.jslb.gz")).read_bytes()
    )
    assert b'"id":["id-1",null],"startLine":[3,1],"startColumn":[4,1]' in content
    assert b"b.js.map" in content and load("report.json")["profiles"][0]["warnings"] == []


def test_inline_depths_and_wide_addresses_survive_jslb(symbolicate):
    records = "INLINE_ORIGIN 0 a\nINLINE_ORIGIN 1 b\nFILE 0 t.c\nFUNC 1000 10 0 out\n"
    raw.write(
        "t.sym", raw.sym(records + "INLINE 0 1 0 0 1000 8\nINLINE 1 2 0 1 1000 8\n1000 8 3 0\n")
    )
    raw.write("p.json", raw.profile([0x1004], [1 << 33], libs=[raw.lib(end=raw.BASE + (1 << 34))]))
    symbolicate("p.json", "-s", "t.sym", "-o", "a.jslb")
    frames = load(convert(symbolicate, "a.jslb", "out.json"))["threads"][0]["frameTable"]
    assert frames["inlineDepth"] == [0, 1, 2, 0] and frames["line"] == [1, 2, 3, None]
    assert frames["address"] == [0x1004] * 3 + [1 << 33]


def page_with_text(url, payload, schema):
    marker = ("Note", 1, None, 0, {"type": "Text", "name": payload, "innerWindowID": 5})
    root = raw.process(raw.thread([["new words"]], [marker]), markerSchema=[schema])
    return root | {"pages": [{"tabID": 1, "innerWindowID": 5, "url": url}]}


def test_merged_runs_keep_their_own_pages_and_schemas(symbolicate):
    indexed = TEXT_SCHEMA | {"data": [{"key": "name", "format": "unique-string"}]}
    raw.write("a.json", page_with_text("https://a/", "old words", TEXT_SCHEMA))
    raw.write("b.json", page_with_text("https://b/", 0, indexed))
    symbolicate("merge", "a.json", "b.json", "-o", "out.json")
    out = load("out.json")
    urls = {page["innerWindowID"]: page["url"] for page in out["pages"]}
    formats = {it["name"]: it["data"][0]["format"] for it in out["meta"]["markerSchema"]}
    shown = []
    for thread in out["threads"]:
        (data,) = thread["markers"]["data"]
        is_index = formats[data["type"]] == "unique-string"
        text = thread["stringArray"][data["name"]] if is_index else data["name"]
        shown.append((urls[data["innerWindowID"]], text))
    assert shown == [("https://a/", "old words"), ("https://b/", "new words")]


def test_browsertimes_visual_progress_becomes_markers(symbolicate):
    tab = raw.thread([["a"]], [("RefreshDriverTick", 1, 2, 1, {"innerWindowID": 5})], pid=2)
    child = raw.process(tab | {"processType": "tab"})
    child["pages"] = [{"tabID": 1, "innerWindowID": 5, "url": "u", "embedderInnerWindowID": 0}]
    steps = [{"timestamp": 3, "percent": 0}, {"timestamp": 9, "percent": 50}]
    root = raw.profile(["a"], children=[child], visualMetrics={"VisualProgress": steps})
    out = load(convert(symbolicate, raw.write("p.json", root), "once.json", "twice.json"))
    for thread in out["threads"]:
        markers = thread["markers"]
        names = [thread["stringArray"][name] for name in markers["name"]]
        progress = names.index("Visual Progress")
        assert (markers["startTime"][progress], markers["endTime"][progress]) == (3, 9)
        assert [it["percentage"] for it in markers["data"] if it and "percentage" in it] == [0, 0.5]


def test_markers_from_before_schemas_get_one(symbolicate):
    out = load(convert(symbolicate, raw.write("p.json", raw.profile(version=21)), "out.json"))
    (text,) = (it for it in out["meta"]["markerSchema"] if it["name"] == "Text")
    assert "{marker.data.name}" in text["tableLabel"]


@pytest.mark.parametrize("ending", ["json", "jslb"])
def test_output_is_utf8_whatever_a_payload_holds(symbolicate, ending):
    marker = ("Note", 1, None, 0, {"type": "Text", "name": "a?b"})
    text = json.dumps(raw.process(raw.thread([["f"]], [marker]), oscpu="a?b")).encode()
    raw.write("p.json", text.replace(b"?", b"\xff"))
    out = load(convert(symbolicate, "p.json", f"a.{ending}", "out.json"))
    assert b"a\xffb" not in Path(f"a.{ending}").read_bytes()
    assert out["threads"][0]["markers"]["data"][0]["name"] == out["meta"]["oscpu"] == "a\ufffdb"


def wrapped():
    """Its first 5 s are lost. One subtest began then, and the next is whole."""
    markers = [
        ('Start of test "a"', 4000, None, 0, None),
        ('Start of test "b"', 5100, None, 0, None),
    ]
    thread = raw.thread([["f"]] * 200, markers)
    for row in thread["samples"]["data"]:
        row[1] += 5000
    return raw.process(
        thread, profilingStartTime=0, profilingEndTime=5200, contentEarliestTime=5000
    )


def cut_short():
    return json.dumps(raw.profile(children=[raw.profile()]))[:-200]


def never_gathered():
    events = [[1, "Waiting for pending profile, pid:", 77]]
    return raw.profile() | {"profileGatheringLog": {"1": {"events": events}}}


@pytest.mark.parametrize(
    "make, code",
    [(wrapped, "buffer-wrapped"), (cut_short, "truncated"), (never_gathered, "missing-process")],
)
def test_check_distrusts_our_output_as_it_did_the_input(symbolicate, make, code):
    raw.write("p.json", make())
    convert(symbolicate, "p.json", "a.json", "b.jslb")
    symbolicate("p.json", "-f", "original", "-o", "original.json")
    symbolicate("merge", "p.json", raw.write("good.json", raw.profile()), "-o", "merged.json")
    for name in ["p.json", "a.json", "b.jslb", "original.json", "merged.json"]:
        result = symbolicate("check", name, code=3)
        assert code in result.out + result.err


def test_a_part_carries_the_warnings_of_its_own_time(symbolicate):
    symbolicate(raw.write("p.json", wrapped()), "--split", "pages", "-o", "parts/")
    first, second = sorted(Path("parts").rglob("*.json"))
    symbolicate("check", first, code=3)
    symbolicate("check", second, code=0)
