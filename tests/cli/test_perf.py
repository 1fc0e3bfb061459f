"""`perf script`, whose addresses are file offsets or absolute, with or without mappings."""

import json
from pathlib import Path

import pytest

from support.native import tool
from support.reports import SYMBOLS, fixture, frames_of, processed, read

SOURCE = "int first(int x) { return x + 1; }\nint second(int x) { return x * 3; }\n"
LOADED_AT = 0x7F0000000000


def sample(*frames, task="app 7/7", event="1 cycles:"):
    return f"{task} 1.0: {event}\n" + "".join(f"\t{frame}\n" for frame in frames) + "\n"


def mapping(start, offset, path, pid=7):
    place = f"[{start:#x}(0x1000) @ {offset:#x} fe:00 1 2]"
    return f"app {pid}/{pid} 1.0: PERF_RECORD_MMAP2 {pid}/{pid}: {place}: r-xp {path}\n"


@pytest.fixture
def library(symbolicate):
    """Makes libt.so, whose code lies at other addresses than offsets, and its .sym.
    Gives the address and the file offset of `second`."""
    Path("t.c").write_text(SOURCE)
    tool("clang-19", "-g", "-shared", "-fPIC", "-nostdlib", "-fuse-ld=lld", "t.c", "-o", "libt.so")
    symbolicate("dump-syms", "libt.so", "-o", "libt.so.sym")
    line = next(x for x in tool("objdump", "-dF", "libt.so").split("\n") if "<second>" in x)
    address, offset = int(line.split()[0], 16), int(line.split()[-1].rstrip("):"), 16)
    assert address != offset
    return address, offset


def codes(result):
    return [warning["code"] for warning in result.modules["libt.so"]["warnings"]]


@pytest.mark.parametrize("symbols", ["libt.so", "libt.so.sym"])
def test_addresses_become_relative(symbolicate, library, symbols):
    address, offset = library
    absolute = LOADED_AT + address
    mapped = mapping(absolute & ~0xFFF, offset & ~0xFFF, "/lib/libt.so")
    texts = [
        sample(f"{offset + 1:x} second+0x1 (/lib/libt.so)"),
        sample(f"{absolute + 1:x} second+0x1 (/lib/libt.so)"),
        mapped + f"   app 7 1.0: 1 cycles: {absolute + 1:x} second+0x1 (/lib/libt.so)\n",
    ]
    if symbols == "libt.so":
        texts += [sample(f"{offset + 1:x} (/lib/libt.so)"), mapped + sample(f"{absolute + 1:x}")]
    for text in texts:
        profile = processed(symbolicate, text, "-s", symbols)
        thread = profile["threads"][0]
        assert frames_of(thread, thread["samples"]["stack"][0]) == ["second"], text
        assert thread["frameTable"]["address"] == [address + 1], text
        assert thread["frameTable"]["line"] == [2], text
        assert "addressSpace" not in profile["libs"][0]


def test_file_offsets_survive_a_run_without_symbols(symbolicate, library):
    Path("perf.txt").write_text(sample(f"{library[1]:x} (/lib/libt.so)"))
    symbolicate("perf.txt", "-o", "bare.json", "--no-system")
    assert read(symbolicate, Path("bare.json"), "-s", "libt.so").stacks == {"second": 1}


def test_warns_where_addresses_cannot_be_placed(symbolicate, library):
    address, offset = library
    result = read(symbolicate, sample(f"{offset:x} (/lib/libt.so)"), "-s", "libt.so.sym")
    assert codes(result) == ["unknown-layout"]
    result = read(symbolicate, sample(f"{LOADED_AT + address:x} (/lib/libt.so)"), "-s", "libt.so")
    assert (codes(result), result.modules["libt.so"]["resolved"]) == (["no-mappings"], 0)
    result = read(symbolicate, sample(f"{offset:x} first+0x0 (/lib/libt.so)"), "-s", "libt.so")
    assert (codes(result), result.stacks) == (["other-build"], {"first": 1})


def test_fork_inherits_mappings_and_exec_clears_them(symbolicate):
    text = mapping(0x5000_0000_1000, 0x1000, "/bin/server")
    text += "app 7/7 1.0: PERF_RECORD_FORK(8:8):(7:7)\n" + sample("500000001084", task="app 8")
    text += mapping(0x5000_0000_1000, 0x1040, "/bin/server") + sample("500000001004")
    text += "sh 8/8 1.0: PERF_RECORD_COMM exec: sh:8/8\n" + sample("500000001084", task="sh 8")
    lines = read(symbolicate, text, *SYMBOLS).lines
    assert lines == {"app;app;leaf": 1, "app;app;work": 1, "sh;sh;0x500000001084": 1}


