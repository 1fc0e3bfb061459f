"""What `./run dist` made, and programs from conda-forge to try it with."""

from subprocess import check_call

import pytest

from distribution.toolchain import create_environment
from support.paths import BUILD


def made(pattern):
    files = sorted((BUILD / "dist").glob(pattern))
    return files[-1] if files else pytest.skip("./run dist makes what this tests")


@pytest.fixture(scope="session")
def tarball():
    return made("*-linux-x86_64.tar.gz")


@pytest.fixture(scope="session")
def wheel():
    return made("*-manylinux_*.whl")


@pytest.fixture(scope="session")
def tools(tarball):
    """The folders of an old Python, the oldest libcurl that we support, and OpenSSH."""
    packages = {"python": ["python=3.10"], "curl": ["libcurl=7.62"], "ssh": ["openssh"]}
    for name, wanted in packages.items():
        create_environment(BUILD / "portable" / name, wanted)
    return {name: BUILD / "portable" / name for name in packages}


@pytest.fixture
def unpack(tarball):
    def into(folder):
        folder.mkdir(parents=True)
        check_call(["tar", "-xf", tarball, "-C", folder, "--strip-components=1"])
        return folder

    return into
