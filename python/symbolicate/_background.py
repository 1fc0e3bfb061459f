"""The commands that go on while their caller does: `read` and `serve`."""

import atexit
import threading
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, Generic, TypeVar

from ._c import Error
from ._call import Call
from ._profile import Profile
from ._report import Report

_Item = TypeVar("_Item")
_running: "set[Background[Any]]" = set()


class Background(Generic[_Item]):
    """A call on a thread of its own, which stays at most one item ahead of the taker."""

    def __init__(self, work: Callable[[Call, Callable[[_Item], None]], Report]) -> None:
        self._call = Call()
        self._items: SimpleQueue[_Item | None] = SimpleQueue()
        self._room: SimpleQueue[None] = SimpleQueue()  # Safe in a finalizer, as no lock is.
        self._room.put(None)
        self.end: Future[Report] = Future()
        # Python waits for other threads before `atexit` could stop them.
        self._thread = threading.Thread(target=self._run, args=[work], daemon=True)
        _running.add(self)
        self._thread.start()

    def take(self) -> _Item | None:
        """The next item; None once the call has ended."""
        item = self._items.get()
        if item is None:
            self._items.put(None)  # For the next taker.
        self._room.put(None)
        return item

    def cancel(self) -> None:
        self._call.cancel()
        self._room.put(None)

    def close(self) -> None:
        self.cancel()
        self._thread.join()

    def _run(self, work: Callable[[Call, Callable[[_Item], None]], Report]) -> None:
        try:
            self.end.set_result(work(self._call, self._hand_over))
        except BaseException as failure:
            self.end.set_exception(failure)
        self._items.put(None)
        _running.discard(self)

    def _hand_over(self, item: _Item) -> None:
        self._room.get()
        self._items.put(item)


@atexit.register
def _close_all() -> None:
    for background in list(_running):
        background.close()


_Self = TypeVar("_Self", bound="_Closable")


class _Closable:
    def __init__(self, background: Background[Any]) -> None:
        self._background = background
        weakref.finalize(self, background.cancel)

    def close(self) -> None:
        """Stops the work, and waits until it has cleaned up."""
        self._background.close()

    def __enter__(self: _Self) -> _Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()


class Profiles(_Closable, Iterator[Profile]):
    """Yields each profile that can be read, and then raises `Error` if any could not."""

    report: Report | None = None
    """Once the last has been yielded: the coverage, the modules, and what failed."""

    def __next__(self) -> Profile:
        profile: Profile | None = self._background.take()
        if profile is not None:
            return profile
        if self.report is None:
            self.report = report = self._background.end.result()
            if failures := [it.error for it in report.profiles if it.error] + report.errors:
                raise Error("\n".join(failures))
        raise StopIteration


class Server(_Closable):
    """Answers the symbolication API until it is closed, or no longer referred to."""

    def __init__(self, background: Background[dict[str, Any]]) -> None:
        super().__init__(background)
        address = background.take()
        if address is None:
            raise background.end.exception() or Error("the server stopped before it listened")
        self.url: str = address["url"]
        """The base URL of the API, secret path included."""
        self.profiler_link: str | None = address["profiler_link"]

    def wait(self) -> None:
        """Returns once `close` or the `cancelled` callback has stopped it."""
        self._background.end.result()
