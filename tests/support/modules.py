"""Tiny modules whose symbols are known by construction, and profiles with samples in them."""

import json
from pathlib import Path

from support import native, raw
from support.raw import ID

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
    return raw.sym(records, debug_id, name).encode()


def store_path(name="libt.so", debug_id=ID):
    return f"{name}/{debug_id}/{name.removesuffix('.pdb')}.sym"


def store_of(*names, records=RECORDS):
    return {store_path(name): sym(name, records=records) for name in names}


def write_files(folder, files):
    for name, content in files.items():
        raw.write(Path(folder, name), content)
    return Path(folder)


def files_in(folder):
    paths = Path(folder).rglob("*")
    return sorted(str(path.relative_to(folder)) for path in paths if path.is_file())


def profile_of(modules, addresses=(0x1004,)):
    """A Gecko profile with one sample at each address of each module: a name, or a `libs` entry."""
    entries = [{"name": module} if isinstance(module, str) else module for module in modules]
    libs = [raw.lib(entry["name"], start=n << 28) | entry for n, entry in enumerate(entries, 1)]
    samples = [[lib["start"] + address] for lib in libs for address in addresses]
    thread = raw.thread(samples, base=0)
    # The Firefox Profiler needs every column.
    columns = "location relevantForJS innerWindowID implementation line column category subcategory"
    rows = [row + [False, 0, None, None, None, 0, 0] for row in thread["frameTable"]["data"]]
    thread["frameTable"] = raw.table(columns, rows)
    return json.dumps(raw.process(thread, libs=libs)).encode()


def stacks_of(folded):
    """The distinct stacks of `profile_of`'s thread, from text in the folded format."""
    return set(raw.stacks_of_folded(folded))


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


def build_library(path, build_id, source=NATIVE_SOURCE):
    """Returns its `libs` entry, and the address of `outer`, where `inner` is inlined."""
    flags = ["-fcf-protection=none", f"-Wl,--build-id=0x{build_id}"]
    source = raw.write(f"{path}.c", source).absolute()
    native.tool("gcc", *native.FLAGS, *flags, "-fPIC", "-shared", "-nostdlib", source, "-o", path)
    module = {"name": Path(path).name, "breakpadId": native.debug_id(build_id), "codeId": build_id}
    return module, native.symbols(path)["outer"][0]


def build_pdb():
    """Makes t.dll and t.pdb here, and returns the same as `build_library`."""
    native.dll("t.dll", source=raw.write("t.c", NATIVE_SOURCE))
    summary = native.tool("llvm-pdbutil-19", "dump", "--summary", "t.pdb")
    guid = summary.split("GUID: {")[1].split("}")[0].replace("-", "")
    # Its one function begins the first section.
    return {"name": "t.dll", "debugName": "t.pdb", "breakpadId": guid + "1"}, 0x1000
