"""`./run` on a system that has no apt."""

import shutil
import subprocess
from pathlib import Path

from support.paths import ROOT
from support.sources import write


def test_it_lists_what_it_needs_and_carries_on():
    write("bin/cmake", b'#!/bin/sh\necho "cmake $*" >&2\n').chmod(0o755)
    for tool in ("bash", "dirname", "nproc"):
        Path("bin", tool).symlink_to(shutil.which(tool))
    only_these = {"PATH": Path("bin").resolve()}
    result = subprocess.run([ROOT / "run", "build"], env=only_these, capture_output=True, text=True)
    assert result.returncode == 0
    assert "no apt" in result.stderr and "libzip-dev" in result.stderr
    assert "cmake --build --preset release" in result.stderr
