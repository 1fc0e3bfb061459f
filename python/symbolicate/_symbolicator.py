"""The commands of the program, as methods."""

import json
from collections.abc import Callable, Sequence
from ctypes import c_void_p
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar

from . import _c
from ._background import Background, Profiles, Server
from ._call import Call
from ._client import Client, Input, Inputs, OnOutput, Outcome, Path, listed, output_callback
from ._module import Module
from ._profile import Profile
from ._records import record
from ._report import Report, read_report
from ._results import CacheEntry, Comparison, Dumped, IoReport, Listing, Ranking

_Format = Literal["processed", "jslb", "original", "folded", "pprof", "flamegraph", "html"]
_RankBy = Literal["function", "library", "file", "line", "thread", "process", "category"]
_Setting = bool | float | str | Sequence[str] | tuple[float, float | None] | None
_Answer = TypeVar("_Answer")


@dataclass(frozen=True, kw_only=True)
class Symbolicator(Client):
    """The fields are those of `Options` in options.h; None keeps the library's default.

    Inputs are paths, URLs and (name, bytes) pairs. A profile or a gate that fails raises nothing:
    see the result's `exit_code`. `**settings` are those that commands share:

    - the selection: measured_only, between, range, thread, process, focus, ignore, hide, no_inline,
      collapse_recursion, js_only, no_idle;
    - the gates, but not in `read`: min_coverage, require_verified;
    - what to weigh by, but not in `read` and `check`: metric, cpu.

    Any number of threads may use one at once, and other Python threads run while it works.
    Symbol files that have not changed stay open and indexed from one command to the next.
    """

    def run(
        self,
        inputs: Inputs,
        output: Path | None = None,
        *,
        on_output: OnOutput | None = None,
        format: _Format | None = None,
        gzip: bool = False,
        split_pages: bool = False,
        source_dirs: Sequence[Path] = (),
        source_mappings: Sequence[str] = (),
        **settings: _Setting,
    ) -> Report:
        """Symbolicates each profile, and stores it in `output` or passes it to `on_output`."""
        own = dict(output=output, format=format, gzip=gzip, split_pages=split_pages)
        more = dict(source_dirs=source_dirs, source_mappings=source_mappings, **settings)
        return self._call("run", inputs, {**own, **more}, on_output=on_output).report

    def merge(
        self,
        inputs: Inputs,
        output: Path | None = None,
        *,
        on_output: OnOutput | None = None,
        by_name: bool = False,
        format: _Format | None = None,
        gzip: bool = False,
        source_dirs: Sequence[Path] = (),
        source_mappings: Sequence[str] = (),
        **settings: _Setting,
    ) -> Report:
        """Joins the profiles into one: side by side, or `by_name` summed thread by thread."""
        own = dict(output=output, by_name=by_name, format=format, gzip=gzip)
        more = dict(source_dirs=source_dirs, source_mappings=source_mappings, **settings)
        return self._call("merge", inputs, {**own, **more}, on_output=on_output).report

    def read(self, inputs: Inputs, **settings: _Setting) -> Profiles:
        """Yields each symbolicated profile in turn, while the next ones are being read."""
        held = listed(inputs)

        def work(call: Call, give: Callable[[Profile], None]) -> Report:
            return self._call("read", held, settings, call=call, on_profile=give).report

        return Profiles(Background(work))

    def check(
        self,
        inputs: Inputs,
        *,
        expected_threads: Sequence[str] = (),
        gap_milliseconds: float | None = None,
        gap_intervals: float | None = None,
        allow: Sequence[str] = (),
        **settings: _Setting,
    ) -> Report:
        """Lists each profile that cannot be trusted in `failed_gates`; its warnings say why."""
        own = dict(expected_threads=expected_threads, allow=allow)
        gaps = dict(gap_milliseconds=gap_milliseconds, gap_intervals=gap_intervals)
        return self._call("check", inputs, {**own, **gaps, **settings}).report

    def top(
        self,
        inputs: Inputs,
        *,
        by: _RankBy = "function",
        sort: Literal["self", "total"] = "self",
        **settings: _Setting,
    ) -> Ranking:
        """Where the time went, summed over all the profiles."""
        return _answer(Ranking, self._call("top", inputs, {"by": by, "sort": sort, **settings}))

    def diff(
        self,
        before: Input,
        after: Input,
        output: Path | None = None,
        *,
        fail_above: float | None = None,
        confidence: float | None = None,
        split_pages: bool = False,
        source_dirs: Sequence[Path] = (),
        source_mappings: Sequence[str] = (),
        **settings: _Setting,
    ) -> Comparison:
        """What got slower. `output` is a .svg, .html or .md file to write as well."""
        own = dict(output=output, fail_above=fail_above, confidence=confidence)
        more = dict(source_dirs=source_dirs, source_mappings=source_mappings, **settings)
        every: dict[str, object] = {**own, **more, "split_pages": split_pages}
        return _answer(Comparison, self._call("diff", [before, after], every))

    def show(
        self,
        function: str,
        inputs: Inputs,
        *,
        assembly: bool = False,
        source_dirs: Sequence[Path] = (),
        source_mappings: Sequence[str] = (),
        **settings: _Setting,
    ) -> Listing:
        """One function's callers, callees and lines, by its whole name or a regular expression."""
        own = dict(function=function, assembly=assembly)
        more = dict(source_dirs=source_dirs, source_mappings=source_mappings, **settings)
        return _answer(Listing, self._call("show", inputs, {**own, **more}))

    def io(
        self,
        trace: Input,
        *,
        pid: int | None = None,
        executable: str | None = None,
        allowlists: Sequence[Path] = (),
        all_files: bool = False,
    ) -> IoReport:
        """A browser's file and network I/O, from an .etl file or xperf's dump of one."""
        own = dict(pid=pid, executable=executable, allowlists=allowlists, all_files=all_files)
        outcome = self._call("io", [trace], own)
        return _answer(IoReport, outcome, warnings=outcome.report.warnings)

    def stacks(self, log: bytes) -> tuple[bytes, Report]:
        """The log with its stack frames named, and a report on their modules."""
        named: list[bytes] = []
        call = Call()
        receiver = output_callback(call, lambda _, text: named.append(text))
        with self._options(call) as options, _c.owned(_c.report_free) as report:
            call.make_interruptibly(_c.stacks, options, log, len(log), receiver, None, report)
            return named[0], read_report(report)

    def dump_syms(
        self,
        binary: Path,
        output: Path | None = None,
        *,
        store: Path | None = None,
        debug_id: str = "",
    ) -> tuple[list[Dumped], Report]:
        """Writes a binary's Breakpad symbols to the file `output`, or into `store`."""
        own = dict(binary=binary, output=output, store=store, debug_id=debug_id)
        report, answers = self._call("dump-syms", [], own)
        return [record(Dumped, it) for it in json.loads(answers["json"])["files"]], report

    def cache_directory(self) -> str:
        return str(self._cache("path")["directory"])

    def list_cache(self) -> list[CacheEntry]:
        """The downloaded files, most recently used first."""
        return [record(CacheEntry, it) for it in self._cache("list")["entries"]]

    def prune_cache(self, max_bytes: int) -> list[CacheEntry]:
        """Removes the least recently used files until `max_bytes` are left, and returns them."""
        removed = replace(self, max_cache_bytes=max_bytes)._cache("prune")["entries"]
        return [record(CacheEntry, it) for it in removed]

    def serve(
        self,
        profile: Path | None = None,
        *,
        host: str | None = None,
        port: int = 0,
        base_path: str | None = None,
        max_request_bytes: int | None = None,
        source_dirs: Sequence[Path] = (),
        source_mappings: Sequence[str] = (),
    ) -> Server:
        """Starts a symbol server, which offers `profile` too. Returns once it listens."""
        own = dict(profile=profile, host=host, port=port, base_path=base_path)
        sources = dict(source_dirs=source_dirs, source_mappings=source_mappings)
        every: dict[str, object] = {**own, **sources, "max_request_bytes": max_request_bytes}

        def work(call: Call, give: Callable[[dict[str, Any]], None]) -> Report:
            return self._call(
                "serve", [], every, call=call, on_output=lambda _, text: give(json.loads(text))
            ).report

        return Server(Background(work))

    def open(
        self, debug_name: str = "", debug_id: str = "", *, build_id: str = "", path: Path = ""
    ) -> Module:
        """Finds a module's symbols by whatever is known, or raises `Error` with what was tried.

        `build_id` may be any code id. `path` is where the binary was on the profiled machine.
        """
        if debug_id and build_id:
            raise _c.UsageError("give a debug id or a build id, not both")
        known = (debug_name, debug_id or build_id, path)
        return self._open(_c.open_by, *(_c.text(it) or None for it in known))

    def open_file(self, path: Path, debug_id: str = "") -> Module:
        """Opens one symbol file, binary or APK. `debug_id` picks among several, and is checked."""
        return self._open(_c.open_file, _c.text(path), _c.text(debug_id))

    def _open(self, function: Any, *identity: bytes | None) -> Module:
        call = Call()
        handle = c_void_p()
        module = Module(handle, call)
        with self._own_options(call) as options:
            call.make(function, options, *identity, handle)
        return module

    def _cache(self, action: str) -> Any:
        return json.loads(self._call("cache", [], {"action": action}).answers["json"])


def _answer(kind: type[_Answer], outcome: Outcome, **more: object) -> _Answer:
    forms = {form.replace("-", "_"): text for form, text in outcome.answers.items()}
    return record(kind, {**json.loads(forms["json"]), **forms, "report": outcome.report, **more})
