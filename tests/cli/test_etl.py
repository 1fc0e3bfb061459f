"""Constructed .etl traces: what no public trace shows. See test_etl_conformance.py for those."""

import gzip
import json
import os
import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from support import etl, native
from support.etl import END, FIRST_LIST, KERNEL, LAST_LIST, Trace, app, pack
from support.paths import PROGRAM
from support.reports import SYMBOLS, as_file, processed, read
from support.servers import Mock

MAIN, WORK, LEAF = 0x401010, 0x401050, 0x401090


def stacks(symbolicate, trace, **options):
    result = read(symbolicate, trace.file(**options), *SYMBOLS)
    assert (result.status, result.warnings) == ("ok", {})
    return result.stacks


def busy(count=200, **options):
    trace = app(**options)
    for time in range(1, count + 1):
        trace.sampled(time, 41, 11, LEAF, WORK, MAIN)
    return trace


@pytest.mark.parametrize("compression", [0, 2, 3])
@pytest.mark.parametrize("pointer, kernel", [(8, KERNEL), (4, 0x82000000)])
def test_halves_are_joined(symbolicate, pointer, kernel, compression):
    trace = app(pointer=pointer)
    trace.sampled(1, 41, 11, kernel + 0x10, kernel + 0x20).sampled(2, 41, 11, kernel + 0x30)
    trace.sampled(5, 41, 11, kernel + 0x40, 0x401040, MAIN)  # Whole.
    trace.sample(6, 11, WORK)  # Without a stack.
    trace.sample(7, 11, kernel + 0x50).walk(7, 41, 11, [MAIN])  # Without its kernel half.
    trace.sampled(8, 41, 11, kernel + 0x60)  # Never completed.
    trace.cpu = 1  # The user half names another event, and comes first in the file.
    trace.walk(2.5, 41, 11, [0x401080, 0x401080], logged=3)
    assert stacks(symbolicate, trace, compression=compression) == {
        "work;leaf;nt.exe+0x1f;nt.exe+0x10": 1,
        "work;leaf;nt.exe+0x30": 1,
        "main;work;nt.exe+0x40": 1,
        "work": 1,
        "main;nt.exe+0x50": 1,
        "nt.exe+0x60": 1,
    }


def test_a_key_stands_for_its_next_definition(symbolicate):
    trace = app().sample(1, 11, KERNEL + 1).key(1, 41, 11, 7, is_kernel=True).key(1, 41, 11, 7)
    trace.definition(2, 7, [WORK, MAIN])
    trace.sample(3, 11, LEAF).key(3, 41, 11, 7)
    trace.definition(4, 7, [KERNEL + 1, KERNEL + 9]).definition(5, 7, [LEAF, MAIN])
    assert stacks(symbolicate, trace) == {"main;work;nt.exe+0x8;nt.exe+0x1": 1, "main;leaf": 1}

    result = read(symbolicate, trace.sample(6, 11, WORK).key(6, 41, 11, 7).file(), *SYMBOLS)
    assert result.stacks["work"] == 1 and result.warnings["missing-stacks"].startswith("1 ")


def test_idle_samples_are_left_out_but_interrupts_are_not(symbolicate):
    trace = app().process(0.1, 0, "Idle", FIRST_LIST)
    for trace.cpu, flags in enumerate([0, 1, 2]):
        trace.sample(1, 0, KERNEL + 1, flags).walk(1, 0, 0, [KERNEL + 1, KERNEL + 0x11 + flags])
    assert stacks(symbolicate, trace) == {"nt.exe+0x11;nt.exe+0x1": 1, "nt.exe+0x12;nt.exe+0x1": 1}


