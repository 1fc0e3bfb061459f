"""Builds the libraries for Windows once, into a cache outside the checkout."""

import os
import shutil
from subprocess import STDOUT, call

from distribution import apt
from distribution.windows.recipes import HEADERS, HOST, RECIPES, TOOLCHAIN, Recipe

CACHE = apt.CACHE / "windows"
PREFIX = CACHE / "prefix"
LICENCES = PREFIX / "licences"


def _build(recipe: Recipe) -> None:
    """Does nothing if it was built by this script before."""
    receipt, log = PREFIX / "receipts" / recipe.package, CACHE / f"{recipe.package}.log"
    if receipt.exists() and receipt.read_text() == recipe.script:
        return
    print(f"Building {recipe.package} for Windows. Its output is in {log}", flush=True)
    source = apt.unpack_source(recipe.package, CACHE / "sources" / recipe.package)
    environment = os.environ | {
        "PREFIX": str(PREFIX),
        "TOOLCHAIN": str(TOOLCHAIN),
        "JOBS": str(len(os.sched_getaffinity(0))),
        "PKG_CONFIG_LIBDIR": str(PREFIX / "lib/pkgconfig"),
    }
    with log.open("w") as output:
        script = ["sh", "-c", recipe.script]
        if call(script, cwd=source, env=environment, stdout=output, stderr=STDOUT) != 0:
            raise SystemExit(f"{recipe.package} failed to build. See {log}")
    (LICENCES / recipe.package).mkdir(parents=True, exist_ok=True)
    shutil.copy(source / "debian/copyright", LICENCES / recipe.package)
    receipt.parent.mkdir(exist_ok=True)
    receipt.write_text(recipe.script)
    shutil.rmtree(source.parent)


def _take_what_is_ready() -> None:
    # The import library of zlib stays behind, so that nothing links its DLL.
    for name in ("include/zlib.h", "include/zconf.h", "lib/libz.a", "lib/pkgconfig/zlib.pc"):
        (PREFIX / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(f"/usr/{HOST}/{name}", PREFIX / name)
    for name in HEADERS.values():  # One by one, since the rest of that folder is for Linux.
        if not (PREFIX / "include" / name).exists():
            (PREFIX / "include" / name).symlink_to(f"/usr/include/{name}")
    for package in [*HEADERS, "libz-mingw-w64-dev", "gcc-mingw-w64-base", "mingw-w64-common"]:
        (LICENCES / package).mkdir(parents=True, exist_ok=True)
        shutil.copy(f"/usr/share/doc/{package}/copyright", LICENCES / package)


def build_libraries() -> None:
    _take_what_is_ready()
    for recipe in RECIPES:
        _build(recipe)
