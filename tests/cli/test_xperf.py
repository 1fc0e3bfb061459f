"""xperf dumps: their samples, and `symbolicate io`."""

import json
from pathlib import Path

import pytest

from support.reports import REPORTS, SYMBOLS, as_file, fixture, processed, read

DUMP = fixture("xperf.csv")
HEAD = DUMP[: DUMP.index("SampledProfile, 1000")]
STARTUP = fixture("startup.csv")


def sampled(time, address, function="?!?"):
    return f"SampledProfile, {time}, app (41), 11, {address:#x}, 0, a!T<a,b>, {function}, 1, U\n"


def stack(time, *addresses):
    return "".join(f"Stack, {time}, 11, {n}, {a:#x}, ?!?\n" for n, a in enumerate(addresses, 1))


def image(event, time, base, name, pid=41):
    return f'{event}, {time}, x ({pid}), {base:#x}, {base + 0x2000:#x}, 0x0, 0x1, 0x0, "{name}"\n'


@pytest.mark.parametrize("pointer_size, kernel", [(8, 0xFFFFF80000000000), (4, 0x82000000)])
def test_stacks_join_their_samples_wherever_they_are(symbolicate, pointer_size, kernel):
    text = HEAD.replace("PointerSize: 8", f"PointerSize: {pointer_size}")
    text += image("I-Start", 0, kernel, "nt.exe", pid=4)
    text += sampled(100, kernel + 0x10) + stack(100, kernel + 0x10, kernel + 0x20)
    text += stack(150, 0x401040)  # Of another event.
    text += stack(200, 0x401044, 0x401020) + sampled(200, 0x401044)
    text += stack(100, 0x401080, 0x401080)
    assert read(symbolicate, text, *SYMBOLS).stacks == {
        "work;leaf;nt.exe+0x1f;nt.exe+0x10": 1,
        "main;work": 1,
    }


def test_an_address_belongs_to_the_image_of_its_time(symbolicate):
    text = HEAD + image("I-End", 100, 0x400000, "app.exe") + sampled(200, 0x401000)
    text += image("I-Start", 300, 0x400000, "new.dll") + sampled(400, 0x401000)
    assert read(symbolicate, text, *SYMBOLS).stacks == {"0x401000": 1, "new.dll+0x1000": 1}


def test_identity(symbolicate):
    pdb_row = next(line for line in DUMP.splitlines(True) if "app.pdb" in line)
    guid = "{00112233-4455-6677-8899-aabbccddeeff}"
    listed = f'0x60112233, 0x2000, "APP.exe", "[RSDS] PdbSig: {guid}; Age: 11; Pdb: C:\\app.pdb"\n'
    bare = DUMP.replace(pdb_row, "")
    for text in (DUMP, bare + listed):
        library = processed(symbolicate, text)["libs"][0]
        assert (library["debugName"], library["breakpadId"][-3:]) == ("app.pdb", "FFB")
    assert read(symbolicate, bare, *SYMBOLS).modules["app.exe"]["status"] == "resolved"
    other = bare.replace("0x60112233", "0x60112234")
    assert read(symbolicate, other, *SYMBOLS).modules["app.exe"]["status"] == "mismatch"


def test_code_pages(symbolicate):
    text = HEAD + sampled(1, 0x10, "m!Таблица<a, b>::operator!=")
    wanted = {"Таблица<a, b>::operator!=": 1}
    assert read(symbolicate, text.encode("cp1251"), "--encoding", "cp1251").stacks == wanted
    assert read(symbolicate, text.encode("utf-8-sig")).stacks == wanted
    assert "nonesuch" in symbolicate(as_file(text), "--encoding", "nonesuch", code=2).err


def test_empty_columns_that_a_spreadsheet_adds(symbolicate):
    result = read(symbolicate, DUMP.replace("\n", ",,,\n"), *SYMBOLS)
    assert (result.stacks, result.warnings) == ({"main;work;leaf": 6, "main": 2}, {})


def test_lost_events(symbolicate):
    result = read(symbolicate, DUMP.replace("Events Lost: 0", "Events Lost: 12"))
    assert "12 events" in result.warnings["lost-events"]


def io(symbolicate, text, *flags, code=0):
    return json.loads(symbolicate("io", as_file(text), "--json", *flags, code=code).out)


