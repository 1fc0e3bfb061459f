""".cpuprofile and the Trace Event Format."""

import json
from pathlib import Path

import pytest

from support import chrome


def save(path, value):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(value if isinstance(value, str) else json.dumps(value))
    return path


@pytest.fixture
def top(symbolicate):
    def top(*arguments):
        rows = json.loads(symbolicate("top", *arguments, "--json").out)["functions"]
        return {it["name"]: round(it["self"], 6) for it in rows if it["self"]}

    return top


def report(symbolicate, path, code=0):
    symbolicate(path, "-o", "out.json", "--report", "report.json", code=code)
    return json.loads(Path("report.json").read_text())["profiles"][0]


STACKS = ["main;f", "main;f", "main;", "(idle)"]


@pytest.mark.parametrize("wrap", [lambda it: it, lambda it: {"profile": it}])
def test_a_cpu_profile(top, wrap):
    save("a.cpuprofile", wrap(chrome.cpu_profile(STACKS, [100, 500, 1500, 4000])))
    assert top("a.cpuprofile") == {"f": 2, "(anonymous)": 1, "(idle)": 1}
    assert top("a.cpuprofile", "--metric", "time") == {"f": 2, "(anonymous)": 4, "(idle)": 1}


def test_samples_out_of_order_and_nodes_before_their_parents(top):
    profile = chrome.cpu_profile(["a", "b;c", "d"], [1000, 3000, -2000])
    profile["nodes"].reverse()
    profile["endTime"] = 10_000
    assert top(save("in", profile), "--metric", "time") == {"a": 1, "d": 2, "c": 1}


def test_a_function_has_its_script_and_counts_lines_from_one(symbolicate):
    symbolicate(save("in", chrome.cpu_profile(["f"])), "-o", "out.json")
    (thread,) = json.loads(Path("out.json").read_text())["threads"]
    functions, strings = thread["funcTable"], thread["stringArray"]
    row = functions["name"].index(strings.index("f"))
    assert strings[functions["fileName"][row]] == "https://a.test/a.js"
    assert [functions[key][row] for key in ("isJS", "lineNumber", "columnNumber")] == [True, 5, 1]


def test_the_nested_form_of_old_versions(top):
    leaf = {"functionName": "f", "url": "a.js", "lineNumber": 3, "id": 2, "children": []}
    head = {"functionName": "(root)", "id": 1, "children": [leaf]}
    times = {"startTime": 5, "endTime": 5.004, "timestamps": [5_001_000, 5_002_000]}
    assert top(save("in", {"head": head, "samples": [2, 2], **times}), "--metric", "time") == {
        "f": pytest.approx(3)
    }


def test_a_cut_cpu_profile_keeps_the_counts_of_its_nodes(symbolicate, top):
    text = json.dumps(chrome.cpu_profile(STACKS))
    save("in", text[: text.index('"samples"') + 15])
    assert report(symbolicate, "in")["status"] == "salvaged"
    assert top("in") == {"f": 2, "(anonymous)": 1, "(idle)": 1}


@pytest.mark.parametrize(
    "change, message",
    [
        (lambda it: it["timeDeltas"].pop(), "4 samples, but 3 times"),
        (lambda it: it["nodes"][1]["children"].append(1), "among its own callers"),
        (lambda it: it["samples"].append("x"), "byte"),
    ],
)
def test_a_bad_cpu_profile(symbolicate, change, message):
    profile = chrome.cpu_profile(STACKS)
    change(profile)
    assert message in report(symbolicate, save("in", profile), code=1)["error"]


@pytest.mark.parametrize(
    "shape",
    [
        lambda events: {"metadata": {"source": "DevTools"}, "traceEvents": events},
        lambda events: events[::-1],
        lambda events: json.dumps(events, indent=1)[:-2] + ",\n",
    ],
    ids=["object", "array, backwards", "array left open"],
)
def test_a_trace(symbolicate, top, shape):
    save("in", shape(chrome.two_pages()))
    assert top("in") == {"first": 10, "second": 20}
    assert top("in", "--between", "begin", "finish") == {"first": 4}
    assert top("in", "--between", "span", "span") == {"first": 2, "second": 3}
    assert report(symbolicate, "in")["status"] == "ok"


