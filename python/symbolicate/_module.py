"""Looking up addresses in one module."""

import ctypes
import os
import weakref
from collections.abc import Iterable
from typing import NamedTuple

from . import _c
from ._c import UsageError
from ._call import Call
from ._report import ModuleReport, read_report


class Frame(NamedTuple):
    function: str
    file: str | None
    line: int | None


class DetailedFrame(NamedTuple):
    function: str
    file: str | None
    line: int | None
    column: int | None
    function_start: int
    """Module-relative, and of the outermost function."""


class Module:
    """The open symbols of one module, from `Symbolicator.open` or `open_file`."""

    def __init__(self, handle: ctypes.c_void_p, call: Call) -> None:
        self._handle = handle
        self._call = call
        self._free = weakref.finalize(self, _c.module_free, handle)

    def lookup(self, addresses: Iterable[int]) -> list[list[Frame]]:
        """The frames at each module-relative address, innermost first; none without a symbol."""
        return [[Frame(*it[:3]) for it in frames] for frames in self.lookup_details(addresses)]

    def lookup_details(self, addresses: Iterable[int]) -> list[list[DetailedFrame]]:
        """The same, with columns and the function's start."""
        wanted = list(addresses)
        if not all(0 <= address < 2**64 for address in wanted):
            raise UsageError("an address does not fit 64 bits")
        stacks: list[list[DetailedFrame]] = [[] for _ in wanted]

        def add(
            index: int, function: bytes, file: bytes | None, line: int, column: int, start: int
        ) -> None:
            path = os.fsdecode(file) if file else None
            name = function.decode(errors="replace")
            stacks[index].append(DetailedFrame(name, path, line or None, column or None, start))

        array = (ctypes.c_uint64 * len(wanted))(*wanted)
        call = Call()
        receiver = call.callback(_c.DETAILED_FRAME, add)
        arguments = (self._live(), array, len(wanted), receiver, None)
        self._call.make(call.make, _c.lookup_details, *arguments)
        return stacks

    def base_address(self) -> int | None:
        """What to subtract from an address as `nm` prints it; None if the symbols do not tell."""
        base = ctypes.c_uint64()
        return None if _c.module_base_address(self._live(), base) else base.value

    def report(self) -> ModuleReport:
        """Where the symbols came from, whether they are verified, and the warnings so far."""
        with _c.owned(_c.report_free) as report:
            _c.module_report(self._live(), report)
            return read_report(report).modules[0]

    def close(self) -> None:
        self._free()

    def __enter__(self) -> "Module":
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def _live(self) -> ctypes.c_void_p:
        if not self._free.alive:
            raise UsageError("the module is closed")
        return self._handle
