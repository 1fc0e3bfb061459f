"""The filters, and the ways in which top groups and sorts."""

import json

import pytest

from support import raw
from support.recordings import leaves, load, marker, parse_folded, process, save, save_counts
from support.recordings import steady, thread

COUNTS = {"m;a;b": 1, "m;a;a;a;c": 2, "m;b": 4, "m;run (https://a.test/a.js:1);x": 8}


@pytest.fixture
def folded(symbolicate):
    def folded(*flags):
        counts = parse_folded(symbolicate("in.json", "-f", "folded", "-o", "-", *flags).out)
        return {stack.removeprefix("Parent;GeckoMain;"): n for stack, n in counts.items()}

    return folded


@pytest.fixture
def rows(symbolicate):
    def rows(*flags):
        return json.loads(symbolicate("top", "in.json", "--json", *flags).out)["functions"]

    return rows


@pytest.mark.parametrize(
    "flags, expected",
    [
        ("--focus ^a$", {"m;a;b": 1, "m;a;a;a;c": 2}),
        ("--focus ^a$ --focus b", {"m;a;b": 1}),
        ("--ignore ^a$ --ignore x", {"m;b": 4}),
        ("--hide ^[abx]$", {"m": 5, "m;c": 2, "m;run": 8}),
        ("--focus ^a$ --hide ^a$", {"m;b": 1, "m;c": 2}),
        ("--collapse-recursion --focus c", {"m;a;c": 2}),
        ("--js-only", {"run": 8}),
        ("--range 1 5", {"m;a;a;a;c": 2, "m;b": 2}),
    ],
)
def test_each_filter(symbolicate, folded, flags, expected):
    save_counts("in.json", COUNTS)
    assert folded(*flags.split()) == expected
    symbolicate("in.json", *flags.split(), "-o", "out.json")
    assert sum(leaves(load("out.json")).values()) == sum(expected.values())
    symbolicate("merge", "in.json", *flags.split(), "-o", "out.pb.gz")
    printed = symbolicate("top", "out.pb.gz", "--json", "--metric", "samples").out
    assert json.loads(printed)["total"] == sum(expected.values())


@pytest.mark.parametrize(
    "flags", ["--focus (", "--range 5 1", "--range a b", "--hide x -f original"]
)
def test_what_cannot_be_meant(symbolicate, flags):
    symbolicate(save_counts("in.json", COUNTS), *flags.split(), "-o", "out/", code=2)


def test_two_numbers_are_pointed_to_the_range(symbolicate):
    save_counts("in.json", COUNTS)
    assert "--range 2 9" in symbolicate("top", "in.json", "--between", 2, 9, code=2).err


def test_a_filter_that_leaves_nothing_says_so(symbolicate):
    result = symbolicate("top", save_counts("in.json", COUNTS), "--focus", "misspelt")
    assert result.out == "" and "leave none" in result.err


def test_a_failed_top_prints_no_table(symbolicate):
    assert symbolicate("top", raw.write("in.json", '{"meta":'), code=1).out == ""


def test_dropping_samples_changes_no_others_cpu_time(rows):
    samples = [(t, "rare" if t % 50 == 49 else "usual", 1.5) for t in range(200)]
    save("in.json", process(thread(samples)))
    assert [it["self"] for it in rows("--cpu", "--focus", "rare")] == [4 * 1.5]


def test_idle_samples_and_their_threads_go(symbolicate, folded):
    waits = ["__GI___poll", "mach_msg2_trap", "NtWaitForSingleObject", "futex_wait;syscall"]
    samples = steady("work", 0, 10, cpu=1) + steady("blocked", 10, 20, cpu=0)
    samples += [(20 + at, name, 0.5) for at, name in enumerate(waits)]
    samples += steady("select (https://a.test/a.js:1)", 30, 33, cpu=1)
    save("in.json", process(thread(samples), thread(steady("epoll_wait", 0, 9), name="Pool")))
    assert folded("--no-idle") == {"work": 10, "select": 3}
    symbolicate("in.json", "--no-idle", "-o", "out.json")
    assert [it["name"] for it in load("out.json")["threads"]] == ["GeckoMain"]


