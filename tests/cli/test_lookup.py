"""lookup, as a program that drives it through a pipe sees it."""

import json
from pathlib import Path

import pytest

from support import native
from support.pipes import conversation


def llvm_places(file, addresses):
    stdin = "".join(f"{address:#x}\n" for address in addresses)
    command = ["llvm-symbolizer-19", f"--obj={file}", "--output-style=JSON", "--no-debuginfod"]
    return [
        [(it["Line"] or None, it["Column"] or None) for it in json.loads(line)["Symbol"]]
        for line in native.tool(*command, stdin=stdin).splitlines()
    ]


@pytest.mark.parametrize("make", [native.elf, native.gcc_elf])
def test_each_line_is_answered_as_it_comes_with_start_and_column(make):
    file = make("libpond.so")
    start, size = native.symbols(file)["swim"]
    addresses = range(start, start + size)
    with conversation("lookup", file, "--json") as ask:
        answers = [json.loads(ask(hex(address))) for address in addresses]
    assert {it["function_start"] for it in answers} == {hex(start)}
    places = [[(frame["line"], frame["column"]) for frame in it["frames"]] for it in answers]
    assert places == llvm_places(file, addresses)


def stripped(path):
    native.tool("llvm-strip-19", native.elf(path))
    return path


@pytest.mark.parametrize(
    "make", [native.elf, stripped, native.dll, lambda path: native.dsym(native.macho(path))]
)
def test_one_by_one_is_the_same_as_all_at_once(symbolicate, make):
    file = make("pond.bin")
    words = [hex(it) for it in [*range(0x200, 0x1600, 3), 2**64 - 1]]
    batch = symbolicate("lookup", file, "--json", *words).out.splitlines()
    assert any("swim" in it for it in batch)
    with conversation("lookup", file, "--json") as ask:
        assert [ask(word) for word in words] == batch


def test_a_bad_line_costs_only_itself(symbolicate):
    file = native.elf("libpond.so")
    dive = native.symbols(file)["dive"][0]
    result = symbolicate("lookup", file, "--json", stdin=b"oops\n%x\r\n\n" % dive, code=2)
    bad, good = map(json.loads, result.out.splitlines())
    assert (bad["frames"], good["frames"][0]["function"]) == ([], "dive")
    assert "not a hex address" in bad["error"] and "oops" in result.err


@pytest.mark.parametrize("kind", ["elf", "pe"])
def test_virtual_addresses(symbolicate, kind):
    if kind == "elf":
        file = native.elf("pond", link="-static")
        address = native.symbols(file)["dive"][0]
    else:
        file = native.dll("pond.dll")
        exports = native.tool("llvm-objdump-19", "-p", file).splitlines()
        address = 0x180000000 + int(next(it for it in exports if "dive" in it).split()[1], 16)
    result = symbolicate("lookup", file, hex(address), "--virtual")
    assert result.out.startswith(f"{address:#x} dive") and result.err == ""
    answer = json.loads(symbolicate("lookup", file, hex(address), "--virtual", "--json").out)
    assert answer["function_start"] == hex(address)
    result = symbolicate("lookup", file, hex(address))
    assert "(no symbol)" in result.out and "--virtual" in result.err


@pytest.mark.parametrize("style", ["sha1", "md5", "fast"])
def test_a_build_id_does_for_a_debug_id(symbolicate, style):
    file = native.elf("build/libpond.so", build_id=style)
    build, dive = native.build_id(file), hex(native.symbols(file)["dive"][0])
    symbolicate("dump-syms", file, "--store", "store", "--id", build)
    for module in (
        [file, "--id", build],
        [f"libpond.so/{build}", "-s", "build"],
        [f"libpond.so/{build}", "-s", "store"],
        ["libpond.so", "--id", build, "-s", "store"],
        [build, "-s", "build"],
    ):
        result = symbolicate("lookup", module[0], dive, *module[1:])
        assert "dive" in result.out and result.err == ""
    other = build[:-1] + ("1" if build.endswith("0") else "0")
    message = symbolicate("lookup", file, dive, "--id", other, code=1).err
    assert "mismatch" in message and build in message


def test_a_code_id_of_windows(symbolicate):
    file = native.dll("pond.dll")
    symbolicate("dump-syms", file, "-o", "pond.sym")
    code_id = Path("pond.sym").read_text().splitlines()[1].split()[2]
    assert "swim" in symbolicate("lookup", file, "1000", "--id", code_id).out


@pytest.mark.parametrize("link", ["-shared", "-static"])
def test_a_stripped_file_leads_to_its_debug_file_in_the_sources(symbolicate, link):
    file = native.elf("bin/pond", link=link)
    dive = native.symbols(file)["dive"][0]
    expected = llvm_places(file, [dive])[0]
    Path("debug").mkdir()
    native.tool("llvm-objcopy-19", "--only-keep-debug", file, "debug/pond.debug")
    symbolicate("dump-syms", file, "--store", "store")
    native.tool("llvm-strip-19", file)
    ask = ["lookup", file, hex(dive), "--virtual", "--json", "-s"]
    frames = json.loads(symbolicate(*ask, "debug").out)["frames"]
    assert [(it["line"], it["column"]) for it in frames] == expected
    # A .sym does not tell where a program was linked, so it cannot take virtual addresses.
    assert ("was not used" in symbolicate(*ask, "store").err) == (link == "-static")
