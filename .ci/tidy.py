#!/usr/bin/python3
"""usage: tidy.py BUILD_DIR FILE...

Runs clang-tidy on the given sources and headers, from the project's root.

Most of its time goes into library headers, so it runs on the units of the unity build, and only
on a file by itself if no unit has it. A pass is remembered by the hash of all that it read.
The files for Windows are also compiled with MinGW.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

TIDY = "clang-tidy-16"
MINGW = "x86_64-w64-mingw32"
ROOT = Path.cwd()
# A unit is a list of included sources, which that check would object to.
OPTIONS = ["--quiet", f"--config-file={ROOT}/.clang-tidy", "--checks=-bugprone-suspicious-include"]
PASSES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "symbolicate-lint"


@dataclass(frozen=True)
class Unit:
    source: Path
    flags: list[str]
    files: list[Path]
    """The source and all that it includes, less system headers."""


def unit_of(source: Path, compiler: str, flags: list[str]) -> Unit:
    rule = subprocess.check_output([compiler, *flags, "-MM", source], text=True)
    names = shlex.split(rule.replace("\\\n", " "))[1:]
    return Unit(source, flags, [Path(name).resolve() for name in names])


def built_unit(entry: dict[str, str]) -> Unit:
    compiler, *arguments = shlex.split(entry["command"])
    return unit_of(Path(entry["file"]), compiler, arguments[: arguments.index("-o")])


def lone_unit(file: Path) -> Unit:
    return unit_of(file, "c++", ["-xc++", "-std=c++20", f"-I{ROOT}", f"-I{ROOT}/include"])


def windows_unit(build: Path, files: set[Path]) -> Unit:
    """No build on this machine has them, so they are compiled here too, and cannot rot."""
    source = build.resolve() / "windows_unit.cxx"
    source.write_text("".join(f'#include "{file}"\n' for file in sorted(files)))
    flags = ["-std=c++20", f"-I{ROOT}", f"-I{ROOT}/include", "-idirafter", "/usr/include"]
    flags += ["-D_WIN32_WINNT=0x0A00", "-DNOMINMAX", "-DWIN32_LEAN_AND_MEAN"]
    compiler = f"{MINGW}-g++-posix"
    warnings = ["-Wall", "-Wextra", "-Wconversion", "-Werror"]
    subprocess.check_call([compiler, *flags, *warnings, "-c", source, "-o", os.devnull])
    where = [compiler, "-print-file-name=include/c++"]  # Clang does not find Debian's by itself.
    library = subprocess.check_output(where, text=True).strip()
    for_clang = [f"--target={MINGW}", f"-isystem{library}", f"-isystem{library}/{MINGW}"]
    return Unit(source, [*for_clang, *flags], unit_of(source, compiler, flags).files)


def passes(unit: Unit) -> bool:
    texts = [*unit.flags, *(file.read_text() for file in [ROOT / ".clang-tidy", *unit.files])]
    same_in_every_clone = "\0".join([TIDY, *OPTIONS, *texts]).replace(str(ROOT), "")
    receipt = PASSES / hashlib.sha256(same_in_every_clone.encode()).hexdigest()
    if receipt.exists():
        return True
    command = [TIDY, *OPTIONS, str(unit.source), "--", *unit.flags, "-w"]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        print(result.stdout + result.stderr, flush=True)
        return False
    PASSES.mkdir(parents=True, exist_ok=True)
    receipt.touch()
    return True


def main(build: Path, wanted: set[Path]) -> int:
    entries = json.loads((build / "compile_commands.json").read_text())
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        units = [unit for unit in pool.map(built_unit, entries) if wanted & set(unit.files)]
        if for_windows := {file for file in wanted if file.parent == ROOT / "base/os/windows"}:
            units.append(windows_unit(build, for_windows))
        units += pool.map(lone_unit, wanted.difference(*(unit.files for unit in units)))
        return 0 if all(list(pool.map(passes, units))) else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), {Path(name).resolve() for name in sys.argv[2:]}))
