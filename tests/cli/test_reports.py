"""What holds for the reports of all samplers alike."""

import gzip
import json
import zipfile
from pathlib import Path

import pytest

from support.reports import REPORTS, SYMBOLS, fixture, processed, read

SAMPLED = ["sample.txt", "spindump.txt", "instruments.xml", "xperf.csv", "perf.txt"]
CRASHES = ["crash.txt", "crash.ips"]
START = 1714978800250  # 2024-05-06 07:00:00.250 UTC


def expected(name):
    return {"main;work;leaf": 1, "main": 1} if name in CRASHES else {"main;work;leaf": 6, "main": 2}


def dedent(text):
    return "".join(line.removeprefix("  ").removeprefix("  ") for line in text.splitlines(True))


SAVED = {
    "clean": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "blank lines": lambda text: text.replace("\n", "\n\n").encode(),
    "title": lambda text: f"Hi,\n\nhere is run 2\n{text}".encode(),
}


@pytest.mark.parametrize("name", SAMPLED + CRASHES)
def test_however_it_was_saved(symbolicate, name):
    for how, save in SAVED.items():
        if (name, how) != ("crash.ips", "title"):
            result = read(symbolicate, save(fixture(name)), *SYMBOLS, "--require-verified")
            assert (result.stacks, result.warnings) == (expected(name), {}), how


@pytest.mark.parametrize(
    "name, paste",
    [
        ("sample.txt", dedent),
        ("sample.txt", lambda text: text[text.index("6 Thread_11") :]),
        ("spindump.txt", lambda text: text.replace("\n  ", "\n")),
        ("perf.txt", lambda text: "\n".join(line.strip() for line in text.split("\n"))),
        ("perf.txt", lambda text: text.expandtabs()),
    ],
)
def test_pasted_without_its_indent(symbolicate, name, paste):
    result = read(symbolicate, paste(fixture(name)), *SYMBOLS)
    assert (result.stacks, result.warnings) == (expected(name), {})


@pytest.mark.parametrize(
    "name, process, interval, start, has_times, samples_idle",
    [
        ("sample.txt", "My App", 2, START, False, True),
        ("spindump.txt", "My App", 10, START, True, True),
        ("crash.txt", "My App", 1, START, False, True),
        ("crash.ips", "My App", 1, START, False, True),
        ("instruments.xml", "My App", 1, 0, True, False),
        ("xperf.csv", "app.exe", 1, START, True, False),
        ("perf.txt", "server", 1, 0, True, False),
    ],
)
def test_names_and_clocks(symbolicate, name, process, interval, start, has_times, samples_idle):
    profile = processed(symbolicate, REPORTS / name)
    meta, (main, worker) = profile["meta"], profile["threads"]
    assert (meta["interval"], meta["startTime"]) == (interval, start)
    assert (meta["hasTimes"], meta["samplesIdleThreads"]) == (has_times, samples_idle)
    assert (main["processName"], main["pid"], main["isMainThread"]) == (process, "41", True)
    assert (worker["name"], worker["isMainThread"]) == ("Pool: worker #2", False)


@pytest.mark.parametrize("name", SAMPLED + CRASHES)
def test_symbols_can_come_later(symbolicate, name):
    symbolicate(REPORTS / name, "-o", "bare.json", "--no-system")
    assert read(symbolicate, Path("bare.json"), *SYMBOLS).stacks == expected(name)


@pytest.mark.parametrize(
    "name, cut_after, stacks",
    [
        ("sample.txt", "+   6 ???  (in My", {"main;<missing from the report>": 6}),
        ("spindump.txt", "0x20000", {"main;work;leaf": 6}),
        ("crash.txt", "1   org.example.app   ", {"org.example.app+0x1080": 1}),
        ("crash.ips", '"id": 12, "na', {"main;work;leaf": 1}),
        ("instruments.xml", '"14">40', {"main;work;leaf": 3}),
        ("xperf.csv", "SampledProfile, 2000, app", {"main;work;leaf": 1}),
        ("perf.txt", "1.002000:    1000000 cpu-clock:\n\t            10", {"main;work;leaf": 1}),
    ],
)
def test_cut_short(symbolicate, name, cut_after, stacks):
    text = fixture(name)
    result = read(symbolicate, text[: text.index(cut_after) + len(cut_after)], *SYMBOLS)
    assert (result.status, list(result.warnings)) == ("salvaged", ["truncated"])
    assert result.stacks == stacks


@pytest.mark.parametrize(
    "name, good, bad",
    [
        ("sample.txt", "    +   6 ???", "    +    6 ???"),
        ("sample.txt", "    +   6 ???", "    +   7 ???"),
        ("sample.txt", "    +   6 ???", "    +   x ???"),
        ("sample.txt", "[0x100001020]", "[0x1000g1020]"),
        ("spindump.txt", "    6  ??? (My App + 4224)", "        6  ??? (My App + 4224)"),
        ("spindump.txt", "Thread 0xb ", "Thread garbage "),
        ("crash.txt", "Thread 1::", "garbage"),
        ("crash.txt", "0x0000000100001020", "garbage"),
        ("xperf.csv", "Stack, 2000, 11, 3, 0x0040", "Stack, 2000, 11, 3, 0xZZ40"),
        ("xperf.csv", "ThreadName, 30,", "some, garbage"),
        ("perf.txt", "server 41/41 1.002000:", "dd garbage"),
        ("perf.txt", "[0x555500001000(", "[garbage("),
    ],
)
def test_damaged_line_is_named(symbolicate, name, good, bad):
    text = fixture(name)
    number = text[: text.index(good)].count("\n") + 1
    result = read(symbolicate, text.replace(good, bad, 1), *SYMBOLS)
    assert f"line {number} was skipped" in result.err
    assert {"main", "main;work;leaf"} & set(result.stacks)


