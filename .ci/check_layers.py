#!/usr/bin/python3
"""usage: check_layers.py [ROOT]

Lists each line that breaks the layering of docs/architecture.md, and fails if there is one.
"""

import posixpath
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# From the bottom up. Each may include itself and what comes before it.
LAYERS = ["include", "base", "model", "formats", "worker", "fetch", "symbolicator", "cli"]
OS = "base/os/"
# The program is a client of the public API, with a terminal and signals of its own. Its
# numbers and text follow the rules of the library, which are too small to be worth a promise.
OPEN_TO_CLI = ("include/", "cli/", OS, "base/text.h")

INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)')
SYSTEM_HEADER = re.compile(
    r"(sys|linux|asm|net|netinet|arpa|mach|mach-o)/.*"
    r"|(dirent|dlfcn|elf|execinfo|fcntl|fnmatch|glob|grp|io|link|malloc|netdb|poll|pthread|pwd"
    r"|sched|semaphore|signal|spawn|termios|unistd|windows|winsock2)\.h",
    re.IGNORECASE,
)
PLATFORM_TEST = re.compile(
    r"\s*#\s*(el)?if.*\b(_WIN\d+|_MSC_VER|__(APPLE|MACH|linux|unix|GLIBC|ANDROID|MINGW\d+|CYGWIN"
    r"|\w+BSD)(__)?|__has_include)\b"
)


def locate(root: Path, file: str, header: str) -> str:
    """The path of one of our headers from the root; any other name stays as it is."""
    for folder in (posixpath.dirname(file), "", "include"):
        if (root / folder / header).is_file():
            return posixpath.normpath(posixpath.join(folder, header))
    return header


def fault_of_include(file: str, header: str) -> str | None:
    user, used = file.split("/")[0], header.split("/")[0]
    if SYSTEM_HEADER.fullmatch(header) and not file.startswith(OS):
        return f"system headers belong in {OS}"
    if used in ("llvm", "llvm-c") and user != "worker" and not header.startswith("llvm/Demangle/"):
        return "only worker/ uses LLVM, apart from its demangler"
    if used == "worker" and user != "worker":
        return "worker/ is a program of its own"
    if used == "tests" or used in LAYERS[LAYERS.index(user) + 1 :]:
        return f"{used}/ is above {user}/"
    if user == "cli" and used in LAYERS and not header.startswith(OPEN_TO_CLI):
        return "cli/ uses the public API"
    return None


def faults(root: Path, file: str) -> Iterator[str]:
    for number, line in enumerate((root / file).read_text().splitlines(), 1):
        fault = None
        if include := INCLUDE.match(line):
            fault = fault_of_include(file, locate(root, file, include[1]))
        elif PLATFORM_TEST.match(line) and not file.startswith(OS):
            fault = f"code for one platform belongs in {OS}"
        if fault:
            yield f"{file}:{number}: {line.strip()}: {fault}"


def main(root: Path) -> int:
    paths = (path for layer in LAYERS for path in (root / layer).rglob("*"))
    files = sorted(str(path.relative_to(root)) for path in paths if path.suffix in (".h", ".cpp"))
    found = [fault for file in files for fault in faults(root, file)]
    for fault in found:
        print(fault)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[1]))
