"""`/source/v1` and `/asm/v1` of `symbolicate serve`."""

import os
import re

import pytest

from support import native, raw
from support.modules import ID, RECORDS, build_library, store_of, write_files
from support.servers import call, serving

QUIET = "--no-system", "--no-cache"
BUILD_ID = "00112233445566778899aabbccddeeff00112233"


def ask_source(served, file, offset="0x1004", status=200):
    request = {"debugName": "libt.so", "debugId": ID, "moduleOffset": offset, "file": file}
    return served.post(request, "/source/v1", status)


def test_source_is_what_the_symbols_name_for_the_address():
    write_files("store", store_of("libt.so"))
    write_files("src", {"t.c": "int é;\r\nint b;\n", "u.h": "inner\n", "secret.c": "secret\n"})
    with serving("-s", "store", "--source-dir", "src", *QUIET) as served:
        reply = ask_source(served, "t.c")
        assert (reply["file"], reply["source"]) == ("t.c", "int é;\nint b;\n")
        assert ask_source(served, "u.h")["source"] == "inner\n"
        for file, offset in ("u.h", "0x2004"), ("secret.c", "0x1004"), ("t.c", "0x1800"):
            assert "no symbols name" in ask_source(served, file, offset, 404)["error"]
    with serving("-s", "store", *QUIET) as served:
        assert "--source-dir" in ask_source(served, "t.c", status=404)["error"]


@pytest.mark.parametrize("recorded", ["{here}/secret.c", "../secret.c", "link.c"])
def test_symbols_cannot_name_a_file_outside_the_source_directory(recorded):
    recorded = recorded.format(here=os.getcwd())
    write_files("store", store_of("libt.so", records=RECORDS.replace("t.c", recorded)))
    write_files(".", {"secret.c": "secret\n", "src/other.c": "other\n"})
    os.symlink("../secret.c", "src/link.c")
    with serving("-s", "store", "--source-dir", "src", *QUIET) as served:
        assert "none of the directories" in ask_source(served, recorded, status=404)["error"]


def test_instructions_are_those_that_objdump_lists():
    module, start = build_library(raw.write("bin/libt.so", ""), BUILD_ID)
    listing = native.tool("objdump", "-Mintel", "--disassemble=outer", "-w", "bin/libt.so")
    lines = re.findall(r"^ +([0-9a-f]+):\t[0-9a-f ]+\t(\w+)", listing, re.M)
    expected = [(int(address, 16) - start, mnemonic) for address, mnemonic in lines]
    by_debug_id = {"debugName": "libt.so", "debugId": module["breakpadId"], "codeId": None}
    by_code_id = {"name": "libt.so", "codeId": BUILD_ID}
    with serving("-s", "bin", *QUIET) as served:

        def ask(request, status=200):
            return served.post({"startAddress": hex(start)} | request, "/asm/v1", status)

        reply = ask(by_debug_id | {"size": "0x1", "continueUntilFunctionEnd": True})
        assert [(offset, text.split()[0]) for offset, text in reply["instructions"]] == expected
        assert len(expected) > 1 and reply["startAddress"] == hex(start)
        assert ask(by_code_id | {"size": reply["size"]}) == reply
        assert len(ask(by_debug_id | {"size": "0x1"})["instructions"]) == 1
        assert "binary" in ask(by_debug_id | {"debugId": ID, "size": "0x1"}, 404)["error"]


@pytest.mark.parametrize(
    "change, told",
    [
        ({"size": 16}, '"size" must be'),
        ({"size": "0x10000000"}, "limit"),
        ({"startAddress": None}, '"startAddress"'),
        ({"debugId": None}, '"debugId"'),
        ({"name": "../libt.so"}, "no path"),
    ],
)
def test_a_bad_request_is_told_its_fault(change, told):
    request = {"debugName": "libt.so", "debugId": ID, "startAddress": "0x0", "size": "0x1"}
    with serving(*QUIET) as served:
        assert told in served.post(request | change, "/asm/v1", 400)["error"]
        assert "JSON" in served.post(b"{", "/source/v1", 400)["error"]
        assert call(served.url + "/asm/v1").status == 405