def test_ids_and_addresses_are_used_again(symbolicate):
    trace = app().sampled(1, 41, 11, KERNEL + 1).thread_name(1.5, 41, 11, "Größe 😀")
    trace.thread(2, 41, 11, END).process(2, 41, "app.exe", END)
    trace.process(3, 41, "new.exe").thread(3, 41, 11, entry=0x501000).sampled(4, 41, 11, MAIN)
    trace.image(5, 41, 0x400000, r"C:\a.dll").sampled(6, 41, 11, MAIN)
    trace.image(7, 41, 0x400000, r"C:\a.dll", END).sampled(8, 41, 11, MAIN)
    trace.image(9, 41, 0x400000, r"C:\b.dll").sampled(10, 41, 11, MAIN)
    lines = read(symbolicate, trace.file(), *SYMBOLS).lines
    assert {re.sub(r" \(?\d+\)?(?=;)", "", line): n for line, n in lines.items()} == {
        "app.exe;Größe 😀;nt.exe+0x1": 1,
        "new.exe;Thread;0x401010": 2,
        "new.exe;Thread;a.dll+0x1010": 1,
        "new.exe;Thread;b.dll+0x1010": 1,
    }


def test_what_is_listed_only_at_the_end_was_there_from_the_start(symbolicate):
    trace = Trace().sample(1, 12, 0x401000).sample(2, 11, 0x701000).sample(3, 11, 0x701000)
    trace.image(2.5, 41, 0x700000, r"C:\gone.dll", END)
    trace.image(9, 41, 0x400000, r"C:\a-long-program-name.exe", LAST_LIST)
    trace.thread(9, 41, 12, LAST_LIST, name="Pool").thread(9, 41, 11, LAST_LIST, 0x401000)
    trace.process(9, 41, "a-long-program-", LAST_LIST, version=3)
    assert read(symbolicate, trace.file()).stacks == {
        "a-long-program-name.exe+0x1000": 1, "gone.dll+0x1000": 1, "0x701000": 1}
    threads = processed(symbolicate, trace.file())["threads"]
    assert {(t["processName"], str(t["tid"]), t["isMainThread"]) for t in threads} == {
        ("a-long-program-", "11", True), ("a-long-program-", "12", False)}
    assert "Pool" in [thread["name"] for thread in threads]


@pytest.mark.parametrize("clock, frequency", [(1, 3_579_545), (2, 10_000_000), (3, 2_400_000_000)])
def test_clocks(symbolicate, clock, frequency):
    trace = app(clock=clock, frequency=frequency).interval(1, 0.25).interval(1, 6.5, source=2)
    profile = processed(symbolicate, trace.sample(1500, 11, MAIN).file())
    samples = profile["threads"][0]["samples"]
    assert (samples.get("time") or samples["timeDeltas"]) == [pytest.approx(1500, abs=0.001)]
    assert profile["meta"]["interval"] == 0.25
    assert profile["meta"]["startTime"] == etl.BOOT // 10_000 + 60_000 - 11_644_473_600_000


def test_a_change_of_interval_is_told(symbolicate):
    trace = busy(2).interval(3, 0.125).sample(4, 11, MAIN)
    assert "1 ms" in read(symbolicate, trace.file()).warnings["interval-changed"]


def test_cpu_time_comes_from_context_switches(symbolicate):
    trace = app().switch(1, 0, 11).sample(1.25, 11, MAIN).switch(1.5, 11, 0)
    trace.switch(2, 0, 11).sample(2.25, 11, WORK).sample(3.25, 11, LEAF)
    top = json.loads(symbolicate("top", as_file(trace.file()), "--cpu", "--json", *SYMBOLS).out)
    assert {row["name"]: row["self"] for row in top["functions"]} == {
        "main": 0.25, "work": 0.5, "leaf": 1}


def test_what_is_not_read_is_told(symbolicate):
    for hook, words in [(0x0525, "COMPACT_CSWITCH"), (0x0F2F, "counters")]:
        trace = busy(1).kernel(2, hook, bytes(16))
        assert words in read(symbolicate, trace.file()).warnings["unread-events"]
    assert "damaged-event" in read(symbolicate, busy(1).kernel(2, 0x0F2E, b"ab").file()).warnings


