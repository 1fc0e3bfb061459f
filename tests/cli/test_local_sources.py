"""Symbols from directories, zips and single files."""

import gzip
import json
import os
import subprocess
import zipfile

import pytest

from support.sources import android, debug_id, outcome, profile_of, sym, write, zip_of

ID, OLD = debug_id(1), debug_id(2)
PROFILE = profile_of(("/usr/lib/libt.so", 1))
WITHOUT_ID = profile_of("/usr/lib/libt.so")
STORED = f"libt.so/{ID}/libt.so.sym"
STALE = {f"libt.so/{OLD}/libt.so.sym": sym("stale", 2)}
HEX = ["libt.so+0x1004"]

either_container = pytest.mark.parametrize("source", ["folder", "symbols.zip"])


@either_container
@pytest.mark.parametrize(
    "path",
    [
        STORED,
        f"top/{STORED}",
        f"LIBT.SO/{'1' * 32}/LIBT.SO.SYM",
        f"{STORED}.gz",
        "libt.so.sym",
        "any name.txt",
        "deep/down/other.gz",
    ],
)
def test_the_right_build_is_found_wherever_it_lies(symbolicate, source, path):
    content = gzip.compress(sym("right")) if path.endswith(".gz") else sym("right")
    write(source, {**STALE, "libt.so.debug": sym("stale", 3), "notes.txt": b"hi", path: content})
    found = outcome(symbolicate, PROFILE, "-s", source)
    assert (found.names, found.status, found.module["source"]) == (["right"], "resolved", source)
    assert found.module["file"].endswith(path)


@either_container
@pytest.mark.parametrize(
    "path",
    [
        "libpond.so",
        "renamed",
        f".build-id/11/{'1' * 38}.debug",
        f"libpond.so/{ID}/libpond.so.dbg.gz",
        "libpond.so.dSYM/Contents/Resources/DWARF/libpond.so",
        f"{'1' * 40}-libpond.so",
    ],
)
def test_native_files_are_found_too(symbolicate, source, path):
    library = android("armv6.so")
    write(source, {path: gzip.compress(library) if path.endswith(".gz") else library})
    assert outcome(symbolicate, profile_of(("libpond.so", 1)), "-s", source).names == ["armv6"]


@either_container
@pytest.mark.parametrize("folder", ["t.pdb", "t./t.pdb"])
def test_a_windows_module_is_filed_under_its_pdb(symbolicate, source, folder):
    write(source, {f"{folder}/{ID}/t.sym": sym("right", name="t.pdb")})
    result = symbolicate("lookup", f"t.pdb/{ID}", "1004", "-s", source)
    assert "right" in result.out


@either_container
def test_debug_information_is_preferred_to_a_symbol_table(symbolicate, source):
    exports = f"MODULE Linux x86_64 {ID} libt.so\nPUBLIC 800 0 export\n".encode()
    write(source, {STORED: exports, "full": sym("right")})
    assert outcome(symbolicate, PROFILE, "-s", source).names == ["right"]


@pytest.mark.parametrize(
    "source, content",
    [
        ("folder", STALE),
        ("symbols.zip", STALE),
        ("folder", {STORED: sym("stale", 2)}),
        ("folder", {"renamed": sym("stale", 2)}),
        ("libt.so.sym", sym("stale", 2)),
        ("renamed.txt", sym("stale", 2)),
    ],
    ids=["store", "zip", "misfiled", "misnamed", "file", "misnamed file"],
)
def test_a_stale_file_is_used_only_on_request(symbolicate, source, content):
    write(source, content)
    refused = outcome(symbolicate, PROFILE, "-s", source)
    assert (refused.names, refused.status) == (HEX, "mismatch")
    assert ID in refused.tried and OLD in refused.tried

    forced = outcome(symbolicate, PROFILE, "-s", source, "--ignore-id")
    assert (forced.names, forced.status) == (["stale"], "unverified")
    write("next", {STORED: sym("right")})
    assert outcome(symbolicate, PROFILE, "-s", source, "-s", "next").names == ["right"]


@either_container
def test_ignoring_ids_still_prefers_the_right_build_and_never_guesses(symbolicate, source):
    stale = {**STALE, "libt.so.sym": sym("older", 3)}
    write(source, stale)
    assert outcome(symbolicate, PROFILE, "-s", source, "--ignore-id").status == "ambiguous"
    write(source, {**stale, "z": sym("right")})
    found = outcome(symbolicate, PROFILE, "-s", source, "--ignore-id")
    assert (found.names, found.status) == (["right"], "resolved")


