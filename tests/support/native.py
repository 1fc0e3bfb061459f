"""Builds native files of every format, and asks independent tools what is in them."""

import json
import os
import re
import subprocess
from pathlib import Path

from support.paths import TESTDATA

POND = TESTDATA / "native" / "pond.c"
FISH = TESTDATA / "native" / "fish.cpp"
FLAGS = ["-O2", "-g", "-ffreestanding", "-fno-stack-protector"]
MINGW_BASE = 0x10000000
GO_BASE = 0x400000
# By construction, `swim` has code of `ripple` within `splash`.
SWIM = [("ripple", "pond.c", 5), ("splash", "pond.c", 10), ("swim", "pond.c", 18)]


def tool(*command, stdin="", cwd=None):
    result = subprocess.run(
        list(map(str, command)), input=stdin, capture_output=True, text=True, cwd=cwd
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def elf(path, *flags, source=POND, target="x86_64-linux-gnu", build_id="sha1", link="-shared"):
    path = Path(path).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    linking = [link, "-nostdlib", "-fuse-ld=lld", f"-Wl,--build-id={build_id},-zmax-page-size=4096"]
    command = ["clang-19", f"--target={target}", *FLAGS, "-fPIC", *linking, *flags]
    tool(*command, source, "-o", path, cwd=path.parent)
    return path


def gcc_elf(path, *flags, source=POND):
    path = Path(path).absolute()
    linking = ["-shared", "-nostdlib", "-Wl,--build-id"]
    tool("gcc", *FLAGS, "-fPIC", *linking, *flags, source, "-o", path, cwd=path.parent)
    return path


def split_debug(binary, debug, link=False):
    """Moves the debug information of `binary` to `debug`, and strips it."""
    Path(debug).parent.mkdir(parents=True, exist_ok=True)
    tool("llvm-objcopy-19", "--only-keep-debug", binary, debug)
    tool("llvm-objcopy-19", "--strip-all", *[f"--add-gnu-debuglink={debug}"] * link, binary)


def macho(path, arch="x86_64", *flags):
    """A library whose DWARF is still in `<path>.o`."""
    path = Path(path).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    target = f"--target={arch}-apple-macos11"
    tool("clang-19", target, *FLAGS, *flags, "-c", POND, "-o", f"{path}.o")
    version = ["-platform_version", "macos", "11.0", "11.0"]
    tool("ld64.lld-19", "-dylib", "-arch", arch, *version, f"{path}.o", "-o", path)
    return path


def dsym(path, bundle=None):
    tool("dsymutil-19", path, "-o", bundle or f"{path}.dSYM")
    os.remove(f"{path}.o")
    return path


def dll(path, arch="x86_64", *flags, source=POND):
    """A library with a PDB beside it."""
    path = Path(path).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    target = f"--target={arch}-pc-windows-msvc"
    obj = path.with_suffix(".obj")
    windows = [target, "-gcodeview", "-funwind-tables"]
    tool("clang-19", *windows, *FLAGS, *flags, "-c", source, "-o", obj)
    exports = [f"/export:{name}" for name in ("swim", "dive", "surface") if source == POND]
    linking = ["/dll", "/noentry", "/nodefaultlib", "/debug", "/pdbaltpath:%_PDB%"]
    tool("lld-link-19", *linking, *exports, obj, f"/out:{path}")
    return path


def mingw(path, arch, debug, *flags):
    """A library as MinGW makes it; `debug` is "dwarf" or "symtab". It exports only `dive`."""
    obj = Path(path).with_suffix(".o")
    tool("clang-19", f"--target={arch}-w64-mingw32", *FLAGS, *flags, "-c", POND, "-o", obj)
    linking = ["-lldmingw", "/dll", "/noentry", "/export:dive", "/opt:noref", f"/base:{MINGW_BASE}"]
    tool("lld-link-19", *linking, f"/debug:{debug}", obj, f"/out:{path}")
    return Path(path).absolute()


def go_table(path):
    """A stripped program with the function table of Go."""
    source = TESTDATA / "native" / "kite_go.s"
    linking = f"-Wl,--strip-all,--entry=0,--image-base={GO_BASE}"
    return elf(path, "-g0", linking, source=source, build_id="none", link="-static")


def build_id(path):
    return re.search(r"Build ID: (\w+)", tool("llvm-readelf-19", "-n", path))[1]


def debug_id(build):
    raw = bytes.fromhex(build)[:16].ljust(16, b"\0")
    return (raw[3::-1] + raw[5:3:-1] + raw[7:5:-1] + raw[8:]).hex().upper() + "0"


def symbols(path):
    """The address and size of each function; sizes are 0 in Mach-O."""
    found = {}
    for line in tool("llvm-nm-19", "--defined-only", "--format=posix", path).splitlines():
        name, kind, address, size = line.rsplit(maxsplit=3)
        if kind in "tTW":
            found[name] = (int(address, 16), int(size, 16))
    return found


def short(path):
    return re.split(r"[/\\]", path)[-1] if path else None


def lookup(symbolicate, file, addresses, *flags, name_file=short):
    """The frames of each address as (function, file, line), innermost first."""
    stdin = "".join(f"{address:x}\n" for address in addresses).encode()
    lines = symbolicate("lookup", file, "--json", *flags, stdin=stdin).out.splitlines()
    assert len(lines) == len(addresses)
    return [
        [(f["function"], name_file(f["file"]), f["line"]) for f in json.loads(line)["frames"]]
        for line in lines
    ]


def outermost(symbolicate, file, address, *flags):
    (frames,) = lookup(symbolicate, file, [address], *flags)
    return frames[-1][0] if frames else None


def llvm_lookup(file, addresses, *flags, name_file=short):
    """The same from llvm-symbolizer, whose function is None where it knows none."""
    stdin = "".join(f"{address:#x}\n" for address in addresses)
    command = ["llvm-symbolizer-19", f"--obj={file}", "--output-style=JSON", "--no-debuginfod"]
    return [
        [
            (f["FunctionName"] or None, name_file(f["FileName"]), f["Line"] or None)
            for f in json.loads(line)["Symbol"]
        ]
        for line in tool(*command, *flags, stdin=stdin).splitlines()
    ]


def profile_of(path, *modules):
    """Writes a Gecko profile with one sample for each (library's fields, address)."""
    starts = [0x10000000 * (i + 1) for i in range(len(modules))]
    libs = [
        {"start": start, "end": start + 0x8000000, "offset": 0, "arch": "", **fields}
        for start, (fields, _) in zip(starts, modules)
    ]
    samples = [
        {"time": i, "frames": [{"location": hex(start + address)}]}
        for i, (start, (_, address)) in enumerate(zip(starts, modules))
    ]
    profile = {"meta": {"version": 2, "interval": 1}, "libs": json.dumps(libs)}
    Path(path).write_text(json.dumps({**profile, "threads": [{"name": "t", "samples": samples}]}))
    return path


def library(binary, path=None):
    """The fields by which a profile knows an ELF file."""
    path = str(path or binary)
    name = os.path.basename(path)
    return {"name": name, "debugName": name, "path": path, "breakpadId": debug_id(build_id(binary))}


def resolve(symbolicate, modules, *flags):
    """Runs a profile of `modules`. Returns its functions' names and the modules' reports."""
    profile_of("profile.json", *modules)
    symbolicate("profile.json", "-o", "out.folded", "--report", "report.json", *flags)
    stacks = [line.rsplit(" ", 1)[0] for line in Path("out.folded").read_text().splitlines()]
    reports = json.loads(Path("report.json").read_text())["modules"]
    return {stack.split(";")[2] for stack in stacks}, {each["name"]: each for each in reports}
