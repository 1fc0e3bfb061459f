"""`perf script`, whose addresses are file offsets or absolute, with or without mappings."""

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
    assert codes(result) == ["assumed-layout"]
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
