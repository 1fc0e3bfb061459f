"""`Symbolicator.read`, and so the C and C++ views of a profile."""

import gc
import math
import os
import sys
from collections import Counter
from subprocess import check_output

import pytest

from support import raw
from support.paths import TESTDATA
from support.recordings import EPOCH, marker, process, save, steady, text_marker, thread
from support.sources import profile_of, write


def names(frames):
    return ";".join(frame.function for frame in reversed(frames))


def test_threads_samples_and_metrics(api):
    main = thread(steady("main;f", 0, 4, step=2, cpu=0.5) + [(4, None, 2)])
    child = process(thread(steady("g", 0, 1, cpu=1), name="Worker"), name="Web", pid=7, after=10)
    save("p.json", process(main, children=[child], interval=2))
    (profile,) = api.Symbolicator().read("p.json")

    assert (profile.report.input, profile.start_time) == ("p.json", EPOCH)
    assert list(profile.metrics.items()) == [("samples", "samples"), ("time", "ms"), ("cpu", "ms")]
    first, second = profile.threads
    assert (second.name, second.tid, second.process, second.pid) == ("Worker", "700", "Web", "7")
    assert [(it.time, names(it.frames), it.weight) for it in first.samples("cpu")] == [
        (0, "main;f", 0.5),
        (2, "main;f", 0.5),
        (4, "", 2),
    ]
    assert (list(first.values["time"]), list(second.times)) == ([2, 2, 2], [10])
    assert names(profile.frames_of(second.stacks[0])) == "g"
    with pytest.raises(TypeError):
        first.times[0] = 1
    with pytest.raises(api.UsageError, match="cpu"):
        first.samples("bananas")


def test_frames(api):
    stack = ["label", "draw (https://a.example/b.js:3:1)", 0x5001, 0x1004]
    raw.write("p.json", raw.profile(stack))
    raw.write("t.sym", raw.sym(raw.INLINE_RECORDS))
    (profile,) = api.Symbolicator(symbols=["t.sym"]).read("p.json")
    (sample,) = profile.threads[0].samples()
    assert sample.frames == (
        ("in", "libt.so", "u.h", 70, 0x1004, "native", True),
        ("out", "libt.so", "t.c", 5, 0x1004, "native", False),
        ("libt.so+0x5000", "libt.so", None, None, 0x5000, "address", False),
        ("draw", None, "https://a.example/b.js", None, None, "javascript", False),
        ("label", None, None, None, None, "label", False),
    )


def test_markers(api):
    markers = [marker("Tick", 1), text_marker("Load", 'a "page"', 2, 5, size=3)]
    save("p.json", process(thread(steady("f", 0, 6), markers), thread([], name="Empty")))
    caused = [("Reflow", 0, 0, 0, {"type": "tracing", "stack": ["main", "layout"]})]
    raw.write("q.json", raw.process(raw.thread([["main"]], caused)))
    first, second = api.Symbolicator().read(["p.json", "q.json"])
    assert first.threads[0].markers == [
        ("Tick", "Other", "instant", 1, None, (), {}),
        ("Load", "Other", "interval", 2, 5, (), {"type": "Text", "name": 'a "page"', "size": 3}),
    ]
    assert (list(first.threads[1].samples()), first.threads[1].markers) == ([], [])
    assert names(second.threads[0].markers[0].frames) == "main;layout"


def test_times_that_a_file_lacks_are_not_made_up(api):
    (profile,) = api.Symbolicator().read(("stacks", b"main;f 30\n"))
    (sample,) = profile.threads[0].samples()
    assert math.isnan(sample.time) and sample.weight == 30


def test_a_recording_has_the_stacks_that_perf_printed(api):
    folder = TESTDATA / "perf"
    (profile,) = api.Symbolicator(symbols=[folder]).read(folder / "fp.data", no_inline=True)
    counts = Counter()
    for own in profile.threads:
        for sample in own.samples("samples"):
            counts[names(sample.frames)] += sample.weight
    assert counts == raw.stacks_of_folded((folder / "fp.folded").read_text(), drop=0)


def test_a_column_outlives_its_profile(api):
    save("p.json", process(thread(steady("f", 0, 50_000))))
    times = next(api.Symbolicator().read("p.json")).threads[0].times
    gc.collect()
    list(api.Symbolicator().read("profiles.zip"))
    assert list(times) == list(range(50_000))


def test_walking_samples_makes_no_call_into_the_library(api, monkeypatch):
    save("p.json", process(thread(steady("main;f", 0, 1000), [marker("Tick", 1)])))
    (profile,) = api.Symbolicator().read("p.json")
    for name, function in list(vars(api._c).items()):
        if hasattr(function, "argtypes"):
            monkeypatch.delattr(api._c, name)
    assert Counter(names(it.frames) for it in profile.threads[0].samples()) == {"main;f": 1000}


def test_a_profile_that_fails_is_raised_after_the_others(api):
    profiles = api.Symbolicator().read([("bad", b""), "profiles.zip"])
    assert next(profiles).report.member == "page.json"
    with pytest.raises(api.Error, match="^bad: "):
        next(profiles)
    assert profiles.report.coverage == 0 and list(profiles) == []
    with pytest.raises(api.UsageError, match="absent"):
        list(api.Symbolicator().read("absent"))


@pytest.fixture
def many():
    return write("many.zip", {f"{n:02}.json": profile_of(("libpond.so", 4)) for n in range(40)})


def test_profiles_come_in_order(api, many):
    members = [it.report.member for it in api.Symbolicator(jobs=4).read(many)]
    assert members == [f"{n:02}.json" for n in range(40)]


def test_closing_stops_the_reading(api, many):
    done = []
    symbolicator = api.Symbolicator(symbols=["symbols"], progress=lambda *it: done.append(it[1]))
    with symbolicator.read(many) as profiles:
        next(profiles)
    assert max(done) < 40 and os.listdir(os.environ["TMPDIR"]) == []


def test_a_program_may_end_with_work_still_open(api, many):
    program = """import symbolicate
symbolicator = symbolicate.Symbolicator(symbols=["symbols"])
server, profiles = symbolicator.serve(), symbolicator.read("many.zip")
print(next(profiles).report.member)"""
    assert check_output([sys.executable, "-c", program], text=True, timeout=120) == "00.json\n"
    assert os.listdir(os.environ["TMPDIR"]) == []
