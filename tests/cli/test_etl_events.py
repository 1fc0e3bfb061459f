"""Constructed .etl traces: markers, JIT code, and `symbolicate io`."""

import json
import zipfile
from pathlib import Path

import pytest

from support import etl, viewer
from support.etl import END, FIRST_LIST, Field, Trace, app, narrow, pack, wide
from support.reports import REPORTS, SYMBOLS, as_file, processed, read


def markers(symbolicate, trace):
    """As (name, phase, start, end, data)."""
    [thread] = processed(symbolicate, trace.file())["threads"]
    table = thread["markers"]
    names = [thread["stringArray"][name] for name in table["name"]]
    return list(zip(names, table["phase"], table["startTime"], table["endTime"], table["data"]))


FIELDS = [
    (Field("wide", b"\x01", wide("é \"x\"")), "é \"x\""),
    (Field("narrow", b"\x02", b"a\xff\0"), "a\ufffd"),
    (Field("i8", b"\x03", b"\xff"), -1),
    (Field("i64", b"\x09", pack("q", -5)), -5),
    (Field("huge", b"\x0a", pack("Q", 2**64 - 1)), "18446744073709551615"),
    (Field("float", b"\x0b", pack("f", 0.1)), 0.1),
    (Field("nan", b"\x0c", pack("d", float("nan"))), "nan"),
    (Field("bool", b"\x0d", pack("I", 2)), True),
    (Field("tagged", b"\x84\x83\x81\x00", b"\0"), False),
    (Field("bytes", b"\x0e", b"\2\0\xab\x01"), "ab01"),
    (Field("guid", b"\x0f", etl.guid(etl.TCPIP)), etl.TCPIP),
    (Field("date", b"\x11", pack("Q", 116444736000000000 + 864 * 10**9 + 5)),
     "1970-01-02T00:00:00.0000005Z"),
    (Field("clock", b"\x12", pack("8H", 2024, 2, 4, 29, 1, 2, 3, 4)), "2024-02-29T01:02:03.004"),
    (Field("sid", b"\x13", bytes([1, 1, 0, 0, 0, 0, 0, 5, 18, 0, 0, 0])), "S-1-5-18"),
    (Field("hex", b"\x14", pack("I", 255)), "0xff"),
    (Field("counted", b"\x16", b"\4\0a\0b\0"), "ab"),
    (Field("list", b"\x46", pack("3H", 2, 7, 8)), [7, 8]),
    (Field("pair", b"\x24\2\0", b"\1\2"), [1, 2]),
    (Field("points", b"\xd8\x01x\0\x04", b"\2\0\5\6"), [{"x": 5}, {"x": 6}]),
    (Field("custom", b"\xee\0\1\0z", b"\1\0\7"), "07"),
]


def test_fields_of_every_type(symbolicate):
    fields = [field for field, _ in FIELDS]
    fields += [Field("size", b"\x98\x02w\0\x04h\0\x04", b"\3\4"), Field("type", b"\x04", b"\x09")]
    trace = app().logged(5, 41, 11, "Event", fields)
    wanted = {field.name: value for field, value in FIELDS} | {"size.w": 3, "size.h": 4, "type_": 9}
    assert markers(symbolicate, trace) == [("Event", 0, 5, None, wanted | {"type": "Demo/Event"})]
    [schema] = processed(symbolicate, trace.file())["meta"]["markerSchema"]
    assert (schema["name"], [it["key"] for it in schema["data"]]) == ("Demo/Event", list(wanted))


@pytest.mark.parametrize("bad", [Field("b", b"\x1f", b"x"), Field("b", b"\x0a", b"x"),
                                 Field("b", b"\xb8\x01\xff\xffc\0\xb8\x00\xff\xff", b"")])
def test_fields_that_cannot_be_read_are_told(symbolicate, bad):
    trace = app().logged(5, 41, 11, "Event", [Field("a", b"\x04", b"\1"), bad])
    assert markers(symbolicate, trace)[0][4] == {"type": "Demo/Event", "a": 1}
    assert "unread-fields" in read(symbolicate, trace.file()).warnings


def named(name):
    return Field("MarkerName", b"\x02", narrow(name))