def test_categories(rows):
    profile = process(thread(steady("m;layout;f", 0, 3) + steady("m;nap;f", 3, 8)))
    profile["meta"]["categories"] += [{"name": n, "color": "blue"} for n in ("Layout", "Idle")]
    frames = [[0, None], [1, 1], [2, None], [3, 2]]
    profile["threads"][0]["frameTable"] = raw.table("location category", frames)
    save("in.json", profile)
    found = [(it["name"], it["self"], it["total"]) for it in rows("--by", "category")]
    assert found == [("Idle", 5, 5), ("Layout", 3, 3), ("Other", 0, 8)]
    left = rows("--by", "category", "--no-idle", "--hide", "layout")
    assert [(it["name"], it["total"]) for it in left] == [("Layout", 3), ("Other", 3)]


def test_inlined_calls_files_and_lines(rows):
    raw.write("t.sym", raw.sym(raw.INLINE_RECORDS))
    samples = [[raw.BASE + 0x1000]] * 3 + [[raw.BASE + 0x1010]] * 2
    listed = [(time, [hex(it) for it in stack], None) for time, stack in enumerate(samples)]
    save("in.json", process(thread(listed)) | {"libs": [raw.lib()]})

    def listing(*flags):
        return [(it["name"], it["self"], it["total"]) for it in rows("-s", "t.sym", *flags)]

    assert listing() == [("in", 3, 3), ("out", 2, 5)]
    assert listing("--sort", "total") == [("out", 2, 5), ("in", 3, 3)]
    assert listing("--no-inline") == [("out", 5, 5)]
    assert listing("--by", "file") == [("u.h", 3, 3), ("t.c", 2, 5)]
    lines = [(it["file"], it["line"], it["self"]) for it in rows("-s", "t.sym", "--by", "line")]
    assert lines == [("u.h", 70, 3), ("t.c", 6, 2), ("t.c", 5, 0)]


def test_threads_processes_and_sites(rows):
    site = thread(steady("g", 0, 5), **{"eTLD+1": "https://example.com"})
    child = process(site, name="Web", pid=2)
    save("in.json", process(thread(steady("f", 0, 3)), children=[child]))
    processes = rows("--by", "process")
    assert [(it["name"], it["self"]) for it in processes] == [("Web", 5), ("Parent", 3)]
    assert [(it["name"], it["process"]) for it in rows("--by", "thread")] == [
        ("GeckoMain", "Web"),
        ("GeckoMain", "Parent"),
    ]
    assert [it["name"] for it in rows("--process", "example.com")] == ["g"]


def test_a_page_can_mark_what_is_measured(folded):
    marks = [
        marker("UserTiming", time, type="UserTiming", name=name, entryType="mark")
        for time, name in [(2, "MEASUREMENT_START"), (4, "other"), (7, "MEASUREMENT_STOP")]
    ]
    save("in.json", process(thread(steady("f", 0, 10), marks)))
    assert folded("--measured-only") == {"f": 5}


@pytest.mark.parametrize(
    "name, shown",
    [
        ("ns::Table<" + "std::pair<int, long>, " * 9 + "int>::F(Row&)", "ns::Table<…>::F(Row&)"),
        ("Table::operator<<(" + "const Thing&, " * 12 + "int) const", "Table::operator<<(…) const"),
        ("std::pair<int, long> ns::find<" + "long, " * 20 + "int>(int)", " ns::find<…>(int)"),
        ("outer::" * 30 + "Method()", "::outer::Method()"),
    ],
)
def test_a_long_name_keeps_its_method(symbolicate, name, shown):
    assert symbolicate("top", save_counts("in.json", {name: 1})).out.endswith(shown + "\n")
