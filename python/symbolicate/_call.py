"""One call into the library, with Python's callbacks and exceptions carried across it."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

from . import _c


class Call:
    """An exception cannot cross C, so one from a callback cancels the work and is raised after."""

    def __init__(self) -> None:
        self._failure: BaseException | None = None
        self._is_cancelled = False
        self._callbacks: list[Any] = []  # C holds their addresses.

    def cancel(self) -> None:
        self._is_cancelled = True

    def callback(
        self, prototype: Any, function: Callable[..., Any], adopt: Callable[..., Any] | None = None
    ) -> Any:
        """`guard` of the same, as a C callback that lives as long as this call."""
        return self.hold(prototype(self.guard(function, adopt)))

    def hold(self, callback: Any) -> Any:
        self._callbacks.append(callback)
        return callback

    def guard(
        self, function: Callable[..., Any], adopt: Callable[..., Any] | None = None
    ) -> Callable[..., bool]:
        """`function`, fit for C to call. After a failure, any callback answers "cancelled".

        `adopt` makes an owner for what C passes, even if `function` is then not called.
        """

        def guarded(_user: object, *arguments: object) -> bool:
            try:
                arguments = (adopt(*arguments),) if adopt else arguments
                is_over = self._is_cancelled or self._failure is not None
                return is_over or bool(function(*arguments))
            except BaseException as failure:
                self._failure = failure
                return True

        return guarded

    def make(self, function: Any, *arguments: object) -> None:
        try:
            function(*arguments)
        except _c.Cancelled:
            if self._failure is None:
                raise
        failure, self._failure = self._failure, None
        if failure is not None:
            raise failure

    def make_interruptibly(self, function: Any, *arguments: object) -> None:
        """Python raises KeyboardInterrupt only in its own code, so C runs on another thread."""

        def wait_for_end() -> None:
            with ThreadPoolExecutor(1) as pool:
                future = pool.submit(function, *arguments)
                while not future.done():  # Until then, C uses what the caller will free.
                    try:
                        wait([future])
                    except BaseException as interruption:
                        self._failure = interruption
            future.result()

        if threading.current_thread() is threading.main_thread():
            self.make(wait_for_end)
        else:
            self.make(function, *arguments)
