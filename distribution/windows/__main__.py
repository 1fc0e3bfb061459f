"""Makes the zip and the wheel for Windows in build/dist/, working in build/windows/."""

import re
import shutil
import sys
from pathlib import Path
from subprocess import DEVNULL, check_call, check_output

from distribution import bundle, wheel
from distribution.toolchain import ROOT
from distribution.windows.libraries import LICENCES, PREFIX, build_libraries
from distribution.windows.recipes import HOST

BUILD = ROOT / "build/windows"
OUTPUT = ROOT / "build/dist"
CURL = PREFIX / "bin/libcurl-4.dll"
OF_WINDOWS = set(
    "advapi32 bcrypt crypt32 kernel32 msvcrt ntdll ole32 shell32 shlwapi winhttp ws2_32".split()
)


def install_project(tree: Path) -> None:
    configure = ["--preset", "windows", f"-DCMAKE_PREFIX_PATH={PREFIX}", "--log-level=WARNING"]
    check_call(["cmake", *configure], cwd=ROOT)
    check_call(["cmake", "--build", BUILD])
    check_call(["cmake", "--install", BUILD, "--prefix", tree, "--strip"], stdout=DEVNULL)
    for folder in (BUILD, tree / "bin"):
        check_call([f"{HOST}-strip", CURL, "-o", folder / CURL.name])
    shutil.copytree(LICENCES, tree / bundle.LICENCES)
    bundle.copy_common_licences(tree)


def require_nothing_but_windows(tree: Path) -> None:
    for binary in [*tree.rglob("*.exe"), *tree.rglob("*.dll")]:
        headers = check_output([f"{HOST}-objdump", "--private-headers", binary], text=True)
        if others := set(re.findall(r"dll name: (\S+)\.dll", headers.lower())) - OF_WINDOWS:
            sys.exit(f"{binary} needs what Windows does not have: {', '.join(sorted(others))}")


def main() -> None:
    staged = BUILD / "staged"
    tree, contents = staged / f"{wheel.NAME}-windows-x86_64", staged / "wheel"
    shutil.rmtree(staged, ignore_errors=True)
    OUTPUT.mkdir(parents=True, exist_ok=True)

    build_libraries()
    install_project(tree)
    require_nothing_but_windows(tree)
    print(shutil.make_archive(str(OUTPUT / tree.name), "zip", staged, tree.name))
    wheel.lay_out(tree, contents, module=ROOT / "python/symbolicate")
    print(wheel.pack(contents, "win_amd64", OUTPUT))


if __name__ == "__main__":
    main()
