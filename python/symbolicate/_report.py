"""The report of a run, as `--report` writes it."""

import json
import os
from ctypes import c_void_p
from dataclasses import dataclass, field
from typing import Literal

from . import _c
from ._records import record


@dataclass(frozen=True)
class Notice:
    """A warning. Its code is stable, for programs."""

    code: str
    message: str
    note: bool


@dataclass(frozen=True)
class Attempt:
    """A source that was asked for a module, and what came of it."""

    source: str
    outcome: str


@dataclass(frozen=True)
class ProfileReport:
    input: str
    member: str | None
    status: Literal["ok", "salvaged", "failed"]
    error: str | None
    outputs: list[str]
    samples: int
    warnings: list[Notice]


@dataclass(frozen=True)
class ModuleReport:
    name: str
    debug_id: str | None
    status: Literal[
        "resolved", "unverified", "missing", "mismatch", "ambiguous", "corrupt", "unreachable"
    ]
    source: str | None
    file: str | None
    addresses: int
    resolved: int
    share: float
    unnamed_share: float
    tried: list[Attempt]
    warnings: list[Notice]
    cause: str | None = None
    """Why it lacks names, if it does."""
    remedy: str | None = None
    """What would name them."""


@dataclass(frozen=True)
class Report:
    exit_code: int
    """The command line's verdict: 1 if anything failed, else 3 if a gate did, else 0."""
    output: str
    coverage: float
    profiles: list[ProfileReport]
    modules: list[ModuleReport]
    warnings: list[Notice]
    errors: list[str]
    failed_gates: list[str]
    json: str = field(repr=False)


def read_report(handle: c_void_p) -> Report:
    text = _c.report_json(handle).decode(errors="replace")
    data = json.loads(text)
    data["json"] = text
    data["exit_code"] = _c.report_exit_code(handle)
    data["output"] = os.fsdecode(_c.report_output(handle))
    return record(Report, data)
