"""The check of the layering refuses what it should, and no more."""

import subprocess
import sys

import pytest

from support.paths import ROOT
from support.sources import write


def check(file, line):
    headers = ["base/text.h", "base/os/file.h", "model/profile.h", "worker/code.h", "cli/flags.h"]
    headers += ["fetch/source.h", "include/symbolicate/job.h"]
    write("tree", {**dict.fromkeys(headers, b""), file: f"// First.\n{line}\n".encode()})
    command = [sys.executable, ROOT / ".ci/check_layers.py", "tree"]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize(
    "file, line, cause",
    [
        ("base/a.cpp", '#include "model/profile.h"', "above"),
        ("base/a.cpp", '#include "../model/profile.h"', "above"),
        ("formats/x/a.h", "  # include <fetch/source.h>", "above"),
        ("worker/a.cpp", '#include "fetch/source.h"', "above"),
        ("include/symbolicate/a.h", '#include "base/text.h"', "above"),
        ("fetch/a.cpp", '#include "worker/code.h"', "program of its own"),
        ("symbolicator/a.cpp", "#include <llvm/Object/ELF.h>", "LLVM"),
        ("base/a.cpp", "#include <unistd.h>", "system headers"),
        ("worker/a.cpp", "#include <sys/mman.h>", "system headers"),
        ("model/a.cpp", "#ifdef _WIN32", "one platform"),
        ("cli/a.cpp", "#elif !defined(__linux__)", "one platform"),
        ("cli/a.cpp", '#include "model/profile.h"', "public API"),
    ],
)
def test_refused(file, line, cause):
    result = check(file, line)
    assert result.returncode == 1 and result.stdout.startswith(f"{file}:2: ")
    assert cause in result.stdout


@pytest.mark.parametrize(
    "file, line",
    [
        ("model/a.cpp", '#include "base/text.h"'),
        ("base/a.cpp", '#include "symbolicate/job.h"'),
        ("model/a.cpp", "#include <llvm/Demangle/Demangle.h>"),
        ("worker/a.cpp", "#include <llvm/Object/ELF.h>"),
        ("base/os/posix/a.cpp", "#include <unistd.h>\n#ifdef __GLIBC__"),
        ("base/a.cpp", "#include <zlib.h>\n#ifdef __SSE2__"),
        ("cli/a.cpp", '#include "symbolicate/job.h"\n#include "base/os/file.h"'),
    ],
)
def test_allowed(file, line):
    result = check(file, line)
    assert (result.returncode, result.stdout) == (0, "")
