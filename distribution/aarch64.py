"""usage: python3 -m distribution.aarch64 PACKAGE...

Builds for AArch64 Linux in build/aarch64/, against Debian's arm64 builds of those packages.
"""

import shutil
import sys
from subprocess import check_call

from distribution.apt import CACHE, unpack_packages
from distribution.toolchain import ROOT

# Not installed beside this machine's own, since LLVM's would replace its Python.
SYSROOT = CACHE / "aarch64"


def main(packages: list[str]) -> None:
    receipt = SYSROOT / "packages"
    if not receipt.exists() or receipt.read_text().split() != packages:
        shutil.rmtree(SYSROOT, ignore_errors=True)
        unpack_packages(packages, "arm64", SYSROOT)
        exports = SYSROOT / "usr/lib/llvm-19/lib/cmake/llvm/LLVMExports.cmake"
        libraries = "/usr/lib/aarch64-linux-gnu"  # It names one of them by its whole path.
        exports.write_text(exports.read_text().replace(libraries, f"{SYSROOT}{libraries}"))
        receipt.write_text(" ".join(packages))
    configure = ["--preset", "aarch64", f"-DCMAKE_SYSROOT={SYSROOT}", "--log-level=WARNING"]
    check_call(["cmake", *configure], cwd=ROOT)
    check_call(["cmake", "--build", "--preset", "aarch64", "--target", "symbolicate_cli"], cwd=ROOT)


if __name__ == "__main__":
    main(sys.argv[1:])
