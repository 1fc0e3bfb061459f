"""perf.data files: real ones of testdata/perf, and ones made record by record."""

import gzip
import json
import random
import shutil
import zipfile
from collections import Counter
from pathlib import Path

import pytest

from support import perf_data
from support.native import elf, tool
from support.paths import TESTDATA
from support.perf_data import Recording, jit_load, jit_move, jitdump, record, string, words
from support.reports import SYMBOLS, frames_of, processed, read

KITE = TESTDATA / "perf"
BASE = 0x5500_0000_0000
# In testdata/reports/symbols/server.sym.
SERVER_ID = "00112233445566778899aabbccddeeff00112233"
JIT = 0x7F00_0000_0000
TEXT = 0xFFFFFFFF81000000


def app(**options):
    return Recording(**options).name("app").map("/bin/app", BASE)


def weights(symbolicate, recording, metric):
    Path("perf.data").write_bytes(recording.file())
    top = json.loads(symbolicate("top", "perf.data", "--json", "--metric", metric).out)
    return {row["name"]: row["self"] for row in top["functions"] if row["self"]}


def as_perf_prints(name):
    lines = (KITE / f"{name}.folded").read_text().splitlines()
    return {stack: int(count) for stack, count in map(str.split, lines)}


@pytest.mark.parametrize("name", ["fp", "dwarf", "zstd"])
def test_stacks_are_those_of_perf_script(symbolicate, name):
    result = read(symbolicate, KITE / f"{name}.data", "-s", KITE, "--require-verified")
    assert result.warnings == {} and any(stack.endswith(";reel") for stack in result.stacks)
    physical = Counter()
    for stack, count in result.stacks.items():
        physical[stack.removesuffix(";reel")] += count
    assert physical == as_perf_prints(name)


