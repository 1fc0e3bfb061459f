"""The SVG and HTML outputs in headless Chromium."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from support.recordings import document_load, page, process, save, save_counts, steady, thread

webdriver = pytest.importorskip("selenium.webdriver")

HOSTILE = "</script><img src=//a.test/x onerror=alert(1)>]]><!--"
COUNTS = {
    "main;parse;lex": 300,
    "main;parse;parse;lex": 100,
    "main;draw": 599,
    f"main;{HOSTILE}": 1000,
}
# Too narrow to be drawn before zooming.
COUNTS |= {"main;parse;tiny": 1, "idle": 2000}
ISOLATED = "unshare -rn sh -c 'ip link set lo up && exec \"$@\"' sh"


class Browser:
    def __init__(self, driver):
        self.driver = driver

    def open(self, path):
        self.url = Path(path).resolve().as_uri()
        self.driver.get(self.url)

    def one(self, selector):
        return next(it for it in self.all(selector) if it.is_displayed())

    def all(self, selector):
        return self.driver.find_elements("css selector", selector)

    def frames(self, selector=".frame"):
        """The visible frames that have a label, by it."""
        pairs = self.driver.execute_script(
            """return Array.from(document.querySelectorAll(arguments[0]))
                 .filter((frame) => frame.getBoundingClientRect().width > 0 && frame.textContent)
                 .map((frame) => [frame.textContent, frame.querySelector("rect")])""",
            selector,
        )
        return dict(reversed(pairs))

    def width(self, label):
        return float(self.frames()[label].get_attribute("width"))

    def point_at(self, element):
        return webdriver.ActionChains(self.driver, duration=0).move_to_element(element)

    def assert_quiet(self):
        assert self.driver.get_log("browser") == []
        events = [json.loads(it["message"])["message"] for it in self.driver.get_log("performance")]
        urls = {
            it["params"]["request"]["url"]
            for it in events
            if it["method"] == "Network.requestWillBeSent"
        }
        assert {url for url in urls if not url.startswith("data:")} == {self.url}
        assert self.all("img") == []


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("chromium and chromium-driver are not installed")
    if subprocess.run(ISOLATED + " true", shell=True).returncode != 0:
        pytest.skip("the browser cannot be given a network namespace of its own")
    launcher = tmp_path_factory.mktemp("browser") / "chromium"
    launcher.write_text(f'#!/bin/sh\nexec {ISOLATED} chromium "$@"\n')
    launcher.chmod(0o755)
    options = webdriver.ChromeOptions()
    options.binary_location = str(launcher)
    for flag in "headless=new", "no-sandbox", "remote-debugging-pipe", "window-size=1300,900":
        options.add_argument("--" + flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    service = webdriver.chrome.service.Service(shutil.which("chromedriver"))
    with webdriver.Chrome(service=service, options=options) as driver:
        yield driver


@pytest.fixture
def browser(driver):
    driver.get("about:blank")
    driver.get_log("browser")
    driver.get_log("performance")
    browser = Browser(driver)
    yield browser
    browser.assert_quiet()


@pytest.mark.parametrize("output", ["a.svg", "a.html"])
def test_zoom_search_and_tooltips(symbolicate, browser, output):
    symbolicate(save_counts("in.json", COUNTS), "-o", output)
    browser.open(output)
    whole = browser.width("all")
    assert browser.width("parse") == pytest.approx(whole / 10, abs=2)

    browser.point_at(browser.frames()["parse"]).perform()
    assert "Total 401 samples (10.0%)" in browser.one(".tooltip").text
    narrow = len(browser.all(".frame"))
    browser.point_at(browser.frames()["parse"]).click().perform()
    assert browser.width("parse") == whole and "draw" not in browser.frames()
    assert browser.width("lex") == pytest.approx(whole * 300 / 401, abs=2)
    assert len(browser.all(".frame")) == narrow - 3 + 1
    browser.one(".reset").click()
    assert "draw" in browser.frames()

    browser.point_at(browser.one(".search")).click().send_keys("^PARSE|lex").perform()
    assert set(browser.frames(".match")) >= {"parse", "lex"} and "draw" not in browser.frames(
        ".match"
    )
    assert "401 samples, 10.0%" in browser.one(".status").text
    webdriver.ActionChains(browser.driver).send_keys(webdriver.Keys.ESCAPE, "alert(").perform()
    (hostile,) = browser.frames(".match").values()
    browser.point_at(hostile).perform()
    assert browser.one(".tooltip .function").text == HOSTILE


def test_a_report_has_a_view_for_each_page(symbolicate, browser):
    samples = steady("first", 0, 100) + steady("second", 400, 500)
    loads = [document_load(1, 0, 50), document_load(2, 150, 450)]
    pages = [page(1, "https://a.test/"), page(2, "javascript:" + HOSTILE)]
    save("in.json", process(thread(samples, loads), pages=pages))
    symbolicate("in.json", "--split", "pages", "-o", "a.html")
    browser.open("a.html")
    overview = browser.one("section").text
    assert "sampling-gap" in overview and HOSTILE in overview
    assert all(
        link.get_attribute("href").startswith(browser.url + "#") for link in browser.all("a")
    )
    for link, function in zip(browser.all("nav a")[1:], ["first", "second"], strict=True):
        link.click()
        browser.driver.execute_async_script("requestAnimationFrame(arguments[0])")
        assert set(browser.frames()) == {"all", "Parent", "GeckoMain", function}


@pytest.mark.parametrize("output", ["a.svg", "a.html"])
def test_a_comparison_is_coloured_and_shows_what_vanished(symbolicate, browser, output):
    save_counts("a.json", {"main;rose": 100, "main;fell": 200, "main;same": 100, "main;gone": 100})
    save_counts("b.json", {"main;rose": 300, "main;fell": 100, "main;same": 100})
    symbolicate("diff", "a.json", "b.json", "-o", output)
    browser.open(output)
    assert set(browser.frames("[class*=slower]")) == {"rose"}
    assert set(browser.frames("[class*=faster]")) == {"fell"}
    browser.point_at(browser.frames()["rose"]).perform()
    assert "100 → 300 ms (+200)" in browser.one(".tooltip").text
    browser.one(".side").click()
    assert set(browser.frames("[class*=faster]")) == {"fell", "gone"}


def test_the_page_follows_the_colour_scheme(symbolicate, browser):
    symbolicate(save_counts("in.json", COUNTS), "-o", "a.html")
    browser.open("a.html")
    reds = []
    for scheme in "dark", "light":
        feature = {"name": "prefers-color-scheme", "value": scheme}
        browser.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": [feature]})
        colour = browser.one("body").value_of_css_property("background-color")
        reds.append(int(colour.partition("(")[2].partition(",")[0]))
    assert reds[0] < 64 and reds[1] > 192


def test_a_stack_100000_deep_can_be_explored(symbolicate, browser):
    symbolicate(save_counts("in.json", {";".join(["f"] * 100_000): 1}), "-o", "a.svg")
    browser.open("a.svg")
    last = "Array.from(document.querySelectorAll('.frame')).pop()"
    deepest = browser.driver.execute_script(f"return Number({last}.dataset.node)")
    browser.driver.execute_script(f"{last}.dispatchEvent(new Event('click', {{bubbles: true}}))")
    assert browser.driver.execute_script(f"return Number({last}.dataset.node)") > deepest
