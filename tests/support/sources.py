"""Small profiles and symbol sources, for tests of where symbols are found."""

import io
import json
import zipfile
from pathlib import Path
from types import SimpleNamespace

from support.paths import TESTDATA


def debug_id(digit):
    return str(digit) * 32 + "0"


def android(name):
    """A file of testdata/android, whose one function at 0x1000 is called after its build."""
    return (TESTDATA / "android" / name).read_bytes()


def sym(function, digit=1, name="libt.so"):
    """A Breakpad file with `function` at 0x1000."""
    return f"MODULE Linux x86_64 {debug_id(digit)} {name}\nFUNC 1000 10 0 {function}\n".encode()


def profile_of(*modules, abi=None, **more):
    """A raw profile with a sample at 0x1004 of each module: a path, or (path, digit of its id)."""
    libs, samples = [], []
    for index, module in enumerate(modules, 1):
        path, digit = module if isinstance(module, tuple) else (module, None)
        start = index << 24
        libs.append({"start": start, "end": start + 0x100000, "offset": 0, "name": path, **more})
        if digit is not None:
            libs[-1]["breakpadId"] = debug_id(digit)
        samples.append({"frames": [{"location": hex(start + 0x1004)}], "time": index})
    meta = {"version": 2, "interval": 1, **({"abi": abi} if abi else {})}
    threads = [{"name": "main", "samples": samples}]
    return json.dumps({"libs": json.dumps(libs), "meta": meta, "threads": threads}).encode()


def zip_of(files, method=zipfile.ZIP_DEFLATED):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def write(path, content):
    """Writes bytes as a file, or {name: bytes} as a directory, or as a zip if `path` has a dot."""
    path = Path(path)
    if isinstance(content, dict) and not path.suffix:
        path.mkdir(parents=True, exist_ok=True)
        for name, member in content.items():
            write(path / name, member)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(zip_of(content) if isinstance(content, dict) else content)
    return path


def outcome(symbolicate, profile, *flags, code=0, label="run"):
    """Runs one profile, given as bytes or a path. `module` is the report of the worst module."""
    path = write(f"{label}.json", profile) if isinstance(profile, bytes) else profile
    output = ("-f", "folded", "-o", "-", "--report", f"{label}.report")
    result = symbolicate(path, *output, "--no-system", *flags, code=code)
    modules = json.loads(Path(f"{label}.report").read_text())["modules"]
    return SimpleNamespace(
        names=sorted(line.rsplit(" ", 1)[0].split(";")[-1] for line in result.out.splitlines()),
        modules={module["name"]: module for module in modules},
        module=modules[0],
        status=modules[0]["status"],
        tried="\n".join(attempt["outcome"] for attempt in modules[0]["tried"]),
    )
