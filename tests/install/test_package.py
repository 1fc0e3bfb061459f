"""What is installed and packaged."""

import os
import re
from pathlib import Path
from subprocess import check_call, check_output, run

import pytest

from support.paths import BUILD, ROOT


def output_of(*command, **options):
    return check_output(command, text=True, **options)


def test_the_library_exports_the_public_api_and_no_more(prefix):
    library = next(prefix.rglob("libsymbolicate.so"))
    listing = output_of("nm", "--dynamic", "--defined-only", "--demangle", library)
    names = {line.split(" ", 2)[2] for line in listing.splitlines()}
    headers = "".join(path.read_text() for path in (ROOT / "include/symbolicate").iterdir())
    marked = set(re.findall(r"(?<!#define )SYMBOLICATE_API [^({;]*?(\w+)(?:\(| \{| :)", headers))

    ours = r"(?:(?:typeinfo|typeinfo name|vtable) for )?(?:symbolicate::|(?=symbolicate_))(\w+)"
    assert [name for name in names if not re.match(ours, name)] == []
    assert {re.match(ours, name)[1] for name in names} == marked
    assert "LLVM" not in output_of("readelf", "--dynamic", library)


def test_the_installed_program_finds_its_worker(installed, build_files):
    assert "arm64" in output_of("symbolicate", "lookup", "symbols/libpond.so", "1004")


@pytest.fixture
def flags_by_command(symbolicate):
    commands = re.findall(r"^  ([a-z][a-z-]*)  ", symbolicate("--help").out, re.M)
    assert {"run", "lookup"} < set(commands)
    flag = re.compile(r"^  (?:-\w,)?(--[\w-]+)", re.M)
    return {name: set(flag.findall(symbolicate(name, "--help").out)) for name in commands}


def test_the_man_page_has_every_flag(prefix, flags_by_command):
    command = ["man", "--warnings", "-l", prefix / "share/man/man1/symbolicate.1.gz"]
    page = run(command, capture_output=True, text=True, env={**os.environ, "MANWIDTH": "200"})
    assert page.stderr == ""
    for name, flags in flags_by_command.items():
        section = re.search(rf"^symbolicate {name}\n(.*?)^\S", page.stdout, re.M | re.S)[1]
        assert set(re.findall(r"^ +(?:-\w,)?(--[\w-]+)", section, re.M)) >= flags


def test_completion_has_every_flag(prefix, flags_by_command):
    def complete(*words):
        script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            _symbolicate symbolicate "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}" """
        file = prefix / "share/bash-completion/completions/symbolicate"
        return set(output_of("bash", "-c", script, file, "symbolicate", *words).split())

    assert complete("") == set(flags_by_command)
    assert complete("in.zip", "--") == flags_by_command["run"]
    assert complete("in.zip", "--format", "f") == {"folded", "flamegraph"}
    zsh = (prefix / "share/zsh/vendor-completions/_symbolicate").read_text()
    fish = (prefix / "share/fish/vendor_completions.d/symbolicate.fish").read_text()
    for name, flags in flags_by_command.items():
        assert complete(name, "--") == flags
        assert all(f"*{flag}[" in zsh and f"-l {flag[2:]}" in fish for flag in flags)


def test_the_debian_package(prefix, build_files):
    check_call(["cpack", "--config", BUILD / "CPackConfig.cmake", "-B", Path.cwd()])
    (package,) = Path().glob("symbolicate_*.deb")
    depends = set(re.findall(r"\blib[\w.+-]+", output_of("dpkg-deb", "-f", package, "Depends")))
    assert {"libzip4", "libisal2", "libcurl4", "liblzma5"} < depends
    assert not [name for name in depends if "llvm" in name or "z3" in name]

    check_call(["dpkg-deb", "--extract", package, "root"])
    assert "arm64" in output_of("root/usr/bin/symbolicate", "lookup", "symbols/libpond.so", "1004")
    module = {"PYTHONPATH": "root/usr/lib/python3/dist-packages"}
    harness = "root/usr/share/doc/symbolicate/examples/python/harness.py"
    assert "100%" in output_of(harness, "profiles.zip", "symbols", "out/", env=module)
