"""check, and the same warnings from the main job."""

import json
import tarfile
from pathlib import Path

import pytest

from support.recordings import document_load, harness_test, load, page, process, save, steady
from support.recordings import marker, thread

FULL = [(0, 1000)]
LOAD = [document_load(1, 300, 500)]


def run_of(child_spans, markers=(), parent_spans=FULL, paused=(), interval=1, born=0, **child_meta):
    def sampled(spans, *markers, **fields):
        samples = [row for span in spans for row in steady("f", *span, interval)]
        return thread(samples, *markers, **fields)

    child = process(sampled(child_spans, registerTime=born), name="Web", pid=77, **child_meta)
    return process(
        sampled(parent_spans, markers),
        children=[child],
        pages=[page(1, "https://a.test/")],
        paused=paused,
        interval=interval,
        profilingStartTime=0,
        profilingEndTime=1000,
    )


def with_log(*events):
    return {**run_of(FULL), "profileGatheringLog": {"1": {"events": [[0.5, *e] for e in events]}}}


HOLE = [(0, 200), (600, 1000)]
WAITING = "Waiting for pending profile, pid:"
CASES = {
    "healthy": (run_of(FULL, LOAD), []),
    "born later": (run_of([(400, 1000)], LOAD, born=400), []),
    "gone earlier": (run_of([(0, 200)], LOAD, shutdownTime=200), []),
    "paused": (run_of(HOLE, LOAD, HOLE, paused=[(200, 600)]), []),
    "stopped before the capture": (run_of([(0, 700)], LOAD), []),
    "short": (run_of([(0, 5)]), []),
    "gap under 100 ms": (run_of([(0, 300), (390, 1000)], LOAD), []),
    "gap under 20 intervals": (run_of([(0, 300), (450, 1000)], LOAD, interval=10), []),
    "late for a load": (run_of([(400, 1000)], LOAD), ["late-start"]),
    "late after a stray sample": (run_of([(1, 2), (400, 1000)], LOAD), ["late-start"]),
    "late for a test": (run_of([(400, 1000)], harness_test("t", 100, 900)), ["late-start"]),
    "late twice over": (run_of([(150, 152), (400, 1000)], LOAD), ["late-start"]),
    "never sampled": (run_of([], LOAD), ["late-start"]),
    "late, but in time": (run_of([(250, 1000)], LOAD), ["note: late-start"]),
    "hole in a load": (run_of(HOLE, LOAD), ["sampling-gap"]),
    "stopped in a load": (run_of([(0, 350)], LOAD), ["sampling-gap"]),
    "hole elsewhere": (run_of([(0, 600), (900, 1000)], LOAD), ["note: sampling-gap"]),
    "hole between tests": (
        run_of(HOLE, harness_test("a", 0, 200) + harness_test("b", 599, 900)),
        ["note: sampling-gap"],
    ),
    "wrapped": (
        run_of([(400, 1000)], LOAD, profilingStartTime=0, contentEarliestTime=400),
        ["buffer-wrapped"],
    ),
    "all gathered": (with_log([WAITING, 77], ["Got profile from pid, with size:", 77, 9]), []),
    "one not gathered": (with_log([WAITING, 78]), ["missing-process"]),
    "one discarded": (with_log(["Discarded child profile, pid:", 78, 9]), ["missing-process"]),
    "empty": (process(thread([])), ["no-samples"]),
}


def findings(report):
    warnings = report["profiles"][0]["warnings"]
    return [("note: " if warning["note"] else "") + warning["code"] for warning in warnings]


@pytest.mark.parametrize("case", CASES)
def test_check_and_the_main_job_find_the_same(symbolicate, case):
    profile, expected = CASES[case]
    fails = any(not finding.startswith("note") for finding in expected)
    checked = symbolicate("check", save("in.json", profile), "--json", code=3 if fails else 0)
    assert findings(json.loads(checked.out)) == expected
    symbolicate("in.json", "-o", "out.json", "--report", "report.json")
    assert findings(load("report.json")) == expected


def test_the_verdict_is_given_in_words(symbolicate):
    save("run/late.json", CASES["late for a load"][0])
    save("run/good.json", CASES["healthy"][0])
    words = symbolicate("check", "run", code=3).out
    assert "good.json: can be trusted" in words and "late.json: cannot be trusted" in words
    assert "Web (pid 77) began sampling 400 ms late" in words and "https://a.test/" in words