def test_firefox_markers_have_their_own_times_and_names(symbolicate):
    trace = app(frequency=2_000_000).firefox(41, 11, "SimpleMarker", 1, 99, 0, [named("A")], 2)
    trace.firefox(41, 11, "Text", 3, 4, 1, [named("B"), Field("name", b"\x02", narrow("text"))])
    trace.firefox(41, 11, "tracing", 5, None, 2, [named("C")])
    trace.firefox(41, 11, "tracing", None, 6, 3, [named("C")])
    optional = Field("startMark", b"\x01", b"")
    trace.firefox(41, 11, "UserTiming", 7, 8, None, [Field("name", b"\x01", wide("D")), optional])
    trace.firefox(41, 11, "GCMinor", 9, None, None)
    found = markers(symbolicate, trace)
    assert [marker[:4] for marker in found] == [
        ("A", 0, 1, None), ("B", 1, 3, 4), ("C", 2, 5, None), ("C", 3, None, 6), ("D", 1, 7, 8),
        ("GCMinor", 0, 9, None)]
    assert found[1][4] == {"type": "Text", "name": "text"}
    assert found[4][4] == {"type": "UserTiming", "name": "D"}


def test_firefox_times_need_the_performance_counter(symbolicate):
    trace = app(clock=2).firefox(41, 11, "SimpleMarker", 1, 2, 1, [named("A")], logged=3)
    assert markers(symbolicate, trace)[0][:4] == ("A", 1, 3, 3)
    assert "PerfCounter" in read(symbolicate, trace.file()).warnings["marker-clock"]


@pytest.mark.parametrize("mark, flags", [
    (lambda t: t.logged(2, 41, 11, "A").logged(4, 41, 11, "B"), ["--between", "A", "B"]),
    (lambda t: t.logged(2, 41, 11, "A", opcode=1).logged(4, 41, 11, "A", opcode=2),
     ["--between", "A", "A"]),
    (lambda t: t.firefox(41, 11, "UserTiming", 2, 4, 1, [Field("name", b"\x01", wide("A"))]),
     ["--between", "A", "A"]),
    (lambda t: t.firefox(41, 11, "Text", 2, 4, 1, [named("Talos")]), ["--measured-only"]),
    (lambda t: t.logged(2, 41, 11, "MEASUREMENT_START").logged(4, 41, 11, "MEASUREMENT_STOP"),
     ["--measured-only"]),
], ids=range(5))
def test_markers_cut_samples(symbolicate, mark, flags):
    trace = mark(app().sample(1, 11, 0x401000).sample(3, 11, 0x401040).sample(5, 11, 0x401080))
    assert read(symbolicate, trace.file(), *SYMBOLS, *flags).stacks == {"work": 1}


def test_jit_code_is_named_from_its_announcement_on(symbolicate):
    trace = app().sampled(1, 41, 11, 0x900010, 0x401010)
    trace.jit(2, 41, 0x900000, 0x100, "Baseline: draw (https://a.example/a.js:3:9)")
    trace.jit(2, 42, 0x900000, 0x100, "Ion: other (https://a.example/a.js:9:9)")
    trace.sampled(3, 41, 11, 0x900010, 0x401010)
    trace.jit(4, 41, 0x900000, 0x100, "Ion: paint (https://a.example/a.js:5:9)")
    trace.sampled(5, 41, 11, 0x900010, 0x401010)
    leaves = read(symbolicate, trace.file(), *SYMBOLS).leaves
    assert {name.split(" ")[0] for name in leaves} == {"0x900010", "draw", "paint"}


def startup(pointer=8, version=3, files=True, network=True):
    """The run of testdata/reports/startup.csv."""
    trace = Trace(pointer=pointer)
    volume = "\\Device\\HarddiskVolume3\\"
    trace.classic(0, etl.SYSTEM_PATHS, 35, wide(volume) + wide("C:\\"))
    for time, pid, parent, tid, command in [(1, 70, 4, 1, ""), (2, 71, 70, 2, ""),
                                            (4, 72, 71, 4, "firefox.exe -contentproc")]:
        trace.process(time, pid, "firefox.exe", parent=parent, command=command)
        trace.thread(time, pid, tid, entry=0x401000)
        trace.image(time + 0.01, pid, 0x400000, volume + "firefox.exe")
    trace.thread(2.1, 71, 3, entry=0x701000).thread(810, 71, 3, END)
    trace.classic(751.25, etl.WINDOW_RESTORED, 0, tid=2).classic(900, etl.XPCOM_SHUTDOWN, 0, tid=2)
    if files:
        trace.cpu = 1
        # Key 1 is named as it is dropped, then again at the end; key 2 when made; key 3 never.
        trace.file_name(1.6, 1, volume + r"Firefox\launcher.ini", 0x0423)
        trace.file_name(999, 1, volume + r"Program Files (x86)\Mozilla Firefox\omni.ja")
        trace.file_name(3.05, 2, volume + r"tmp\profile\prefs.js", 0x0420)
        trace.file_open(3.15, 3, 30, volume + r"tmp\profile\places.db")
        trace.file_name(905, 2, volume + r"tmp\profile\session.json", 0x0420)
        for time, tid, key, size, is_write in [
                (1.5, 1, 1, 999, False), (3, 2, 1, 4096, False), (3, 2, 1, 4096, False),
                (3.1, 2, 2, 256, True), (3.2, 3, 3, 512, False), (4.1, 4, 4, 777, False),
                (910, 2, 2, 64, True)]:
            trace.transfer(time, tid, key, size, is_write, key * 10, version)
    if network:
        trace.network(5, 3, 10, 1002).network(5.1, 9, 10, 1073, 100).network(5.2, 9, 10, 1332, 150)
        trace.network(5.3, 9, 10, 1169, 50).network(800, 9, 10, 1074, 1000)
        trace.network(801, 9, 10, 1170, 500).network(820, 9, 10, 1074, 9000)
    return trace


