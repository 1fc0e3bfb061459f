"""A name from a profile cannot drive a terminal or disguise a file."""

import json
import zipfile
from pathlib import Path

import pytest

from support.native import elf
from support.paths import EMULATED
from support.raw import lib, process, profile, sym, thread, write, write_zip

# ESC, BEL, DEL, CSI, a line separator, and one direction character of each sort.
UNSAFE = "\x1b\x07\x7f\x9b\u2028\u061c\u200f\u202e\u2066"
NAME = f"a{UNSAFE}z"


def assert_is_text(text):
    assert not set(text) & set(UNSAFE), ascii(text)


@pytest.fixture
def hostile():
    libs = [lib(), lib(NAME, start=0x1000)]
    page = process(thread([[NAME, 0x1010, "0x1010"]] * 3, name=NAME), libs=libs)
    write("libt.so.sym", sym(f"FUNC 1000 20 0 f{NAME}\n"))
    file = NAME.replace("\x1b\x07", "") if EMULATED == "windows" else NAME  # It forbids those.
    write(f"in/{file}/{file}.json", page)
    return write("in/other.json", page).parent


@pytest.mark.parametrize(
    "command",
    [
        "top in -v",
        "top in --json",
        "diff in in",
        "diff in in --json",
        "check in",
        "merge in -f folded -o - -v",
        "merge in -o -",
        "in -o out --report -",
        "lookup libt.so.sym 1010",
        "lookup libt.so.sym 1010 --json",
    ],
)
def test_nothing_printed_drives_the_terminal(symbolicate, hostile, command):
    result = symbolicate(*command.split(), "-s", "libt.so.sym")
    assert "\ufffdz" in result.out or "\\u2066z" in result.out
    assert_is_text(result.out + result.err)


def test_json_keeps_the_whole_name(symbolicate, hostile):
    answer = json.loads(symbolicate("lookup", "libt.so.sym", "1010", "--json").out)
    assert answer["frames"][0]["function"] == "f" + NAME


def test_file_names_are_text(symbolicate, hostile):
    symbolicate(hostile, "-o", "out")
    names = [str(path) for path in Path("out").rglob("*.json")]
    assert len(names) == 2
    assert_is_text("".join(names))


def test_no_such_name_enters_a_store(symbolicate):
    result = symbolicate("dump-syms", elf("lib\u202eos.so"), "--store", "store", code=1)
    assert_is_text(result.err)
    assert list(Path("store").rglob("*")) == []


def test_colliding_names_are_numbered_in_order(symbolicate):
    members = ["a.json", "a-3.json", "A.json", "a.JSON", "./a.json", "a-2.json"]
    symbolicate(write_zip("in.zip", {name: profile() for name in members}), "-o", "out.zip")
    expected = ["a.json", "a-3.json", "A-2.json", "a-4.json", "a-5.json", "a-2-2.json"]
    assert zipfile.ZipFile("out.zip").namelist() == expected