def test_in_a_zip_gzipped_or_piped(symbolicate):
    expected = read(symbolicate, KITE / "dwarf.data", "-s", KITE).lines
    data = (KITE / "dwarf.data").read_bytes()
    with zipfile.ZipFile("job.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("run/perf.data.gz", gzip.compress(data))
    assert read(symbolicate, Path("job.zip"), "-s", KITE).lines == expected
    piped = symbolicate("-", "-s", KITE, "-f", "folded", "-o", "-", "--no-system", stdin=data).out
    assert {line.rsplit(" ", 1)[0] for line in piped.splitlines()} == set(expected)


def test_stack_copies_without_their_binary_say_so(symbolicate):
    shutil.copy(KITE / "dwarf.data", ".")
    result = read(symbolicate, Path("dwarf.data"))
    count = sum(as_perf_prints("dwarf").values())
    assert f"{count} of {count} stacks" in result.warnings["incomplete-stacks"]
    assert "binary of kite" in result.err
    assert {stack.count(";") for stack in result.stacks} == {1}
    assert all(stack.startswith("[") for stack in result.stacks)


def test_another_build_is_refused(symbolicate):
    shutil.copy(KITE / "fp.data", ".")
    shutil.copy(KITE / "kite.debug", "kite-fp")
    module = read(symbolicate, Path("fp.data"), "-s", "kite-fp").modules["kite-fp"]
    assert (module["status"], module["resolved"]) == ("mismatch", 0)


@pytest.mark.parametrize("form", [Recording.file, Recording.pipe])
def test_callers_are_nudged_but_not_the_first_frame_below_the_kernel(symbolicate, form):
    recording = app().map("[kernel.kallsyms]_text", TEXT, offset=TEXT, pid=-1)
    recording.sample(1, BASE + 0x10, BASE + 0x20, kernel=[TEXT + 4, TEXT + 8])
    kernel = "[kernel.kallsyms]+0xffffffff81000007;[kernel.kallsyms]+0xffffffff81000004"
    assert read(symbolicate, form(recording)).lines == {f"app;app;app+0x1f;app+0x10;{kernel}": 1}


def test_records_take_effect_in_time_order_whatever_the_order_of_the_file(symbolicate):
    recording = Recording().name("app")
    for n in range(1, 40):
        recording.map(f"/lib/lib{n}.so", BASE, time=n).sample(n, BASE).sample(n + 0.5, BASE)
    random.Random(1).shuffle(recording.records)
    assert read(symbolicate, recording.file()).stacks == {f"lib{n}.so+0x0": 2 for n in range(1, 40)}


def test_fork_exec_and_processes_of_one_name(symbolicate):
    recording = app().fork(8, 7, 1).fork(7, 7, 1, tid=70).map("/bin/new", BASE + 8, 8, time=2)
    for address in (BASE + 4, BASE + 8, BASE + 0x10):
        recording.sample(3, address, tid=70)
    recording.sample(3, BASE + 8, pid=8).name("sh", 4, 8, is_exec=True).sample(5, BASE, pid=8)
    assert set(read(symbolicate, recording.file()).lines) == {
        "app (7);app;app+0x4",
        "app (7);app;new+0x0",
        "app (7);app;app+0x10",
        "app (8);app;app+0x8",
        f"sh;sh;{BASE:#x}",
    }


def test_each_event_is_a_metric(symbolicate):
    recording = app(events=["cache-misses:u", "cpu_core/cycles/P", "cpu_atom/cycles/P"])
    recording.sample(1, BASE, period=9).sample(2, BASE, period=90)
    recording.sample(3, BASE + 1, event=1, period=5).sample(4, BASE + 1, event=2, period=7)
    assert weights(symbolicate, recording, "samples") == {"app+0x1": 2}
    assert weights(symbolicate, recording, "cycles") == {"app+0x1": 12}
    assert weights(symbolicate, recording, "cache-misses") == {"app+0x0": 99}
    assert weights(symbolicate, recording, "cache-misses:u") == {"app+0x0": 99}


def test_counters_that_a_leader_reads(symbolicate):
    recording = app(events=["cycles", "instructions"], group=True)
    recording.sample(1, BASE, counts=[10, 300]).sample(2, BASE + 1, counts=[20, 350])
    assert weights(symbolicate, recording, "instructions") == {"app+0x0": 300, "app+0x1": 50}


def test_context_switches_give_cpu_and_off_cpu_time(symbolicate):
    recording = app(events=["cpu-clock", "sched:sched_switch"]).switch(0.25, out=False)
    recording.sample(1, BASE).sample(1.5, BASE + 9, event=1, period=1).switch(1.51, out=True)
    recording.switch(11.5, out=False).sample(11.75, BASE + 1)
    recording.switch(12, out=True).switch(15, out=False)
    assert weights(symbolicate, recording, "samples") == {"app+0x0": 1, "app+0x1": 1}
    assert weights(symbolicate, recording, "cpu") == {"app+0x0": 0.75, "app+0x1": 0.75}
    assert weights(symbolicate, recording, "off-cpu") == {"app+0x9": 10, "[off CPU]": 3}


def test_lost_samples_fail_the_check(symbolicate):
    recording = app().sample(1, BASE).add(2, words(1, 40), 2, 7).add(13, words(40), 3, 7)
    recording.records.append(record(4321, bytes(16)))
    result = read(symbolicate, recording.file())
    assert "lost 40 events" in result.warnings["lost-events"] and result.status == "ok"
    symbolicate("check", "input.dat", code=3)


def test_salvaged_wherever_it_is_cut(symbolicate):
    recording = app()
    for n in range(10):
        recording.sample(n, BASE)
    whole, size = recording.file(), len(recording.records[-1])
    end = whole.index(recording.records[-1]) + size
    killed = whole[:48] + bytes(8) + whole[56:end]
    damaged = whole[: end - size] + bytes(8) + whole[end - size + 8 :]
    cases = [(whole[:-1], 10), (whole[:end], 10), (whole[: end - 1], 9), (killed, 10), (damaged, 9)]
    for content, count in [*cases, (recording.pipe()[:-1], 9)]:
        result = read(symbolicate, content)
        assert (result.status, result.samples) == ("salvaged", count)
    assert read(symbolicate, recording.pipe() + b"[ perf record: Woken up ]\n").status == "ok"


def test_damage_costs_only_its_own_recording(symbolicate):
    Path("in").mkdir()
    Path("in/bad.data").write_bytes(app().file()[:90])
    Path("in/big-endian.data").write_bytes(b"2ELIFREP" + bytes(96))
    Path("in/good.data").write_bytes(app().sample(1, BASE).file())
    result = symbolicate("in", "-o", "out/", "--no-system", code=1)
    assert "header is cut short" in result.err and "big-endian machine" in result.err
    assert len(list(Path("out").glob("good*"))) == 1


def test_build_ids_of_the_header_and_of_mappings(symbolicate):
    listed = Recording().map("/bin/server", BASE, offset=0x1000).sample(1, BASE + 0x84)
    entry = bytes(4) + bytes.fromhex(SERVER_ID) + bytes(4) + perf_data.padded("/bin/server")
    assert read(symbolicate, listed.file(), *SYMBOLS).modules["server"]["status"] == "unverified"
    listed.features[2] = record(0, entry, perf_data.USER)
    mapped = Recording().map("/bin/server", BASE, offset=0x1000, build_id=SERVER_ID)
    for recording in (listed, mapped.sample(1, BASE + 0x84)):
        result = read(symbolicate, recording.file(), *SYMBOLS)
        assert (result.modules["server"]["status"], result.stacks) == ("resolved", {"leaf": 1})


def in_kernel(build_id=""):
    recording = app().map("[kernel.kallsyms]_text", TEXT, 0x3000, TEXT, pid=-1, build_id=build_id)
    recording.features[5] = string("6.1")
    return recording.map("/lib/modules/ext4.ko.xz", TEXT + 0x100000, pid=-1)


def kallsyms(shift=0, end=0x3000):
    lines = [(0, "T _text"), (0x10, "t __read"), (0x10, "T read"), (0x20, "D table")]
    lines += [(end, "T _etext"), (0x100000, "t ext4_read\t[ext4]")]
    return "".join(f"{TEXT + shift + offset:x} {rest}\n" for offset, rest in reversed(lines))


def test_kallsyms(symbolicate):
    recording = in_kernel().sample(1, kernel=[TEXT + 0x100004, TEXT + 0x20, TEXT + 0x28]).file()
    data, module = "[kernel.kallsyms]+0xffffffff81000027", "ext4.ko.xz+0xffffffff81100004"
    Path("boot").mkdir()
    for text, stack in [(kallsyms(), "read;ext4_read"), (kallsyms(0x200000), f"read;{module}")]:
        Path("boot/kallsyms").write_text(text)
        assert read(symbolicate, recording, "-s", "boot/kallsyms").stacks == {f"{data};{stack}": 1}
    for text, why in [(kallsyms(end=0x4000), "another kernel"), ("0 T _text\n", "no addresses")]:
        Path("kallsyms").write_text(text)
        result = read(symbolicate, recording)
        assert why in result.warnings["unusable-kallsyms"] and "read" not in result.out


def test_vmlinux(symbolicate):
    """As in Linux, `_text` is only the linker's name for the address of the first function."""
    Path("k.c").write_text("void startup(void) {}\nint schedule(int x) { return x * 3; }\n")
    text = ".text 0xffffffff80000000 : { _text = .; *(.text) }"
    Path("k.ld").write_text(f"SECTIONS {{ {text} .notes : {{ *(.note.*) }} }}")
    linking = ["-mcmodel=kernel", "-fno-pic", "-Wl,-estartup", "-T", Path("k.ld").absolute()]
    elf("boot/vmlinux-6.1", *linking, source=Path("k.c").absolute(), link="-static")
    build_id = tool("llvm-readelf-19", "-n", "boot/vmlinux-6.1").split()[-1]
    recording = in_kernel(build_id).sample(1, kernel=[TEXT + 0x10]).file()
    for source in ("boot/vmlinux-6.1", "boot"):
        assert read(symbolicate, recording, "-s", source).stacks == {"schedule": 1}


TRAMPOLINE = """
.macro function name, code
  .p2align 4; .globl \\name; .type \\name, @function
  \\name: \\code
  .size \\name, . - \\name
.endm
function before, ".fill 16, 1, 0x90"
function __restore_rt, "movq $15, %rax; syscall"
function _start, ".fill 11, 1, 0x90; call before"
function after, ret
"""


@pytest.mark.parametrize("name, link", [("libc.so.6", "-shared"), ("app", "-static")])
def test_no_call_precedes_a_signals_trampoline(symbolicate, name, link):
    """The next frame is a true caller's, whose call ends `_start`."""
    Path("t.s").write_text(TRAMPOLINE)
    elf(name, "-g0", "-Wl,-Bsymbolic", source=Path("t.s").absolute(), link=link)
    listing = tool("objdump", "-dF", name).split("<before> (File Offset: ")[1]
    start = int(listing.partition(")")[0], 16)
    chain = [start + 1, start + 16, start + 48]
    recording = Recording().map(f"/lib/{name}", BASE, 0x2000)
    recording.sample(1, *(BASE + offset for offset in chain))
    text = "app 7/7 1.0: 1 cycles:\n"
    for offset, symbol in zip(chain, ("before", "__restore_rt", "after")):
        text += f"\t{offset:x} {symbol} (/lib/{name})\n"
    for source in (recording.file(), text):
        assert read(symbolicate, source, "-s", name).stacks == {"_start;__restore_rt;before": 1}


def test_perf_map(symbolicate):
    recording = app().map("//anon", JIT).sample(1, JIT + 4, JIT + 0x50, JIT + 0x101)
    names = f"{JIT:x} 10 JS:*get size /My App/a.js:3:9\r\n{JIT + 0x40:#x} 0x10 Builtin:Call\r\n"
    Path("perf-7.map").write_text(names)
    result = read(symbolicate, recording.file())
    assert result.stacks == {f"perf-7.map+{JIT + 0x100:#x};Builtin:Call;get size": 1}
    assert result.warnings == {}
    Path("perf-7.map").write_text(names + f"{JIT:x} 8 later\n")
    result = read(symbolicate, recording.file())
    assert result.leaves == {"later": 1} and "reused-jit-addresses" in result.warnings


def test_unreadable_side_file_costs_only_its_names(symbolicate):
    Path("perf-7.map.gz").write_bytes(gzip.compress(b"")[:10] + b"\xff" * 40)
    result = read(symbolicate, app().map("//anon", JIT).sample(1, JIT).file())
    assert "perf-7.map.gz" in result.warnings["unreadable-side-file"] and result.samples == 1


def with_jitdump(**options):
    lines = [(0, "a.js", 4), (8, "a.js", 6), (0x20, "inlined.js", 70)]
    Path("jit-7.dump").write_bytes(
        jitdump(
            jit_load(1, "Ion: first (a.js:3:9)", JIT, 1, lines),
            jit_move(3, JIT, JIT + 0x100, 1),
            jit_load(5, "Baseline: second (a.js:9:1)", JIT, 2),
            jit_load(9, "cut", JIT, 3)[:-5],
        )
    )
    recording = app(**options).map("/elsewhere/jit-7.dump", BASE * 2).map("//anon", JIT, time=1.5)
    samples = [(2, JIT + 8), (4, JIT), (4.5, JIT + 0x104), (6, JIT), (10, JIT + 0x120)]
    for time, address in samples:
        recording.sample(time, address)
    return recording.file()


def test_jitdump_with_lines_moves_and_addresses_used_again(symbolicate):
    (thread,) = processed(symbolicate, with_jitdump())["threads"]
    stacks = thread["samples"]["stack"]
    lines = [thread["frameTable"]["line"][thread["stackTable"]["frame"][it]] for it in stacks]
    names = [frames_of(thread, stack)[0] for stack in stacks]
    assert names == ["first", f"{JIT:#x}", "first", "second", "first"]
    assert lines == [6, None, 4, None, None]


def test_jitdump_on_another_clock(symbolicate):
    result = read(symbolicate, with_jitdump(monotonic=False))
    assert result.stacks == {"second": 3, "first": 2}
    assert "-k mono" in result.warnings["other-clock"]


def test_another_machines_side_files_are_not_taken_from_this_one(symbolicate):
    Path("own").mkdir()
    Path("own/jit-7.dump").write_bytes(jitdump(jit_load(1, "f", JIT, 1)))
    recording = app().map(str(Path("own/jit-7.dump").absolute()), BASE * 2).sample(2, JIT)
    host = Path("/proc/sys/kernel/hostname").read_text().strip()
    for name, frame in [(host, "f"), (host + "-other", f"{JIT:#x}")]:
        recording.features[3] = string(name)
        Path("in").mkdir(exist_ok=True)
        Path("in/perf.data").write_bytes(recording.file())
        assert symbolicate("in/perf.data", "-f", "folded", "-o", "-").out == f"app;app;{frame} 1\n"


@pytest.mark.parametrize("is_announced", [True, False])
def test_marker_files_cut_and_split(symbolicate, is_announced):
    recording = app().map("/tmp/marker-7.txt", BASE * 2) if is_announced else app()
    for time in range(1, 11):
        recording.sample(time, BASE + time)
    measures = [(7.5, 8.5, "second suite"), (2.5, 3.5, "step"), (1.5, 4.5, "first suite")]
    lines = [f"{int(start * 1e6)} {int(end * 1e6)} {name}\n" for start, end, name in measures]
    Path("marker-7.txt").write_text("garbage\n" + "".join(lines))

    def kept(*flags):
        return {int(it[4:], 16) for it in read(symbolicate, recording.file(), *flags).stacks}

    assert kept("--between", "step", "step") == {3}
    assert kept("--measured-only") == {2, 3, 4, 8}
    symbolicate("input.dat", "--split", "pages", "-f", "folded", "-o", "out/", "--no-system")
    parts = {it.stem: it.read_text().count("\n") for it in Path("out").glob("**/*.folded")}
    assert parts == {"01-first-suite": 6, "02-second-suite": 3}
    recording.monotonic = False
    assert len(kept("--measured-only")) == 10


def test_library_mapped_from_an_apk(symbolicate):
    library = elf("libpond.so", target="aarch64-linux-android24")
    line = next(it for it in tool("llvm-nm-19", library).splitlines() if it.endswith(" swim"))
    segment = next(it for it in tool("llvm-readelf-19", "-lW", library).split("\n") if "R E" in it)
    offset = int(line.split()[0], 16) + int(segment.split()[1], 16) - int(segment.split()[2], 16)
    member = zipfile.ZipInfo("lib/arm64-v8a/libpond.so")
    member.extra = bytes(0x4000 - 30 - len(member.filename))
    with zipfile.ZipFile("base.apk", "w") as apk:
        apk.writestr(member, library.read_bytes())
        apk.writestr("AndroidManifest.xml", "")
    library.unlink()
    recording = Recording().map("/data/app/x/base.apk", BASE, 0x4000, 0x4000)
    text = f"app 7/7 1.0: 1 cycles:\n\t{0x4000 + offset:x} [unknown] (/data/app/x/base.apk)\n"
    for source in (recording.sample(1, BASE + offset).file(), text):
        (stack,) = read(symbolicate, source, "--apk", "base.apk").stacks
        assert stack.split(";")[0] == "swim"


def test_simpleperfs_own_symbols_and_java_frames(symbolicate):
    recording = perf_data.android_app().sample(1, 0x4000, 0x3000, 0x2000, 0x3000, 0x1000)
    recording.sample(2, 0x3010, 0x3000, 0x1000).sample(3, 0x4010, 0x3000, 0x4000)
    assert read(symbolicate, recording.file()).stacks == {
        "Main.run;draw(int)": 1,
        "Main.run;Alloc": 1,
        "draw(int);Invoke;libgame.so+0x2010": 1,
    }
    module = read(symbolicate, recording.file()).modules["libgame.so"]
    assert (module["status"], module["resolved"], module["addresses"]) == ("resolved", 1, 2)
    Path("game.sym").write_text(f"MODULE Linux arm64 {'A' * 32}0 libgame.so\nFUNC 2010 4 0 jump\n")
    assert read(symbolicate, recording.file(), "-s", "game.sym").leaves["jump"] == 1
