"""Builds the seeds of the worker's fuzzer from the sources in testdata/native.

usage, from tests/: python3 -m fuzz.make_worker_seeds
"""

import os
import shutil
import tempfile
from pathlib import Path

from support import native
from support.paths import TESTDATA

SEEDS = TESTDATA / "fuzz" / "seeds" / "worker"


def keep(kind, file, name=None):
    (SEEDS / kind).mkdir(parents=True, exist_ok=True)
    shutil.copyfile(file, SEEDS / kind / (name or Path(file).name))


with tempfile.TemporaryDirectory(dir="/tmp", prefix="seeds") as folder:
    os.chdir(folder)
    for source in ("pond.c", "local.cpp"):
        shutil.copy(TESTDATA / "native" / source, source)
    native.POND = Path("pond.c")
    here = f"-ffile-prefix-map={folder}=."
    unwound = "-fasynchronous-unwind-tables"
    small = "-Wl,-z,noseparate-code,-z,norelro"

    keep("elf", native.elf("x86_64.so", "-g0", unwound, source="pond.c"))
    keep("elf", native.elf("thumb.so", "-g0", "-mthumb", source="pond.c", target="armv7-linux"))
    keep("elf", TESTDATA / "native" / "kite_arm64.so")
    keep("elf", TESTDATA / "native" / "kite_arm64_debug_frame.so")
    keep("dwarf", native.elf("clang.so", here, source="pond.c"))
    keep("dwarf", native.elf("packed.so", here, "-gdwarf-4", "-gz", source="pond.c"))
    keep("dwarf", native.gcc_elf("gcc.so", here, small, source="local.cpp"))
    keep("go", native.go_table("kite"))
    keep("macho", native.dsym(native.macho("pond.dylib", "x86_64", here)))
    keep("macho", "pond.dylib.dSYM/Contents/Resources/DWARF/pond.dylib", "pond.dwarf")
    keep("pe", native.mingw("mingw.dll", "x86_64", "dwarf", here))
    keep("pe", native.dll("pond.dll", "x86_64", here, source=native.POND))
    keep("pdb", "pond.pdb")
