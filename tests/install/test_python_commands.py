"""Each command of the program through the Python module, and so through `symbolicate_call`."""

import ctypes
import dataclasses
import json
import urllib.parse
import urllib.request
from pathlib import Path

import pytest

from support.paths import TESTDATA
from support.recordings import harness_test, leaves, load, process, save, save_counts
from support.recordings import steady, thread
from support.servers import Mock
from support.sources import debug_id, sym, write

DEMO = TESTDATA / "demo"


def assert_has(typed, data):
    """Every member of the JSON is a field, with that value."""
    if isinstance(data, dict):
        assert dataclasses.is_dataclass(typed)
        for name, value in data.items():
            assert_has(getattr(typed, name), value)
    elif isinstance(data, list):
        for element, value in zip(typed, data, strict=True):
            assert_has(element, value)
    else:
        assert typed == data


def test_top(api, symbolicate):
    save_counts("p.json", {"main;f": 3, "main;g;f": 2, "main": 1})
    ranking = api.Symbolicator().top(["p.json"], sort="total", hide="^g$")
    costs = [(it.name, it.self, it.total) for it in ranking.functions]
    assert (costs, ranking.total, ranking.exit_code) == ([("main", 1, 6), ("f", 5, 5)], 6, 0)
    assert ranking.text == symbolicate("top", "p.json", "--sort", "total", "--hide", "^g$").out
    assert api.Symbolicator().top("p.json", range=(3, None)).total == 3
    with pytest.raises(api.UsageError, match="samples"):
        api.Symbolicator().top("p.json", metric="bananas")


@pytest.mark.parametrize("by", ["function", "line", "thread"])
def test_a_ranking_has_the_fields_of_the_programs_json(api, symbolicate, by):
    flags = (DEMO / "profiles.zip", "-s", DEMO / "symbols.zip", "--by", by, "--json")
    ranking = api.Symbolicator(symbols=[DEMO / "symbols.zip"]).top(DEMO / "profiles.zip", by=by)
    assert_has(ranking, json.loads(symbolicate("top", *flags).out))


def test_a_failed_profile_shows_in_the_result(api):
    ranking = api.Symbolicator().top([("good", b"main;f 3\n"), ("bad", b"")])
    assert (ranking.total, ranking.exit_code, ranking.report.profiles[1].status) == (3, 1, "failed")
    assert api.Symbolicator().show("f", ("bad", b"")).exit_code == 1
    assert api.Symbolicator().diff(("good", b"main;f 3\n"), ("bad", b"")).exit_code == 1


def test_diff(api, symbolicate):
    for side, usual in ("before", 400), ("after", 1000):
        for cycle, noise in enumerate([-2, 0, 2, 0]):
            save_counts(f"{side}/page/cycle_{cycle}.json", {"main;f": usual + noise, "main;g": 100})
    comparison = api.Symbolicator().diff("before", "after", "diff.md", fail_above=110)
    (cause,) = comparison.causes
    assert (cause.page, cause.path, cause.change) == ("page", ["main", "f"], 600)
    assert (comparison.pages[0].percent, comparison.exit_code) == (120, 3)
    assert comparison.markdown == Path("diff.md").read_text()
    assert_has(comparison, json.loads(symbolicate("diff", "before", "after", "--json").out))
    assert api.Symbolicator().diff("before", "after", fail_above=130).exit_code == 0


def test_show(api, symbolicate):
    symbolicator = api.Symbolicator(symbols=["symbols"])
    listing = symbolicator.show("arm.4", "profiles.zip", assembly=True)
    assert (listing.name, listing.self, listing.lines[0].line) == ("arm64", 1, 6)
    assert [it.address for it in listing.instructions if it.self] == ["0x1004"]
    flags = ("arm64", "profiles.zip", "-s", "symbols", "--asm", "--json")
    assert_has(listing, json.loads(symbolicate("show", *flags).out))


def test_source_is_read_only_where_that_is_allowed(api):
    text = "".join(f"statement_{line}\n" for line in range(1, 10))
    write("src", {"pond.c": text.encode()})
    symbolicator = api.Symbolicator(symbols=["symbols"])
    assert symbolicator.show("arm64", "profiles.zip").source == []
    (excerpt,) = symbolicator.show("arm64", "profiles.zip", source_mappings=["/src=src"]).source
    assert excerpt.lines[6 - excerpt.first_line] == "statement_6"

    symbolicator.run("profiles.zip", "without.html")
    symbolicator.run("profiles.zip", "with.html", source_dirs=["src"])
    assert Path("with.html").stat().st_size > Path("without.html").stat().st_size

    place = {"debugName": "libpond.so", "debugId": debug_id(4), "moduleOffset": "0x1004"}
    body = json.dumps(place | {"file": "/src/pond.c"}).encode()
    with symbolicator.serve(source_dirs=[Path("src")]) as server:
        with urllib.request.urlopen(server.url + "/source/v1", body) as reply:
            assert json.load(reply)["source"] == text


