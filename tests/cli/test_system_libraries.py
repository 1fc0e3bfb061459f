"""The profile's own library paths, on this machine and under a sysroot."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support import native
from support.native import dll, dsym, elf, library, lookup, macho, resolve, tool

PATH = "/usr/lib/libpond.so"


@pytest.fixture
def pond():
    """A library outside the sysroot, and a frame in its static function."""
    binary = elf("built/libpond.so")
    return binary, (library(binary, PATH), native.symbols(binary)["hidden"][0])


def install(binary, path):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    return Path(shutil.copy(binary, path))


def by_build_id(binary):
    build = native.build_id(binary)
    return f"root/usr/lib/debug/.build-id/{build[:2]}/{build[2:]}.debug"


def test_a_library_is_found_without_flags(symbolicate, pond):
    binary, (_, address) = pond
    names, modules = resolve(symbolicate, [(library(binary), address)])
    assert names == {"hidden"} and modules["libpond.so"]["status"] == "resolved"
    _, modules = resolve(symbolicate, [(library(binary), address)], "--no-system")
    assert modules["libpond.so"]["status"] == "missing"


def test_an_upgraded_library_is_a_mismatch(symbolicate, pond):
    _, frame = pond
    new = elf(f"root{PATH}", "-O1")
    names, modules = resolve(symbolicate, [frame], "--sysroot", "root")
    assert modules["libpond.so"]["status"] == "mismatch" and names == {f"libpond.so+{frame[1]:#x}"}
    for each in (frame[0], library(new)):
        assert each["breakpadId"] in str(modules["libpond.so"]["tried"])
    _, modules = resolve(symbolicate, [frame], "--sysroot", "root", "--ignore-id")
    assert modules["libpond.so"]["status"] == "unverified"


@pytest.mark.parametrize("place", ["build-id", "upgraded", "beside", ".debug", "tree"])
def test_separate_debug_files(symbolicate, pond, place):
    binary, frame = pond
    linked = {
        "beside": "root/usr/lib/pond.symbols",
        ".debug": "root/usr/lib/.debug/pond.symbols",
        "tree": "root/usr/lib/debug/usr/lib/pond.symbols",
    }
    debug = linked.get(place, by_build_id(binary))
    native.split_debug(install(binary, f"root{PATH}"), debug, link=place in linked)
    if place == "upgraded":
        elf(f"root{PATH}", "-O1")
    assert resolve(symbolicate, [frame], "--sysroot", "root")[0] == {"hidden"}


def test_links_are_followed_within_the_sysroot(symbolicate, pond):
    binary, frame = pond
    install(binary, "root/opt/lib/libpond.so.1")
    os.symlink("/opt/lib/../../../opt/lib/libpond.so.1", "root/opt/lib/libpond.so")
    os.symlink("/opt", "root/usr")
    assert resolve(symbolicate, [frame], "--sysroot", "root")[0] == {"hidden"}


@pytest.mark.parametrize("way", ["dots", "absolute-link", "relative-link", "debug-link", "loop"])
def test_no_path_leaves_the_sysroot(symbolicate, pond, way):
    binary, (fields, address) = pond
    os.makedirs("root/usr/lib")
    if way == "dots":
        fields["path"] = "/usr/../../built/libpond.so"
    elif way == "debug-link":
        native.split_debug(install(binary, f"root{PATH}"), "built/pond.symbols", link=True)
        os.symlink(Path("built/pond.symbols").absolute(), "root/usr/lib/pond.symbols")
    else:
        targets = {"absolute-link": binary, "relative-link": "../../../built/libpond.so"}
        os.symlink(targets.get(way, PATH), f"root{PATH}")
    assert "hidden" not in resolve(symbolicate, [(fields, address)], "--sysroot", "root")[0]


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir])
def test_only_regular_files_are_opened(symbolicate, pond, make):
    binary, (_, address) = pond
    make("libpond.so")
    _, modules = resolve(symbolicate, [(library(binary, Path("libpond.so").absolute()), address)])
    assert modules["libpond.so"]["status"] == "missing"


def test_a_module_without_an_id_needs_the_users_word(symbolicate, pond):
    binary, (_, address) = pond
    _, modules = resolve(symbolicate, [({"name": str(binary)}, address)])
    assert modules["libpond.so"]["status"] == "missing"
    install(binary, "root/system/lib/libpond.so")
    names, modules = resolve(symbolicate, [({"name": "libpond.so"}, address)], "--sysroot", "root")
    assert names == {"hidden"} and modules["libpond.so"]["status"] == "unverified"
    elf("root/system/lib64/libpond.so", "-O1")
    _, modules = resolve(symbolicate, [({"name": "libpond.so"}, address)], "--sysroot", "root")
    assert modules["libpond.so"]["status"] == "ambiguous"


def test_a_library_within_an_installed_apk(symbolicate, pond):
    binary, (_, address) = pond
    install(binary, "apk/lib/x86_64/libpond.so")
    os.rename(shutil.make_archive("root/data/app/base", "zip", "apk"), "root/data/app/base.apk")
    fields = library(binary, "/data/app/base.apk!/lib/x86_64/libpond.so")
    assert resolve(symbolicate, [(fields, address)], "--sysroot", "root")[0] == {"hidden"}


def test_macos_and_windows_layouts(symbolicate):
    mac = dsym(macho("root/usr/lib/libpond.dylib"))
    uuid = tool("llvm-dwarfdump-19", "--uuid", mac).split()[1]
    windows = dll("root/Windows/System32/pond.dll")
    summary = tool("llvm-pdbutil-19", "dump", "-summary", windows.with_suffix(".pdb"))
    guid = re.search(r"GUID: \{(.*)\}", summary)[1]
    inlined = lookup(symbolicate, windows, range(0x2000)).index(native.SWIM)
    on_mac = {"name": mac.name, "path": "/usr/lib/libpond.dylib", "breakpadId": uuid}
    on_windows = {
        "name": "pond.dll",
        "debugName": "pond.pdb",
        "path": r"C:\WINDOWS\system32\POND.dll",
        "breakpadId": guid.replace("-", "") + "1",
    }
    frames = [(on_mac, native.symbols(mac)["_hidden"][0]), (on_windows, inlined)]
    assert resolve(symbolicate, frames, "--sysroot", "root")[0] == {"hidden", "swim"}
    assert "swim;splash;ripple" in Path("out.folded").read_text()


def test_the_vdso(symbolicate):
    start, end = re.search(r"(\w+)-(\w+) .*\[vdso\]", Path("/proc/self/maps").read_text()).groups()
    with open("/proc/self/mem", "rb", buffering=0) as memory:
        memory.seek(int(start, 16))
        Path("vdso").write_bytes(memory.read(int(end, 16) - int(start, 16)))
    address, name = re.search(
        r"(\w+) T (\w+_clock_getres)", tool("llvm-nm-19", "-D", "vdso")
    ).groups()
    assert resolve(symbolicate, [(library("vdso", "[vdso]"), int(address, 16))])[0] == {name}


def test_a_store_carries_system_libraries_elsewhere(symbolicate, pond):
    binary, frame = pond
    native.split_debug(install(binary, f"root{PATH}"), by_build_id(binary))
    symbolicate("dump-syms", f"root{PATH}", "--sysroot", "root", "--store", "store")
    assert resolve(symbolicate, [frame], "--no-system", "-s", "store")[0] == {"hidden"}
