"""What binutils say about ELF files, and whether those of a tree run on any recent Linux."""

import re
from collections.abc import Iterator
from pathlib import Path
from subprocess import check_output

from distribution.ingredients import GLIBC

OF_GLIBC = re.compile(r"(lib(c|m|dl|pthread|rt)|ld-linux-x86-64)\.so\.\d")


def binaries(tree: Path) -> list[Path]:
    files = (path for path in sorted(tree.rglob("*")) if path.is_file() and not path.is_symlink())
    return [path for path in files if path.read_bytes()[:4] == b"\x7fELF"]


def _headers(binary: Path) -> str:
    return check_output(["objdump", "--private-headers", binary], text=True)


def needed(binary: Path) -> list[str]:
    """The libraries that it needs besides glibc's."""
    names = re.findall(r"^ +NEEDED +(\S+)", _headers(binary), re.M)
    return [name for name in names if not OF_GLIBC.fullmatch(name)]


def exports(library: Path) -> set[str]:
    command = ["nm", "--dynamic", "--defined-only", "--without-symbol-versions", str(library)]
    rows = (line.split() for line in check_output(command, text=True).splitlines())
    return {name for _, kind, name in rows if kind != "A"}  # Those are names of versions.


def _numbers(version: str) -> list[int]:
    return [int(number) for number in version.split(".")]


def _faults_of(binary: Path, tree: Path) -> Iterator[str]:
    headers = _headers(binary)
    for version in re.findall(r" GLIBC_(\S+)$", headers.partition("Version References")[2], re.M):
        if not version[0].isdigit() or _numbers(version) > _numbers(GLIBC):
            yield f"needs GLIBC_{version}"
    folders = []
    for entry in ":".join(re.findall(r"^ +R(?:UN)?PATH +(\S+)", headers, re.M)).split(":"):
        if entry:
            folders.append(Path(entry.replace("$ORIGIN", str(binary.parent))).resolve())
            if not entry.startswith("$ORIGIN") or not folders[-1].is_relative_to(tree.resolve()):
                yield f"looks for libraries in {entry}"
    for name in needed(binary):
        if not any((folder / name).exists() for folder in folders):
            yield f"needs {name}, which is not bundled"


def portability_faults(tree: Path) -> list[str]:
    return [
        f"{binary.relative_to(tree)} {fault}"
        for binary in binaries(tree)
        for fault in _faults_of(binary, tree)
    ]
