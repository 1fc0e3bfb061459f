"""diff."""

import json
import math
import shutil
from pathlib import Path

import pytest

from support.recordings import process, save, save_counts, steady, thread


@pytest.fixture
def diff(symbolicate):
    def diff(*arguments, code=0):
        result = json.loads(symbolicate("diff", *arguments, "--json", code=code).out)
        return result, {function["name"]: function for function in result["functions"]}

    return diff


def save_runs(pattern, counts, **others):
    for cycle, count in enumerate(counts):
        save_counts(pattern.format(cycle), {"main;f": count, **others})


@pytest.fixture
def regression():
    """`f` takes a quarter longer in one page of two, which is 20% of that page."""
    for side, slow in ("before", [398, 400, 402, 400]), ("after", [498, 500, 502, 500]):
        save_runs(side + "/slow/cycle_{}.json", slow, g=100)
        save_runs(side + "/same/cycle_{}.json", [99, 101, 100, 100], g=100)


def test_time_is_compared_and_not_counts(diff):
    save_runs("fast/cycle_{}.json", [1000] * 3)
    for cycle in range(3):
        save_counts(f"slow/cycle_{cycle}.json", {"main;f": 100}, interval=10)
    for sides in ("fast", "slow"), ("slow", "fast"):
        _, functions = diff(*sides, "--fail-above", 0)
        assert [functions["f"][key] for key in ("before", "after", "change")] == [1000, 1000, 0]


def test_one_run_a_side_cannot_tell(symbolicate, diff):
    save_counts("a.json", {"main;f": 10, "main;old": 5})
    save_counts("b.json", {"main;f": 90, "main;new": 7})
    result, functions = diff("a.json", "b.json", "--fail-above", 1)
    assert [it["name"] for it in result["functions"]] == ["f", "new", "main", "old"]
    assert [it["status"] for it in result["functions"]] == [None, "new", None, "vanished"]
    assert functions["main"]["total"]["change"] == 82
    assert functions["f"]["low"] is None and not functions["f"]["significant"]
    words = symbolicate("diff", "a.json", "b.json", "--fail-above", 1)
    assert "cannot tell" in words.out and "cannot tell" in words.err


def test_the_interval_comes_from_the_spread_of_the_logarithms(diff):
    save_runs("before/cycle_{}.json", [990, 1000, 1010])
    save_runs("after/cycle_{}.json", [1980, 2000, 2020])
    (page,) = diff("before", "after")[0]["pages"]
    # Both sides spread by 1%. Student's t for 99% at 4 degrees of freedom is 4.604 in the tables.
    factor = math.exp(4.604 * 0.01 / 3**0.5)
    low = 1000 - math.hypot(2000 - 2000 / factor, 1000 * factor - 1000)
    high = 1000 + math.hypot(2000 * factor - 2000, 1000 - 1000 / factor)
    assert (page["low"], page["high"]) == pytest.approx((low, high), abs=0.1)


def test_a_regression_is_found_in_its_page(diff, regression):
    result, functions = diff("before", "after")
    assert [(it["name"], it["change"], it["significant"]) for it in result["pages"]] == [
        ("same", 0, False),
        ("slow", 100, True),
    ]
    assert [[it["name"] for it in page["functions"]] for page in result["pages"]] == [[], ["f"]]
    assert (functions["f"]["before"], functions["f"]["after"]) == (500, 600)
    assert functions["f"]["low"] > 0 and not functions["g"]["significant"]


def test_the_gate_wants_a_rise_that_is_both_large_and_significant(symbolicate, regression):
    assert "slow" in symbolicate("diff", "before", "after", "--fail-above", 19, code=3).err
    symbolicate("diff", "before", "after", "--fail-above", 21)
    symbolicate("diff", "after", "before", "--fail-above", 0)
    save_runs("noisy/cycle_{}.json", [200, 900, 400, 700], g=100)
    symbolicate("diff", "before/slow", "noisy", "--fail-above", 5)


@pytest.mark.parametrize(
    "pattern, page",
    [
        ("profile_tp5/example.com/cycle_{}.sps", "profile_tp5/example.com"),
        ("tp5/page_0_pagecycle_1/cycle_{}.profile", "tp5/page_0"),
        ("amazon-cold/browser-cycle-{}.json.gz", "amazon-cold/browser"),
        ("speedometer/iteration-{}.json", "speedometer"),
        ("pages/a/geckoProfile-{}.json", "pages/a"),
        ("a/cycle_{}/01-example.com-a.html.json", "a/01-example.com-a.html"),
    ],
)
def test_repeats_are_recognised_by_name(diff, pattern, page):
    save_runs("run/" + pattern, [5, 6, 7])
    (paired,) = diff(shutil.make_archive("run", "zip", "run"), "run")[0]["pages"]
    assert (paired["name"], paired["runs_before"], paired["runs_after"]) == (page, 3, 3)


def test_a_page_on_one_side_is_left_out_aloud(symbolicate, diff, regression):
    save_counts("after/extra.json", {"huge": 999})
    assert "huge" not in diff("before", "after")[1]
    assert "extra" in symbolicate("diff", "before", "after").err
    assert "no page" in symbolicate("diff", "before/slow", "after", "-o", "a.md", code=1).err
    assert not Path("a.md").exists()


def test_cpu_time_can_be_compared(diff):
    for side, cpu in ("a", 0.25), ("b", 0.75):
        save(f"{side}.json", process(thread(steady("f", 0, 100, cpu=cpu))))
    assert diff("a.json", "b.json")[1]["f"]["change"] == 0
    assert diff("a.json", "b.json", "--cpu")[1]["f"]["change"] == 50


def test_builds_of_different_names_share_a_flame_graph(symbolicate):
    for name, count in ("old", 10), ("new", 30):
        save(f"{name}.json", process(thread(steady("f", 0, count), name=name), name=name))
    symbolicate("diff", "old.json", "new.json", "-o", "a.svg")
    assert "<title>f (10 to 30 ms)</title>" in Path("a.svg").read_text()


def test_addresses_without_names_are_warned_of(symbolicate):
    profile = process(thread(steady("0x1010", 0, 9)))
    profile["libs"] = [{"start": 4096, "end": 8192, "name": "a.so", "breakpadId": "A" * 33}]
    assert "do not compare" in symbolicate("diff", save("a.json", profile), "a.json").err


def test_markdown_keeps_names_as_text(symbolicate):
    save_counts("a.json", {"f": 1})
    save_counts("b.json", {"operator|<img src=x>`@me`": 9})
    symbolicate("diff", "a.json", "b.json", "-o", "comment.md")
    assert "| `` operator\\|<img src=x>`@me` `` |" in Path("comment.md").read_text()


@pytest.mark.parametrize("output", ["out.txt", "a.md"])
def test_a_wrong_output_is_refused(symbolicate, output):
    source = save_counts("a.md", {"f": 1}).read_bytes()
    symbolicate("diff", "a.md", "a.md", "-o", output, code=2)
    assert Path("a.md").read_bytes() == source


@pytest.mark.parametrize("output", ["d.svg", "d.html", "d.md"])
def test_outputs_do_not_depend_on_jobs(symbolicate, regression, output):
    results = set()
    for jobs in 1, 4:
        result = symbolicate("diff", "before", "after", "-o", output, "--json", "-j", jobs)
        results.add((result.out, Path(output).read_bytes()))
    assert len(results) == 1