@either_container
def test_a_module_without_an_id_matches_one_build_by_name(symbolicate, source):
    one_build = {STORED: sym("right"), "copy": sym("right"), "bin/libt.so": b"#!/bin/sh\n"}
    write(source, one_build)
    found = outcome(symbolicate, WITHOUT_ID, "-s", source, "--require-verified", code=3)
    assert (found.names, found.status) == (["right"], "unverified")

    write(source, {**one_build, **STALE})
    found = outcome(symbolicate, WITHOUT_ID, "-s", source)
    assert (found.names, found.status) == (HEX, "ambiguous")
    assert OLD in found.tried


@pytest.mark.parametrize(
    "code_id, name, status",
    [("5EBA81A442000", "right", "resolved"), ("5EBA81A543000", "t.dll+0x1004", "mismatch")],
)
def test_a_module_with_only_a_code_id(symbolicate, code_id, name, status):
    for function, digit, its_id in [("stale", 1, "4000000042000"), ("right", 2, "5EBA81A442000")]:
        info = f"\nINFO CODE_ID {its_id} t.dll\n".encode()
        content = sym(function, digit, "t.pdb").replace(b"\n", info, 1)
        write(f"store/t.pdb/{debug_id(digit)}/t.sym", content)
    found = outcome(symbolicate, profile_of("t.dll", codeId=code_id), "-s", "store")
    assert (found.names, found.status) == ([name], status)


@pytest.mark.parametrize("flags", [(), ("--ignore-id",)])
@pytest.mark.parametrize("module", [("libt.so", 1), "libt.so", "", ("", 1)])
def test_one_file_is_not_taken_for_another_module(symbolicate, module, flags):
    write("other.sym", sym("other", 2, "libother.so"))
    found = outcome(symbolicate, profile_of(module), "-s", "other.sym", *flags)
    assert found.status == "missing" and found.names != ["other"]


@either_container
def test_a_miss_says_what_was_looked_for(symbolicate, source):
    write(source, {f"libu.so/{OLD}/libu.so.sym": sym("other", 2, "libu.so")})
    found = outcome(symbolicate, PROFILE, "-s", source)
    assert found.status == "missing" and STORED in found.tried


@pytest.mark.parametrize(
    "source, content, status, cause",
    [
        ("folder", {STORED: b"<html>moved</html>"}, "corrupt", "symbol file"),
        ("folder", {STORED: b""}, "corrupt", STORED),
        ("symbols.zip", zip_of({STORED: sym("right")})[:20], "corrupt", "cut"),
        ("app.apk", b"<html>moved</html>", "corrupt", "zip"),
        ("notes.txt", b"hello\n", "missing", "symbol file"),
    ],
    ids=["page", "empty", "cut zip", "no zip", "text"],
)
def test_an_unusable_source_says_why(symbolicate, source, content, status, cause):
    found = outcome(symbolicate, PROFILE, "-s", write(source, content))
    assert (found.names, found.status) == (HEX, status)
    assert cause in found.tried


@pytest.mark.parametrize("name, status", [("any.gz", "corrupt"), ("libu.so.sym.gz", "missing")])
def test_a_damaged_file_is_not_blamed_on_a_module_that_it_is_not_for(symbolicate, name, status):
    write(name, gzip.compress(sym("right"))[:10] + b"\xff" * 20)
    found = outcome(symbolicate, profile_of(("libt.so", 1), ("libu.so", 2)), "-s", name)
    assert [found.modules[name]["status"] for name in ("libt.so", "libu.so")] == [status, "corrupt"]


def test_what_is_left_of_a_cut_zip_is_used(symbolicate):
    whole = zip_of({STORED: sym("right"), "filler": os.urandom(1000)})
    write("symbols.zip", whole[:-600])
    assert outcome(symbolicate, PROFILE, "-s", "symbols.zip").names == ["right"]


@pytest.mark.parametrize("name", ["..", "../outside", "..\\outside"])
def test_a_name_in_a_profile_cannot_leave_the_store(symbolicate, name):
    for path in (f"{ID}/...sym", f"outside/{ID}/outside.sym"):
        write(path, sym("outside", name=name))
    write("store", STALE)
    found = outcome(symbolicate, profile_of(("libt.so", 1), debugName=name), "-s", "store")
    assert found.names != ["outside"] and found.module["resolved"] == 0


