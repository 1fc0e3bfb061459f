"""The causes that diff names."""

import itertools
import json
import os
import random
import shutil
import tarfile
from pathlib import Path

import pytest

from support.paths import SANITIZED
from support.raw import lib, write
from support.recordings import in_turn, process, save, thread

SCRIPT = "(https://a.test/app.js:1)"


def js(stack):
    """Names that end in a dollar sign are of the page's script."""
    return stack.replace("$", " " + SCRIPT)


@pytest.fixture
def causes(symbolicate):
    def causes(before, after, *flags):
        """Six runs a side, in which each stack's count varies by a few percent."""
        chance = random.Random(1)
        for side, counts in ("before", before), ("after", before | after):
            for run in range(6):
                own = {js(k): round(n * chance.uniform(0.96, 1.04)) for k, n in counts.items()}
                save(f"{side}/run{run}.json", process(thread(in_turn(own))) | {"libs": [lib()]})
        printed = symbolicate("diff", "before", "after", "--no-system", "--json", *flags).out
        return json.loads(printed)["causes"]

    return causes


def names(causes):
    return [cause["name"] for cause in causes]


def test_stacks_that_begin_elsewhere_are_warned_of(causes, symbolicate):
    for after, is_unlike in ({"m;f": 0, "start;m;f": 100}, True), ({"m;f": 300}, False):
        causes({"m;f": 100}, after)
        assert ("record both sides" in symbolicate("diff", "before", "after").err) == is_unlike


def test_a_cause_is_named_once_with_its_path(causes):
    (cause,) = causes({"a$;b$;c$": 50, "a$;b$;d$": 100, "a$;e$": 90}, {"a$;b$;c$": 250})
    assert (cause["name"], cause["path"], cause["caller"]) == ("c", ["a", "b", "c"], "b")
    assert cause["change"] == pytest.approx(200, abs=10) and cause["page"] == "profile"
    assert sum(cause["runs"]["after"]) / 6 == pytest.approx(cause["after"])


@pytest.mark.parametrize(
    "before, after, expected",
    [
        pytest.param({"m;f": 100}, {}, [], id="no change"),
        pytest.param({"m;f": 200}, {"m;f": 100}, [], id="faster"),
        pytest.param(
            {"m;f": 100, "m;g": 100, "m;h": 100}, {"m;f": 200, "m;g": 240}, ["g", "f"], id="two"
        ),
        pytest.param({"m;f": 2, "m;g": 1}, {"m;f": 300, "m;g": 200}, ["f", "g"], id="two alone"),
        pytest.param(
            {"m;a;f": 20, "m;b;f": 20, "m;c;f": 20, "m;a": 10, "m;b": 10, "m;c": 10},
            {"m;a;f": 90, "m;b;f": 90, "m;c;f": 90},
            ["f"],
            id="many callers",
        ),
        pytest.param(
            {"m;draw;a": 50, "m;draw;b": 40, "m;draw": 20, "m;other": 200},
            {"m;draw;a": 150, "m;draw;b": 120, "m;draw": 60},
            ["draw"],
            id="called more often",
        ),
        pytest.param({"m;f": 99}, {"m;new;a": 60, "m;new;b": 50}, ["new"], id="new"),
        pytest.param(
            {"f": 100, "g": 100},
            {"f": 0, "g": 0, "start;a;f": 100, "start;b;g": 100},
            [],
            id="unwound further",
        ),
        pytest.param(
            {"f": 100, "g": 100},
            {"f": 0, "g": 0, "start;f": 100, "start;g": 400},
            ["g"],
            id="unwound further, and slower",
        ),
        pytest.param(
            {"m;a;f": 100, "m;a": 50, "m;b": 50},
            {"m;a;f": 0, "m;b;f": 100},
            ["f"],
            id="a new caller of it, on like stacks",
        ),
        pytest.param({"m;f;f;f": 50, "m": 9}, {"m;f;f;f;f": 200}, ["f"], id="recursion"),
        pytest.param(
            {"m;f": 50, "m;f;g": 50}, {"m;f": 150, "m;f;g": 700}, ["g", "f"], id="callee and caller"
        ),
        pytest.param({"m;old": 100, "m": 50}, {"m;old": 0, "m;new": 100}, [], id="renamed"),
        pytest.param({"m;old": 100, "m": 50}, {"m;old": 0, "m;new": 400}, ["new"], id="rewritten"),
        pytest.param({"m;f;g": 100, "m;f": 50}, {"m;f;g": 0, "m;f": 150}, [], id="inlined"),
        pytest.param(
            {"m;f": 100, "m;g": 200}, {"m;f": 200, "m;g": 100}, ["f"], id="hidden by a gain"
        ),
        pytest.param(
            {"m;f": 100, "t;poll": 500}, {"m;f": 300, "t;poll": 900}, ["f"], id="others wait"
        ),
        pytest.param({"m;f": 100, "m;usleep": 50}, {"m;usleep": 300}, ["usleep"], id="a wait"),
        pytest.param(
            {"m (in app);f (in app);memcpy (in libc.so.6)": 50, "m (in app)": 50},
            {"m (in app);f (in app);memcpy (in libc.so.6)": 200},
            ["f"],
            id="the system's code under one caller",
        ),
        pytest.param(
            {f"m (in app);{it} (in app);malloc (in libc.so.6)": 50 for it in "abc"},
            {f"m (in app);{it} (in app);malloc (in libc.so.6)": 120 for it in "abc"},
            ["malloc"],
            id="the system's code under all",
        ),
    ],
)
def test_the_rise_is_followed_to_where_it_concentrates(causes, before, after, expected):
    assert names(causes(before, after)) == expected


