"""clang-tidy, run on unity units, still sees every file, and remembers only passes."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.paths import ROOT
from support.sources import write

FILES = ["base/in_unit.cpp", "base/included.h", "base/lone.cpp", "base/unused.h"]


@pytest.fixture
def tidy():
    if not shutil.which("clang-tidy-16"):
        pytest.skip("./run lint installs clang-tidy-16")
    shutil.copy(ROOT / ".clang-tidy", ".")
    for file in FILES:
        write(file, f"// {file}\n".encode())
    write(FILES[0], b'#include "included.h"\n')
    unit = write("build/unit.cxx", f'#include "{Path(FILES[0]).resolve()}"\n'.encode()).resolve()
    entry = {"file": str(unit), "command": f"c++ -std=c++20 -o unit.o -c {unit}"}
    write("build/compile_commands.json", json.dumps([entry]).encode())
    command = [sys.executable, ROOT / ".ci/tidy.py", "build", *FILES]
    return lambda: subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize("file", FILES)
def test_a_finding_after_a_pass(tidy, file):
    assert tidy().returncode == 0
    assert len(list(Path(os.environ["XDG_CACHE_HOME"]).glob("*/*"))) == 3
    with open(file, "a") as source:
        source.write("inline int* nothing() { return 0; }\n")
    for _ in range(2):
        result = tidy()
        assert result.returncode == 1 and f"{file}:" in result.stdout and "nullptr" in result.stdout
