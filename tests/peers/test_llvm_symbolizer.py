"""100,000 addresses of real libraries, against llvm-symbolizer and in our own dump."""

import os
from pathlib import Path

import pytest

from bench import differential
from support import native
from support.paths import PROGRAM


def libc():
    build = native.build_id(native.tool("gcc", "-print-file-name=libc.so.6").strip())
    return Path(f"/usr/lib/debug/.build-id/{build[:2]}/{build[2:]}.debug"), "libc6-dbg"


def ceph():
    return Path(os.environ.get("SYMBOLICATE_CEPH_DEBUG", "")), "SYMBOLICATE_CEPH_DEBUG"


def answer(command, to):
    differential.answer(command, Path("addresses"), Path(to))


@pytest.mark.parametrize("find", [libc, ceph])
def test_agreement(symbolicate, find):
    file, needs = find()
    if not file.is_file():
        pytest.skip(f"needs {needs}")
    addresses = differential.code_addresses(file, 100_000)
    Path("addresses").write_text("".join(f"{address:#x}\n" for address in addresses))
    answer([PROGRAM, "lookup", file, "--json"], "ours")
    answer(differential.llvm_command(file), "theirs")
    kinds = differential.compare(file, Path("ours"), Path("theirs"))
    print(kinds)
    assert set(kinds) <= differential.EXPLAINED and kinds["same"] > 50_000

    symbolicate("dump-syms", file, "-o", "dump.sym")
    answer([PROGRAM, "lookup", "dump.sym", "--json"], "dumped")
    assert differential.agree_but_for_columns(Path("ours"), Path("dumped"))
    for large in ("ours", "theirs", "dumped", "dump.sym"):
        os.remove(large)
