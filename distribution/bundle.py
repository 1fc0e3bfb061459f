"""Puts the shared libraries that an installed tree needs into it, with their licences."""

import os
import re
import shutil
import tempfile
from pathlib import Path

from distribution import elf, ingredients
from distribution.toolchain import Toolchain

BUNDLED = "lib/symbolicate"
LICENCES = "share/doc/symbolicate/licences"


def _needed_from(toolchain: Toolchain, binaries: list[Path]) -> dict[str, Path]:
    """Each library by the name that it is asked for, directly or by another."""
    found: dict[str, Path] = {}
    unread = list(binaries)
    while unread:
        for name in set(elf.needed(unread.pop())) - found.keys():
            found[name] = (toolchain.folder / "lib" / name).resolve(strict=True)
            unread.append(found[name])
    return found


def bundle_libraries(toolchain: Toolchain, tree: Path) -> list[Path]:
    """Returns the originals of those that it copied.

    The copies and their symbols get new names. A host program, or the system's libcurl, may load
    other versions of the same libraries, and neither side must be given the other's.
    """
    originals = _needed_from(toolchain, elf.binaries(tree))
    new_names = {name: name.replace(".so", "-symbolicate.so") for name in originals}
    (tree / BUNDLED).mkdir()
    symbols: set[str] = set()
    for name, original in originals.items():
        shutil.copy(original, tree / BUNDLED / new_names[name])
        if not name.startswith("libgcc_s"):  # Exceptions reach a host only through one unwinder.
            symbols |= elf.exports(original)

    with tempfile.NamedTemporaryFile("w") as renames:
        renames.writelines(f"{symbol} symbolicate.{symbol}\n" for symbol in sorted(symbols))
        renames.flush()
        for binary in elf.binaries(tree):
            toolchain.run("x86_64-conda-linux-gnu-strip", "--strip-unneeded", binary)
            toolchain.run("patchelf", "--rename-dynamic-symbols", renames.name, binary)
            for name in elf.needed(binary):
                toolchain.run("patchelf", "--replace-needed", name, new_names[name], binary)
            if binary.name in new_names.values():
                toolchain.run("patchelf", "--set-soname", binary.name, binary)
            point_at_bundle(toolchain, binary, tree)
    return list(originals.values())


def point_at_bundle(toolchain: Toolchain, binary: Path, tree: Path) -> None:
    path = "$ORIGIN/" + os.path.relpath(tree / BUNDLED, binary.parent)
    toolchain.run("patchelf", "--set-rpath", path, binary)


def bundle_licences(toolchain: Toolchain, libraries: list[Path], tree: Path) -> None:
    """One folder for each package that has code in the tree, and a list of them."""
    files = {str(library.relative_to(toolchain.folder.resolve())) for library in libraries}
    compiled_in = {re.split("[=<>]", package)[0] for package in ingredients.COMPILED_IN}
    listing = []
    for package in toolchain.packages():
        name = package["name"]
        if name in compiled_in or files.intersection(package["files"]):
            texts = Path(package["extracted_package_dir"], "info/licenses")
            if "GCC-exception" in package["license"]:  # GCC's packages keep theirs elsewhere.
                texts = toolchain.folder / "share/licenses/gcc"
            shutil.copytree(texts, tree / LICENCES / name)
            listing.append(f"{name} {package['version']}, from conda-forge: {package['license']}")
    for name in ingredients.FROM_DEBIAN:
        (tree / LICENCES / name).mkdir()
        shutil.copy(f"/usr/share/doc/{name}/copyright", tree / LICENCES / name)
        listing.append(f"{name}, from Debian: see {name}/copyright")
    copy_common_licences(tree)
    (tree / LICENCES / "README").write_text("".join(f"{line}\n" for line in sorted(listing)))


def copy_common_licences(tree: Path) -> None:
    """Those that Debian's copyright files only refer to."""
    for name in ("Apache-2.0", "GPL-3", "LGPL-2.1", "LGPL-3"):
        shutil.copy(f"/usr/share/common-licenses/{name}", tree / LICENCES)
