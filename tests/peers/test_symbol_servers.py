"""Our client against real servers, and the Firefox Profiler's client against ours."""

import json
import re
import shutil
import subprocess
import urllib.parse
from pathlib import Path

import pytest

from support import viewer
from support.modules import build_library, profile_of, resolve, store_of, write_files
from support.native import tool
from support.servers import call, closed_port, free_port, is_listening, running, serving, wait_until

BUILD_ID = "00112233445566778899aabbccddeeff01234567"
ADDRESSES = [0x1004, 0x100C, 0x1800, 0x2004]


def need(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not on PATH")


@pytest.fixture(autouse=True)
def no_default_servers(isolated, tmp_path, monkeypatch):
    """Whatever a peer might ask of a server of its own choice goes to a closed port."""
    with closed_port() as port:
        for name in ("http_proxy", "https_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("_NT_SYMBOL_PATH", str(tmp_path))
        monkeypatch.setenv("HOME", str(tmp_path))
        yield


def looked_up(symbolicate, module, addresses, *flags):
    name = f"{module['name']}/{module['breakpadId']}"
    lines = symbolicate("lookup", name, *map(hex, addresses), "--json", "--no-system", *flags).out
    return [json.loads(line) for line in lines.splitlines()]


def test_our_client_against_samply(symbolicate):
    need("samply")
    write_files("store", store_of("libt.so", "libstdc++.so.6"))
    native, address = build_library("built/libnative.so", BUILD_ID)
    sample = {"modules": ["libt.so", "libstdc++.so.6", "absent.so"], "addresses": ADDRESSES}
    Path("loaded.json").write_bytes(profile_of([]))
    sources = ["--breakpad-symbol-dir", "store", "--symbol-dir", "built"]
    command = ["samply", "load", "loaded.json", "--no-open", "--port", free_port(), *sources]
    with running(*command, stdout=subprocess.PIPE, text=True) as samply:
        link = next(line for line in samply.stdout if "symbolServer=" in line)
        url = urllib.parse.unquote(link.split("symbolServer=")[1].strip())
        remote = resolve(symbolicate, "--server", url, **sample)
        frames = looked_up(symbolicate, native, [address], "--server", url)
    local = resolve(symbolicate, "-s", "store", **sample)
    assert (remote.out, remote.statuses) == (local.out, local.statuses)
    assert {"outer;inner", "outer", "second", "libt.so+0x1800"} < remote.stacks
    expected = looked_up(symbolicate, native, [address], "-s", "built")
    for frame in expected[0]["frames"]:
        frame["column"] = None  # The API has none.
    assert frames == expected
    assert [frame["function"] for frame in frames[0]["frames"]] == ["inner", "outer"]


def test_our_client_against_debuginfod(symbolicate):
    need("debuginfod")
    module, address = build_library("built/libt.so", BUILD_ID)
    bare, _ = build_library("built/libbare.so", "ee" * 20)
    tool("objcopy", "--only-keep-debug", "built/libt.so", "built/libt.debug")
    tool("strip", "built/libt.so", "built/libbare.so")
    absent = {"name": "absent.so", "codeId": "ff" * 20}
    sample = {"modules": [module, bare, absent], "addresses": [address]}
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    command = ["debuginfod", "-p", port, "-d", "index.sqlite", "-c", 1, "-F", "built"]
    with running(*command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL):
        wait_until(lambda: is_listening(port))
        for path in (f"{BUILD_ID}/debuginfo", f"{bare['codeId']}/executable"):
            wait_until(lambda: call(f"{url}/buildid/{path}").status == 200)
        remote = resolve(symbolicate, "--debuginfod", url, "--cache-dir", "cache", **sample)
    local = resolve(symbolicate, "-s", "built/libt.debug", "-s", "built/libbare.so", **sample)
    assert (remote.out, remote.statuses) == (local.out, local.statuses)
    assert {"outer;inner", "outer"} < remote.stacks

    # Another tool finds the debug file in our cache.
    options = ["--debug-file-directory=cache", "--no-debuginfod", "--obj=built/libt.so"]
    assert tool("llvm-symbolizer-19", *options, hex(address)).split()[::2] == ["inner", "outer"]


def test_the_profilers_client_against_our_server(symbolicate):
    write_files("store", store_of("libt.so"))
    local = resolve(symbolicate, "-s", "store", modules=["libt.so", "[vdso]"], addresses=ADDRESSES)
    with serving("p.json", "-s", "store") as served:
        with viewer.loaded(served.url + "/profile.json", served.url):
            functions = viewer.functions(0)

    def named(names):
        return {name for name in names if not re.search("0x[0-9a-f]+>?$", name)}

    ours = named(name for stack in local.stacks for name in stack.split(";"))
    assert named(function["name"] for function in functions) == ours
    assert ours == {"outer", "inner", "second"}
