"""Other programs as the reader of our Breakpad files, and as the writer of a profile."""

import json
import os
import shutil
import subprocess
import urllib.parse
import urllib.request
from pathlib import Path

import pytest

from support import native


def need(program):
    if not shutil.which(program):
        pytest.skip(f"{program} is not on PATH")


def test_samply_reads_a_dump(symbolicate):
    need("samply")
    binary = native.elf("built/libpond.so")
    fields = native.library(binary, "/absent/libpond.so")
    addresses = range(0x2400)
    expected = native.lookup(symbolicate, binary, addresses)
    symbolicate("dump-syms", binary, "--store", "store")
    Path("profile.json").write_text(json.dumps({"libs": [fields], "threads": []}))
    command = ["samply", "load", "profile.json", "--no-open", "--breakpad-symbol-dir", "store"]
    home = {**os.environ, "HOME": os.getcwd()}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=home) as samply:
        try:
            link = next(line for line in samply.stdout if "symbolServer=" in line)
            server = urllib.parse.unquote(link.split("symbolServer=")[1].strip())
            job = {
                "memoryMap": [["libpond.so", fields["breakpadId"]]],
                "stacks": [[[0, address] for address in addresses]],
            }
            body = json.dumps({"jobs": [job]}).encode()
            with urllib.request.urlopen(f"{server}/symbolicate/v5", body) as reply:
                (stack,) = json.load(reply)["results"][0]["stacks"]
        finally:
            samply.kill()
    found = [
        [
            (frame["function"], native.short(frame.get("file")), frame.get("line") or None)
            for frame in [*outer.get("inlines", []), outer]
            if "function" in frame
        ]
        for outer in stack
    ]
    assert native.SWIM in found and found == expected


def test_a_fresh_firefox_capture_is_named_without_flags(symbolicate):
    need("firefox-esr")
    os.mkdir("firefox")
    Path("page.html").write_text("<p>A page")
    profiler = {
        "HOME": os.getcwd(),
        "PAGE": Path("page.html").absolute().as_uri(),
        "MOZ_PROFILER_STARTUP": "1",
        "MOZ_PROFILER_STARTUP_INTERVAL": "10",
        "MOZ_PROFILER_STARTUP_FEATURES": "stackwalk",
        "MOZ_PROFILER_STARTUP_FILTERS": "GeckoMain",
        "MOZ_PROFILER_SHUTDOWN": os.path.abspath("profile.json"),
    }
    firefox = "firefox-esr --headless --no-remote --profile firefox --screenshot $PAGE"
    offline = ["unshare", "-n", "sh", "-c", f"ip link set lo up && exec {firefox}"]
    subprocess.run(offline, env={**os.environ, **profiler}, check=True, timeout=90)

    symbolicate("profile.json", "-o", "out.folded", "--report", "report.json")
    report = json.loads(Path("report.json").read_text())
    modules = {each["name"]: each for each in report["modules"]}
    print(*((m["name"], m["status"], m["resolved"], m["addresses"]) for m in modules.values()))
    assert {each["status"] for each in modules.values()} == {"resolved"}
    assert modules["libc.so.6"]["resolved"] > 0
    assert ";g_main_context_iteration;" in Path("out.folded").read_text()
