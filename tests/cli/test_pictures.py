"""The flamegraph, html and pprof outputs, as files."""

import gzip
import json
import re
import shutil
import subprocess
from collections import Counter, defaultdict
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support import raw
from support.paths import ROOT, TESTDATA
from support.recordings import parse_folded, process, save, save_counts, steady, thread

SVG = "{http://www.w3.org/2000/svg}"


def frames_of(path):
    """Each drawn frame's tooltip, width and label."""
    groups = ElementTree.parse(path).iter(SVG + "g")
    return [
        (
            it.findtext(SVG + "title"),
            float(it.find(SVG + "rect").get("width")),
            it.findtext(SVG + "text"),
        )
        for it in groups
        if it.get("class").startswith("frame ")
    ]


def data_of(path):
    return json.loads(re.search('class="data">(.*?)</script>', Path(path).read_text())[1])


def test_the_script_passes_its_unit_tests():
    if not shutil.which("node"):
        pytest.skip("nodejs is not installed")
    subprocess.run(["node", ROOT / "tests/symbolicator/views/script.test.mjs"], check=True)


def test_a_run_of_frames_without_names_is_one_frame(symbolicate):
    stacks = [["main", *(hex(raw.BASE + it) for it in own)] for own in ([1, 2, 3], [4, 5])]
    samples = [(time, stack, None) for time, stack in enumerate(stacks)]
    symbolicate(save("in.json", process(thread(samples)) | {"libs": [raw.lib()]}), "-o", "a.svg")
    assert [label for _, _, label in frames_of("a.svg")[3:]] == ["main", "[libt.so]"]


def test_folded_input_has_no_rows_for_what_it_does_not_name(symbolicate):
    Path("in.folded").write_text("main;f 3\n")
    symbolicate("in.folded", "-o", "a.svg")
    assert [label for _, _, label in frames_of("a.svg")] == ["all", "main", "f"]
    symbolicate("diff", "in.folded", "in.folded", "-o", "a.svg")
    assert frames_of("a.svg")[1][0] == "main (3 to 3 samples)"


def test_wide_characters_stay_in_their_frame(symbolicate):
    symbolicate(save_counts("in.json", {"関数" * 20: 1, "rest": 4}), "-o", "a.svg")
    _, width, label = frames_of("a.svg")[-1]
    assert label.startswith("関数") and len(label) * 11 < width


def test_the_picture_of_a_comparison_colours_no_noise(symbolicate):
    for run, (before, after) in enumerate([(20, 280), (300, 30), (40, 320), (250, 50), (30, 290)]):
        save_counts(f"before/run{run}.json", {"noisy": before, "slow": 50 + run})
        save_counts(f"after/run{run}.json", {"noisy": after, "slow": 500 + run})
    symbolicate("diff", "before", "after", "-o", "a.svg")
    coloured = re.findall(r'"frame (?:slower|faster)."><title>(\w+)', Path("a.svg").read_text())
    assert coloured == ["slow"]


def test_a_huge_tree_loses_names_but_no_weight(symbolicate):
    lines = (f"t{it};" + "f;" * 999 + f"g {it + 1}\n" for it in range(201))
    Path("in.folded").write_text("".join(lines))
    symbolicate("in.folded", "-o", "a.html")
    stacks = data_of("a.html")["pages"][0]["stacks"]
    assert stacks["omitted"] > 0 and sum(stacks["self"]["0"]) == 201 * 202 / 2


def test_the_report_has_the_totals_of_each_metric(symbolicate, conformance):
    capture = conformance / "firefox/three-pages.json.gz"
    symbolicate(capture, "-o", "a.html", "--no-system")
    data = data_of("a.html")
    assert Path("a.html").stat().st_size < 2_000_000
    for index, metric in enumerate(data["metrics"]):
        top = symbolicate("top", capture, "--metric", metric["name"], "--json", "--no-system")
        total = sum(data["pages"][0]["stacks"]["self"][str(index)])
        assert total == pytest.approx(json.loads(top.out)["total"], abs=0.1)


def test_widths_follow_samples_or_cpu_time(symbolicate):
    samples = steady("main;wait", 0, 75, cpu=0) + steady("main;work", 75, 100, cpu=1)
    symbolicate(save("in.json", process(thread(samples))), "-o", "a.svg")
    widths = {title: width for title, width, _ in frames_of("a.svg")}
    whole = widths["all (100 samples, 100.0%)"]
    assert widths["work (25 samples, 25.0%)"] == pytest.approx(whole / 4, abs=1)
    symbolicate("in.json", "--cpu", "-o", "a.svg")
    assert frames_of("a.svg")[-1] == ("work (25 ms, 100.0%)", whole, "work")