def test_a_script_answers_for_what_it_began_to_call(causes):
    slow = "main$;place$;0x99;get offsetTop;0x7f0000001000;0x7f0000001500;"
    (cause,) = causes({"main$;place$": 5, "main$": 50}, {slow + "Reflow": 200, slow + "Style": 60})
    assert (cause["name"], cause["caller"]) == ("place", "main")
    assert names(cause["below"]) == ["get offsetTop", "Reflow", "Style"]


def test_the_engine_answers_for_what_it_did_before(causes):
    before = {"main$;place$;Flush;Reflow": 100, "main$;place$;Flush;Style": 100}
    (cause,) = causes(before, {"main$;place$;Flush;Reflow": 300})
    assert (cause["name"], cause["caller"]) == ("Reflow", "place")


def test_code_without_names_counts_as_its_library(causes):
    start = "__libc_start_main (in libc.so.6);"
    before = {start + "0x7f0000001000;0x7f0000001100": 100}
    (cause,) = causes(before, {start + "0x7f0000002000;0x7f0000002200": 100})
    assert cause["path"] == ["__libc_start_main", "[libt.so]"] and cause["library"] == "libt.so"


def test_a_slow_machine_hides_no_small_change(symbolicate):
    for side, extra in ("before", 0), ("after", 300):
        for run, slowness in enumerate([1, 1.7, 1.2, 2, 1.4, 0.9]):
            counts = {f"m;f{n}": 1000 + (extra if n == 3 else 0) + run * n % 7 for n in range(9)}
            text = "".join(f"{stack} {round(n * slowness)}\n" for stack, n in counts.items())
            write(f"{side}/run{run}.folded", text)
    result = json.loads(symbolicate("diff", "before", "after", "--json").out)
    assert names(result["causes"]) == ["f3"] and not result["pages"][0]["significant"]
    assert result["verdict"].startswith("Some functions got significantly slower")


@pytest.fixture
def captures(conformance):
    with tarfile.open(conformance / "regression/captures.tar.xz") as archive:
        archive.extractall()


def test_the_regressions_planted_in_firefox_are_found(symbolicate, captures):
    flags = "--split", "pages", "--cpu", "--json", "-o", "comment.md"
    causes = json.loads(symbolicate("diff", "before", "after", *flags).out)["causes"]
    assert "positionRow" in causes[0]["path"] and "dedupe" in names(causes[:3])
    assert {it["page"] for it in causes} == {"127.0.0.1/table.html", "127.0.0.1/compute.html"}
    comment = Path("comment.md").read_text()
    assert len(comment.encode()) < 6000 and "0x" not in comment
    first_screen = comment.partition("<details>")[0]
    assert all(word in first_screen for word in ["positionRow", "dedupe", "canvas.html"])


@pytest.mark.skipif(SANITIZED, reason="seventy comparisons are too slow under sanitizers")
def test_the_runs_of_one_build_rarely_have_a_cause(symbolicate, captures):
    alarms = 0
    for side in "before", "after":
        for others in itertools.combinations(range(1, 8), 3):
            shutil.rmtree("halves", ignore_errors=True)
            for run in range(8):
                half = Path("halves/a" if run in (0, *others) else "halves/b")
                half.mkdir(parents=True, exist_ok=True)
                os.link(f"{side}/cycle_{run}.json", half / f"cycle_{run}.json")
            flags = "--split", "pages", "--cpu", "--json"
            printed = symbolicate("diff", "halves/a", "halves/b", *flags).out
            alarms += bool(json.loads(printed)["causes"])
    print(f"{alarms} of 70 splits have a cause")
    assert alarms <= 3
