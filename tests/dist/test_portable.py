"""The tarball and the wheel, in a root that has glibc 2.28, /dev, /proc and nothing else."""

import shlex
import shutil
import sys
import zipfile
from pathlib import Path
from subprocess import check_call, check_output, run

import pytest

from support.paths import BUILD, ROOT, TESTDATA
from support.servers import Mock
from support.sources import android, debug_id, sym, write

GLIBC = BUILD / "portable/toolchain/x86_64-conda-linux-gnu/sysroot/lib64"
MAIN_JOB = "profiles.zip -s symbols.zip -o out.zip --min-coverage 100"
NATIVE_LOOKUP = "lookup libpond.so 1004"
DOWNLOAD = f"lookup libt.so/{debug_id(1)} 1004 --no-cache -s"


class Root:
    def __init__(self, folder):
        self.folder = folder
        self.mounts = {"dev": "/dev", "proc": "/proc"}
        shutil.copytree(GLIBC, folder / "lib64", symlinks=True)
        shutil.copytree(TESTDATA / "demo", folder, dirs_exist_ok=True)
        write(folder / "libpond.so", android("arm64.so"))
        (folder / "tmp").mkdir()

    def run(self, command, code=0):
        script = []
        for place, source in self.mounts.items():
            script += [f"mkdir -p {place}", f"mount --rbind {shlex.quote(str(source))} {place}"]
        script += [f"exec env -i /usr/sbin/chroot . {command}"]
        own_mounts = ["unshare", "--map-root-user", "--mount", "sh", "-ec", "\n".join(script)]
        result = run(own_mounts, cwd=self.folder, capture_output=True, text=True)
        assert result.returncode == code, result.stderr
        return result.stdout + result.stderr


@pytest.fixture
def root(tarball):
    return Root(Path("root").resolve())


@pytest.fixture
def store():
    with Mock(files={f"libt.so/{debug_id(1)}/libt.so.sym": sym("downloaded")}) as mock:
        yield mock.url


def check_program(root, program, tools, store):
    root.run(f"{program} {MAIN_JOB}")
    with zipfile.ZipFile(root.folder / "out.zip") as output:
        assert b"js::gc::Mark" in output.read("game.example/cycle_0.json")
    assert "arm64" in root.run(f"{program} {NATIVE_LOOKUP}")
    shutil.copy(TESTDATA / "reports/startup.csv", root.folder)
    assert "omni.ja" in root.run(f"{program} io startup.csv --encoding cp932")
    assert "libcurl" in root.run(f"{program} {DOWNLOAD} {store}", code=1)
    root.mounts["usr/lib64"] = tools["curl"] / "lib"
    assert "downloaded" in root.run(f"{program} {DOWNLOAD} {store}")


def test_the_tarball(root, unpack, tools, store):
    unpack(root.folder / "opt/any name")
    check_program(root, "'/opt/any name/bin/symbolicate'", tools, store)


def test_the_wheel(root, wheel, tools, store):
    root.mounts["python"] = tools["python"]
    shutil.copy(wheel, root.folder)
    root.run("/python/bin/python -m venv /venv")
    root.run(f"/venv/bin/pip install --no-index {wheel.name}")
    check_program(root, "/venv/bin/symbolicate", tools, store)

    script = f"""
import symbolicate
symbolicator = symbolicate.Symbolicator(symbols=["symbols.zip", "{store}"], cache=False)
assert symbolicator.run("profiles.zip", "out/").coverage == 100
print(symbolicator.open_file("libpond.so").lookup([0x1004])[0][0].function)
print(symbolicator.open("libt.so", "{debug_id(1)}").lookup([0x1004])[0][0].function)
"""
    assert root.run(f"/venv/bin/python -c {shlex.quote(script)}").split() == ["arm64", "downloaded"]


def test_a_host_with_its_own_versions_of_the_bundled_libraries(unpack, store):
    """Debian's, which are older. Errors must still reach it as exceptions."""
    prefix = unpack(Path("prefix").resolve())
    example = ROOT / "examples/cpp"
    check_call(["cmake", "-S", example, "-B", "b", f"-DCMAKE_PREFIX_PATH={prefix}"])
    check_call(["cmake", "--build", "b"])
    harness = ["b/harness", TESTDATA / "demo/profiles.zip"]
    check_call([*harness, TESTDATA / "demo/symbols.zip", "out/"])
    assert run([*harness, "absent", "out/"]).returncode == 2

    script = f"""
import ctypes, ssl, zlib
ctypes.CDLL("libstdc++.so.6", ctypes.RTLD_GLOBAL)
import symbolicate
symbolicator = symbolicate.Symbolicator(symbols=["{store}"], cache=False)
print(symbolicator.open("libt.so", "{debug_id(1)}").lookup([0x1004])[0][0].function)
"""
    module = {"PYTHONPATH": prefix / "lib/python3/dist-packages"}
    assert check_output([sys.executable, "-c", script], env=module) == b"downloaded\n"


def test_both_carry_the_licences(unpack, wheel):
    in_tarball = unpack(Path("prefix")) / "share/doc/symbolicate/licences"
    zipfile.ZipFile(wheel).extractall("wheel")
    for folder in (in_tarball, *Path("wheel").glob("*.dist-info/licenses/bundled")):
        texts = {it.name for it in folder.iterdir() if it.is_dir() and any(it.iterdir())}
        assert {"llvmdev", "libzip", "openssl", "isa-l", "libstdcxx", "libmspack-dev"} < texts
        assert {line.split()[0].strip(",") for line in open(folder / "README")} == texts