def test_events_are_markers_of_named_threads(symbolicate):
    symbolicate(save("in", chrome.two_pages()), "-o", "out.json")
    (thread,) = json.loads(Path("out.json").read_text())["threads"]
    assert (thread["processName"], thread["name"]) == ("Renderer", "CrRendererMain")
    table = thread["markers"]
    names = [thread["stringArray"][it] for it in table["name"]]
    markers = dict(zip(names, zip(table["startTime"], table["endTime"], table["data"])))
    start, end, data = markers["RunTask"]
    assert (start, end, json.loads(data["args"])) == (1, 3, {"src": 'a "b"\\c'})
    start, end, data = markers["MinorGC"]
    assert (start, end, json.loads(data["endArgs"])) == (4, 5, {"freed": 3})


def test_two_processes_use_one_id(top):
    events = chrome.sampling(["a", "a"]) + chrome.sampling(["b"] * 4, pid=8)
    save("in", events + chrome.names("Worker", "t", pid=8))
    assert top("in") == {"a": 2, "b": 4}
    assert top("in", "--process", "Worker") == {"b": 4}


@pytest.mark.parametrize("with_user_timing", [True, False])
def test_pages_are_split_at_navigations_of_the_main_frame(symbolicate, top, with_user_timing):
    events = [it for it in chrome.two_pages() if with_user_timing or "user" not in it["cat"]]
    for ms, url in [(0.25, "data:,"), (0.75, "https://a.test/one"), (10.75, "https://a.test/two")]:
        data = {"frame": "MAIN", "isMainFrame": True, "url": url}
        events.append(chrome.event("CommitLoad", "X", ms, {"data": data}, dur=5))
    symbolicate(save("in.json", events), "--split", "pages", "-o", "out")
    one, two = sorted(Path("out").rglob("*.json"))
    assert "a.test-one" in one.name and "a.test-two" in two.name
    assert (top(one), top(two)) == ({"first": 10}, {"second": 20})


def test_merge(symbolicate, top):
    save("a.json", chrome.two_pages())
    save("b.json", chrome.two_pages(two=5))
    symbolicate("merge", "a.json", "b.json", "-o", "out.json")
    assert top("out.json") == {"first": 20, "second": 25}


def test_diff_finds_the_slower_function(symbolicate):
    for run in range(5):
        save(f"before/page/cycle_{run}.json", chrome.two_pages(100 + run, 200 + run))
        save(f"after/page/cycle_{run}.json", chrome.two_pages(100 + run, 300 + run))
    assert "second" in symbolicate("diff", "before", "after", "--fail-above", "10", code=3).out


def test_a_cut_trace(symbolicate, top):
    text = json.dumps({"traceEvents": chrome.two_pages()})
    assert report(symbolicate, save("in", text[:-200]))["status"] == "salvaged"
    assert top("in") == {"first": 10, "second": 5}


@pytest.mark.parametrize(
    "drop, code", [("Profile", "lost-profile-start"), ("ProfileChunk", "no-cpu-profile")]
)
def test_missing_samples_are_reported(symbolicate, drop, code):
    save("in", [it for it in chrome.two_pages() if it["name"] != drop])
    assert code in [it["code"] for it in report(symbolicate, "in")["warnings"]]


def test_namesakes_in_two_scripts_stay_apart_through_pprof(symbolicate):
    profile = chrome.cpu_profile(["a;f", "b;f", "b;f"])
    profile["nodes"][-1]["callFrame"]["url"] = "node:internal/b"
    symbolicate(save("in", profile), "-o", "out.pb.gz")
    rows = json.loads(symbolicate("top", "out.pb.gz", "--js-only", "--json").out)["functions"]
    selves = {it["file"]: it["self"] for it in rows if it["name"] == "f"}
    assert selves == {"https://a.test/a.js": 1, "node:internal/b": 2}
