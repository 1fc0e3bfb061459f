"""show."""

import json
import os

import pytest

from support import raw
from support.recordings import process, save, save_counts, thread

SOURCE = "".join(f"text of line {number}\r\n" for number in range(1, 80))


@pytest.fixture
def show(symbolicate):
    def show(function, *flags):
        return json.loads(symbolicate("show", function, "in.json", "--json", *flags).out)

    return show


def save_native(file="t.c"):
    """`out` has 2 samples at line 6, and 3 in `in`, which was inlined at line 5."""
    raw.write("t.sym", raw.sym(raw.INLINE_RECORDS.replace("t.c", file)))
    offsets = [0x1000] * 3 + [0x1010] * 2
    samples = [(time, ["main", hex(raw.BASE + it)], None) for time, it in enumerate(offsets)]
    save("in.json", process(thread(samples)) | {"libs": [raw.lib()]})
    return "-s", "t.sym"


def calls(listing, key):
    return [(it["name"], it["value"]) for it in listing[key]]


def test_a_sample_counts_once_for_each_caller_and_callee(show):
    save_counts("in.json", {"m;f;g;f;g": 5, "m;f;f": 3, "h;f;k": 1, "m": 2})
    listing = show("f")
    assert (listing["self"], listing["total"], listing["all"]) == (3, 9, 11)
    assert calls(listing, "callers") == [("m", 8), ("g", 5), ("h", 1)]
    assert calls(listing, "callees") == [("g", 5), ("k", 1)]


def test_a_function_is_named_whole_or_by_a_pattern(symbolicate, show):
    stacks = ["parse", "parse_all", "a::fit(int*)", "a::fit_all()", "f (in a.so)", "f (in b.so)"]
    save_counts("in.json", dict.fromkeys(stacks, 1))
    for typed, name in [("parse", "parse"), ("e_a", "parse_all"), ("a::fit", "a::fit(int*)")]:
        assert show(typed)["name"] == show(name)["name"] == name
    assert show("f (in b.so)")["library"] == "b.so"
    for typed, told in [("pars", '"parse_all"'), ("f", '"f (in a.so)"'), ("x(", "no sampled")]:
        assert told in symbolicate("show", typed, "in.json", code=2).err


def test_lines_are_listed_without_the_source(symbolicate, show):
    symbols = save_native()
    raw.write("t.c", SOURCE)
    assert show("out", *symbols)["lines"] == [
        {"file": "t.c", "line": 5, "self": 0, "total": 3},
        {"file": "t.c", "line": 6, "self": 2, "total": 2},
    ]
    words = symbolicate("show", "out", "in.json", *symbols).out
    assert "t.c:5" in words and "text of" not in words


@pytest.mark.parametrize(
    "recorded, flags",
    [
        ("/build/x/dom/t.c", ["--source-dir", "src"]),
        ("C:\\build\\dom\\t.c", ["--source-dir", "src"]),
        ("hg:hg.test/central:dom/t.c:1234abcd", ["--source-dir", "src"]),
        ("http://a.test:8000/dom/t.c?v=3", ["--map-source", "http://a.test/=src"]),
        ("/build/x/t.c", ["--map-source", "/build/x=src/dom"]),
    ],
)
def test_source_is_found(symbolicate, recorded, flags):
    raw.write("src/dom/t.c", SOURCE)
    raw.write("src/t.c", "another file\n" * 80)
    words = symbolicate("show", "out", "in.json", *save_native(recorded), *flags).out
    assert "2 2 6 text of line 6".split() in [it.split()[1:] for it in words.split("\n")]


@pytest.mark.parametrize("recorded", ["{}/private.c", "../private.c", "/b/../private.c", "link.c"])
def test_source_is_read_only_where_it_is_allowed(symbolicate, recorded):
    raw.write("private.c", SOURCE)
    os.mkdir("src")
    os.symlink("../private.c", "src/link.c")
    flags = *save_native(recorded.format(os.getcwd())), "--source-dir", "src"
    result = symbolicate("show", "out", "in.json", *flags, "--map-source", "/b=src")
    assert "text of" not in result.out and "none of the directories" in result.err


def test_another_version_of_the_source_is_not_shown(symbolicate):
    raw.write("t.c", "short\n")
    result = symbolicate("show", "out", "in.json", *save_native(), "--source-dir", ".")
    assert "short" not in result.out and "has no line 6" in result.err


def test_instructions_need_the_binary(symbolicate):
    assert "binary of libt.so" in symbolicate("show", "out", "in.json", *save_native(), "--asm").err


def test_a_script_has_lines(show):
    profile = process(thread([(0, "f (https://a.test/a.js:3:1);0x99;g", None)]))
    profile["threads"][0]["frameTable"] = raw.table("location line", [[0, 7], [1, None], [2, None]])
    save("in.json", profile)
    listing = show("f")
    assert listing["lines"] == [{"file": "https://a.test/a.js", "line": 7, "self": 0, "total": 1}]
    assert calls(listing, "callees") == [("g", 1)]