def test_the_size_of_a_hole_can_be_set(symbolicate):
    symbolicate("check", save("in.json", run_of(HOLE, LOAD)), "--gap-ms", 500)
    symbolicate("check", "in.json", "--gap-intervals", 500)
    symbolicate("check", save("in.json", CASES["gap under 100 ms"][0]), "--gap-ms", 50, code=3)


def test_an_expected_thread_must_be_there(symbolicate):
    symbolicate("check", save("in.json", run_of(FULL)), "--expect-thread", "GeckoMain")
    result = symbolicate("check", "in.json", "--expect-thread", "Compositor", "--json", code=3)
    assert findings(json.loads(result.out)) == ["missing-thread"]


def test_a_truncated_profile_fails(symbolicate):
    Path("cut.json").write_text(json.dumps(run_of(FULL))[:-400])
    assert "truncated" in findings(
        json.loads(symbolicate("check", "cut.json", "--json", code=3).out)
    )


def test_coverage_counts_only_if_asked_for(symbolicate):
    profile = process(thread(steady("0x1010", 0, 9)))
    profile["libs"] = [{"start": 4096, "end": 8192, "name": "a.so", "breakpadId": "A" * 33}]
    symbolicate("check", save("in.json", profile))
    assert "coverage" in symbolicate("check", "in.json", "--min-coverage", 50, code=3).err


def test_what_was_cut_out_is_no_hole(symbolicate):
    profile = run_of(FULL, LOAD + harness_test("a", 150, 200) + harness_test("b", 600, 700))
    symbolicate(save("in.json", profile), "--measured-only", "-o", "cut.json")
    assert findings(json.loads(symbolicate("check", "cut.json", "--json").out)) == []


def test_a_real_recording_has_a_late_content_process(symbolicate, conformance):
    source = conformance / "firefox/three-pages.json.gz"
    report = json.loads(symbolicate("check", source, "--no-system", "--json", code=3).out)
    (late,) = [it for it in report["profiles"][0]["warnings"] if "12163" in it["message"]]
    assert late["code"] == "late-start" and not late["note"] and "canvas.html" in late["message"]


def run_with_a_spare_process(late):
    """Pid 2 loads the page, pid 3 runs a frame of it, and pid 4 is spare."""

    def child(pid, *markers):
        samples = steady("f", 400 if pid == late else 0, 1000)
        return process(thread(samples, markers), name="Web", pid=pid)

    children = [child(2, *LOAD), child(3, document_load(2, 310, 320)), child(4)]
    pages = [page(1, "https://a.test/"), page(2, "https://b.test/", embedder=1)]
    return process(thread(steady("f", 0, 1000)), children=children, pages=pages)


@pytest.mark.parametrize("late, code", [(2, 3), (3, 3), (4, 0)])
def test_a_hole_counts_only_in_a_process_that_served_the_page(symbolicate, late, code):
    symbolicate("check", save("in.json", run_with_a_spare_process(late)), code=code)


def test_only_what_is_selected_is_checked(symbolicate):
    save("in.json", run_with_a_spare_process(2))
    for flags in ["--process", "Parent"], ["--range", 500, 900]:
        assert findings(json.loads(symbolicate("check", "in.json", "--json", *flags).out)) == []
    symbolicate("check", "in.json", "--process", "^2$", "--thread", "Gecko", code=3)
    symbolicate("check", "in.json", "--range", 5000, 6000, code=3)
    symbolicate("check", "in.json", "--thread", "misspelt", code=1)


def test_a_code_can_be_allowed(symbolicate):
    save("in.json", CASES["late for a load"][0])
    assert "can be trusted" in symbolicate("check", "in.json", "--allow", "late-start").out
    symbolicate("check", "in.json", "--allow", "sampling-gap", code=3)


def test_the_marks_of_a_page_count_once_they_are_selected(symbolicate):
    marks = [
        marker("UserTiming", time, type="UserTiming", name=name)
        for time, name in [(100, "MEASUREMENT_START"), (900, "MEASUREMENT_STOP")]
    ]
    symbolicate("check", save("in.json", run_of(HOLE, marks)))
    symbolicate("check", "in.json", "--measured-only", code=3)


def test_spare_processes_spoil_no_real_capture(symbolicate, conformance):
    with tarfile.open(conformance / "regression/captures.tar.xz") as archive:
        archive.extractall()
    report = json.loads(symbolicate("check", "before", "after", "--json", code=3).out)
    faults = [it for one in report["profiles"] for it in one["warnings"] if not it["note"]]
    assert {it["message"].split()[1] for it in faults} == {"Parent", "Isolated"}
    assert len(report["failed_gates"]) == 5