def test_names_and_paths_with_spaces(symbolicate):
    text = sample("1004 f(int)+0x4 (/opt/My App (x64)/t)", task="Web Content 7/7")
    assert read(symbolicate, text).lines == {"Web Content;Web Content;f(int)": 1}
    assert processed(symbolicate, text)["libs"][0]["path"] == "/opt/My App (x64)/t"


def test_kernel_inlined_and_mangled_frames(symbolicate):
    frames = ["ffffffff81000004 fault+0x4 ([kernel.kallsyms])", "1080 _Z2inv+0x0 (inlined)"]
    text = sample(*frames, "1080 leaf+0x0 (/bin/server)", "1080 work+0x40 (/bin/server)")
    assert read(symbolicate, text).stacks == {"work;leaf;in();fault": 1}
    assert read(symbolicate, text, *SYMBOLS).stacks == {"work;leaf;fault": 1}


def test_end_of_a_stack_that_dwarf_could_not_unwind(symbolicate):
    result = read(symbolicate, sample("1 f ([vdso])", "ffffffffffffffff ([unknown])"))
    assert (result.stacks, result.warnings) == ({"???;f": 1}, {})


def test_events_are_never_added_together(symbolicate):
    fault = sample("1 faulted ([vdso])", event="20 page-faults/period=20/:")
    text = fault * 9 + fixture("perf.txt")
    result = read(symbolicate, text)
    assert result.samples == 8 and "cpu-clock" in result.warnings["several-events"]
    thread = processed(symbolicate, text)["threads"][0]
    causes = [frames_of(thread, data["cause"]["stack"]) for data in thread["markers"]["data"]]
    assert causes == [["faulted"]] * 9


def test_build_ids_from_a_list(symbolicate):
    listed = "00112233445566778899aabbccddeeff00112233 /bin/server\n"
    text = sample("1084 (/bin/server)")
    for given, status in [("", "unverified"), (listed, "resolved"), ("f" + listed[1:], "mismatch")]:
        assert read(symbolicate, given + text, *SYMBOLS).modules["server"]["status"] == status


def top(symbolicate, text, *flags):
    Path("perf.txt").write_text(text)
    result = json.loads(symbolicate("top", "perf.txt", "--json", "--no-system", *flags).out)
    return result["unit"], {row["name"]: row["self"] for row in result["functions"]}


def test_periods_weigh_events_that_are_no_time(symbolicate):
    text = sample("1004 cold (/a)", event="10 cache-misses:u:") * 9
    text += sample("1104 hot (/a)", event="1000 cache-misses:u:")
    assert top(symbolicate, text) == ("cache-misses", {"hot": 1000, "cold": 90})
    assert "threadCPUDelta" not in processed(symbolicate, text)["threads"][0]["samples"]


@pytest.mark.parametrize(
    "first, second",
    [
        ("cpu_atom/cycles/P", "cpu_core/cycles/P"),
        ("cpu_atom/cycles:Pu/", "cpu_core/cycles:Pu/"),
        ("armv8_cortex_a53/cycles/", "armv8_cortex_a72/cycles,period=9/u"),
        ("cycles:u", "cycles:k"),
    ],
)
def test_one_event_over_its_cores_and_modifiers(symbolicate, first, second):
    text = sample("1004 f (/a)", event=f"5 {first}:")
    text += sample("1104 g (/a)", event=f"7 {second}:") * 2
    result = read(symbolicate, text)
    assert (result.stacks, result.warnings) == ({"f": 1, "g": 2}, {})


def test_spellings_that_count_the_same_cycles_stay_apart(symbolicate):
    text = sample("1004 f (/a)", event="5 cycles:u:") * 2 + sample("1004 f (/a)", event="5 cycles:")
    assert read(symbolicate, text).stacks == {"f": 2}


def test_unnamed_kernel_frames_count_against_coverage(symbolicate):
    text = sample("ffffffff81000010 [unknown] ([kernel.kallsyms])", "1020 main+0x20 (/a)")
    result = read(symbolicate, text, "--min-coverage", "51", code=3)
    assert result.stacks == {"main;[kernel.kallsyms]+0xffffffff81000010": 1}


def test_off_cpu_samples_have_made_up_times(symbolicate):
    text = sample("1204 busy (/a)") + "app 7/7 18446744069.414584: 500000 offcpu-time: \n"
    text += "\t1404 asleep (/a)\n\n"
    assert read(symbolicate, text).stacks == {"busy": 1}
    assert processed(symbolicate, text)["threads"][0]["samples"]["time"] == [0, 0]