def test_samples_of_a_damaged_line_are_not_its_callers_own(symbolicate):
    result = read(symbolicate, fixture("sample.txt").replace("+   6 ???", "garbage"), *SYMBOLS)
    assert result.stacks == {"main;<missing from the report>": 6, "main": 2}


OTHER_FILES = {
    "run.log": "iteration 1\niteration 2\nstarted; pid 12\n",
    "app.sym": fixture("symbols/app.sym"),
    "browsertime.json": '[{"info": {"url": "a;b 1"}}]',
    "settings.json": '{"a": 1}',
    "index.html": "<html>\n<script>a();b()</script>\n</html>\n",
    "app.min.js": "a();b();" * 10000,
    "README.md": "# Profiles\n\nFolded stacks are such as\n\n    main;work 3\n\nand so\non.\n",
    "times.csv": "page,ms\na,12\nb,13\n",
    "startup.csv": fixture("startup.csv"),
    "toc.xml": '<?xml version="1.0"?>\n<trace-toc></trace-toc>\n',
    "memory.ips": '{"bug_type":"298"}\n{"processes": []}\n',
}


def test_mixed_in_a_zip_among_other_files(symbolicate):
    with zipfile.ZipFile("all.zip", "w") as archive:
        for name in SAMPLED + CRASHES:
            archive.write(REPORTS / name, name)
        archive.writestr("stacks.txt", "main;work 3\nmain 1\n")
        for name, text in OTHER_FILES.items():
            archive.writestr(name, text)
    symbolicate("all.zip", "-o", "out/", "--report", "r.json", "--no-system", *SYMBOLS)
    found = {p["member"]: p["status"] for p in json.loads(Path("r.json").read_text())["profiles"]}
    assert found == dict.fromkeys([*SAMPLED, *CRASHES, "stacks.txt"], "ok")


RAW_TABLE = fixture("instruments.xml").replace("time-profile", "time-sample")


@pytest.mark.parametrize(
    "content, advice",
    [
        (b"2ELIFREP" + bytes(96), "perf script"),
        (RAW_TABLE, "xctrace export"),
        (OTHER_FILES["toc.xml"], "xctrace export"),
        (fixture("startup.csv"), "symbolicate io"),
        (fixture("perf.txt").replace("\n", "\r"), "carriage return"),
    ],
    ids=range(5),
)
def test_advice_for_what_must_be_converted(symbolicate, content, advice):
    assert advice in read(symbolicate, content, code=1).err


@pytest.mark.parametrize(
    "path, advice",
    [("Run.trace/form.template", "xctrace export")],
)
def test_advice_for_a_directory(symbolicate, path, advice):
    Path(path).parent.mkdir()
    Path(path).write_bytes(b"bplist00\0")
    assert advice in symbolicate(Path(path).parent, "-o", "out/", code=1).err


@pytest.mark.parametrize("name", ["crash.ips", "instruments.xml", "xperf.csv", "perf.txt"])
def test_original_names_the_alternatives(symbolicate, name):
    assert "processed" in symbolicate(REPORTS / name, "-f", "original", "-o", "-", code=2).err


DEPTH = 100_000
DEEP = {
    "folded": "f;" * (DEPTH - 1) + "f 1\n",
    "perf": "app 1 1.0: cycles:\n" + "\t1 f ([vdso])\n" * DEPTH,
    "crash": "Thread 0:\n" + "0 app 0x10 f + 1\n" * DEPTH,
    "xctrace": fixture("instruments.xml").split("<row>")[0]
    + '<row><t>1</t><sentinel/><sentinel/><backtrace><frame id="1" name="f" addr="0x1"/>'
    + '<frame ref="1"/>' * (DEPTH - 1)
    + "</backtrace></row></node></trace-query-result>",
    "xperf": fixture("xperf.csv").split("DbgId/RSDS, 10")[0]
    + "SampledProfile, 1, a (1), 1, 0x1, 0, a!f, a!f, 1, U\n"
    + "Stack, 1, 1, 1, 0x1, a!f\n" * DEPTH,
}


@pytest.mark.parametrize("kind", DEEP)
def test_very_deep_stack(symbolicate, kind):
    assert read(symbolicate, DEEP[kind]).stacks == {";".join(["f"] * DEPTH): 1}


@pytest.mark.parametrize(
    "text, stacks",
    [
        ("a;b c 2\n# note\n\na;b c\t3\na 0.5\n", {"a;b c": 5, "a": 0.5}),
        ("a;bc 1\na;b 2\na;b;c 3\na;b 4", {"a;bc": 1, "a;b": 6, "a;b;c": 3}),
        ("{main};read_[k] 1\n", {"{main};read": 1}),
        ("a;b 1 2\na;c 3 4\n", {"a;b": 2, "a;c": 4}),
    ],
)
def test_folded(symbolicate, text, stacks):
    assert read(symbolicate, text).stacks == stacks


def test_folded_line_without_a_count(symbolicate):
    result = read(symbolicate, "a;b 1\na;c -1\na;d 2\n")
    assert result.stacks == {"a;b": 1, "a;d": 2}
    assert "line 2" in result.warnings["damaged-line"]
