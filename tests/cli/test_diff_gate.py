"""What diff pairs, what it refuses to compare, and what its gate says that it did not check."""

import json
import re
from pathlib import Path

import pytest

from support.raw import write
from support.recordings import document_load, page, process, save, save_counts, steady, thread


def compare(symbolicate, *flags, code=0):
    return json.loads(symbolicate("diff", "before", "after", "--json", *flags, code=code).out)


def save_sides(before, after, pattern="cycle_{}.json"):
    for side, counts in ("before", before), ("after", after):
        for run in range(1, 6):
            save_counts(f"{side}/{pattern.format(run)}", {k: n + run for k, n in counts.items()})


def save_visits(path, visits, port):
    """Loads each page in turn, and works in it for so many milliseconds."""
    samples, markers, pages = [], [], []
    for window, (name, length) in enumerate(visits, 1):
        start = len(samples)
        samples += steady(f"work (http://a.test:{port}/{name}.js:1)", start, start + length)
        markers.append(document_load(window, start, start + 1))
        pages.append(page(window, f"http://a.test:{port}/{name}"))
    save(path, process(thread(samples, markers), pages=pages))


@pytest.mark.parametrize("is_split_first", [False, True])
def test_parts_pair_by_url_whatever_their_numbers(symbolicate, is_split_first):
    for run in range(5):
        save_visits(f"before/cycle_{run}.json", [("a", 99), ("b", 200 + run), ("a", 50)], 80 + run)
        visits = [("a", 99), ("extra", 30), ("b", 320 + run), ("a", 50)]
        save_visits(f"after/cycle_{run}.json", visits, 90 + run)
    arguments = ["before", "after", "--split", "pages"]
    if is_split_first:
        for side in "before", "after":
            symbolicate(side, "--split", "pages", "-o", f"parts/{side}/")
        arguments = ["parts/before", "parts/after"]
    result = symbolicate("diff", *arguments, "--fail-above", 50, "-q", "--json", code=3)
    found = json.loads(result.out)
    assert sorted((it["before"], it["after"]) for it in found["pages"]) == [
        (50, 50),
        (99, 99),
        (202, 322),
    ]
    assert [(it["name"], it["change"]) for it in found["causes"]] == [("work", 120)]
    assert "extra" in result.err and "1 page on one side only is left out" in found["verdict"]


def test_two_thousand_pages_are_compared(symbolicate):
    for side in "before", "after":
        save_visits(f"{side}/a.json", [(f"p{n}", 3) for n in range(2000)], 80)
    assert len(compare(symbolicate, "--split", "pages", "-o", "a.md")["pages"]) == 2000
    assert Path("a.md").stat().st_size < 6000


@pytest.mark.parametrize(
    "pattern",
    ["run{}.json", "Run_{}/p.json", "p-rep{}.json", "trial-{}-p.json", "p/{}.json", "perf.{}.txt"],
)
def test_the_usual_spellings_of_a_repeat(symbolicate, pattern):
    save_sides({"f": 500}, {"f": 720}, pattern)
    (only,) = compare(symbolicate, "--fail-above", 40, code=3)["pages"]
    assert only["runs_before"] == only["runs_after"] == 5


def test_other_spellings_are_told_how_to_name_repeats(symbolicate):
    save_sides({"f": 500}, {"f": 720}, "page-{}.json")
    assert "run1" in symbolicate("diff", "before", "after", "--fail-above", 5, "-q").err


def test_a_gate_says_when_the_runs_are_too_noisy_for_it(symbolicate):
    save_sides({"f": 500}, {"f": 500})
    assert symbolicate("diff", "before", "after", "--fail-above", 5, "-q").err == ""
    save_counts("after/cycle_1.json", {"f": 2000})
    assert "vary too much" in symbolicate("diff", "before", "after", "--fail-above", 5, "-q").err
    assert "the same" in symbolicate("diff", "before", "before", "--fail-above", 5, "-q").err


def test_a_gate_fails_on_what_it_could_not_see(symbolicate):
    save_sides({"f": 500}, {"f": 500})
    gate = "diff", "before", "after", "--fail-above", 5
    assert "no samples" in symbolicate(*gate, "--focus", "misspelt", code=3).err
    whole = process(thread(steady("f", 0, 500)), children=[process(thread(steady("f", 0, 500)))])
    write("after/cycle_1.json", json.dumps(whole)[:-400])
    assert "cut short" in symbolicate(*gate, code=3).err


