"""The options of a `Symbolicator`, and how a command reaches the library with them."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from ctypes import c_void_p
from dataclasses import dataclass, fields
from functools import cached_property, partial
from typing import Any, NamedTuple

from . import _c
from ._call import Call
from ._options import CALLBACKS, KeptOptions, configure
from ._profile import Profile
from ._report import Report, read_report

Path = str | os.PathLike[str]
Input = Path | tuple[str, bytes]
Inputs = Input | Iterable[Input]
OnOutput = Callable[[str, bytes], object]

_PAIRS = {"between": ("from_marker", "to_marker"), "range": ("range_start", "range_end")}


class Outcome(NamedTuple):
    report: Report
    answers: dict[str, str]
    """By form: "json", "text" and so on."""


@dataclass(frozen=True, kw_only=True)
class Client:
    symbols: Sequence[Path] = ()
    apks: Sequence[Path] = ()
    abi: str | None = None
    system: bool = True
    sysroot: Path | None = None
    ignore_id: bool = False
    servers: Sequence[str] = ()
    debuginfod: Sequence[str] = ()
    symsrv: Sequence[str] = ()
    offline: bool = False
    network_timeout_seconds: int | None = None
    cache: bool = True
    cache_dir: Path | None = None
    max_cache_bytes: int | None = None
    jobs: int | None = None
    encoding: str | None = None
    max_unpacked_bytes: int | None = None
    worker: Path | None = None
    worker_timeout_seconds: int | None = None
    max_open_bytes: int | None = None
    progress: Callable[[str, int, int], object] | None = None
    """Takes the activity, how much is done, and the total or 0. Called from any thread."""
    cancelled: Callable[[], bool] | None = None
    """Polled from any thread. Once it returns true, the work stops by raising `Cancelled`."""

    def _call(
        self,
        command: str,
        inputs: Inputs,
        settings: Mapping[str, Any],
        *,
        call: Call | None = None,
        on_output: OnOutput | None = None,
        on_profile: Callable[[Profile], object] | None = None,
    ) -> Outcome:
        call = call or Call()
        held = listed(inputs)  # It keeps the bytes alive, which the job only points to.
        with self._options(call) as options, _c.owned(_c.job_free, _c.job_new()) as job:
            _c.set_all(_c.job_set, job, _with_pairs_split(settings))
            for item in held:
                if isinstance(item, tuple):
                    _c.job_add_bytes(job, _c.text(item[0]), item[1], len(item[1]))
                else:
                    _c.job_set(job, b"inputs", _c.text(item))
            if on_output is not None:
                _c.job_on_output(job, output_callback(call, on_output), None)
            if on_profile is not None:
                _c.job_on_profile(job, call.callback(_c.PROFILE, on_profile, Profile), None)
            with _c.owned(_c.report_free) as report:
                call.make_interruptibly(_c.call, options, command.encode(), job, report)
                return Outcome(read_report(report), _answers_of(report))

    def _options(self, call: Call) -> AbstractContextManager[c_void_p]:
        """Those of an earlier call, with its open symbols, if they will do."""
        return self._kept.lend(self._settings(), self._callbacks(call))

    @contextmanager
    def _own_options(self, call: Call) -> Iterator[c_void_p]:
        """For a module, which goes on using the callbacks of `call`."""
        guards = self._callbacks(call)
        callbacks = {name: call.hold(CALLBACKS[name](it)) for name, it in guards.items()}
        with _c.owned(_c.options_free, _c.options_new()) as options:
            configure(options, self._settings(), callbacks)
            yield options

    @cached_property
    def _kept(self) -> KeptOptions:
        return KeptOptions()

    def _settings(self) -> dict[str, object]:
        names = (it.name for it in fields(Client) if it.name not in ("progress", "cancelled"))
        return {name: getattr(self, name) for name in names}

    def _callbacks(self, call: Call) -> dict[str, Callable[..., bool]]:
        callbacks = {"cancelled": call.guard(self.cancelled or (lambda: False))}
        if self.progress is not None:
            callbacks["progress"] = call.guard(partial(_tell, self.progress))
        return callbacks


def _tell(progress: Callable[..., object], activity: bytes, done: int, total: int) -> None:
    progress(activity.decode(errors="replace"), done, total)


def listed(inputs: Inputs) -> list[Input]:
    given: Any = inputs
    is_pair = isinstance(given, tuple) and len(given) == 2 and isinstance(given[1], bytes)
    return [given] if is_pair or isinstance(given, (str, os.PathLike)) else list(given)


def output_callback(call: Call, on_output: OnOutput) -> Any:
    def receive(name: bytes, address: int, size: int) -> None:
        on_output(os.fsdecode(name), _c.bytes_at(address, size))

    return call.callback(_c.OUTPUT, receive)


def _with_pairs_split(settings: Mapping[str, Any]) -> dict[str, object]:
    split = dict(settings)
    for name, halves in _PAIRS.items():
        if pair := split.pop(name, None):
            if isinstance(pair, str) or len(pair) != 2:
                raise _c.UsageError(f"{name}: {pair!r} is not a pair")
            split.update(zip(halves, pair))
    return split


def _answers_of(report: c_void_p) -> dict[str, str]:
    forms = ("json", "text", "markdown", "csv", "files-csv")
    answers = {form: _c.report_answer(report, form.encode()) for form in forms}
    return {form: it.decode(errors="replace") for form, it in answers.items() if it is not None}