def io(symbolicate, source, *flags, code=0):
    return json.loads(symbolicate("io", as_file(source), "--json", *flags, code=code).out)


@pytest.mark.parametrize("pointer, version", [(8, 3), (8, 2), (4, 3), (4, 2)])
def test_io_is_that_of_the_dump(symbolicate, pointer, version):
    wanted = io(symbolicate, REPORTS / "startup.csv", "--all-files")
    assert io(symbolicate, startup(pointer, version).file(), "--all-files") == wanted


def test_io_of_a_zip_and_of_a_recording_in_two_files(symbolicate):
    wanted = io(symbolicate, REPORTS / "startup.csv")["counters"]
    kernel, user = startup(), Trace()
    user.events[0] = [event for event in kernel.events[0] if event[2] == 0x13]
    kernel.events[0] = [event for event in kernel.events[0] if event[2] != 0x13]
    with zipfile.ZipFile("run.zip", "w") as archive:
        archive.writestr("run/kernel.etl", kernel.file())
        archive.writestr("run/user.etl", user.file())
        archive.writestr("run/log.txt", "hello")
        archive.extractall()
    for source in ("run.zip", "run", "run/kernel.etl"):
        assert io(symbolicate, Path(source))["counters"] == wanted
    Path("run/second.etl").write_bytes(kernel.file())
    assert "second.etl" in symbolicate("io", "run", code=2).err


@pytest.mark.parametrize("left_out, prefix", [("files", "file_"), ("network", "net_")])
def test_io_that_was_not_recorded_is_absent(symbolicate, left_out, prefix):
    report = io(symbolicate, startup(**{left_out: False}).file())
    assert [warning["code"] for warning in report["warnings"]] == ["missing-event"]
    assert report["counters"] and prefix not in json.dumps(report["counters"])


def test_the_allowlist_needs_a_whole_trace(symbolicate):
    allow = ("--allowlist", REPORTS / "allowlist.json")
    io(symbolicate, startup().file(), *allow)
    unnamed = startup().transfer(5, 2, 0x99, 1).file()
    [gate] = io(symbolicate, unnamed, *allow, code=3)["failed_gates"]
    assert "Unknown (0x99)" in gate
    trace = startup()
    trace.cpu = 9
    header, spare, *rest = trace.process(0, 5, "other.exe", FIRST_LIST).buffers()
    for buffers in ([header, *rest], [header, bytes(len(spare)), *rest], trace.buffers(lost=1)):
        [gate] = io(symbolicate, b"".join(buffers), *allow, code=3)["failed_gates"]
        assert "cannot be checked" in gate


def test_the_viewer_shows_the_fields(symbolicate):
    fields = [Field("count", b"\x04", b"\7"), Field("list", b"\x46", pack("3H", 2, 7, 8))]
    trace = app().sample(1, 11, 0x401000).logged(1, 41, 11, "Event", fields)
    trace.firefox(41, 11, "UserTiming", 1, 2, 1, [Field("name", b"\x01", wide("load"))])
    symbolicate(as_file(trace.sample(3, 11, 0x401000).file()), *SYMBOLS, "-o", "p.json")
    with viewer.loaded(Path("p.json").resolve()):
        shown = json.dumps(viewer.ask("thread", "markers", "--thread", "t-0", "--list"))
    assert "count=7, list=7,8" in shown and "name=load" in shown
