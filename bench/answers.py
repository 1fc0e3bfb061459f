"""Reads the answers of the tools that symbolicate whole profiles, without our code."""

import collections
import json
import struct
import subprocess
import zipfile
from pathlib import Path
from typing import Any

from bench.harness import Command, check

MODULE = "ceph-osd"
SLAB_FORMATS = "bBhHiIfdqQ"  # By a slab's type. The next type is JSON.
HAS_RESOURCE = 4  # A flag of a function, from version 75.

Counts = dict[str, int]


def read_jslb(content: bytes) -> Any:
    def slab(number: int) -> Any:
        kind, start, size = struct.unpack_from("<3I", content, 20 + 12 * number)
        part = content[start:][:size]
        if kind < len(SLAB_FORMATS):
            cell = struct.Struct("<" + SLAB_FORMATS[kind])
            return [value for (value,) in cell.iter_unpack(part)]
        return json.loads(part, object_hook=lambda it: slab(it["$s"]) if "$s" in it else it)

    return slab(struct.unpack_from("<I", content, 16)[0])


def callers(stacks: Any) -> list[int | None]:
    if "prefixOffset" not in stacks:
        return list(stacks["prefix"])
    return [row - back if back else None for row, back in enumerate(stacks["prefixOffset"])]


def names_in_module(tables: Any) -> list[str | None]:
    """For each stack, the name of its function, if that is one of the module."""
    strings, funcs = tables["stringArray"], tables["funcTable"]
    homes = [strings[name] for name in tables["resourceTable"]["name"]]
    flags = funcs.get("flags") or [HAS_RESOURCE] * funcs["length"]
    names = [
        strings[name] if flag & HAS_RESOURCE and home >= 0 and homes[home] == MODULE else None
        for name, home, flag in zip(funcs["name"], funcs["resource"], flags)
    ]
    return [names[tables["frameTable"]["func"][frame]] for frame in tables["stackTable"]["frame"]]


def samples_by_function(content: bytes) -> Counts:
    """For each function of the module, inlined ones too, the samples whose stack holds it."""
    profile = json.loads(content) if content.startswith(b"{") else read_jslb(content)
    threads = profile["threads"]
    is_shared = "stackTable" in profile.get("shared", {})
    counts: collections.Counter[str] = collections.Counter()
    owners = [(profile["shared"], threads)] if is_shared else [(it, [it]) for it in threads]
    for tables, users in owners:
        names, prefixes = names_in_module(tables), callers(tables["stackTable"])
        leaves = collections.Counter(it for thread in users for it in thread["samples"]["stack"])
        for stack, samples in leaves.items():
            held = set()
            while stack is not None:
                held.add(names[stack])
                stack = prefixes[stack]
            counts.update({name: samples for name in held if name is not None})
    return dict(counts)


def first_page(archive: Path) -> Counts:
    with zipfile.ZipFile(archive) as members:
        return samples_by_function(members.read(members.namelist()[0]))


def checked_unzip(*archives: Path) -> Command:
    """`unzip -p` of the archives, once that has given as many bytes as they list."""
    command: Command = ["sh", "-ec", 'for zip; do unzip -p "$zip"; done', "sh", *archives]
    listed = 0
    for archive in archives:
        with zipfile.ZipFile(archive) as members:
            listed += sum(member.file_size for member in members.infolist())
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        given = subprocess.check_output(["wc", "-c"], stdin=process.stdout)
    check(int(given) == listed, "unzip gave another number of bytes than the zips list")
    return command
