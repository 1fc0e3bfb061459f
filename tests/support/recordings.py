"""Makes raw Gecko profiles of a given course of events, and reads processed ones back."""

import gzip
import json
from collections import Counter
from pathlib import Path

EPOCH = 1_700_000_000_000
INSTANT, INTERVAL, START, END = range(4)


def steady(stack, start, end, step=1, cpu=None):
    """A sample of `stack` ("outer;inner") every `step` ms, which used `cpu` ms each."""
    return [(time, stack, cpu) for time in range(start, end, step)]


def in_turn(counts, step=1):
    """So many samples of each stack, one stack after another."""
    stacks = [stack for stack, count in counts.items() for _ in range(count)]
    return [(index * step, stack, None) for index, stack in enumerate(stacks)]


def marker(marker_name, start, end=None, **data):
    phase = data.pop("phase", INSTANT if end is None else INTERVAL)
    return marker_name, start, end, phase, data or None


def text_marker(name, text, start, end=None, **data):
    return marker(name, start, end, type="Text", name=text, **data)


def page(window, url, embedder=0):
    return {"tabID": 1, "innerWindowID": window, "url": url, "embedderInnerWindowID": embedder}


def document_load(window, start, end):
    return text_marker("DocumentLoad", "Document loaded", start, end, innerWindowID=window)


def harness_test(name, start, end):
    return [marker(f'Start of test "{name}"', start), marker(f'End of test "{name}"', end)]


def table(columns, rows):
    return {"schema": {name: at for at, name in enumerate(columns.split())}, "data": list(rows)}


def thread(samples, markers=(), name="GeckoMain", **fields):
    strings, frames, stacks = {}, {}, {}

    def intern(known, key):
        return known.setdefault(key, len(known))

    def stack_row(stack):
        row = None
        for location in stack.split(";") if isinstance(stack, str) else stack or ():
            row = intern(stacks, (row, intern(frames, intern(strings, location))))
        return row

    def marker_row(name, start, end, phase, data):
        if data and data.get("type") == "Text":
            data = {**data, "name": intern(strings, data["name"])}
        return [intern(strings, name), start, end, phase, 0, data]

    return {
        "name": name,
        "registerTime": 0,
        "unregisterTime": None,
        "samples": table(
            "stack time eventDelay threadCPUDelta",
            ([stack_row(stack), time, 0, cpu and cpu * 1e6] for time, stack, cpu in samples),
        ),
        "markers": table(
            "name startTime endTime phase category data", (marker_row(*row) for row in markers)
        ),
        "stackTable": table("prefix frame", stacks),
        "frameTable": table("location", ([string] for string in frames)),
        "stringTable": list(strings),
        **fields,
    }


def process(*threads, name="Parent", pid=1, children=(), pages=(), paused=(), after=0, **meta):
    """A process whose clock starts `after` ms later than EPOCH."""
    kind = "default" if name == "Parent" else "tab"
    text = {"name": "Text", "display": [], "data": [{"key": "name", "format": "unique-string"}]}
    return {
        "meta": {
            "version": 36,
            "interval": 1,
            "startTime": EPOCH + after,
            "categories": [{"name": "Other", "color": "grey", "subcategories": ["Other"]}],
            "markerSchema": [text],
            "sampleUnits": {"time": "ms", "eventDelay": "ms", "threadCPUDelta": "ns"},
            **meta,
        },
        "libs": [],
        "pages": list(pages),
        "pausedRanges": [
            {"startTime": start, "endTime": end, "reason": "profiler-paused"}
            for start, end in paused
        ],
        "threads": [
            {"processName": name, "processType": kind, "pid": pid, "tid": pid * 100 + at, **own}
            for at, own in enumerate(threads)
        ],
        "processes": list(children),
    }


def save(path, profile):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(profile))
    return path


def save_counts(path, counts, interval=1):
    return save(path, process(thread(in_turn(counts, interval)), interval=interval))


def load(path):
    data = Path(path).read_bytes()
    return json.loads(gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data)


def leaves(processed):
    """The number of samples that end in each function."""
    counts = Counter()
    for own in processed["threads"]:
        for stack in own["samples"]["stack"]:
            if stack is not None:
                function = own["frameTable"]["func"][own["stackTable"]["frame"][stack]]
                counts[own["stringArray"][own["funcTable"]["name"][function]]] += 1
    return counts


def markers_of(processed_thread):
    """Each marker's name, with the text of a Text marker after a colon."""
    strings, markers = processed_thread["stringArray"], processed_thread["markers"]
    return [
        strings[name] + (": " + strings[data["name"]] if data and data["type"] == "Text" else "")
        for name, data in zip(markers["name"], markers["data"])
    ]


def parse_folded(text):
    return {line.rpartition(" ")[0]: int(line.rpartition(" ")[2]) for line in text.splitlines()}
