"""Builds raw Gecko profiles and Breakpad files, and reads our outputs without our code."""

import collections
import json
import zipfile
from pathlib import Path

ID = "0123456789ABCDEF0123456789ABCDEF0"
OTHER_ID = "FEDCBA9876543210FEDCBA98765432100"
BASE = 0x7F0000000000
FRAME_COLUMNS = (
    "location relevantForJS innerWindowID implementation line column category subcategory"
)
# Three functions, the second right after the first.
RECORDS = "FUNC 1000 10 0 caller\nFUNC 1010 10 0 next\nFUNC 2000 10 0 leaf\n"
INLINE_RECORDS = (
    "FILE 0 t.c\nFILE 1 u.h\nINLINE_ORIGIN 0 in\nFUNC 1000 30 0 out\n"
    "INLINE 0 5 0 0 1000 8 1020 8\n1000 8 70 1\n1008 18 6 0\n1020 8 71 1\n"
)


def sym(records=RECORDS, id=ID, name="libt.so"):
    return f"MODULE Linux x86_64 {id} {name}\n{records}"


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if isinstance(content, dict):
        content = json.dumps(content, separators=(",", ":"))
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def write_zip(path, members, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in members.items() if isinstance(members, dict) else members:
            archive.writestr(name, json.dumps(content) if isinstance(content, dict) else content)
    return Path(path)


def table(columns, rows):
    return {"schema": {name: n for n, name in enumerate(columns.split())}, "data": rows}


def lib(name="libt.so", id=ID, start=BASE, **more):
    entry = {"start": start, "end": start + 0x10000, "offset": 0, "name": name, "debugName": name}
    return entry | {"path": "", "debugPath": "", "breakpadId": id, "arch": ""} | more


def thread(samples, markers=(), name="GeckoMain", pid=1, base=BASE):
    """A sample is its frames, outermost first: locations, or integers to add to `base`.
    A marker is (name, start, end, phase, payload); a payload's "stack" is such frames too."""
    strings, frames, stacks = {}, {}, {}

    def string(text):
        return strings.setdefault(text, len(strings))

    def stack(path):
        row = None
        for location in path:
            text = location if isinstance(location, str) else hex(base + location)
            frame = frames.setdefault(string(text), len(frames))
            row = stacks.setdefault((row, frame), len(stacks))
        return row

    def payload(data, time):
        if data and isinstance(data.get("stack"), list):
            captured = table("stack time", [[stack(data["stack"]), time]])
            return data | {"stack": {"tid": pid, "samples": captured}}
        return data

    sample_rows = [[stack(path), time, 0] for time, path in enumerate(samples)]
    marker_rows = [[string(n), a, b, phase, 0, payload(d, a)] for n, a, b, phase, d in markers]
    return {
        "name": name,
        "processType": "default",
        "registerTime": 0,
        "unregisterTime": None,
        "samples": table("stack time eventDelay", sample_rows),
        "markers": table("name startTime endTime phase category data", marker_rows),
        "pid": pid,
        "tid": pid,
        "stackTable": table("prefix frame", [list(row) for row in stacks]),
        "frameTable": table(FRAME_COLUMNS, [[location] for location in frames]),
        "stringTable": list(strings),
    }


def process(*threads, libs=None, children=(), **meta):
    categories = [{"name": "Other", "color": "grey", "subcategories": ["Other"]}]
    usual = {"version": 31, "interval": 1, "startTime": 1000, "stackwalk": 1, "processType": 0}
    return {
        "libs": [lib()] if libs is None else libs,
        "meta": usual | {"categories": categories, "markerSchema": []} | meta,
        "pages": [],
        "threads": list(threads),
        "pausedRanges": [],
        "processes": list(children),
    }


def profile(*samples, **options):
    return process(thread(samples or [[0x1010, 0x2000]]), **options)


def stacks_of_folded(text, drop=2):
    """Counts by stack, without the first `drop` fields."""
    counts = collections.Counter()
    for line in text.splitlines():
        stack, count = line.rsplit(" ", 1)
        counts[";".join(stack.split(";")[drop:])] += float(count)
    return dict(counts)


def frames_of(thread, stack):
    """The frame rows of a processed thread's stack, outermost first."""
    rows = []
    while stack is not None:
        rows.append(thread["stackTable"]["frame"][stack])
        stack = thread["stackTable"]["prefix"][stack]
    return rows[::-1]


def function_of(thread, frame):
    return thread["stringArray"][thread["funcTable"]["name"][thread["frameTable"]["func"][frame]]]


def names_of(thread, stack):
    return ";".join(function_of(thread, frame) for frame in frames_of(thread, stack))
