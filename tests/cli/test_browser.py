"""The SVG and HTML outputs, opened from a file in headless Chromium and Firefox."""

import json
import random
import shutil
import tarfile
from pathlib import Path

import pytest

from support import browsers, raw
from support.recordings import document_load, page, process, save, save_counts, steady, thread

HOSTILE = "</script><img src=//a.test/x onerror=alert(1)>]]><!--"
COUNTS = {"main;parse;lex": 300, "main;parse;parse;lex": 100, "main;draw": 599, "rest": 2000}
COUNTS |= {f"main;{HOSTILE}": 1000, "main;parse;tiny": 1}
both_outputs = pytest.mark.parametrize("output", ["a.svg", "a.html"])


@pytest.fixture(scope="module", params=[browsers.Chromium, browsers.Firefox])
def running_browser(request, tmp_path_factory):
    if not all(map(shutil.which, request.param.PROGRAMS)):
        pytest.skip(f"{' or '.join(request.param.PROGRAMS)} is not installed")
    if request.param is browsers.Chromium:
        pytest.importorskip("selenium")
    if not browsers.can_isolate():
        pytest.skip("the browser cannot be given a network namespace of its own")
    browser = request.param(tmp_path_factory.mktemp("browser"))
    yield browser
    browser.close()


@pytest.fixture
def browser(running_browser):
    running_browser.resize(1300, 900)
    yield running_browser
    assert running_browser.run("return window.errors || []") == []
    assert running_browser.run("return document.querySelectorAll('img').length") == 0


@pytest.fixture
def view(symbolicate, browser):
    def view(output, *arguments, code=0):
        symbolicate(*arguments, "-o", output, "--no-system", code=code)
        browser.open(output)

    return view


def frames(browser, selector=""):
    return set(browser.texts(".frame" + selector)) - {""}


def width(browser, label):
    return browser.box(".frame", label)["width"]


def focused(browser):
    return browser.run("return document.activeElement.textContent")


def is_in_sight(browser, selector, text=None):
    box = browser.box(selector, text)
    window_width, height = browser.run("return [innerWidth, innerHeight]")
    return 0 <= box["top"] < box["bottom"] <= height and 0 < box["right"] <= window_width


@both_outputs
def test_zoom_and_tooltips(view, browser, output):
    view(output, save_counts("in.json", COUNTS))
    whole = width(browser, "all")
    assert width(browser, "parse") == pytest.approx(whole / 10, abs=2)
    browser.point(".frame", "parse")
    assert "Total 401 samples (10.0%)" in browser.text(".tooltip")
    browser.click(".frame", "parse")
    assert width(browser, "parse") == width(browser, "all") and "draw" not in frames(browser)
    assert width(browser, "lex") == pytest.approx(whole * 300 / 401, abs=16)
    browser.click(".reset")
    browser.point(".frame", "draw")
    assert browser.text(".tooltip .function") == "draw"


@both_outputs
def test_a_search_is_for_the_text_of_functions_unless_a_pattern_is_asked_for(view, browser, output):
    view(output, save_counts("in.json", {"init()": 1, "init": 6, HOSTILE: 2, "GeckoMain;a;a": 1}))
    for query, share in [("init()", "10.0%"), ("alert(", "20.0%"), ("gecko", "10.0%")]:
        browser.press("/", query)
        assert f"samples, {share}" in browser.text(".status")
        browser.press("Escape")
        browser.click("h1")
    browser.press("/", "^(INIT|a)$")
    assert browser.text(".status") == "No match"
    browser.click(".pattern")
    assert frames(browser, ".match") == {"init", "a"} and "70.0%" in browser.text(".status")


@both_outputs
def test_the_view_follows_a_match_and_a_reset(view, browser, output):
    deep = ";".join(f"f{depth}" for depth in range(200))
    view(output, save_counts("in.json", {deep + ";needle": 9, "x;y;needle": 1, "rest": 990}))
    browser.press("/", "needle", "Enter")
    assert "1 of 2" in browser.text(".status") and is_in_sight(browser, ".frame", "needle")
    assert "f199" in frames(browser)
    browser.press("Enter")
    assert "y" in frames(browser) and is_in_sight(browser, ".frame.match", "needle")
    browser.press("Enter")
    browser.click(".reset")
    assert is_in_sight(browser, ".frame", "all")


