"""merge."""

from pathlib import Path

from support.recordings import EPOCH, leaves, load, marker, markers_of, parse_folded, process, save
from support.recordings import save_counts, steady, text_marker, thread


def test_processes_are_put_on_one_clock(symbolicate):
    request = marker("Load 1", 1, 2, type="Network", id=1, startTime=1, endTime=2, responseEnd=2)
    save("late.json", process(thread(steady("b", 0, 3), [request]), name="B", after=500))
    save("early.json", process(thread(steady("a", 0, 2)), name="A"))
    symbolicate("merge", "late.json", "early.json", "-o", "all.json")
    merged = load("all.json")
    late, early = merged["threads"]
    assert merged["meta"]["startTime"] == EPOCH
    assert (early["samples"]["time"], late["samples"]["time"]) == ([0, 1], [500, 501, 502])
    assert (
        late["markers"]["startTime"] == [501] and late["markers"]["data"][0]["responseEnd"] == 502
    )
    assert late["pid"] != early["pid"] and late["tid"] != early["tid"]


def test_runs_are_summed_by_name(symbolicate):
    for run, function in enumerate("ab"):
        main = thread(steady(f"main;{function}", 0, 3), [text_marker("Note", function * 2, 1)])
        other = thread(steady("draw", 0, 2), name="Compositor")
        save(f"runs/cycle_{run}.json", process(main, other, pid=run + 1, after=run * 60_000))
    symbolicate("merge", "runs", "--by-name", "-o", "all.json")
    merged = load("all.json")
    assert [own["name"] for own in merged["threads"]] == ["GeckoMain", "Compositor"]
    assert leaves(merged) == {"a": 3, "b": 3, "draw": 4}
    assert merged["threads"][0]["samples"]["time"] == list(range(6))
    assert markers_of(merged["threads"][0]) == ["Note: aa", "Note: bb"]


def test_formats_mix_and_keep_their_weights(symbolicate):
    Path("b.folded").write_text("main;g 7\n")
    result = symbolicate(
        "merge", save_counts("a.json", {"f": 2}), "b.folded", "-f", "folded", "-o", "-"
    )
    assert sorted(parse_folded(result.out).values()) == [2, 7]


def test_other_sampling_rates_are_pointed_out(symbolicate):
    inputs = save_counts("a.json", {"f": 2}), save_counts("b.json", {"f": 3}, interval=10)
    assert "intervals" in symbolicate("merge", *inputs, "-o", "all.json").err
    assert leaves(load("all.json")) == {"f": 5}


def test_a_bad_input_fails_alone_and_no_input_is_overwritten(symbolicate):
    Path("bad.json").write_text("")
    symbolicate("merge", save_counts("a.json", {"f": 2}), "bad.json", "-o", "all.json", code=1)
    assert leaves(load("all.json")) == {"f": 2}
    before = Path("a.json").read_bytes()
    symbolicate("merge", "a.json", "all.json", "-o", "a.json", code=2)
    assert Path("a.json").read_bytes() == before
    symbolicate("merge", "a.json", code=2)
    symbolicate("merge", "a.json", "-f", "original", "-o", "out/", code=2)