def without(*words):
    lines = STARTUP.splitlines(True)
    header = lines.index("EndHeader\n") + 2
    return "".join(lines[:header] + [x for x in lines[header:] if not any(w in x for w in words)])


COUNTERS = """thread, stage, counter, value
main, shutdown, file_io_bytes, 64
main, shutdown, file_write_bytes, 64
main, shutdown, file_write_ops, 1
main, startup, file_io_bytes, 8448
main, startup, file_read_bytes, 8192
main, startup, file_read_ops, 2
main, startup, file_write_bytes, 256
main, startup, file_write_ops, 1
nonmain, normal, net_io_bytes, 1500
nonmain, normal, net_recv_bytes, 1500
nonmain, startup, file_io_bytes, 512
nonmain, startup, file_read_bytes, 512
nonmain, startup, file_read_ops, 1
nonmain, startup, net_io_bytes, 300
nonmain, startup, net_send_bytes, 300
"""


@pytest.mark.parametrize("flags", [(), ("--pid", 70), ("--pid", 71), ("--exe", "FIREFOX")])
def test_io_of_the_browser(symbolicate, flags):
    assert symbolicate("io", REPORTS / "startup.csv", "--csv", *flags).out == COUNTERS
    report = io(symbolicate, STARTUP, *flags)
    assert (report["pid"], report["session_restore_ms"], report["warnings"]) == (71, 750.25, [])


def test_io_without_a_launcher(symbolicate):
    report = io(symbolicate, without("(  70)"))
    assert (report["pid"], report["session_restore_ms"]) == (71, 749.25)


def test_io_for_each_file(symbolicate):
    assert symbolicate("io", "-", "--files-csv", stdin=STARTUP.encode()).out.splitlines() == [
        "filename, tid, stage, readcount, readbytes, writecount, writebytes",
        r"C:\Program Files (x86)\Mozilla Firefox\omni.ja, 2 (main), startup, 2, 8192, 0, 0",
        r"C:\tmp\profile\prefs.js, 2 (main), startup, 0, 0, 1, 256",
    ]
    table = symbolicate("io", REPORTS / "startup.csv", "--all-files").out
    assert "750.250 ms" in table and "places.db" in table and "session.json" in table


@pytest.mark.parametrize(
    "removed, named, absent",
    [
        (["917b96b1"], "window-restored", "normal"),
        (["FileIo"], "FileIoRead", "file_"),
        (["TCPIP"], "Microsoft-Windows-TCPIP", "net_"),
        (["firefox.exe"], "P-Start event of firefox.exe", "main"),
        ([","], "administrator", "main"),
    ],
)
def test_io_names_a_missing_event(symbolicate, removed, named, absent):
    report = io(symbolicate, without(*removed))
    assert any(named in w["message"] and "causes" in w["message"] for w in report["warnings"])
    assert absent not in json.dumps(report["counters"])
    assert report["session_restore_ms"] == (750.25 if absent.endswith("_") else None)


def test_io_of_what_is_no_dump(symbolicate):
    assert "administrator" in symbolicate("io", as_file(""), code=1).err
    assert "BeginHeader" in symbolicate("io", REPORTS / "perf.txt", code=1).err
    assert "absent.csv" in symbolicate("io", "absent.csv", code=2).err


def test_allowlist(symbolicate, monkeypatch):
    allow = ("--allowlist", REPORTS / "allowlist.json")
    assert io(symbolicate, STARTUP, *allow)["failed_gates"] == []
    result = symbolicate("io", as_file(STARTUP.replace("prefs.js", "x.js")), *allow, code=3)
    assert result.err.startswith("TEST-UNEXPECTED-FAIL : xperf: '{profile}\\x.js'")
    assert "cannot be checked" in io(symbolicate, without(","), *allow, code=3)["failed_gates"][0]

    monkeypatch.setenv("TEMP", r"C:\tmp")
    for paths, code in [(r"%TEMP%\*\*", 0), (r"C:\TMP\profile\*", 0), (r"C:\tmp\*", 3)]:
        Path("list").write_text(f"# Libraries, then paths.\r\nomni.ja\r\n{paths}\r\n")
        io(symbolicate, STARTUP, "--allowlist", "list", code=code)


