"""The Firefox Profiler's own code shows the same for our output as for the raw capture."""

import collections
import itertools
import json
import re
import tarfile
from pathlib import Path

import pytest

from support import raw, viewer


NUMBER = re.compile(r'(?<=": )-?\d+(?:\.\d+)?(?:e-\d+)?(?=[,}])')


def without_handles(value):
    """The viewer numbers what it shows as it comes across it."""
    if isinstance(value, dict):
        numbered = re.compile("[hH]andle$|Index$|^context$")
        return {k: without_handles(v) for k, v in value.items() if not numbered.search(k)}
    if isinstance(value, list):
        return [without_handles(item) for item in value]
    return value


def as_set(rows):
    """The rows without their numbers, which rounding may change, and the sum of those."""
    texts, numbers = collections.Counter(), []
    for row in rows:
        text = json.dumps(without_handles(row), sort_keys=True)
        texts[NUMBER.sub("x", text)] += 1
        numbers += map(float, NUMBER.findall(text))
    return texts, sum(numbers)


def shown(path):
    with viewer.loaded(path):
        threads = viewer.ask("thread", "list")["threads"]
        view = {"threads": as_set(threads)}
        for thread in threads:
            number = int(thread["threadHandle"].removeprefix("t-"))
            functions = collections.Counter()
            for function in viewer.functions(number):
                # The viewer leaves the executable of a child without a name, and under Node.js
                # it takes the origin of every extension for "null".
                name = re.sub(".*0x[0-9a-f]+", "an address", function["nameWithLibrary"])
                name = re.sub("^(null|moz-extension:.*?)!", "", name)
                functions[name] += function["selfSamples"]
            query = ["--thread", thread["threadHandle"], "--list", "--limit", 0]
            view[f"functions {number}"] = functions, 0
            view[f"markers {number}"] = as_set(
                viewer.ask("thread", "markers", *query)["flatMarkers"]
            )
        counters = viewer.ask("counter", "list")["counters"]
        for figure in (it for counter in counters for it in counter["stats"]):
            del figure["label"]  # The writer of a profile words its captions.
        view["counters"] = as_set(counters)
        view["sources"] = as_set(viewer.ask("sourcemap", "sources")["sources"])
    return view


def check_same(symbolicate, capture):
    expected = shown(capture)
    for name in ["out.json", "out.jslb"]:
        symbolicate(capture, "--no-system", "-o", name)
        found = shown(name)
        assert found.keys() == expected.keys()
        for part in expected:
            if name == "out.jslb" or part != "sources":  # Version 49 has no place for them.
                assert found[part][0] == expected[part][0], f"{part} of {name}"
                assert found[part][1] == pytest.approx(expected[part][1], rel=1e-13, abs=0.01)


def test_a_real_capture(symbolicate, conformance):
    check_same(symbolicate, conformance / "firefox" / "three-pages.json.gz")


@pytest.mark.parametrize("number", range(16))
def test_the_captures_of_a_regression(symbolicate, conformance, number):
    with tarfile.open(conformance / "regression" / "captures.tar.xz") as archive:
        captures = (it for it in archive if it.isfile() and ".json" in it.name)
        member = next(itertools.islice(captures, number, None))
        Path("capture.json").write_bytes(archive.extractfile(member).read())
    check_same(symbolicate, "capture.json")


@pytest.mark.parametrize("version", [21, 36])
def test_what_the_viewer_makes_only_from_raw_profiles(symbolicate, version):
    markers = [
        ("RefreshDriverTick", 1, 2, 1, {"type": "Text", "name": "tick", "innerWindowID": 5}),
        ("ExtensionChild", 1, 2, 1, {"type": "Text", "name": "e@x, api_call: tabs.get"}),
    ]
    tab = raw.thread([["f (https://a/b.js:1:2)[0]"]] * 9, markers, pid=2) | {"processType": "tab"}
    child = raw.process(tab, version=version)
    child["pages"] = [{"tabID": 1, "innerWindowID": 5, "url": "u", "embedderInnerWindowID": 0}]
    steps = [{"timestamp": 3, "percent": 0}, {"timestamp": 7, "percent": 50}]
    root = raw.profile(*[["a"]] * 9, children=[child], version=version)
    root["meta"]["visualMetrics"] = {"VisualProgress": steps}
    root["meta"]["categories"].append({"name": "Test", "color": "red", "subcategories": ["Other"]})
    if version == 36:
        columns = "id filename startLine startColumn sourceMapURL"
        child["sources"] = raw.table(columns, [["id", "https://a/b.js", 1, 1, "b.js.map"]])
        root["sources"] = raw.table(columns, [])
    check_same(symbolicate, raw.write("p.json", root))
