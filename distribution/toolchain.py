"""conda-forge's compiler and libraries, and a build of the project with them."""

import json
import os
import re
import shutil
from pathlib import Path
from subprocess import check_call, check_output
from typing import Any

from distribution import ingredients

ROOT = Path(__file__).resolve().parents[1]


def create_environment(folder: Path, packages: list[str]) -> None:
    """Does nothing if it was made from this list before."""
    receipt = folder / "packages.json"
    if receipt.exists() and json.loads(receipt.read_text()) == packages:
        return
    shutil.rmtree(folder, ignore_errors=True)
    channel = ["--override-channels", "--channel", "conda-forge"]
    check_call(["micromamba", "create", "-y", "-q", "--prefix", folder, *channel, *packages])
    receipt.write_text(json.dumps(packages))


class Toolchain:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        create_environment(folder, ingredients.TOOLS + ingredients.LINKED + ingredients.COMPILED_IN)
        for package in ingredients.FROM_DEBIAN:
            self._copy_from_debian(package)
        # Its CMake package would bring in OpenSSL, for a server that speaks plain HTTP.
        (folder / "lib/pkgconfig/cpp-httplib.pc").write_text(
            "Name: cpp-httplib\nDescription: HTTP\nVersion: 0\nCflags: -DCPPHTTPLIB_ZLIB_SUPPORT\n"
        )

    def _copy_from_debian(self, package: str) -> None:
        """Only its own files, since the rest of /usr is too new."""
        for name in check_output(["dpkg-query", "--listfiles", package], text=True).splitlines():
            part = re.fullmatch(r"/usr/(include/.*|lib/.*\.(a|pc))", name)
            if part and os.path.isfile(name):
                content = Path(name).read_bytes()
                if name.endswith(".pc"):
                    content = content.replace(b"/x86_64-linux-gnu", b"")
                    content = content.replace(b"/usr", bytes(self.folder))
                copy = self.folder / part[1].replace("x86_64-linux-gnu/", "")
                if not copy.exists() or copy.read_bytes() != content:
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    copy.write_bytes(content)

    def run(self, *command: str | Path) -> str:
        """Runs one of its programs, and returns what that printed."""
        return check_output([self.folder / "bin" / command[0], *command[1:]], text=True)

    def packages(self) -> list[dict[str, Any]]:
        """conda's record of each."""
        return [json.loads(file.read_text()) for file in self.folder.glob("conda-meta/*.json")]

    def install_project(self, build: Path, prefix: Path) -> None:
        activated: list[str | Path] = ["micromamba", "run", "--prefix", self.folder]
        settings = [f"-DCMAKE_PREFIX_PATH={self.folder}", "-DCMAKE_INSTALL_LIBDIR=lib"]
        configure: list[str | Path] = ["--preset", "dist", "-B", build, "--log-level=WARNING"]
        check_call([*activated, "cmake", *configure, *settings], cwd=ROOT)
        check_call([*activated, "cmake", "--build", build])
        self.run("cmake", "--install", build, "--prefix", prefix)