def test_links_are_followed_and_pipes_are_not_opened(symbolicate):
    write("elsewhere", {"renamed": sym("right")})
    os.mkdir("folder")
    os.symlink("../elsewhere", "folder/link")
    os.symlink(".", "folder/loop")
    os.mkfifo("folder/libt.so.sym")
    assert outcome(symbolicate, PROFILE, "-s", "folder").names == ["right"]


def test_a_store_is_not_walked(symbolicate):
    modules = {f"lib{n:03}.so/{ID}/lib{n:03}.so.sym": b"" for n in range(50)}
    write("store", {**modules, **STALE, "lib049.so/hidden": sym("only a walk finds this")})
    assert outcome(symbolicate, PROFILE, "-s", "store").status == "mismatch"


def test_a_zip_of_more_entries_than_16_bits_count(symbolicate):
    files = {f"lib{n}.so/{OLD}/lib{n}.so.sym": b"" for n in range(70_000)}
    write("symbols.zip", zip_of({**files, STORED: sym("right")}, zipfile.ZIP_STORED))
    assert outcome(symbolicate, PROFILE, "-s", "symbols.zip").names == ["right"]


def test_archives_within_archives_have_a_limit(symbolicate):
    content = zip_of({STORED: sym("right")})
    for _ in range(4):
        content = zip_of({"symbols.zip": content})
    found = outcome(symbolicate, PROFILE, "-s", write("deep.zip", content))
    assert found.status == "corrupt" and "limit" in found.tried


@pytest.mark.parametrize("path", ["profiles.zip", "profiles"])
def test_an_input_of_profiles_alone_is_no_source(symbolicate, path):
    assert outcome(symbolicate, write(path, {"page.sps": PROFILE})).module["tried"] == []


NM = b"""\
                 U puts@GLIBC_2.2.5
0000000000000000 A VERS_1
0000000000001000 t local_alias
0000000000001000 T Pond::Tick(int, char) const@@VERS_1
0000000000001010 0000000000000004 t sized
0000000000001020 W weak
0000000000002000 R table
0000000000001000 T Pond::Tick(int, char) const
"""


@pytest.mark.parametrize("place", ["beside", "within"])
@pytest.mark.parametrize("path", ["talos/profile_tp5o.zip", "talos/profiles"])
def test_talos_missing_symbols(symbolicate, place, path):
    missing = zip_of({f"libt.so/{ID}/libt.so.nmsym": NM})
    members = {"tp5o/page_0.sps": PROFILE}
    if place == "beside":
        write("talos/missingsymbols.zip", missing)
    else:
        members["missingsymbols.zip"] = missing
    found = outcome(symbolicate, write(path, members))
    assert (found.names, found.status) == (["Pond::Tick(int, char) const"], "resolved")


def functions(symbolicate, file, *addresses):
    lines = symbolicate("lookup", file, *map(hex, addresses), "--json").out.splitlines()
    return [[frame["function"] for frame in json.loads(line)["frames"]] for line in lines]


@pytest.mark.parametrize(
    "text",
    [NM, NM.replace(b"\n", b"\r\n"), b"\xef\xbb\xbf" + NM, b"\nlibt.so:\n" + NM, NM.rstrip()],
    ids=["plain", "CRLF", "byte-order mark", "title", "no last newline"],
)
def test_an_nm_symbol_ends_at_its_size_or_the_next(symbolicate, text):
    names = functions(symbolicate, write("t.txt", text), 0xFFF, 0x1013, 0x1014, 0x1FFF, 0x2000)
    assert names == [[], ["sized"], [], ["weak"], []]


def test_nm_output_without_line_feeds_is_not_read_as_one_name(symbolicate):
    write("t.txt", b"00001000 T a\r00002000 T b\r")
    assert "not a symbol file" in symbolicate("lookup", "t.txt", "1004", code=1).err


def test_nm_output_of_a_program_with_a_base(symbolicate):
    write("main.c", b"int main(void) { return 0; }\n")
    subprocess.run(["gcc", "-no-pie", "main.c", "-o", "main"], check=True)
    text = subprocess.check_output(["nm", "--demangle", "main"])
    address = next(int(line[:16], 16) for line in text.splitlines() if line.endswith(b" T main"))
    assert functions(symbolicate, write("main.nmsym", text), address - 0x400000) == [["main"]]


def test_nm_output_of_a_stripped_library_comes_with_a_warning(symbolicate):
    write("store", {f"libt.so/{ID}/libt.so.nmsym": b"00001000 T export\n"})
    found = outcome(symbolicate, PROFILE, "-s", "store")
    assert [warning["code"] for warning in found.module["warnings"]] == ["exports-only"]
