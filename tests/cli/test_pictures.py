"""The flamegraph, html and pprof outputs, as files."""

import gzip
import re
from collections import Counter, defaultdict
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support.paths import TESTDATA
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
    assert len(labels) > 20 and all(shown.startswith(label.rstrip("…")) for label in labels)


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
    assert re.findall("<h1>(.*)</h1>", text) == ["Overview", "page0", "page1", "page2"]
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
