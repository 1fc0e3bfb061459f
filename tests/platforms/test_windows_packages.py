"""The zip and the wheel of `./run dist windows`, used as on a Windows machine."""

import json
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest

from support import native
from support.emulation import wine
from support.paths import BUILD, EMULATED, ROOT, TESTDATA
from support.raw import ID, profile, sym, write
from support.servers import Mock

pytestmark = pytest.mark.skipif(EMULATED != "windows", reason="it is for `./run test windows`")

DEMO = [TESTDATA / "demo/profiles.zip", TESTDATA / "demo/symbols.zip"]
STORE = {f"libt.so/{ID}/libt.so.sym": sym().encode()}


def printed(*command, code=0):
    result = wine(*command, stdin=subprocess.DEVNULL)
    assert result.returncode == code, result.stderr
    return result.stdout.decode()


@pytest.fixture
def tree():
    (archive,) = (BUILD.parent / "dist").glob("*-windows-x86_64.zip")
    zipfile.ZipFile(archive).extractall("Мои программы")
    return Path("Мои программы", archive.stem)


def test_the_program_runs_wherever_it_is_unpacked(tree):
    program = tree / "bin/symbolicate.exe"
    assert "Shaper" in printed(program, "top", DEMO[0], "-s", DEMO[1])
    assert "swim" in printed(program, "lookup", native.dll("pond.dll"), "1000")
    with Mock(files=STORE) as store:
        assert "leaf" in printed(
            program, "top", write("p.json", profile()), "-s", store.url, "--no-cache"
        )
    assert (
        "LLVM" in (tree / "share/doc/symbolicate/licences/llvm-toolchain-19/copyright").read_text()
    )


def test_a_missing_worker_or_libcurl_is_named(tree):
    program = tree / "bin/symbolicate.exe"
    shutil.rmtree(tree / "libexec")
    (tree / "bin/libcurl-4.dll").unlink()
    result = wine(program, "lookup", native.dll("pond.dll"), "1000")
    assert result.returncode == 1 and b"symbolicate-worker.exe is not installed" in result.stderr
    with Mock() as store:
        result = wine(program, "top", write("p.json", profile()), "-s", store.url)
    assert result.returncode == 1 and b"libcurl-4.dll" in result.stderr


def test_a_cpp_program_links_the_dll(tree):
    linking = [f"-L{tree}/lib", "-static", tree / "lib/libsymbolicate.dll.a"]
    harness = tree / "bin/harness.exe"
    source = ["-std=c++20", f"-I{tree}/include", ROOT / "examples/cpp/harness.cpp"]
    native.tool("x86_64-w64-mingw32-g++-posix", *source, *linking, "-o", harness)
    printed(harness, *DEMO, "out")
    assert "Shaper" in Path("out/news.example/cycle_0.json").read_text()


@pytest.fixture(scope="module")
def python():
    """Windows' own, from conda-forge."""
    if not shutil.which("micromamba"):
        pytest.skip("micromamba is needed to get Python for Windows")
    folder = BUILD / "emulated/python"
    if not (folder / "python.exe").exists():
        where = ["--prefix", folder, "--platform", "win-64", "--override-channels"]
        native.tool("micromamba", "create", "-y", *where, "-c", "conda-forge", "python=3.11", "pip")
    return folder / "python.exe"


def test_the_wheel_has_the_module_and_the_command(python, monkeypatch):
    (wheel,) = (BUILD.parent / "dist").glob("*-win_amd64.whl")
    zipfile.ZipFile(wheel).extractall("пакеты")
    monkeypatch.setenv("PYTHONPATH", "пакеты")
    script = """if True:
        import json, sys, symbolicate
        client = symbolicate.Symbolicator(symbols=[sys.argv[2], sys.argv[3]], cache=False)
        report = client.run([sys.argv[1], "p.json"], "вывод")
        (frames,) = client.open_file("pond.pdb").lookup([0x1000])
        json.dump([report.coverage, frames[-1].function], open("answer.json", "w"))
    """
    native.dll("pond.dll")
    write("p.json", profile())
    with Mock(files=STORE) as store:
        printed(python, write("harness.py", script), *DEMO, store.url)
    assert json.loads(Path("answer.json").read_text()) == [100, "swim"]
    assert len(list(Path("вывод").rglob("*.json"))) == 7
    assert "Shaper" in printed(python, "-m", "symbolicate", "top", DEMO[0], "-s", DEMO[1])
    printed(python, "-m", "symbolicate", "none.json", code=2)