def test_names_are_normalized_as_talos_does(symbolicate):
    names = {
        r"C:\a\profile\b\profile\c": r"{profile}\b\profile\c",
        r"C:\Crash Reports\InstallTime2020": r"c:\crash reports\{time}",
        r"C:\Windows\Prefetch\A.EXE-1.pf": r"c:\windows\prefetch\{prefetch}.pf",
        r"C:\Firefox\{45B6D270-F6EC-4930-A6AD-14BAC5EA2204}.xpi": r"{firefox}\{uuid}.xpi",
        r"C:\talos\talos\tests\tp5n\a.com": r"{talos}\talos\tests\{tp5n_files}",
        r"C:\NVIDIA Corporation\3D Vision\a.dll": r"c:\{nvidia_3d_vision}",
        r"C:\Users\cltbld.t-w732-ix-015.000\a": r"c:\users\{cltbld}\a",
        r"C:\venv\lib\site-packages\pip\_vendor\a": r"c:\venv\lib\site-packages\{pip_vendor}",
    }
    row = next(line for line in STARTUP.splitlines(True) if "prefs.js" in line)
    rows = "".join(row.replace(r"C:\tmp\profile\prefs.js", name) for name in names)
    files = io(symbolicate, STARTUP.replace(row, rows))["files"][1:]
    assert {file["name"]: file["normalized"] for file in files} == names


@pytest.mark.parametrize(
    "text, cause",
    [
        (STARTUP[: STARTUP.rindex("session.json")], "ends inside line"),
        (STARTUP.replace("0x00000100", "0x0000?100"), "damaged"),
        (STARTUP.replace("Events Lost: 0", "Events Lost: 3"), "lost 3 events"),
        (STARTUP[: STARTUP.index("FileIoWrite, 3100")], "before the browser's startup ends"),
        (without("P-Start"), "began after the browser"),
    ],
    ids=range(5),
)
def test_the_allowlist_is_not_passed_by_a_part_of_a_dump(symbolicate, text, cause):
    assert io(symbolicate, text, "--pid", 71)["failed_gates"] == []
    allow = ("--pid", 71, "--allowlist", REPORTS / "allowlist.json")
    [gate] = io(symbolicate, text, *allow, code=3)["failed_gates"]
    assert "cannot be checked" in gate and cause in gate


@pytest.mark.parametrize("text", ['# Ours\n{"a": {}}', '// Ours\n{\n"a": {}}', '["a"]'])
def test_an_allowlist_that_is_nearly_json(symbolicate, text):
    Path("list").write_text(text)
    assert "JSON" in symbolicate("io", as_file(STARTUP), "--allowlist", "list", code=1).err


def test_file_names_stay_text(symbolicate):
    for name, cell in [("=1+2", "'=1+2"), ("@a,b", '"\'@a,b"'), ('a"b', '"a""b"')]:
        dump = as_file(STARTUP.replace(r"C:\tmp\profile\prefs.js", name))
        assert f"\n{cell}, 2 (main)" in symbolicate("io", dump, "--files-csv").out
    dump = as_file(STARTUP.replace("prefs.js", "\x1b[2J"))
    result = symbolicate("io", dump, "--allowlist", REPORTS / "allowlist.json", code=3)
    assert "\x1b" not in result.out + result.err


def test_an_image_that_was_listed_is_gone_once_unloaded(symbolicate):
    listed = "I-DCStart" + HEAD[HEAD.index("I-Start") + 7 :].split("\n")[0] + "\nEndHeader"
    text = HEAD.replace("EndHeader", listed) + image("I-DCStart", 50, 0x700000, "a.dll")
    text += sampled(40, 0x700010) + image("I-End", 100, 0x700000, "a.dll") + sampled(200, 0x700010)
    assert read(symbolicate, text).stacks == {"a.dll+0x10": 1, "0x700010": 1}


def test_samples_of_one_time_and_thread_keep_their_own_stacks(symbolicate):
    text = HEAD + sampled(100, 0x401000) + stack(100, 0x401000)
    text += sampled(100, 0x401040) + stack(100, 0x401040, 0x401020)
    assert read(symbolicate, text, *SYMBOLS).stacks == {"main": 1, "main;work": 1}
