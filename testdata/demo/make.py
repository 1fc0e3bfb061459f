#!/usr/bin/env python3
"""Writes profiles.zip and symbols.zip beside this file: an invented test run of an invented
browser, laid out as Talos does. Each of three pages has two cycles of 400 samples."""

import json
import random
import zipfile
from pathlib import Path
from typing import Any

LIBRARY = "libbrowser.so"
DEBUG_ID = "D3305EED0123456789ABCDEF012345670"
BASE = 0x7F00_0000_0000
SIZE = 0x100
FRAME_COLUMNS = (
    "location relevantForJS innerWindowID implementation line column category subcategory"
)

# Function n begins at 0x1000 + n * SIZE. Its bytes 0x40 to 0x7f are the inlined call, if any.
FUNCTIONS = {
    "main": None,
    "EventLoop::Run()": None,
    "html::Parser::Feed(char const*)": "html::Tokenizer::Next()",
    "css::Resolver::Restyle(Element&)": "css::Selector::Matches(Element const&) const",
    "layout::Reflow(Frame&)": None,
    "layout::Table::MeasureColumns()": "std::max<int>(int const&, int const&)",
    "text::Shaper::Shape(Run&)": None,
    "gfx::Canvas::FillPath(Path const&)": "gfx::Blend(Pixel, Pixel)",
    "js::Interpret(Script&)": None,
    "js::gc::Collect()": "js::gc::Mark(Cell*)",
}
MAIN, LOOP, PARSE, RESTYLE, REFLOW, TABLE, SHAPE, FILL, INTERPRET, COLLECT = range(len(FUNCTIONS))

# For each page, the stacks under the event loop and their weights. A string is a script's function.
PAGES: dict[str, list[tuple[list[int | str], int]]] = {
    "news.example": [([PARSE], 3), ([RESTYLE], 4), ([REFLOW, SHAPE], 5), ([REFLOW], 1)],
    "sheet.example": [([REFLOW, TABLE], 6), ([REFLOW, TABLE, SHAPE], 3), ([RESTYLE], 2)],
    "game.example": [
        ([INTERPRET, "drawFrame", FILL], 7),
        ([INTERPRET, "drawFrame"], 2),
        ([INTERPRET, COLLECT], 2),
    ],
}


def symbol_file() -> str:
    lines = [f"MODULE Linux x86_64 {DEBUG_ID} {LIBRARY}", "FILE 0 browser.cpp", "FILE 1 inline.h"]
    lines += [f"INLINE_ORIGIN {n} {name}" for n, name in enumerate(FUNCTIONS.values()) if name]
    for n, (name, inlined) in enumerate(FUNCTIONS.items()):
        start, line = 0x1000 + n * SIZE, 100 * (n + 1)
        lines.append(f"FUNC {start:x} {SIZE:x} 0 {name}")
        if inlined:
            lines.append(f"INLINE 0 {line + 1} 0 {n} {start + 0x40:x} 40")
        lines.append(f"{start:x} 40 {line} 0")
        lines.append(f"{start + 0x40:x} 40 " + (f"{10 * n} 1" if inlined else f"{line + 1} 0"))
        lines.append(f"{start + 0x80:x} 80 {line + 2} 0")
    return "\n".join(lines) + "\n"


def table(columns: str, rows: list[list[Any]]) -> dict[str, Any]:
    return {"schema": {name: n for n, name in enumerate(columns.split())}, "data": rows}


def thread(page: str, chance: random.Random) -> dict[str, Any]:
    strings: dict[str, int] = {}
    stacks: dict[tuple[int | None, int], int] = {}
    samples: list[list[Any]] = []
    paths, weights = zip(*PAGES[page])
    for time in range(400):
        path = [MAIN, LOOP, *chance.choices(paths, weights)[0]]
        stack = None
        for depth, frame in enumerate(path):
            if isinstance(frame, str):
                location = f"{frame} (https://{page}/main.js:12:5)"
            else:
                offset = chance.choice([0x10, 0x50, 0x60]) if depth == len(path) - 1 else 0x90
                location = hex(BASE + 0x1000 + frame * SIZE + offset)
            key = (stack, strings.setdefault(location, len(strings)))
            stack = stacks.setdefault(key, len(stacks))
        samples.append([stack, time, 0, 1_000_000])
    frames = [[n] for n in range(len(strings))]
    names = [f'Start of test "{page}"', f'End of test "{page}"']
    markers = [[len(strings) + n, time, 0, 0, 0] for n, time in enumerate([20, 380])]
    return {
        "name": "GeckoMain",
        "processType": "default",
        "processName": "Parent Process",
        "registerTime": 0,
        "unregisterTime": None,
        "samples": table("stack time eventDelay threadCPUDelta", samples),
        "markers": table("name startTime endTime phase category data", markers),
        "pid": 4100,
        "tid": 4100,
        "stackTable": table("prefix frame", [list(key) for key in stacks]),
        "frameTable": table(FRAME_COLUMNS, frames),
        "stringTable": [*strings, *names],
    }


def profile(page: str, cycle: int) -> str:
    library = {"start": BASE, "end": BASE + 0x2000, "offset": 0, "breakpadId": DEBUG_ID}
    library |= {"name": LIBRARY, "debugName": LIBRARY, "arch": "x86_64"}
    library |= {"path": f"/opt/browser/{LIBRARY}", "debugPath": f"/opt/browser/{LIBRARY}"}
    meta: dict[str, Any] = {
        "version": 31,
        "startTime": 1_700_000_000_000,
        "shutdownTime": None,
        "interval": 1,
        "stackwalk": 1,
        "processType": 0,
        "product": "Demo Browser",
        "categories": [{"name": "Other", "color": "grey", "subcategories": ["Other"]}],
        "markerSchema": [],
        "sampleUnits": {"time": "ms", "eventDelay": "ms", "threadCPUDelta": "ns"},
    }
    threads = [thread(page, random.Random(f"{page} {cycle}"))]
    whole = {"libs": [library], "meta": meta, "pages": [], "threads": threads}
    return json.dumps(whole | {"pausedRanges": [], "processes": []}, separators=(",", ":"))


def write_zip(name: str, members: dict[str, str]) -> None:
    with zipfile.ZipFile(Path(__file__).with_name(name), "w") as archive:
        for member, text in members.items():
            entry = zipfile.ZipInfo(member)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, text, zipfile.ZIP_DEFLATED)


if __name__ == "__main__":
    cycles = [(page, cycle) for page in PAGES for cycle in range(2)]
    write_zip("profiles.zip", {f"{p}/cycle_{c}.profile": profile(p, c) for p, c in cycles})
    write_zip("symbols.zip", {f"{LIBRARY}/{DEBUG_ID}/{LIBRARY}.sym": symbol_file()})
