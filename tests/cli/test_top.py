"""top."""

import json

import pytest

from support.recordings import harness_test, process, save, save_counts, steady, thread


@pytest.fixture
def top(symbolicate):
    def top(*arguments):
        functions = json.loads(symbolicate("top", *arguments, "--json").out)["functions"]
        return [(it["name"], it["self"], it["total"]) for it in functions]

    return top


def test_recursion_counts_once(top):
    save_counts("in.json", {"main;f;g;f;f": 5, "main;f;g": 3, "main;h;f": 1, "main": 2})
    assert top("in.json") == [("f", 6, 9), ("g", 3, 8), ("main", 2, 11), ("h", 0, 1)]


def test_a_batch_is_summed_and_threads_are_no_functions(top):
    save_counts("run/a.json", {"GeckoMain;f": 2})
    save_counts("run/b.json", {"f": 3, "g": 4})
    assert top("run") == [("f", 5, 5), ("g", 4, 4), ("GeckoMain", 0, 2)]


def test_libraries(top):
    counts = {
        "a (in x.so);b (in y.so);c (in x.so)": 3,
        "a (in x.so);run (https://a.test/a.js:1)": 2,
    }
    save_counts("in.json", counts)
    assert top("in.json", "--by", "library") == [
        ("x.so", 3, 5),
        ("(JavaScript)", 2, 2),
        ("y.so", 0, 3),
    ]


def test_cpu_time_leaves_out_waiting_and_is_not_stretched_over_a_hole(top):
    busy = steady("work", 0, 10, cpu=0.5) + [(1000, "after_hole", 900)]
    save("in.json", process(thread(busy), thread(steady("wait", 0, 100, cpu=0), name="Idle")))
    assert top("in.json")[0] == ("wait", 100, 100)
    assert top("in.json", "--cpu") == [("work", 5, 5), ("after_hole", 1, 1)]


def test_without_cpu_times_it_says_so(symbolicate):
    result = symbolicate("top", save_counts("in.json", {"f": 3}, interval=2), "--cpu", "--json")
    assert "no CPU times" in result.err and json.loads(result.out)["total"] == 6


def test_a_selection_applies(top):
    main = thread(steady("setup", 0, 5) + steady("test", 5, 9), harness_test("t", 5, 9))
    save("in.json", process(main, thread(steady("draw", 0, 9), name="Compositor")))
    assert top("in.json", "--measured-only", "--thread", "Main") == [("test", 4, 4)]


def test_the_table_is_short_and_harmless_in_a_terminal(symbolicate):
    save_counts("in.json", {"main;\x1b[2Jevil": 3, "main": 1, "rare": 0})
    lines = symbolicate("top", "in.json", "-n", 1).out.splitlines()
    assert [line.split() for line in lines[1:]] == [["75.0%", "3", "75.0%", "3", "\ufffd[2Jevil"]]


@pytest.mark.parametrize("recursive", [True, False])
def test_a_stack_100000_deep_works_everywhere(symbolicate, top, recursive):
    stack = ["f" if recursive else f"f{depth}" for depth in range(100_000)]
    save("in.json", process(thread([(0, stack, None)], harness_test("t", 0, 1))))
    assert top("in.json", "--measured-only")[0] == (stack[-1], 1, 1)
    for output in ["a.svg", "a.html", "a.pb.gz"] if recursive else ["a.svg"]:
        symbolicate("in.json", "-o", output)
    symbolicate("diff", "in.json", "in.json", "-o", "diff.html" if recursive else "diff.md")
    symbolicate("merge", "in.json", "in.json", "--by-name", "-o", "merged.folded")
    assert open("merged.folded").read() == ";".join(["Parent", "GeckoMain", *stack]) + " 2\n"
