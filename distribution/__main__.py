"""Makes the tarball and the wheel in build/dist/, working in build/portable/."""

import shutil
import sys
from pathlib import Path
from subprocess import check_call

from distribution import bundle, elf, wheel
from distribution.ingredients import GLIBC
from distribution.toolchain import ROOT, Toolchain

WORK = ROOT / "build/portable"
OUTPUT = ROOT / "build/dist"


def require_portable(tree: Path) -> None:
    if faults := elf.portability_faults(tree):
        sys.exit("\n".join([f"{tree} would not run on every Linux with glibc {GLIBC}:", *faults]))


def main() -> None:
    staged = WORK / "staged"
    tree, contents = staged / f"{wheel.NAME}-linux-x86_64", staged / "wheel"
    shutil.rmtree(staged, ignore_errors=True)
    OUTPUT.mkdir(parents=True, exist_ok=True)

    toolchain = Toolchain(WORK / "toolchain")
    toolchain.install_project(WORK / "build", tree)
    bundle.bundle_licences(toolchain, bundle.bundle_libraries(toolchain, tree), tree)
    require_portable(tree)
    tarball = OUTPUT / f"{tree.name}.tar.gz"
    check_call(["tar", "--owner=0", "--group=0", "-czf", tarball, "-C", staged, tree.name])
    print(tarball)

    wheel.lay_out(tree, contents)
    bundle.point_at_bundle(toolchain, contents / wheel.LIBRARY, contents / "symbolicate")
    require_portable(contents)
    print(wheel.pack(contents, f"manylinux_{GLIBC.replace('.', '_')}_x86_64", OUTPUT))


if __name__ == "__main__":
    main()
