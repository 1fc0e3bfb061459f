"""Turns raw-address profiles into profiles people can read.

    report = Symbolicator(symbols=["symbols.zip"]).run(["profiles.zip"], output="out/")
"""

import ctypes
import os
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from typing import Any, Literal, NamedTuple

from . import _c
from ._c import Cancelled, Error, UsageError
from ._call import Call
from ._report import Attempt, ModuleReport, Notice, ProfileReport, Report, read_report

__all__ = [
    "Attempt",
    "Cancelled",
    "DetailedFrame",
    "Error",
    "Frame",
    "Module",
    "ModuleReport",
    "Notice",
    "ProfileReport",
    "Report",
    "Symbolicator",
    "UsageError",
    "__version__",
]
__version__: str = _c.version().decode()

_Path = str | os.PathLike[str]
_Input = _Path | tuple[str, bytes]
_Format = Literal["processed", "original", "folded", "pprof", "flamegraph", "html"]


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
        with _owned(_c.report_free) as report:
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


@dataclass(frozen=True, kw_only=True)
class Symbolicator:
    """The fields are those of `Options` in options.h; None keeps the library's default.

    Any number of threads may use one at once, and other Python threads run while it works.
    """

    symbols: Sequence[_Path] = ()
    apks: Sequence[_Path] = ()
    abi: str | None = None
    system: bool = True
    sysroot: _Path | None = None
    ignore_id: bool = False
    servers: Sequence[str] = ()
    debuginfod: Sequence[str] = ()
    symsrv: Sequence[str] = ()
    offline: bool = False
    network_timeout_seconds: int | None = None
    cache: bool = True
    cache_dir: _Path | None = None
    max_cache_bytes: int | None = None
    jobs: int | None = None
    encoding: str | None = None
    max_unpacked_bytes: int | None = None
    worker: _Path | None = None
    worker_timeout_seconds: int | None = None
    progress: Callable[[str, int, int], object] | None = None
    """Takes the activity, how much is done, and the total or 0. Called from any thread."""
    cancelled: Callable[[], bool] | None = None
    """Polled from any thread. Once it returns true, the work stops by raising `Cancelled`."""

    def run(
        self,
        inputs: _Path | Iterable[_Input],
        output: _Path | None = None,
        *,
        on_output: Callable[[str, bytes], object] | None = None,
        format: _Format | None = None,
        gzip: bool = False,
        split_pages: bool = False,
        cpu: bool = False,
        measured_only: bool = False,
        between: tuple[str, str] | None = None,
        thread: str | None = None,
        process: str | None = None,
        min_coverage: float | None = None,
        require_verified: bool = False,
    ) -> Report:
        """Symbolicates paths, URLs and (name, bytes) pairs, as the command line does.

        A profile or a gate that fails raises nothing: see `Report.exit_code`.
        """
        from_marker, to_marker = between or (None, None)
        settings: dict[str, object] = dict(
            output=output,
            format=format,
            gzip=gzip,
            split_pages=split_pages,
            cpu=cpu,
            measured_only=measured_only,
            from_marker=from_marker,
            to_marker=to_marker,
            thread=thread,
            process=process,
            min_coverage=min_coverage,
            require_verified=require_verified,
        )
        # The list keeps the bytes alive, which the job only points to.
        held: list[_Input] = [inputs] if isinstance(inputs, (str, os.PathLike)) else list(inputs)
        call = Call()
        with self._options(call) as options, _owned(_c.job_free, _c.job_new()) as job:
            _c.set_all(_c.job_set, job, settings)
            for item in held:
                if isinstance(item, tuple):
                    _c.job_add_bytes(job, _c.text(item[0]), item[1], len(item[1]))
                else:
                    _c.job_set(job, b"inputs", _c.text(item))
            if on_output is not None:
                _c.job_on_output(job, call.callback(_c.OUTPUT, _receiver(on_output)), None)
            with _owned(_c.report_free) as report:
                call.make_interruptibly(_c.run, options, job, report)
                return read_report(report)

    def stacks(self, log: bytes) -> tuple[bytes, Report]:
        """The log with its stack frames named, and a report on their modules."""
        named: list[bytes] = []
        call = Call()
        receiver = call.callback(_c.OUTPUT, _receiver(lambda _, text: named.append(text)))
        with self._options(call) as options, _owned(_c.report_free) as report:
            call.make_interruptibly(_c.stacks, options, log, len(log), receiver, None, report)
            return named[0], read_report(report)

    def open(self, debug_name: str, debug_id: str = "") -> Module:
        """Finds a module's symbols in the sources, or raises `Error` with what was tried."""
        return self._open(_c.open_module, debug_name, debug_id)

    def open_file(self, path: _Path, debug_id: str = "") -> Module:
        """Opens one symbol file, binary or APK. `debug_id` picks among several, and is checked."""
        return self._open(_c.open_file, path, debug_id)

    def _open(self, function: Any, name: _Path, debug_id: str) -> Module:
        call = Call()
        handle = ctypes.c_void_p()
        module = Module(handle, call)
        with self._options(call) as options:
            call.make(function, options, _c.text(name), _c.text(debug_id), handle)
        return module

    @contextmanager
    def _options(self, call: Call) -> Iterator[ctypes.c_void_p]:
        settings = {field.name: getattr(self, field.name) for field in fields(self)}
        progress, cancelled = settings.pop("progress"), settings.pop("cancelled")

        def tell(activity: bytes, done: int, total: int) -> None:
            progress(activity.decode(errors="replace"), done, total)

        with _owned(_c.options_free, _c.options_new()) as options:
            _c.set_all(_c.options_set, options, settings)
            if progress is not None:
                _c.options_on_progress(options, call.callback(_c.PROGRESS, tell), None)
            poll = call.callback(_c.CANCELLED, cancelled or (lambda: False))
            _c.options_on_cancelled(options, poll, None)
            yield options


def _receiver(on_output: Callable[[str, bytes], object]) -> Callable[[bytes, int, int], object]:
    def receive(name: bytes, address: int, size: int) -> None:
        # Unlike `string_at`, this takes sizes past 2 GiB.
        content = bytes((ctypes.c_char * size).from_address(address)) if size else b""
        on_output(os.fsdecode(name), content)

    return receive


@contextmanager
def _owned(free: Any, address: int | None = None) -> Iterator[ctypes.c_void_p]:
    handle = ctypes.c_void_p(address)
    try:
        yield handle
    finally:
        free(handle)
