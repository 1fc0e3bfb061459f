"""Every frame without a name counts against coverage, and numbers that cannot be are refused."""

import gzip
import json
from pathlib import Path

import pytest

from support import raw
from support.reports import read


def coverage():
    return json.loads(Path("r.json").read_text())["coverage"]


def test_addresses_in_folded_text_are_looked_up(symbolicate):
    text = "main;libt.so+0x1004 3\nmain+0x12;0x7f00 1\n"
    assert read(symbolicate, text, "--min-coverage", 99, code=3).modules.keys() == {"libt.so"}
    assert coverage() == 50
    result = read(symbolicate, text, "-s", raw.write("libt.so.sym", raw.sym()))
    assert result.stacks == {"main;caller": 3, "main+0x12;0x7f00": 1}
    assert (result.modules["libt.so"]["status"], coverage()) == ("unverified", 87.5)
    assert "file offsets" in result.warnings["assumed-addresses"]
    assert read(symbolicate, "main;t.dll+0x1004 3\n").warnings == {}


def test_a_library_without_a_range_is_a_warning_and_its_frames_are_unnamed(symbolicate):
    source = json.dumps(raw.profile([0x1004], libs=[raw.lib() | {"start": None}]))
    result = read(symbolicate, source, "--min-coverage", 99, code=3)
    assert "libt.so" in result.warnings["bad-libs"] and coverage() == 0


def test_a_run_that_read_nothing_has_no_coverage(symbolicate):
    read(symbolicate, '{"meta": {', code=1)
    assert coverage() == 0


def test_a_table_with_semicolons_is_no_profile(symbolicate):
    raw.write("run/p.json", raw.profile(["f"]))
    raw.write("run/counters.csv", "1001;500;lift;kite;1 4100\n1502;500;dive;kite;1 3900\n")
    assert json.loads(symbolicate("top", "run", "--json").out)["total"] == 1


def test_weights_whose_sum_is_no_number_are_refused(symbolicate):
    symbolicate("top", raw.write("huge.folded", "a;b 1e308\na;c 1e308\n"), code=1)
    symbolicate(raw.write("p.json", raw.profile(["f"], ["g"])), "-o", "out.json")
    root = json.loads(Path("out.json").read_text())
    root["threads"][0]["samples"]["weight"] = [1e308, 1e308]
    assert "a weight of 1e+308" in symbolicate("top", raw.write("w.json", root), code=1).err
    slow = raw.write("i.json", raw.profile(["f"], ["g"], interval=1e308))
    assert "interval" in symbolicate("top", slow, "--metric", "time", code=1).err


@pytest.mark.parametrize("meta", [{"version": 36}, {"preprocessedProfileVersion": 49}])
def test_countless_empty_threads_are_refused(symbolicate, meta):
    text = json.dumps({"libs": [], "meta": meta, "threads": [{}] * 200_000})
    result = symbolicate(raw.write("p.json.gz", gzip.compress(text.encode())), code=1)
    assert "limit of 100000 threads" in result.err
