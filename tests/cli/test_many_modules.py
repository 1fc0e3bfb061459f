"""More modules than a process may have files open."""

import json
import resource
from pathlib import Path

import pytest

from support.modules import build_library, profile_of, store_path, sym, write_files
from support.sources import zip_of


def coverage_under_limit(symbolicate, limit, modules, addresses, source):
    def lower_limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (limit, limit))

    Path("in").mkdir()
    for page in "ab":
        Path(f"in/{page}.json").write_bytes(profile_of(modules, addresses))
    flags = ["--no-system", "--no-cache", "-j", "2", "--report", "r.json"]
    symbolicate("in", "-s", source, "-o", "out", *flags, preexec_fn=lower_limit)
    report = json.loads(Path("r.json").read_text())
    assert [module["status"] for module in report["modules"]] == ["resolved"] * len(modules)
    return report["coverage"]


@pytest.mark.parametrize("source", ["store", "symbols.zip"])
def test_breakpad_files(symbolicate, source):
    ids = {f"lib{number}.so": f"{number + 1:032X}0" for number in range(1500)}
    files = {store_path(name, id): sym(name, id) for name, id in ids.items()}
    if source == "store":
        write_files(source, files)
    else:
        Path(source).write_bytes(zip_of(files))
    modules = [{"name": name, "breakpadId": id} for name, id in ids.items()]
    assert coverage_under_limit(symbolicate, 256, modules, [0x1004], source) == 100


@pytest.mark.parametrize("source", ["libs", "symbols.zip"])
def test_binaries(symbolicate, source):
    module, address = build_library("libt.so", "ab" * 20)
    files = {f"lib{number}.so": Path("libt.so").read_bytes() for number in range(100)}
    write_files("libs", files)
    Path("symbols.zip").write_bytes(zip_of(files))
    modules = [module | {"name": name, "debugName": name} for name in files]
    assert coverage_under_limit(symbolicate, 64, modules, [address], source) == 100
