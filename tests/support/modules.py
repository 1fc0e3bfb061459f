"""Tiny modules whose symbols are known by construction, and profiles with samples in them."""

import json
import subprocess
import uuid
from pathlib import Path

ID = "0123456789ABCDEF0123456789ABCDEF0"
OTHER_ID = "FEDCBA9876543210FEDCBA98765432100"

# At 0x1004 `inner` is inlined into `outer`; 0x2004 is in `second`; 0x1800 is in nothing.
RECORDS = """FILE 0 t.c
FILE 1 u.h
INLINE_ORIGIN 0 inner
FUNC 1000 10 0 outer
INLINE 0 5 0 0 1000 8
1000 8 70 1
1008 8 6 0
FUNC 2000 10 0 second
2000 10 9 0
"""


def sym(name="libt.so", debug_id=ID, records=RECORDS):
    return f"MODULE Linux x86_64 {debug_id} {name}\n{records}".encode()


def store_path(name="libt.so", debug_id=ID):
    return f"{name}/{debug_id}/{name.removesuffix('.pdb')}.sym"


def store_of(*names, records=RECORDS):
    return {store_path(name): sym(name, records=records) for name in names}


def write_files(folder, files):
    for name, content in files.items():
        Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
        Path(folder, name).write_bytes(content)
    return Path(folder)


def files_in(folder):
    paths = Path(folder).rglob("*")
    return sorted(str(path.relative_to(folder)) for path in paths if path.is_file())


def profile_of(modules, addresses=(0x1004,)):
    """A Gecko profile with one sample at each address of each module: a name, or a `libs` entry."""
    libs, places = [], []
    for index, module in enumerate(modules):
        given = {"name": module} if isinstance(module, str) else module
        start = (index + 1) << 28
        name = given["name"]
        libs.append(
            {"start": start, "end": start + (1 << 27), "offset": 0, "arch": "x86_64"}
            | {"debugName": name, "path": name, "debugPath": name, "breakpadId": ID}
            | given
        )
        places += [hex(start + address) for address in addresses]

    def table(columns, rows):
        return {"schema": {name: i for i, name in enumerate(columns.split())}, "data": rows}

    rows = range(len(places))
    thread = {
        "name": "GeckoMain",
        "processType": "default",
        "processName": "P",
        "pid": 1,
        "tid": 1,
        "registerTime": 0,
        "unregisterTime": None,
        "samples": table("stack time eventDelay", [[i, i, 0] for i in rows]),
        "markers": table("name startTime endTime phase category data", []),
        "stackTable": table("prefix frame", [[None, i] for i in rows]),
        "frameTable": table(
            "location relevantForJS innerWindowID implementation line column category subcategory",
            [[i, False, 0, None, None, None, 0, 0] for i in rows],
        ),
        "stringTable": places,
    }
    meta = {
        "version": 27,
        "interval": 1,
        "startTime": 0,
        "shutdownTime": None,
        "processType": 0,
        "product": "Firefox",
        "stackwalk": 1,
        "categories": [{"name": "Other", "color": "grey", "subcategories": ["Other"]}],
        "markerSchema": [],
    }
    whole = {"meta": meta, "libs": libs, "threads": [thread], "processes": [], "pausedRanges": []}
    return json.dumps(whole).encode()


def stacks_of(folded):
    """The distinct stacks of `profile_of`'s thread, from text in the folded format."""
    return {line.split(";", 2)[2].rsplit(" ", 1)[0] for line in folded.splitlines()}


def resolve(symbolicate, *flags, modules=("libt.so",), addresses=(0x1004,), **options):
    """Symbolicates `profile_of`. The result has its `stacks`, and the report's `modules`."""
    Path("p.json").write_bytes(profile_of(modules, addresses))
    arguments = ["p.json", "-f", "folded", "-o", "-", "--no-system", "--report", "r.json"]
    result = symbolicate(*arguments, *flags, **options)
    result.stacks = stacks_of(result.out)
    result.report = Path("r.json").read_text()
    result.modules = {module["name"]: module for module in json.loads(result.report)["modules"]}
    result.statuses = {name: module["status"] for name, module in result.modules.items()}
    first = next(iter(result.modules.values()))
    result.status, result.tried = first["status"], [step["outcome"] for step in first["tried"]]
    result.warnings = [warning["code"] for warning in first.get("warnings", [])]
    return result


NATIVE_SOURCE = """volatile int sink;
static inline __attribute__((always_inline)) void inner(void) { sink = 1; }
void outer(void) { inner(); }
"""


def tool(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def build_library(path, build_id, source=NATIVE_SOURCE):
    """Returns its `libs` entry, and the address of `outer`, where `inner` is inlined."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(f"{path}.c").write_text(source)
    flags = ["-O2", "-g", "-fPIC", "-shared", "-nostdlib", "-fcf-protection=none"]
    tool("gcc", *flags, f"-Wl,--build-id=0x{build_id}", f"{path}.c", "-o", path)
    line = next(line for line in tool("nm", path).splitlines() if line.endswith(" outer"))
    debug_id = uuid.UUID(bytes_le=bytes.fromhex(build_id[:32])).hex.upper() + "0"
    module = {"name": Path(path).name, "breakpadId": debug_id, "codeId": build_id}
    return module, int(line.split()[0], 16)


def build_pdb():
    """Makes t.dll and t.pdb here, and returns the same as `build_library`."""
    Path("t.c").write_text(NATIVE_SOURCE)
    tool("clang-19", "--target=x86_64-pc-windows-msvc", "-O2", "-g", "-gcodeview", "-c", "t.c")
    tool("lld-link-19", "/dll", "/noentry", "/nodefaultlib", "/debug", "/export:outer", "t.o")
    summary = tool("llvm-pdbutil-19", "dump", "--summary", "t.pdb")
    guid = uuid.UUID(summary.split("GUID: ")[1].split()[0]).hex.upper()
    address = tool("llvm-readobj-19", "--coff-exports", "t.dll").split("RVA: ")[1].split()[0]
    return {"name": "t.dll", "debugName": "t.pdb", "breakpadId": guid + "1"}, int(address, 16)