@pytest.mark.parametrize("blank", ["\n", ""])
def test_frames_never_join_the_sample_before(symbolicate, blank):
    text = sample("1204 busy (/a)") * 3 + "app 7/7 1.0: 1 cycles:\n\t1204 busy (/a)\n" + blank
    result = read(symbolicate, text + "app 7/7 1.x: 1 cycles:\n\t1404 other (/a)\n")
    assert result.stacks == {"busy": 4} and "damaged-line" in result.warnings


def test_offset_after_the_dso(symbolicate, library):
    text = sample(f"{LOADED_AT + library[0]:x} [unknown] (/lib/libt.so+{library[1]:#x})")
    assert read(symbolicate, text, "-s", "libt.so").stacks == {"second": 1}


def test_frame_that_is_only_inlined_lies_in_the_one_file_mapped_there(symbolicate):
    text = mapping(LOADED_AT, 0x1000, "/x/libt.so") + mapping(LOADED_AT * 2, 0x5000, "/x/app")
    text += sample("1004 work+0x4 (inlined)", "5004 main+0x4 (/x/app)")
    assert set(read(symbolicate, text).modules) == {"libt.so", "app"}
    text = mapping(LOADED_AT * 3, 0x1000, "/x/libu.so") + text
    assert set(read(symbolicate, text).modules) == {"app"}


# As perf 6.1 prints one sample with -F: what precedes its frames, and what follows them.
REGISTERS = " ABI:2    SP:0x7ffc455b9888    IP:0x7fc90e98bf43 "
FIELDS = {
    "misc": ("app 7 [001] U      1.000000:    5000000 cpu-clock: ", ""),
    "tod": ("app 7 [001] 2026-03-04 10:12:47.261993  1.000000:    5000000 cpu-clock: ", ""),
    "addr": ("app 7  1.000000:          1 page-faults:     5598e6f0e000 [unknown] (//anon)", ""),
    "data_src": ("app 7  1.000000: cpu-clock:       1e05080021 |OP N/A|LVL N/A|BLK  N/A", ""),
    "weight": ("app 7  1.000000: cpu-clock:                0", ""),
    "trace": ("app 7 [001]  1.000000: sched:sched_switch: prev_comm=app ==> next_pid=0", ""),
    "regs": ("app 7  1.000000: cpu-clock: ", REGISTERS),
    "srcline": ("app 7  1.000000: cpu-clock: ", f"\n  a.c:7{REGISTERS} insn: 73 40"),
    "insn": ("app 7  1.000000: cpu-clock: ", " ilen: 2 insn: 73 40"),
    "brstack": ("app 7  1.000000: cycles: ", " 0x4005a8(/a)/0x4005d0(/a)/P/-/-/8/ "),
    "phys_addr": ("app 7  1.000000: cpu-clock: ", "       1a2b3c000 4K 2M"),
    "page sizes": ("app 7  1.000000: cpu-clock: ", " N/A 4K"),
    "srccode": ("app 7  1.000000: cpu-clock: ", "\n|3149     \tif (n < 1.5: 2)"),
    "no comm": ("    7  1.000000:    5000000 cpu-clock: ", ""),
    "no tid": ("app [001]  1.000000:    5000000 cpu-clock: ", ""),
    "no event": ("app     7  1.000000:    5000000 ", ""),
    "no time": ("Pool: app 2     7 [001]    5000000 cpu-clock: ", ""),
    "time alone": (" 1.000000: ", ""),
    "event alone": ("cpu-clock: ", ""),
    "comm alone": ("app ", ""),
    "frames alone": ("", ""),
}


@pytest.mark.parametrize("has_chain", [True, False])
@pytest.mark.parametrize("name", FIELDS)
def test_every_field(symbolicate, name, has_chain):
    before, after = FIELDS[name]
    leaf, caller = f"{LOADED_AT + 0x1004:16x} f(int)+0x4 (/a)", f"{LOADED_AT + 9:16x} main+0x9 (/a)"
    after = after.removeprefix("\n") if has_chain else after
    frames = f"\n\t{leaf}\n\t{caller}\n" if has_chain else f" {leaf}"
    result = read(symbolicate, f"{before}{frames}{after}\n" * 3)
    assert result.stacks == {"main;f(int)" if has_chain else "f(int)": 3}
    assert (result.warnings, list(result.modules)) == ({}, ["a"])


def test_without_times_a_period_is_no_tid(symbolicate):
    text = "Worker 2     7     250000 cpu-clock: \n\t1004 f (/a)\n\n"
    text += "Worker 2     8 cpu-clock: \n\t1004 f (/a)\n\n"
    threads = processed(symbolicate, text)["threads"]
    assert [(it["name"], it["tid"]) for it in threads] == [("Worker 2", 7), ("Worker 2", 8)]