def test_check(api):
    samples = steady("f", 0, 300) + steady("f", 800, 1100)
    save("p.json", process(thread(samples, harness_test("page", 10, 1090))))
    check = api.Symbolicator().check
    report = check("p.json")
    (warning,) = report.profiles[0].warnings
    assert report.exit_code == 3 and warning.code in report.failed_gates[0]
    assert check("p.json", allow=[warning.code]).exit_code == 0
    assert check("p.json", gap_milliseconds=600).exit_code == 0
    assert check("p.json", gap_milliseconds=600, expected_threads=["Renderer"]).exit_code == 3


@pytest.mark.parametrize("by_name, threads", [(False, 2), (True, 1)])
def test_merge(api, by_name, threads):
    inputs = [save_counts("a.json", {"f": 2}), save_counts("b.json", {"f": 3, "g": 1})]
    assert api.Symbolicator().merge(inputs, "all.json", by_name=by_name).exit_code == 0
    merged = load("all.json")
    assert (leaves(merged), len(merged["threads"])) == ({"f": 5, "g": 1}, threads)


def test_io(api, symbolicate):
    trace = TESTDATA / "reports/startup.csv"
    report = api.Symbolicator().io(trace, pid=70)
    assert (report.pid, report.session_restore_ms, report.exit_code) == (71, 750.25, 0)
    printed = json.loads(symbolicate("io", trace, "--json").out)
    assert_has(report, {name: printed[name] for name in printed.keys() - {"version"}})
    assert report.csv == symbolicate("io", trace, "--csv").out
    assert report.files_csv == symbolicate("io", trace, "--files-csv").out

    changed = ("changed.csv", trace.read_bytes().replace(b"prefs.js", b"x.js"))
    report = api.Symbolicator().io(changed, allowlists=[TESTDATA / "reports/allowlist.json"])
    assert report.exit_code == 3 and "x.js" in report.failed_gates[0]


def test_stacks_and_details(api):
    symbolicator = api.Symbolicator(symbols=[DEMO / "symbols.zip"])
    named, report = symbolicator.stacks((TESTDATA / "logs/crash.log").read_bytes())
    assert b"in main browser.cpp:100" in named and report.exit_code == 0
    module = symbolicator.open("libbrowser.so", "D3305EED0123456789ABCDEF012345670")
    assert module.lookup_details([0x1950])[0][0].function_start == 0x1900


def test_dump_syms(api):
    (written,), _ = api.Symbolicator().dump_syms("symbols/libpond.so", store="store")
    assert written == api.Dumped(
        f"store/libpond.so/{debug_id(4)}/libpond.so.sym", "libpond.so", debug_id(4)
    )
    assert " arm64\n" in Path(written.path).read_text()


def test_the_cache(api):
    path = f"libt.so/{debug_id(1)}/libt.so.sym"
    with Mock(files={path: sym("f")}) as store:
        symbolicator = api.Symbolicator(symbols=[store.url], cache_dir="cache")
        symbolicator.open("libt.so", debug_id(1)).close()
    (entry,) = symbolicator.list_cache()
    assert (entry.path, entry.source, entry.bytes) == (path, store.url, len(sym("f")))
    assert symbolicator.cache_directory() == "cache" and symbolicator.prune_cache(10**6) == []
    assert symbolicator.prune_cache(0) == [entry] and symbolicator.list_cache() == []


def test_serve(api):
    job = {"memoryMap": [["libt.so", debug_id(1)]], "stacks": [[[0, 0x1004]]]}
    body = json.dumps({"jobs": [job]}).encode()
    symbolicator = api.Symbolicator(symbols=["symbols"])
    with symbolicator.serve("profiles.zip") as server:
        with urllib.request.urlopen(server.url + "/symbolicate/v5", body) as reply:
            assert json.load(reply)["results"][0]["stacks"][0][0]["function"] == "from_sym"
        assert server.profiler_link.startswith("https://profiler.firefox.com/")
        with pytest.raises(api.Error):
            symbolicator.serve(port=urllib.parse.urlsplit(server.url).port)
    server.wait()
    with pytest.raises(OSError):
        urllib.request.urlopen(server.url + "/symbolicate/v5", body)


@pytest.mark.parametrize(
    "command, cause",
    [("tip", "no command called 'tip'"), ("diff", "must be 2, and is 0"), ("read", "on_profile")],
)
def test_the_c_api_refuses_a_job_that_does_not_fit(api, command, cause):
    c = api._c
    with c.owned(c.options_free, c.options_new()) as options:
        with c.owned(c.job_free, c.job_new()) as job, pytest.raises(api.UsageError, match=cause):
            c.call(options, command.encode(), job, ctypes.c_void_p())
