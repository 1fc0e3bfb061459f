"""Programs that were written for release 1.0.0 run with today's library. Each checks itself."""

import sys
from pathlib import Path
from subprocess import check_call, check_output

PROGRAMS = Path(__file__).parent / "programs"
STRICT = ["-Wall", "-Wextra", "-pedantic", "-Werror"]


def run_compiled(prefix, *command):
    library = next(prefix.rglob("libsymbolicate.so.1"))
    check_call([*command, *STRICT, library, f"-Wl,-rpath,{library.parent}"])
    assert check_output(["./a.out"], text=True) == "passed\n"


def test_c_with_the_old_header(prefix):
    run_compiled(prefix, "gcc", "-std=c99", f"-I{PROGRAMS}/include", PROGRAMS / "client.c")


def test_c_with_todays_header(prefix):
    run_compiled(prefix, "gcc", "-std=c99", f"-I{prefix}/include", PROGRAMS / "client.c")


def test_cpp(prefix):
    run_compiled(prefix, "g++", "-std=c++20", f"-I{prefix}/include", PROGRAMS / "client.cpp")


def test_python(installed):
    assert check_output([sys.executable, "-S", PROGRAMS / "client.py"], text=True) == "passed\n"
