"""--split pages, --measured-only, --between, --thread and --process."""

import json
from pathlib import Path

import pytest

from support.recordings import END, START, document_load, harness_test, leaves, load, marker
from support.recordings import markers_of, page, process, save, steady, text_marker, thread


def two_pages():
    """Start-up until 100, a.html until 300, then b.html. The child's clock is 50 ms behind."""
    content = thread(
        steady("idle", 0, 50) + steady("run;a", 50, 250) + steady("run;b", 250, 350),
        [
            text_marker("Note", "only in a", 60),
            document_load(11, 50, 90),
            text_marker("FirstContentfulPaint", "iframe", 70, 80, innerWindowID=12),
            marker("Across", 240, phase=START),
            marker("Across", None, 260, phase=END),
            document_load(13, 250, 280),
            document_load(14, 300, 310),
        ],
    )
    pages = [
        page(11, "https://user:secret@example.com:8443/x/../a.html?q=1#top"),
        page(12, "https://example.com/ad.html", embedder=11),
        page(13, "https://example.com/b <i>.html"),
        page(14, "moz-extension://id/background.html"),
    ]
    child = process(content, name="Web Content", pid=22, after=50, pages=pages)
    main, other = thread(steady("wait", 0, 400)), thread(steady("draw", 0, 400), name="Compositor")
    return process(main, other, children=[child])


@pytest.fixture
def run(symbolicate):
    """Gives the outputs by name, and the codes of the warnings."""

    def run(profile, *flags):
        symbolicate(save("in.json", profile), "-o", "out/", "--report", "report.json", *flags)
        warnings = load("report.json")["profiles"][0]["warnings"]
        outputs = {path.name: load(path) for path in sorted(Path("out").rglob("*.json"))}
        return outputs, [warning["code"] for warning in warnings]

    return run


def test_split_cuts_every_process_at_each_top_level_page(run):
    parts, warnings = run(two_pages(), "--split", "pages")
    assert list(parts) == ["01-example.com-x-.-a.html.json", "02-example.com-b-i-.html.json"]
    first, second = parts.values()
    assert leaves(first) == {"wait": 200, "draw": 200, "a": 200}
    assert leaves(second) == {"wait": 100, "draw": 100, "b": 100}
    assert warnings == ["before-first-page"]
    assert (first["meta"]["profilingStartTime"], first["meta"]["profilingEndTime"]) == (100, 300)


def test_split_drops_what_a_part_does_not_use_and_keeps_markers_whole(run):
    first, second = run(two_pages(), "--split", "pages")[0].values()
    assert "Note: only in a" in markers_of(first["threads"][2])
    assert not {"a", "idle", "only in a"} & set(second["threads"][2]["stringArray"])
    assert [own["innerWindowID"] for own in first["pages"]] == [11, 12]
    for part in first, second:
        assert markers_of(part["threads"][2]).count("Across") == 2


def test_split_finds_pages_in_threads_that_are_not_selected(run):
    parts, _ = run(two_pages(), "--split", "pages", "--thread", "^Comp")
    assert [leaves(part) for part in parts.values()] == [{"draw": 200}, {"draw": 100}]


def test_split_prefers_subtests_and_names_repeats_apart(run):
    markers = harness_test("../a", 0, 10) + harness_test("../a", 20, 30) + [document_load(1, 5, 6)]
    profile = process(thread(steady("f", 0, 50), markers), pages=[page(1, "https://a.test/")])
    parts, warnings = run(profile, "--split", "pages")
    assert [leaves(part)["f"] for part in parts.values()] == [20, 30]
    assert len(parts) == len(list(Path("out").rglob("0[12]-*a.json"))) and warnings == []


def test_split_finds_a_page_that_never_finished_loading(run):
    markers = [document_load(1, 0, 5), marker("Event", 30, type="DOMEvent", innerWindowID=2)]
    pages = [page(1, "https://a.test/"), page(2, "https://b.test/")]
    parts, _ = run(process(thread(steady("f", 0, 50), markers), pages=pages), "--split", "pages")
    assert {name: leaves(part)["f"] for name, part in parts.items()} == {
        "01-a.test.json": 30,
        "02-b.test.json": 20,
    }


@pytest.mark.parametrize(
    "flags, code",
    [
        (["--split", "pages"], "no-boundaries"),
        (["--measured-only"], "no-markers"),
        (["--between", "a", "b"], "no-markers"),
    ],
)
def test_a_profile_without_markers_stays_whole_and_says_so(run, flags, code):
    outputs, warnings = run(process(thread(steady("f", 0, 50))), *flags)
    assert leaves(outputs["in.json"]) == {"f": 50} and warnings == [code]


