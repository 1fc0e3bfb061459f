"""File offsets, as perf records them, with symbols that no longer tell the binary's layout."""

import json
from pathlib import Path

import pytest

from support import native, raw
from support.modules import build_pdb, resolve, sym

# Several pages of code, so that a wrong shift lands in another function.
SOURCE = """void padding(void) { __asm__(".fill 14000, 1, 0x90"); }
int target(int n) { return n * 7; }
void more_padding(void) { __asm__(".fill 9000, 1, 0x90"); }
"""
LINKERS = {
    "ld": lambda path, source: native.gcc_elf(path, "-Wl,--build-id", source=source),
    "lld": lambda path, source: native.elf(path, source=source),
    "lld-16k": lambda path, source: native.elf(path, "-Wl,-z,max-page-size=16384", source=source),
}


@pytest.fixture(params=LINKERS)
def recording(request):
    """Builds bin/libt.so and its debug file. Returns perf's lines for its mapping and a sample."""
    Path("bin").mkdir()
    LINKERS[request.param]("bin/libt.so", raw.write("t.c", SOURCE).absolute())
    address = native.symbols("bin/libt.so")["target"][0]
    headers = native.tool("llvm-readelf-19", "-lW", "bin/libt.so").splitlines()
    [code] = [line.split() for line in headers if "LOAD" in line and "R E" in line]
    offset, start, size = (int(code[column], 16) for column in (1, 2, 4))
    native.tool("llvm-objcopy-19", "--only-keep-debug", "bin/libt.so", "libt.so.debug")
    mapped = (start % 4096 + size + 4095) // 4096 * 4096
    mapping = (
        f"app 3/3 1.0: PERF_RECORD_MMAP2 3/3: [0x7f0000000000({mapped:#x}) @ "
        f"{offset // 4096 * 4096:#x} <{native.build_id('bin/libt.so')}>]: r-xp /gone/libt.so\n"
    )
    frame = f"\t{address - start + offset:x} [unknown] (/gone/libt.so)\n"
    return mapping, f"app 3/3 1.1: 1 cpu-clock:\n{frame}\n", request.param


def leaf_and_module(symbolicate, text, *sources):
    Path("perf.txt").write_text(text)
    flags = [flag for source in sources for flag in ("-s", source)]
    output = ["-f", "folded", "-o", "-", "--report", "r.json", "--no-system"]
    folded = symbolicate("perf.txt", *flags, *output).out
    [module] = json.loads(Path("r.json").read_text())["modules"]
    return folded.rsplit(" ", 1)[0].split(";")[-1], module


@pytest.mark.parametrize("symbols", ["libt.so.debug", "libt.so.sym"])
def test_the_mapping_or_else_the_binary_gives_the_layout(symbolicate, recording, symbols):
    mapping, sample, linker = recording
    symbolicate("dump-syms", "bin/libt.so", "-o", "libt.so.sym")
    native.tool("llvm-objcopy-19", "--strip-all", "bin/libt.so")
    for text, sources in [(mapping + sample, [symbols]), (sample, [symbols, "bin"])]:
        leaf, module = leaf_and_module(symbolicate, text, *sources)
        assert (leaf, module["warnings"], module["cause"]) == ("target", [], None)

    # Only code on the second page, where GNU ld begins it, can lie nowhere else in the file.
    leaf, module = leaf_and_module(symbolicate, sample, symbols)
    if linker == "ld":
        assert leaf == "target"
    else:
        assert leaf.startswith("libt.so+0x") and "the binary" in module["remedy"]


def test_a_stripped_module_says_so_everywhere_in_the_same_words(symbolicate):
    Path("libt.so.sym").write_bytes(sym(records="PUBLIC 9000 0 exported\n"))
    result = resolve(symbolicate, "-s", "libt.so.sym", addresses=(0x1000, 0x2000, 0x9004))
    module = result.modules["libt.so"]
    assert module["status"] == "resolved" and "stripped" in module["cause"]
    assert "debug file" in module["remedy"]
    symbolicate("p.json", "-s", "libt.so.sym", "--no-system", "-f", "html", "-o", "r.html")
    for text in (result.err, Path("r.html").read_text()):
        assert module["cause"] in text and module["remedy"] in text


def test_a_module_without_symbols_says_why(symbolicate):
    assert resolve(symbolicate).modules["libt.so"]["cause"] == "no source has its symbols"
    Path("libt.so.sym").write_bytes(sym(debug_id=raw.OTHER_ID))
    assert "other builds" in resolve(symbolicate, "-s", ".").modules["libt.so"]["cause"]


def test_the_pdb_of_a_refused_binary_gives_no_names(symbolicate):
    module, address = build_pdb()
    other_build = module | {"breakpadId": "", "codeId": "000000019000"}
    result = resolve(symbolicate, "-s", ".", modules=[other_build], addresses=[address])
    assert result.status == "mismatch" and "outer;inner" not in result.stacks
