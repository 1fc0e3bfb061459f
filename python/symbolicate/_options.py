"""The library's options, which keep symbols open from one call to the next."""

import os
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from ctypes import c_void_p
from functools import partial
from typing import Any

from . import _c

CALLBACKS = {"progress": _c.PROGRESS, "cancelled": _c.CANCELLED}


def configure(
    handle: c_void_p, settings: Mapping[str, object], callbacks: Mapping[str, Any]
) -> None:
    _c.set_all(_c.options_set, handle, settings)
    if "progress" in callbacks:
        _c.options_on_progress(handle, callbacks["progress"], None)
    _c.options_on_cancelled(handle, callbacks["cancelled"], None)


class _Options:
    """For one call at a time, to whose `callbacks` its own pass on."""

    def __init__(self, settings: Mapping[str, object], names: Iterable[str]) -> None:
        self.handle = c_void_p(_c.options_new())
        # At exit, a thread in the background may still be using it.
        weakref.finalize(self, _free, self.handle, os.getpid()).atexit = False
        self.callbacks: dict[str, Callable[..., bool]] = {}
        self._relays = {it: CALLBACKS[it](partial(_relay, self.callbacks, it)) for it in names}
        configure(self.handle, settings, self._relays)
        _c.options_keep_symbols(self.handle)


def _relay(callbacks: Mapping[str, Callable[..., bool]], name: str, *arguments: object) -> bool:
    return callbacks[name](*arguments)


def _free(handle: c_void_p, maker: int) -> None:
    if os.getpid() == maker:  # After a fork, the workers are the parent's.
        _c.options_free(handle)


def _working_directory() -> str | None:
    """Workers stay in the one where they were started."""
    try:
        return os.getcwd()
    except OSError:
        return None


class KeptOptions:
    """The options of the last call to end. A call that overlaps another makes its own."""

    def __init__(self) -> None:
        self._idle: deque[tuple[object, _Options]] = deque(maxlen=1)

    def __reduce__(self) -> tuple[Any, ...]:
        return KeptOptions, ()

    @contextmanager
    def lend(
        self, settings: Mapping[str, object], callbacks: Mapping[str, Callable[..., bool]]
    ) -> Iterator[c_void_p]:
        given: list[tuple[bytes, bytes]] = []
        _c.set_all(lambda _, name, value: given.append((name, value)), c_void_p(), settings)
        key = (given, os.getpid(), _working_directory())
        options = self._take(key) or _Options(settings, callbacks)
        options.callbacks.update(callbacks)
        try:
            yield options.handle
        finally:
            options.callbacks.clear()
            self._idle.append((key, options))

    def _take(self, key: object) -> _Options | None:
        try:
            its_key, options = self._idle.pop()
        except IndexError:
            return None
        return options if its_key == key else None