def mark(name, time):
    return marker("UserTiming", time, type="UserTiming", name=name)


BETWEEN = ["--between", "go", "stop"]


@pytest.mark.parametrize(
    "flags, markers, paused, kept",
    [
        ([], harness_test("a", 10, 20) + harness_test("b", 50, 55), [], [(10, 20), (50, 55)]),
        ([], harness_test("a", 10, 60), [(20, 50)], [(10, 20), (50, 60)]),
        ([], harness_test("a", 10, 60), [(40, None)], [(10, 40)]),
        ([], [marker("x: MEASUREMENT_STOP", 30)], [], [(0, 30)]),
        ([], [marker("MEASUREMENT_START", 90)], [], [(90, 100)]),
        ([], [text_marker("Talos", "note", 1), text_marker("Talos", "t", 5, 9)], [], [(5, 9)]),
        (
            BETWEEN,
            [marker(*m) for m in [("go", 5), ("stop", 8), ("go", 95)]],
            [],
            [(5, 8), (95, 100)],
        ),
        (BETWEEN, [mark("go", 5), mark("other", 6), mark("stop", 8)], [], [(5, 8)]),
        (["--between", "work", "work"], [marker("work", 5, 8)], [], [(5, 8)]),
    ],
)
def test_only_the_marked_time_is_kept(run, flags, markers, paused, kept):
    child = process(thread(steady("f", 0, 100)), name="Web Content", pid=2)
    profile = process(thread(steady("f", 0, 100), markers), paused=paused, children=[child])
    outputs, _ = run(profile, *(flags or ["--measured-only"]))
    for own in outputs["in.json"]["threads"]:
        assert own["samples"]["time"] == [time for span in kept for time in range(*span)]


def test_cpu_time_from_before_a_cut_is_not_kept(run):
    profile = process(thread(steady("f", 0, 9, cpu=1), harness_test("a", 3, 6)))
    (kept,) = run(profile, "--measured-only")[0]["in.json"]["threads"]
    assert kept["samples"]["threadCPUDelta"] == [None, 1e6, 1e6]


@pytest.mark.parametrize(
    "flags, functions",
    [
        (["--thread", "Compositor|Renderer"], {"draw"}),
        (["--process", "(?i)^web"], {"idle", "a", "b"}),
        (["--process", "^22$"], {"idle", "a", "b"}),
        (["--process", "Parent", "--thread", "Main"], {"wait"}),
    ],
)
def test_threads_and_processes_are_selected_by_pattern(run, flags, functions):
    assert set(leaves(run(two_pages(), *flags)[0]["in.json"])) == functions


def test_a_pattern_survives_a_very_long_name(run):
    long_name = thread(steady("f", 0, 2), name="a" * 1_000_000 + "!")
    profile = process(long_name, thread(steady("g", 0, 2), name="ab"))
    assert leaves(run(profile, "--thread", "^(a|aa)*b$")[0]["in.json"]) == {"g": 2}


@pytest.mark.parametrize(
    "flags, code, words",
    [
        (["--thread", "("], 2, "regular expression"),
        (["--thread", "Nothing"], 1, "Compositor in Parent"),
        (["--thread", "Main", "-f", "original"], 2, "original"),
        (["--split", "pages", "-f", "original"], 2, "original"),
        (["--split", "pages", "-o", "one.json"], 2, "one.json"),
    ],
)
def test_a_selection_that_cannot_be_met_is_refused(symbolicate, flags, code, words):
    assert words in symbolicate(save("in.json", two_pages()), *flags, code=code).err
    assert not Path("one.json").exists()


def test_a_real_recording_splits_into_its_three_pages(symbolicate, conformance):
    source = conformance / "firefox/three-pages.json.gz"
    symbolicate(source, "--no-system", "--split", "pages", "-o", "out/")
    parts = sorted(Path("out").rglob("*.json"))
    assert [part.name for part in parts] == [
        "01-127.0.0.1-table.html.json",
        "02-127.0.0.1-compute.html.json",
        "03-localhost-canvas.html.json",
    ]
    own = [{"buildTable"}, {"fib", "sortRecords"}, {"drawCircles"}]
    for part, functions in zip(parts, own):
        strings = {
            text for it in json.loads(part.read_text())["threads"] for text in it["stringArray"]
        }
        assert strings & set().union(*own) == functions
