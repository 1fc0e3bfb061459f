"""What pip calls (PEP 517) to build the project with this machine's compiler and libraries.

`CMAKE_ARGS` adds arguments for CMake.
"""

import os
import shlex
import tempfile
from pathlib import Path
from subprocess import check_call

from distribution import wheel

SETTINGS = [
    "-DCMAKE_BUILD_TYPE=Release",
    "-DCMAKE_CXX_FLAGS_RELEASE=-O2 -DNDEBUG",
    "-DSYMBOLICATE_TESTS=OFF",
    "-DSYMBOLICATE_WHOLE_LAYERS=ON",
]


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: str | None = None
) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        build, prefix, contents = (Path(scratch, name) for name in ("build", "prefix", "contents"))
        more = shlex.split(os.environ.get("CMAKE_ARGS", ""))
        check_call(["cmake", "-S", ".", "-B", build, *SETTINGS, *more])
        check_call(["cmake", "--build", build, "--parallel", str(len(os.sched_getaffinity(0)))])
        check_call(["cmake", "--install", build, "--prefix", prefix, "--strip"])
        wheel.lay_out(prefix, contents)
        return wheel.pack(contents, f"linux_{os.uname().machine}", Path(wheel_directory)).name


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    """Of the last commit."""
    path = Path(sdist_directory, f"{wheel.NAME}.tar.gz").resolve()
    metadata = f"--add-virtual-file={wheel.NAME}/PKG-INFO:{wheel.METADATA}"
    check_call(["git", "archive", f"--prefix={wheel.NAME}/", metadata, "-o", path, "HEAD"])
    return path.name