def test_a_match_too_narrow_for_a_label_is_marked(view, browser):
    view("a.html", save_counts("in.json", {"needle": 1, "rest": 99}))
    browser.press("/", "needle")
    mark, frame = browser.box(".frames path"), browser.box(".frame[aria-label=needle]")
    assert [mark[it] for it in ("x", "y", "width")] == pytest.approx(
        [frame[it] for it in ("x", "y", "width")], abs=2
    )


@both_outputs
def test_a_tooltip_at_the_bottom_edge_shows_whole(view, browser, output):
    view(output, save_counts("in.json", {";".join(f"f{depth}" for depth in range(200)): 1}))
    lowest = browser.run(
        """const end = Math.min(innerHeight, visible(".graph")[0].getBoundingClientRect().bottom);
           return visible(".frame").findLast((it) => it.getBoundingClientRect().bottom < end)
             .textContent"""
    )
    browser.point(".frame", lowest)
    assert browser.text(".tooltip .function") == lowest and is_in_sight(browser, ".tooltip")


@both_outputs
def test_the_keyboard_reaches_frames_and_their_functions(view, browser, output):
    view(output, save_counts("in.json", COUNTS))
    browser.press("/", "Tab", "Tab")
    assert focused(browser) == "all"
    browser.press("Down", "Down", "Down", "Down", "Right", "Right")
    assert focused(browser) == "parse"
    browser.press("Enter")
    assert focused(browser) == "parse" and "draw" not in frames(browser)
    browser.press("Down", "Space")
    assert browser.text(".panel h2") == "lex"
    browser.press("Escape", "Escape")
    assert browser.texts(".panel") == [] and "draw" in frames(browser)


def save_two_pages():
    """Each page has a gap in its own load."""
    samples = steady("m;first;f", 0, 100) + steady("m;first;f", 300, 400)
    samples += steady("m;second;f", 400, 450) + steady("m;second;g", 800, 900)
    loads = [document_load(1, 0, 350), document_load(2, 400, 850)]
    pages = [page(1, "https://a.test/"), page(2, "javascript:" + HOSTILE)]
    return save("in.json", process(thread(samples, loads), pages=pages))


def test_each_page_has_its_own_graph_and_warnings(view, browser):
    view("a.html", save_two_pages(), "--split", "pages")
    assert HOSTILE in browser.text("nav")
    targets = browser.run("return visible('a').map((it) => it.href)")
    assert all(it.startswith(browser.url + "#") for it in targets)
    browser.click(".below .function", "f")
    assert browser.rows(".columns > :first-child") == [["200", "first"], ["50", "second"]]
    for name, function, gap in zip(browser.texts("nav a")[1:], ["first", "second"], [201, 351]):
        browser.click("nav a", name)
        assert frames(browser) & {"first", "second"} == {function}
        (warning,) = browser.rows(".notices")
        assert f"no samples for {gap} ms" in warning[2]


def test_the_address_holds_the_page_the_zoom_and_the_search(view, browser):
    view("a.html", save_two_pages(), "--split", "pages")
    browser.click("nav a", browser.texts("nav a")[2])
    browser.click(".frame", "g")
    browser.press("/", "sec")
    browser.open("a.html", browser.run("return location.hash"))
    assert width(browser, "g") == width(browser, "all") and frames(browser, ".match") == {"second"}
    browser.click(".reset")
    assert "f" in frames(browser)
    browser.command("Back", {})
    browser.settle()
    assert "f" not in frames(browser)