def test_lost_events_fail_the_check(symbolicate):
    assert "12 events" in read(symbolicate, busy(2).file(lost=12)).warnings["lost-events"]
    symbolicate("check", as_file(busy(2).file()))
    symbolicate("check", as_file(busy(2).file(lost=12)), code=3)
    header, events = busy(2).buffers()
    flagged = header + events[:0x34] + b"\x22" + events[0x35:]
    assert "lost-events" in read(symbolicate, flagged).warnings


def test_a_trace_in_a_zip_gzipped_or_on_standard_input(symbolicate):
    with zipfile.ZipFile("trace.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("out/trace.etl", busy(3).file())
    for source in (Path("trace.zip"), gzip.compress(busy(3).file())):
        assert read(symbolicate, source, *SYMBOLS).stacks == {"main;work;leaf": 3}
    assert "leaf" in symbolicate("top", "-", *SYMBOLS, stdin=busy(3).file()).out


def test_an_unknown_process_gets_one_error_that_lists_the_processes(symbolicate):
    with zipfile.ZipFile("trace.zip", "w") as archive:
        archive.writestr("trace.etl", busy(3).file())
    error = symbolicate("top", "trace.zip", "--process", "other.exe", code=1).err
    assert error.count("error:") == 1 and "no process is selected; it has app.exe" in error


def test_a_git_lfs_pointer_is_called_one(symbolicate):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"
    Path("trace.etl").write_text(pointer)
    for command in "top", "io":
        assert "git lfs pull" in symbolicate(command, "trace.etl", code=1).err


def samples_in(buffer):
    return buffer.count(pack("BBHH", 0x11, 0xC0, 32, 0x0F2E))


@pytest.mark.parametrize("compression", [0, 3])
def test_a_cut_trace_is_salvaged(symbolicate, compression):
    counts = [samples_in(buffer) for buffer in busy().buffers()]
    buffers = busy().buffers(compression=compression)
    whole = b"".join(buffers[:3])
    for extra in (0, 30, len(buffers[3]) // 2, len(buffers[3]) // 2 + 1):
        result = read(symbolicate, whole + buffers[3][:extra])
        assert (result.status, list(result.warnings)) == ("salvaged", ["truncated"])
        gained = result.samples - sum(counts[:3])
        assert 0 < gained < counts[3] if extra > 30 else gained == 0
    assert "header" in read(symbolicate, whole[:200], code=1).err
    assert "cut short" in read(symbolicate, buffers[0], code=1).err


@pytest.mark.parametrize("compression", [0, 3])
@pytest.mark.parametrize("at, junk", [(0, b"\xff" * 4), (1, b"\x1f"), (0, bytes(200)),
                                      (0x30, b"\xff\xff"), (72, b"\x7f" * 64), (900, b"\1" * 300)])
def test_a_damaged_buffer_costs_that_buffer(symbolicate, compression, at, junk):
    lost = samples_in(busy().buffers()[2])
    buffers = busy().buffers(compression=compression)
    buffers[2] = buffers[2][:at] + junk + buffers[2][at + len(junk) :]
    result = read(symbolicate, b"".join(buffers))
    assert (result.samples, list(result.warnings)) == (200 - lost, ["damaged-buffer"])


def test_raw_files_that_are_unfinished_or_circular(symbolicate):
    result = read(symbolicate, busy().file(is_finished=False) + bytes(8192))
    assert (result.status, result.samples, list(result.warnings)) == ("ok", 200, ["unfinished"])
    buffers = busy().buffers(mode=2)
    assert "buffer-wrapped" in read(symbolicate, b"".join(buffers[:2] + buffers[3:])).warnings


def test_a_trace_without_samples_says_how_to_record(symbolicate):
    assert "-stackwalk" in read(symbolicate, app().file(), code=1).err


def test_memory_does_not_grow_with_skipped_events():
    def peak(copies):
        noise = Trace()
        for _ in range(500):
            noise.provided(1, etl.TCPIP, 1, bytes(40), 41, 11).kernel(1, 0x010A, bytes(40))
        with open("trace.etl", "wb") as file:
            file.write(busy(1).file(size=1 << 17))
            file.writelines([noise.buffers(size=1 << 17)[1]] * copies)
        child = subprocess.Popen([PROGRAM, "check", "trace.etl"], stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        assert child.returncode == 0
        return usage.ru_maxrss * 1024

    assert peak(400) - peak(4) < 8 << 20  # Of 50 MB, with 400,000 events.


@pytest.fixture
def pond():
    """A DLL, and a function that makes a trace with one sample in its `swim`."""
    path = native.dll("built/pond.dll")
    facts = native.tool("llvm-readobj-19", "--file-headers", "--coff-debug-directory",
                        "--coff-exports", path)
    stamp = int(re.search(r"TimeDateStamp: .*\((\w+)\)", facts)[1], 16)
    size = int(re.search(r"SizeOfImage: (\d+)", facts)[1])
    swim = int(re.search(r"Name: swim\s+RVA: (\w+)", facts)[1], 16)
    summary = native.tool("llvm-pdbutil-19", "dump", "--summary", "built/pond.pdb")
    debug_id = re.search(r"GUID: \{(.*)\}", summary)[1].replace("-", "") + "1"

    def trace(place=r"\Device\HarddiskVolume3\Apps\pond.dll", has_pdb=True, stamp=stamp):
        made = app().image_id(1, 41, 0x700000, stamp, size)
        if has_pdb:
            made.pdb(1, 41, 0x700000, debug_id, r"D:\out\pond.pdb")
        made.image(1, 41, 0x700000, place, FIRST_LIST, size)
        return made.sample(2, 11, 0x700000 + swim).file()

    trace.debug_id, trace.code_id = debug_id, f"{stamp:08X}{size:x}"
    return trace


def outermost(result):
    return [stack.split(";")[0] for stack in result.stacks]


def test_a_module_is_known_by_its_pdb_else_by_stamp_and_size(symbolicate, pond):
    assert outermost(read(symbolicate, pond(), "-s", "built/pond.pdb")) == ["swim"]
    result = read(symbolicate, pond(has_pdb=False), "-s", "built")
    assert (outermost(result), result.modules["pond.dll"]["status"]) == (["swim"], "resolved")
    other = read(symbolicate, pond(has_pdb=False, stamp=1), "-s", "built/pond.dll")
    assert other.modules["pond.dll"]["status"] == "mismatch"


@pytest.mark.parametrize("has_pdb", [True, False])
@pytest.mark.parametrize("place, folder", [
    (r"\Device\HarddiskVolume3\Apps", "apps"), (r"\??\C:\Apps", "Apps"), (r"\Apps", "Apps"),
    (r"\SystemRoot\system32\drivers", "Windows/System32/drivers")])
def test_a_module_is_found_in_a_sysroot(symbolicate, pond, place, folder, has_pdb):
    shutil.copytree("built", Path("root", folder))
    trace = as_file(pond(place + r"\POND.dll", has_pdb))
    assert ";swim" in symbolicate(trace, "--sysroot", "root", "-f", "folded", "-o", "-").out


@pytest.mark.parametrize("has_pdb", [True, False])
def test_a_module_is_found_on_a_symbol_server(symbolicate, pond, has_pdb):
    files = {f"pond.pdb/{pond.debug_id}/pond.pdb": Path("built/pond.pdb").read_bytes(),
             f"pond.dll/{pond.code_id}/pond.dll": Path("built/pond.dll").read_bytes()}
    with Mock(files=files) as server:
        result = read(symbolicate, pond(has_pdb=has_pdb), "--symsrv", server.url)
    assert outermost(result) == ["swim"]


def test_two_builds_at_one_place_keep_their_own_ids(symbolicate):
    trace = app()
    for time, digit in [(1, "1"), (5, "2")]:
        trace.image_id(time, 41, 0x700000, time).pdb(time, 41, 0x700000, digit * 33, "a.pdb")
        trace.image(time, 41, 0x700000, "a.dll").sample(time + 1, 11, 0x700010)
    libraries = processed(symbolicate, trace.file())["libs"]
    assert [(it["breakpadId"], it["codeId"].upper()) for it in libraries] == [
        ("1" * 33, "000000012000"), ("2" * 33, "000000052000")]


def write_recording(folder, start=0, boot=etl.BOOT):
    """Not merged: the kernel's file, one of image ids, and a user session that began earlier."""
    def new(earlier=0):
        return Trace(start=start - earlier, boot=boot)

    kernel = new().process(start, 41, "app.exe", FIRST_LIST).thread(start, 41, 11, FIRST_LIST)
    kernel.image(start + 1, 41, 0x400000, r"C:\app.exe", FIRST_LIST)
    kernel.sample(start + 2, 11, MAIN).sample(start + 4, 11, WORK)
    ids = new().image_id(start + 1, 41, 0x400000, 0x60112233)
    user = new(5).logged(start + 3, 41, 11, "Go").logged(start + 5, 41, 11, "Stop")
    Path(folder).mkdir(exist_ok=True)
    for name, trace in [("kernel", kernel), ("ids", ids), ("user", user)]:
        Path(folder, f"{name}.etl").write_bytes(trace.file(end=start + 100))


def profiles_of(symbolicate, *inputs):
    symbolicate(*inputs, *SYMBOLS, "--no-system", "-o", "out/", "--report", "r.json")
    return json.loads(Path("r.json").read_text())["profiles"]


@pytest.mark.parametrize("inputs", [["job"], ["job.zip"], ["job/kernel.etl"], ["job/user.etl"],
                                    ["job/user.etl", "job/kernel.etl"],
                                    ["a/user.etl", "b/kernel.etl", "c/ids.etl"]], ids=" ".join)
def test_the_files_of_one_recording_are_joined(symbolicate, inputs):
    write_recording("job")
    shutil.make_archive("job", "zip", "job")
    for folder, name in zip("abc", ["user", "kernel", "ids"]):
        Path(folder).mkdir()
        shutil.copy(f"job/{name}.etl", folder)
    [profile] = profiles_of(symbolicate, *inputs)
    assert [(it["code"], it["note"]) for it in profile["warnings"]] == [("joined", True)]
    flags = ["--between", "Go", "Stop", "-f", "folded", "-o", "-"]
    assert symbolicate(*inputs, *SYMBOLS, *flags).out.endswith("Thread 11;work 1\n")


def test_independent_traces_stay_separate(symbolicate):
    write_recording("all")
    write_recording("later", start=500)
    write_recording("other", boot=etl.BOOT + 3600 * 10**7)
    for folder in ("later", "other"):
        for file in Path(folder).iterdir():
            file.rename(f"all/{folder}-{file.name}")
    Path("all/merged.etl").write_bytes(busy(3).logged(3, 41, 11, "Go").file(end=100))
    notes = {it["member"]: [w["message"].split(": ")[1] for w in it["warnings"]]
             for it in profiles_of(symbolicate, "all")}
    assert notes == {"kernel.etl": ["ids.etl, user.etl"], "merged.etl": [],
                     "later-kernel.etl": ["later-ids.etl, later-user.etl"],
                     "other-kernel.etl": ["other-ids.etl, other-user.etl"]}


def test_a_trace_that_was_not_merged_says_so(symbolicate):
    write_recording("run")
    result = read(symbolicate, Path("run/kernel.etl").read_bytes())
    assert "xperf -merge" in result.warnings["unmerged"]
    assert result.stacks == {"app.exe+0x1010": 1, "app.exe+0x1050": 1}
