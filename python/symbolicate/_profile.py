"""A symbolicated profile, read in place from the library's memory: `symbolicate_profile`."""

import json
import math
import os
import weakref
from collections.abc import Iterator, Sequence
from ctypes import POINTER, Structure
from ctypes import c_char_p, c_double, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from functools import cached_property
from typing import Any, Literal, NamedTuple

from . import _c
from ._report import read_report

_NO_STACK = 2**32 - 1
_NO_ADDRESS = 2**64 - 1


class StackFrame(NamedTuple):
    function: str
    library: str | None
    file: str | None
    line: int | None
    address: int | None
    """Module-relative, as `Module.lookup` takes it."""
    kind: Literal["native", "javascript", "label", "address"]
    inlined: bool


class Sample(NamedTuple):
    time: float
    frames: tuple[StackFrame, ...]
    """Innermost first."""
    weight: float


class Marker(NamedTuple):
    name: str
    category: str
    phase: Literal["instant", "interval", "start", "end"]
    start: float | None
    end: float | None
    frames: tuple[StackFrame, ...]
    data: dict[str, Any]


def _struct(texts: str, **others: Any) -> Any:
    """A C struct whose first members are the strings named in `texts`."""
    members = [(name, c_char_p) for name in texts.split()] + list(others.items())
    return type("Struct", (Structure,), {"_fields_": members})


_FRAME = _struct("function library file kind", address=c_uint64, line=c_uint32, inlined=c_int)
_MARKER = _struct("name category phase data", start=c_double, end=c_double, stack=c_uint32)
_THREAD = _struct(
    "name tid process pid",
    sample_count=c_size_t,
    times=c_void_p,
    stacks=c_void_p,
    values=POINTER(c_void_p),
    marker_count=c_size_t,
    markers=POINTER(_MARKER),
)
_PROFILE = _struct(
    "input member",
    report=c_void_p,
    start_time=c_double,
    metric_count=c_size_t,
    metrics=POINTER(_struct("name unit")),
    frame_count=c_size_t,
    frames=POINTER(_FRAME),
    stack_count=c_size_t,
    stacks=c_void_p,
    thread_count=c_size_t,
    threads=POINTER(_THREAD),
)


def _str(text: bytes) -> Any:
    return text.decode(errors="replace")


class _Memory:
    """Owns the C profile. Whatever points into that refers to this."""

    def __init__(self, address: int) -> None:
        weakref.finalize(self, _c.profile_free, address).atexit = False
        self.profile = _PROFILE.from_address(address)

    def column(self, kind: Any, address: int, count: int) -> Sequence[Any]:
        if count == 0:
            return memoryview(b"").cast(kind._type_)
        array = (kind * count).from_address(address)
        array.owner = self
        return memoryview(array).cast("B").cast(kind._type_).toreadonly()


class _Stacks(dict[int, tuple[StackFrame, ...]]):
    """The frames of each stack, listed when it is first asked for."""

    def __init__(self, memory: _Memory) -> None:
        super().__init__({_NO_STACK: ()})
        self.memory = memory
        rows = memory.column(c_uint32, memory.profile.stacks, 2 * memory.profile.stack_count)
        self._callers, self._innermost = rows[0::2], rows[1::2]

    @cached_property
    def _frames(self) -> list[StackFrame]:
        return [
            StackFrame(
                _str(it.function),
                _str(it.library) or None,
                os.fsdecode(it.file) or None,
                it.line or None,
                None if it.address == _NO_ADDRESS else it.address,
                _str(it.kind),
                bool(it.inlined),
            )
            for it in self.memory.profile.frames[: self.memory.profile.frame_count]
        ]

    def __missing__(self, stack: int) -> tuple[StackFrame, ...]:
        frames, row = [], stack
        while row not in self:
            frames.append(self._frames[self._innermost[row]])
            row = self._callers[row]
        self[stack] = (*frames, *self[row])
        return self[stack]


class Thread:
    """Its samples are read-only columns of one length, which numpy takes without a copy."""

    def __init__(self, thread: Any, metrics: list[str], stacks: _Stacks) -> None:
        self._thread, self._stacks = thread, stacks
        column, count = stacks.memory.column, thread.sample_count
        self.name: str = _str(thread.name)
        self.tid: str = _str(thread.tid)
        self.process: str = _str(thread.process)
        self.pid: str = _str(thread.pid)
        self.times: Sequence[float] = column(c_double, thread.times, count)
        """Milliseconds after `Profile.start_time`; NaN if the file has no times."""
        self.stacks: Sequence[int] = column(c_uint32, thread.stacks, count)
        """For `Profile.frames_of`."""
        self.values: dict[str, Sequence[float]] = {
            name: column(c_double, thread.values[at], count) for at, name in enumerate(metrics)
        }
        """By metric. A row may stand for several samples: see the metric "samples"."""

    def samples(self, metric: str | None = None) -> Iterator[Sample]:
        """In time order, weighed by `metric`, or else by the profile's default."""
        if metric is not None and metric not in self.values:
            raise _c.UsageError(f"there is no metric {metric!r}, only {', '.join(self.values)}")
        weights = next(iter(self.values.values()), ()) if metric is None else self.values[metric]
        frames = map(self._stacks.__getitem__, self.stacks)
        return map(Sample._make, zip(self.times, frames, weights))

    @cached_property
    def markers(self) -> list[Marker]:
        return [
            Marker(
                _str(it.name),
                _str(it.category),
                _str(it.phase),
                None if math.isnan(it.start) else it.start,
                None if math.isnan(it.end) else it.end,
                self._stacks[it.stack],
                json.loads(_str(it.data)) if it.data else {},
            )
            for it in self._thread.markers[: self._thread.marker_count]
        ]

    def __repr__(self) -> str:
        return f"<Thread {self.name!r} of {self.process!r}>"


class Profile:
    """From `Symbolicator.read`. It and its parts stay valid for as long as they are kept."""

    def __init__(self, address: int) -> None:
        self._stacks = _Stacks(_Memory(address))
        profile = self._stacks.memory.profile
        self.report = read_report(profile.report).profiles[0]
        """Which profile it is, and its warnings."""
        self.start_time: float = profile.start_time
        """Milliseconds since 1970; 0 if unknown."""
        self.metrics: dict[str, str] = {
            _str(it.name): _str(it.unit) for it in profile.metrics[: profile.metric_count]
        }
        """The unit of each. The default comes first."""
        self.threads = [
            Thread(it, list(self.metrics), self._stacks)
            for it in profile.threads[: profile.thread_count]
        ]

    def frames_of(self, stack: int) -> tuple[StackFrame, ...]:
        """Innermost first, for a value of `Thread.stacks`."""
        return self._stacks[stack]

    def __repr__(self) -> str:
        return f"<Profile {self.report.member or self.report.input!r}>"
