"""Makes a build for Windows or AArch64 run like one of this machine, under wine or qemu."""

import os
import shutil
import subprocess

import pytest

from distribution.aarch64 import SYSROOT
from support.emulation_skips import SKIPS
from support.paths import BUILD, EMULATED, PROGRAM

# Debian's wine finds its server by TMPDIR, which each test changes.
WINE = ["env", "-u", "TMPDIR", "/usr/lib/wine/wine64"]
WINESERVER = ["env", "-u", "TMPDIR", "/usr/lib/wine/wineserver"]
WORKER = "libexec/symbolicate/symbolicate-worker"
INTERNET_SETTINGS = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Internet Settings"


def write_script(path, *lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(["#!/bin/sh", *lines, ""]))
    path.chmod(0o755)


def path_here(printed):
    """Wine's drive Z: is this machine's root."""
    return printed.removeprefix("Z:").replace("\\", "/") if EMULATED == "windows" else printed


def wine(*command, **options):
    return subprocess.run([*WINE, *map(str, command)], capture_output=True, **options)


def set_proxy(proxy="", bypassed="", script=""):
    """As the Control Panel does. Searching the network for a proxy is always off."""
    flags = 1 | (2 if proxy else 0) | (4 if script else 0)
    value = b"".join(number.to_bytes(4, "little") for number in (0x46, 0, flags))
    for text in (proxy, bypassed, script):
        value += len(text).to_bytes(4, "little") + text.encode()
    name = ["/v", "DefaultConnectionSettings", "/t", "REG_BINARY", "/d", (value + bytes(32)).hex()]
    wine("reg", "add", rf"{INTERNET_SETTINGS}\Connections", *name, "/f", check=True)


def start_wine():
    (BUILD / "emulated/wine").mkdir(parents=True, exist_ok=True)
    # Its services would inherit a test's pipes, and hold them open.
    silent = dict(stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    subprocess.run([*WINESERVER, "--persistent"], **silent)
    subprocess.run([*WINE, "wineboot"], check=True, **silent)
    set_proxy()
    # These would override what each test sets.
    machine = r"HKLM\System\CurrentControlSet\Control\Session Manager\Environment"
    for key, name in [
        (machine, "TMP"),
        (machine, "TEMP"),
        (r"HKCU\Environment", "TMP"),
        (r"HKCU\Environment", "TEMP"),
        (r"HKCU\Volatile Environment", "LOCALAPPDATA"),
    ]:
        wine("reg", "delete", key, "/v", name, "/f")
    write_script(
        PROGRAM,
        'export WINETMP="${TMPDIR:-/tmp}" WINETEMP="$TEMP"',
        'export LOCALAPPDATA="${LOCALAPPDATA-$XDG_CACHE_HOME}"',
        f"exec {' '.join(WINE)} '{BUILD}/symbolicate.exe' \"$@\"",
    )


def prepare_qemu():
    """The program starts its worker as an ordinary one, so that must be a script too."""
    qemu = f"exec qemu-aarch64 -L '{SYSROOT}'"
    write_script(PROGRAM, f"{qemu} '{PROGRAM}.arm' \"$@\"")
    write_script(PROGRAM.parent / WORKER, f"{qemu} '{BUILD / WORKER}' \"$@\"")
    shutil.copy(BUILD / "symbolicate", f"{PROGRAM}.arm")


def is_main_runner(config):
    return not hasattr(config, "workerinput")


def pytest_configure(config):
    if EMULATED == "windows":
        os.environ.update(
            WINEPREFIX=str(BUILD / "emulated/wine"),
            WINEDEBUG="-all",
            WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe=",  # They would ask for downloads.
            LC_ALL="C.UTF-8",
        )
    if EMULATED and is_main_runner(config):
        start_wine() if EMULATED == "windows" else prepare_qemu()


def pytest_unconfigure(config):
    if EMULATED == "windows" and is_main_runner(config):
        subprocess.run([*WINESERVER, "--kill"])


def pytest_collection_modifyitems(items):
    for reason, names in SKIPS.get(EMULATED, {}).items():
        for item in items:
            if item.name in names or item.originalname in names:
                item.add_marker(pytest.mark.skip(reason=reason))