@pytest.mark.parametrize("name", ['f<T>(a&, "é")' * 3, "g\x1b]]>\uffff😀" * 5])
def test_no_name_breaks_the_svg_at_any_width(symbolicate, name):
    shown = re.sub("[\x1b\uffff]", "\ufffd", name)
    labels = set()
    for first in range(1, 31, 5):
        counts = {f"{width};{name}": width for width in range(first, first + 5)}
        symbolicate(
            save_counts("in.json", {**counts, "rest": 174 - sum(counts.values())}), "-o", "a.svg"
        )
        labels |= {label for title, _, label in frames_of("a.svg") if title.startswith(shown)}
    labels.discard(None)
    assert len(labels) > 15 and all(shown.startswith(label.rstrip("…")) for label in labels)


def test_a_narrow_frame_shows_the_class_and_function(symbolicate):
    briefs = {
        "std::vector<int> layout::Table<a::B>::Measure(a::Row&) const": "Table::Measure",
        "mozilla::dom::(anonymous namespace)::Flush(int, int, int)": "dom::Flush",
        "mozilla::gfx::Point<int>::operator<(Point const&) const": "Point::operator<",
        "mozilla::dom::Task::operator()(int, int, int, int) const": "Task::operator()",
        "a_plain_name_that_does_not_fit_at_all(std::string)": "a_plain_name_that_does_not_fit_a…",
    }
    symbolicate(save_counts("in.json", dict.fromkeys(briefs, 1)), "-o", "a.svg")
    assert {label for _, _, label in frames_of("a.svg")[3:]} == set(briefs.values())


def test_bytes_that_are_not_utf8_do_not_break_the_svg(symbolicate):
    Path("in.folded").write_bytes(b"main;caf\xe9 3\n")
    symbolicate("in.folded", "-o", "a.svg")
    assert frames_of("a.svg")[-1][2].startswith("caf")


def test_a_profile_without_samples_still_gives_pictures(symbolicate):
    symbolicate(save("in.json", process(thread([]))), "-o", "a.svg")
    assert frames_of("a.svg") == []
    symbolicate("in.json", "-o", "a.html")
    assert "no-samples" in Path("a.html").read_text()


def test_a_run_gives_one_page_whatever_the_jobs(symbolicate):
    for index in range(6):
        save_counts(f"batch/page{index % 3}/cycle_{index}.json", {f"f{index}": 3, "g": index})
    Path("batch/broken.json").write_text("")
    symbolicate("batch", "-f", "html", "-o", "out/", "-j", 1, code=1)
    symbolicate("batch", "-o", "again.html", "-j", 4, code=1)
    (report,) = Path("out").iterdir()
    text = report.read_text()
    assert text == Path("again.html").read_text()
    runs = {page["name"]: page["runs"] for page in data_of(report)["pages"]}
    assert runs == {"page0": 2, "page1": 2, "page2": 2, "broken": 0}
    assert "broken.json" in text


def read_varint(data, at):
    value = shift = 0
    while True:
        value |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 0x80:
            return value, at


def packed(data):
    at = 0
    while at < len(data):
        value, at = read_varint(data, at)
        yield value


def message(data):
    """A protocol buffer's values by field number."""
    fields, at = defaultdict(list), 0
    while at < len(data):
        key, at = read_varint(data, at)
        value, at = read_varint(data, at)
        if key & 7 == 2:
            value, at = data[at : at + value], at + value
        fields[key >> 3].append(value)
    return fields


def test_pprof_has_the_stacks_of_the_folded_output_with_inline_frames(symbolicate):
    demo = TESTDATA / "demo/profiles.zip", "-s", TESTDATA / "demo/symbols.zip"
    symbolicate("merge", *demo, "-o", "all.pb.gz")
    profile = message(gzip.decompress(Path("all.pb.gz").read_bytes()))
    strings = [text.decode() for text in profile[6]]
    functions = {it[1][0]: strings[it[2][0]] for it in map(message, profile[5])}
    locations = {
        it[1][0]: [functions[message(line)[1][0]] for line in it[4]]
        for it in map(message, profile[4])
    }
    stacks = Counter()
    for sample in map(message, profile[2]):
        labels = {strings[it[1][0]]: strings[it[2][0]] for it in map(message, sample[3])}
        names = [name for location in packed(sample[1][0]) for name in locations[location]]
        stacks[";".join([labels["process"], labels["thread"], *reversed(names)])] += next(
            packed(sample[2][0])
        )
    assert strings[0] == "" and strings[message(profile[1][0])[1][0]] == "samples"
    assert stacks == parse_folded(symbolicate("merge", *demo, "-f", "folded", "-o", "-").out)
    assert max(map(len, locations.values())) > 1