def test_pages_are_weighed_per_run_and_show_their_failures(view, browser):
    for run in range(6):
        save_counts(f"in/light/run{run}.json", {"f": 40})
    for run in range(2):
        save_counts(f"in/heavy/run{run}.json", {"f": 100})
    for broken in "heavy/run2", "lost/run0":
        raw.write(f"in/{broken}.json", '{"meta": {"version": 999}, "libs": [], "threads": []}')
    view("a.html", "in", code=1)
    browser.click("th button", "samples per run")
    assert browser.rows(".above > section") == [
        ["heavy", "1 run failed", "2", "100"],
        ["light", "", "6", "40"],
        ["lost", "1 run failed", "0", "–"],
    ]
    browser.click("nav .flag-bad", "lost")
    assert "lost/run0.json" in browser.text(".notices")


def test_switches_lines_and_source(view, browser):
    raw.write("t.sym", raw.sym(raw.INLINE_RECORDS))
    raw.write("src/t.c", "".join(f"<b>line {number}\n" for number in range(1, 80)))
    script = "run (https://a.test/a.js:3:1)"
    stacks = [[script, hex(raw.BASE + it)] for it in [0x1000] * 3 + [0x1010] * 2]
    busy = thread([(time, stack, 0.5) for time, stack in enumerate(stacks)])
    waiting = thread(steady("poll", 0, 5, cpu=0), name="Helper")
    save("in.json", process(busy, waiting) | {"libs": [raw.lib()]})
    view("a.html", "in.json", "-s", "t.sym")
    assert "line 5" not in Path("a.html").read_text() and "poll" not in frames(browser)
    browser.click(".frame", "out")
    assert browser.rows(".columns > :last-child") == [["3", "0", "t.c:5"], ["2", "2", "t.c:6"]]

    view("a.html", "in.json", "-s", "t.sym", "--source-dir", "src")
    browser.click(".below .function", "out")
    assert ["3", "", "5", "<b>line 5"] in browser.rows(".columns > :last-child")
    browser.click("[name=inlined]")
    assert ["3", "3", "5", "<b>line 5"] in browser.rows(".columns > :last-child")
    browser.click("[name=idle]")
    assert frames(browser) == {"all", "Parent", "GeckoMain", "run", "out", "Helper", "poll"}
    browser.choose("thread", "Parent › GeckoMain")
    browser.click("[name=scripts]")
    assert frames(browser) == {"all", "Parent", "GeckoMain", "run"}
    browser.choose("metric", "cpu")
    assert browser.text(".status") == "2.5 ms"
    browser.click("[name=inverted]")
    assert browser.box(".frame", "run")["top"] < browser.box(".frame", "Parent")["top"]


@both_outputs
def test_a_comparison_without_repeats_says_so_and_shows_what_vanished(view, browser, output):
    save_counts("a.json", {"main;rose": 100, "main;fell": 200, "main;same": 100, "main;gone": 100})
    save_counts("b.json", {"main;rose": 300, "main;fell": 100, "main;same": 100})
    view(output, "diff", "a.json", "b.json")
    assert frames(browser, "[class*=slower]") == {"rose"} and "noise" in browser.text(".caveat")
    assert frames(browser, "[class*=faster]") == {"fell"}
    browser.point(".frame", "rose")
    assert "100 → 300 ms (+200)" in browser.text(".tooltip")
    browser.choose("widths", "before")
    assert frames(browser, "[class*=faster]") == {"fell", "gone"}


def save_comparison():
    """On the page `b`, `slow` goes from about 50 ms to 200. `noisy` is larger after, by chance."""
    chance = random.Random(1)
    noise = {"before": [20, 300, 40, 250, 30, 60], "after": [280, 30, 320, 50, 290, 40]}
    for side, slow in ("before", 50), ("after", 200):
        for run in range(6):
            save_counts(f"{side}/a/run{run}.json", {"m;noisy": noise[side][run], "m;slow": 50})
            counts = {"m;slow": slow + chance.randrange(3), "m;rest": 100 + chance.randrange(3)}
            save_counts(f"{side}/b/run{run}.json", counts)
    return "diff", "before", "after"


