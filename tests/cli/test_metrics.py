"""What samples measure: metrics, which are never added to each other, and functions."""

import json

import pytest

from support import raw


def top(symbolicate, *arguments):
    return json.loads(symbolicate("top", *arguments, "--json", "--no-system").out)


def self_weights(ranking):
    return {row["name"]: row["self"] for row in ranking["functions"] if row["self"]}


def allocation(kind, time, stack, size, **more):
    return (kind, time, None, 0, {"type": kind, "size": size, "stack": stack} | more)


@pytest.fixture
def allocations():
    """`parse` allocates 100 bytes and later frees them; `cache` gets 30 at the same address."""
    native = "Native allocation"
    markers = [
        allocation("JS allocation", 0, ["main", "script"], 64),
        allocation(native, 1, ["main", "parse"], 100, memoryAddress=16, threadId=1),
        allocation(native, 2, ["main", "free"], -100, memoryAddress=16, threadId=1),
        allocation(native, 3, ["main", "cache"], 30, memoryAddress=16, threadId=1),
    ]
    return raw.write("a.json", raw.process(raw.thread([["main"]] * 4, markers), interval=2))


@pytest.mark.parametrize(
    "metric, unit, expected",
    [
        ("samples", "samples", {"main": 4}),
        ("time", "ms", {"main": 8}),
        ("js-allocations", "bytes", {"script": 64}),
        ("native-allocations", "bytes", {"parse": 100, "cache": 30}),
        ("native-retained", "bytes", {"cache": 30}),
    ],
)
def test_allocations_are_metrics(symbolicate, allocations, metric, unit, expected):
    symbolicate(allocations, "-o", "processed.json")
    for source in (allocations, "processed.json"):
        ranking = top(symbolicate, source, "--metric", metric)
        assert (ranking["metric"], ranking["unit"]) == (metric, unit)
        assert self_weights(ranking) == expected
    folded = symbolicate(allocations, "--metric", metric, "-f", "folded", "-o", "-").out
    assert {k.split(";")[-1]: v for k, v in raw.stacks_of_folded(folded).items()} == expected


def test_an_unknown_metric_is_a_usage_error_that_lists_the_known(symbolicate, allocations):
    error = symbolicate("top", allocations, "--metric", "watts", code=2).err
    assert "watts" in error and "samples, time, js-allocations" in error


def test_a_profile_that_lacks_a_metric_fails_alone(symbolicate, allocations):
    plain = raw.write("plain.json", raw.profile(["main"]))
    result = symbolicate("top", plain, allocations, "--metric", "js-allocations", "--json", code=1)
    assert "plain.json" in result.err
    assert json.loads(result.out)["total"] == 64


@pytest.mark.parametrize("mode", [[], ["--by-name"]])
def test_merging_counts_and_bytes_gives_two_metrics(symbolicate, mode):
    symbolicate(raw.write("raw.json", raw.profile(*[["f"]] * 4)), "-o", "counts.json")
    with open("counts.json") as file:
        heap = json.load(file)
    heap["threads"][0]["samples"] |= {"weightType": "bytes", "weight": [1000] * 4}
    symbolicate("merge", *mode, "counts.json", raw.write("bytes.json", heap), "-o", "both.json")
    assert top(symbolicate, "both.json")["metrics"][:2] == ["samples", "bytes"]
    assert top(symbolicate, "both.json", "--metric", "samples")["total"] == 4
    assert top(symbolicate, "both.json", "--metric", "bytes")["total"] == 4000


def test_functions_of_one_name_are_told_apart_by_library_and_script(symbolicate):
    frames = ["init (in a.so)", "init (in b.so)", "init (in b.so)"]
    frames += ["init (http://h/a.js:1:1)", "init (http://h/b.js:1:1)", "init (http://h/b.js:9:1)"]
    rows = top(symbolicate, raw.write("p.json", raw.profile(*[[it] for it in frames])))["functions"]
    assert {row["name"] for row in rows} == {"init"}
    assert sorted((row["library"] or "", row["self"]) for row in rows) == [
        ("", 1),
        ("", 2),
        ("a.so", 1),
        ("b.so", 2),
    ]
