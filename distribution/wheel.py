"""Makes a wheel of an installed tree, with the standard library alone."""

import base64
import hashlib
import re
import shutil
import zipfile
from pathlib import Path

_PROJECT = (Path(__file__).resolve().parents[1] / "CMakeLists.txt").read_text()
((VERSION, _SUMMARY),) = re.findall(r'project\(\w+ VERSION (\S+)[^"]*"(.*?)"', _PROJECT)
NAME = f"symbolicate-{VERSION}"
METADATA = f"""Metadata-Version: 2.1
Name: symbolicate
Version: {VERSION}
Summary: {_SUMMARY}
Requires-Python: >=3.10
"""
LIBRARY = "symbolicate/_library"


def lay_out(prefix: Path, folder: Path, module: Path | None = None) -> None:
    """The package is a prefix of its own, so the library and the program find the worker in it."""
    package, info = folder / "symbolicate", folder / f"{NAME}.dist-info"
    # A wheel has no links, so this copies the library in place of the module's link to it.
    module = module or prefix / "lib/python3/dist-packages/symbolicate"
    shutil.copytree(module, package, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(Path(__file__).with_name("command.py"), package / "__main__.py")
    (info / "licenses").mkdir(parents=True)
    shutil.copy(prefix / "share/doc/symbolicate/copyright", info / "licenses/LICENSE")
    for part, copy in {
        "bin": package / "bin",
        "libexec": package / "libexec",
        "lib/symbolicate": package / "lib/symbolicate",
        "share/doc/symbolicate/licences": info / "licenses/bundled",
    }.items():
        if (prefix / part).exists():
            shutil.copytree(prefix / part, copy)


def pack(folder: Path, platform: str, output: Path) -> Path:
    """Packs what `lay_out` made into a wheel in `output`."""
    tag, info = f"py3-none-{platform}", f"{NAME}.dist-info"
    header = "Wheel-Version: 1.0\nGenerator: symbolicate\nRoot-Is-Purelib: false\n"
    for name, text in {
        "METADATA": METADATA,
        "WHEEL": f"{header}Tag: {tag}\n",
        "entry_points.txt": "[console_scripts]\nsymbolicate = symbolicate.__main__:main\n",
    }.items():
        (folder / info / name).write_text(text)

    path = output / f"{NAME}-{tag}.whl"
    record = ""
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as wheel:
        for file in sorted(filter(Path.is_file, folder.rglob("*"))):
            digest = base64.urlsafe_b64encode(hashlib.sha256(file.read_bytes()).digest())
            member = file.relative_to(folder)
            record += f"{member},sha256={digest.decode().rstrip('=')},{file.stat().st_size}\n"
            wheel.write(file, member)
        wheel.writestr(f"{info}/RECORD", f"{record}{info}/RECORD,,\n")
    return path