def test_a_comparison_leads_to_its_cause_and_leaves_noise_grey(view, browser):
    view("a.html", *save_comparison())
    assert browser.texts(".cause h3") == ["slow"] and len(browser.texts(".cause .dot")) == 12
    assert browser.rows(".below")[0][:4] == ["slow", "", "b", "slower"]
    browser.click(".cause a")
    assert browser.text("h1") == "b" and width(browser, "slow") == width(browser, "all")
    assert "slow" in frames(browser, "[class*=slower]") and is_in_sight(browser, ".frame", "slow")
    browser.click("nav a", "a")
    assert frames(browser, ".same") == frames(browser) >= {"noisy", "slow"}


def test_a_comparison_shows_the_lines_of_the_runs_after(view, browser):
    raw.write("t.sym", raw.sym(raw.INLINE_RECORDS))
    raw.write("src/t.c", "".join(f"line {number}\n" for number in range(1, 80)))
    for side, offsets in ("a", [0x1000]), ("b", [0x1000] + [0x1010] * 3):
        samples = [(time, [hex(raw.BASE + it)], None) for time, it in enumerate(offsets)]
        save(f"{side}.json", process(thread(samples)) | {"libs": [raw.lib()]})
    view("a.html", "diff", "a.json", "b.json", "-s", "t.sym", "--source-dir", "src")
    browser.click(".frame", "out")
    lines = [row for row in browser.rows(".columns > :last-child") if row[0]]
    assert lines == [["25.0%", "", "5", "line 5"], ["75.0%", "75.0%", "6", "line 6"]]


def test_a_narrow_window_hides_nothing_that_matters(view, browser):
    view("a.html", *save_comparison())
    browser.resize(800, 900)
    assert browser.texts("nav a") == [] and is_in_sight(browser, "nav select")
    fits = "return visible('main, .table').every((it) => it.scrollWidth <= it.clientWidth)"
    assert browser.run(fits)
    browser.press("/", "slow")
    assert browser.box(".status")["width"] > 100 and browser.box(".below td")["width"] > 150


def test_a_stack_100000_deep_can_be_explored(view, browser):
    view("a.svg", save_counts("in.json", {"f;" * 100_000 + "last": 1}))
    browser.press("/", "last", "Enter")
    assert is_in_sight(browser, ".frame", "last") and len(browser.texts(".frame")) < 100


def test_the_page_loads_nothing_and_follows_the_colour_scheme(view, browser):
    if not isinstance(browser, browsers.Chromium):
        pytest.skip("it takes Chromium's protocol")
    browser.driver.get_log("performance")
    view("a.html", save_counts("in.json", COUNTS))
    reds = []
    for scheme in "dark", "light":
        feature = {"name": "prefers-color-scheme", "value": scheme}
        browser.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [feature]})
        colour = browser.run("return getComputedStyle(document.body).backgroundColor")
        reds.append(int(colour.partition("(")[2].partition(",")[0]))
    assert reds[0] < 64 and reds[1] > 192
    events = [json.loads(it["message"])["message"] for it in browser.driver.get_log("performance")]
    sent = [it["params"] for it in events if it["method"] == "Network.requestWillBeSent"]
    assert {it["request"]["url"] for it in sent} - {"data:,", "about:blank"} == {browser.url}
    assert browser.driver.get_log("browser") == []


def test_a_real_capture_opens_on_its_work_and_explains_missing_names(view, browser, conformance):
    view("a.html", conformance / "firefox/three-pages.json.gz", "--split", "pages")
    assert Path("a.html").stat().st_size < 2_000_000
    assert "libxul.so" in browser.text(".names") and "--symbols" in browser.text(".names")
    browser.click("nav a", "02 127.0.0.1/compute.html")
    assert is_in_sight(browser, ".frame", "sortRecords")


def test_a_real_regression_is_one_click_away(view, browser, conformance):
    with tarfile.open(conformance / "regression/captures.tar.xz") as archive:
        archive.extractall()
    view("a.html", "diff", "before", "after", "--split", "pages", "--cpu")
    browser.click(".cause a")
    assert "table.html" in browser.text("h1") and is_in_sight(browser, ".frame", "positionRow")
    assert browser.rows(".columns > :first-child")[0][2] == "buildTable"
    assert browser.rows(".columns > :last-child")[0][2].startswith("table.js:")