def test_no_change_comes_with_what_could_have_been_shown(symbolicate):
    for side in "before", "after":
        for run, count in enumerate([900, 1000, 1100, 950, 1050]):
            save_counts(f"{side}/run{run}.json", {"f": count})
    result = compare(symbolicate)
    # The logs spread by 0.079. (3.355 + 0.84) * 0.079 * sqrt(2 / 5) = 0.21, which is a rise of 23%.
    sensitivity = result["pages"][0]["sensitivity"]
    assert sensitivity["percent"] == pytest.approx(23.4, abs=0.3)
    assert sensitivity["runs_for_half"] == 14 and "14 runs a side" in result["verdict"]
    assert compare(symbolicate, "--confidence", 80)["pages"][0]["sensitivity"]["percent"] < 13
    symbolicate("diff", "before", "after", "--confidence", 100, code=2)


def changes(result):
    rows = result["functions"]
    return {(it["name"], it["library"] or it["script"]): it["change"] for it in rows}


def test_functions_of_one_name_are_told_apart(symbolicate):
    a, b = "https://a.test/a.js", "https://a.test/b.js"
    stacks = ["f (in a.so)", "f (in b.so)", f"f ({a}:1)", f"f ({b}:1)"]
    save_sides(dict.fromkeys(stacks, 100), dict(zip(stacks, [150, 50, 120, 80])))
    assert changes(compare(symbolicate)) == {
        ("f", "a.so"): 50,
        ("f", "b.so"): -50,
        ("f", a): 20,
        ("f", b): -20,
    }


def test_the_functions_of_a_renamed_library_pair(symbolicate):
    save_sides(
        {"init (in libx-1.so)": 100, "init (in liby-1.so)": 200, "main (in old)": 50},
        {"init (in libx-2.so)": 110, "init (in liby-2.so)": 200, "main (in new)": 50},
    )
    assert changes(compare(symbolicate)) == {
        ("init", "libx-2.so"): 10,
        ("init", "liby-2.so"): 0,
        ("main", "new"): 0,
    }


def test_folded_counts_are_no_milliseconds(symbolicate):
    write("a.folded", "main;f 10\n")
    for flags in [], ["--cpu"]:
        words = symbolicate("diff", "a.folded", "a.folded", *flags).out
        assert "in samples per run" in words and " ms" not in words
    save_counts("b.json", {"f": 1})
    assert "do not compare" in symbolicate("diff", "a.folded", "b.json", code=1).err


def test_unlike_measures_are_not_compared(symbolicate):
    save_counts("fast.json", {"f": 100})
    save_counts("slow.json", {"f": 10}, interval=10)
    save("cpu.json", process(thread(steady("f", 0, 100, cpu=0.5))))
    symbolicate("diff", "fast.json", "slow.json", "--metric", "samples", code=1)
    printed = symbolicate("diff", "slow.json", "slow.json", "--metric", "samples", "--json").out
    result = json.loads(printed)
    assert (result["unit"], result["pages"][0]["after"]) == ("samples", 10)
    symbolicate("diff", "fast.json", "cpu.json", "--cpu", code=1)


def test_top_level_code_pairs_whatever_the_number_of_its_source(symbolicate):
    for run in range(5):
        for side, count, source in ("before", 200, run), ("after", 500, 5 + run):
            samples = steady(f"http://a.test/a.js[{source}]", 0, count + run)
            save(f"{side}/run{run}.json", process(thread(samples)))
    causes = compare(symbolicate, "--js-only")["causes"]
    assert [(it["script"], it["change"]) for it in causes] == [("http://a.test/a.js", 300)]


def test_a_gate_that_fails_by_causes_gives_their_figure(symbolicate):
    for run, noise in enumerate([100, 1500, 700, 1900, 300]):
        save_counts(f"before/run{run}.json", {"f": 100, "g": noise, "h": 500, "i": 500})
        save_counts(f"after/run{run}.json", {"f": 600, "g": noise - 90, "h": 500, "i": 500})
    result = symbolicate("diff", "before", "after", "--fail-above", 5, "-o", "a.md", code=3)
    reason = "within noise, but its causes make it 25.0% slower"  # 500 of 2,000.
    assert reason in result.err
    assert reason in Path("a.md").read_text().split("<details>")[0]
    # The verdict is of the self time, so it stands before the change of the total.
    assert re.search(r"\+500 +\+500\.0% +slower +\+500 ", result.out)
