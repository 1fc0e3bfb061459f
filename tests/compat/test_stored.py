"""What release 1.0.0 stored opens, whole. stored/make.py says how each file came about."""

import json
import re
import shutil
import zipfile
from pathlib import Path

import pytest

from support import native
from support.sources import debug_id, outcome, profile_of

STORED = Path(__file__).parent / "stored"
OFFLINE = ("--cache-dir", "cache", "--offline")


def stacks(symbolicate, *arguments):
    """The samples of each stack, over all profiles."""
    lines = symbolicate("merge", *arguments, "--by-name", "-f", "folded", "-o", "-").out
    pairs = (line.rsplit(" ", 1) for line in lines.splitlines())
    return {stack: int(count) for stack, count in pairs}


@pytest.mark.parametrize("arguments", [["named.zip"], ["unnamed.zip", "-s", "symbols.zip"]])
def test_outputs_have_the_stacks_of_their_inputs(symbolicate, arguments):
    found = stacks(symbolicate, STORED / arguments[0], *arguments[1:])
    assert sum(found.values()) == 6 * 400
    assert any(stack.endswith(";js::gc::Collect();js::gc::Mark(Cell*)") for stack in found)
    assert found == stacks(symbolicate, "profiles.zip", "-s", "symbols.zip")


def test_outputs_keep_their_markers_times_lines_and_version(symbolicate):
    symbolicate(STORED / "named.zip", "-o", "again")
    name = "game.example/cycle_0.json"
    stored = json.loads(zipfile.ZipFile(STORED / "named.zip").read(name))
    again = json.loads(Path("again", name).read_text())

    def facts(profile):
        (thread,) = profile["threads"]
        markers = [thread["stringArray"][index] for index in thread["markers"]["name"]]
        return {
            "version": profile["meta"]["preprocessedProfileVersion"],
            "libraries": [(lib["debugName"], lib["breakpadId"]) for lib in profile["libs"]],
            "markers": list(zip(markers, thread["markers"]["startTime"])),
            "times": thread["samples"]["time"],
            "cpu": thread["samples"]["threadCPUDelta"],
            "lines": set(thread["frameTable"]["line"]),
            "addresses": set(thread["frameTable"]["address"]),
        }

    assert facts(again) == facts(stored)
    assert facts(again)["version"] == 49 and len(facts(again)["markers"]) == 2


@pytest.mark.parametrize("name", ["perf", "sample", "xperf"])
def test_outputs_of_sampler_reports(symbolicate, name):
    ranking = json.loads(symbolicate("top", STORED / f"{name}.json.gz", "--json").out)
    selves = {row["name"]: row["self"] for row in ranking["functions"] if row["self"]}
    assert selves == {"leaf": 6, "main": 2}


@pytest.mark.parametrize("module", ["libpond.so", "pond.pdb"])
def test_dumps_have_their_inline_frames(symbolicate, module):
    (file,) = (STORED / "dumps" / module).rglob("*.sym")
    place = re.search(r"^FUNC (\w+) (\w+) \w+ swim$", file.read_text(), re.M).groups()
    start, size = (int(number, 16) for number in place)
    source = (f"{module}/{file.parent.name}", range(start, start + size), "-s", STORED / "dumps")
    assert native.SWIM in native.lookup(symbolicate, *source)


@pytest.fixture
def cache():
    shutil.unpack_archive(STORED / "cache.tar.gz")
    return Path("cache")


def test_the_cache_serves_each_kind_of_file(symbolicate, cache):
    def name_in(module, *flags):
        return native.outermost(symbolicate, module, 0x1000, *flags, *OFFLINE)

    assert name_in(f"libt.so/{debug_id(1)}") == "from_store"
    zip_url = "http://symbols.example/job/symbols.zip"
    assert name_in(f"libu.so/{debug_id(2)}", "-s", zip_url) == "from_zip"
    assert name_in(next(cache.glob("pond.pdb/*")).relative_to(cache)) == "swim"
    elf = profile_of(("libpond.so", 4), codeId="4" * 40)
    assert outcome(symbolicate, elf, *OFFLINE).names == ["arm64"]


def test_the_cache_is_listed_and_cleared(symbolicate, cache):
    files = {it for it in cache.rglob("*") if it.is_file() and it.suffix != ".downloaded-from"}
    listing = symbolicate("cache", "list", "--cache-dir", cache).out
    rows = [line.split("\t") for line in listing.splitlines()]
    assert len(files) == 4 and {cache / path for _, _, path, _ in rows} == files
    assert all(server.startswith("http://symbols.example/") for *_, server in rows)
    symbolicate("cache", "clear", "--cache-dir", cache)
    assert [it for it in cache.rglob("*") if it.is_file()] == []
