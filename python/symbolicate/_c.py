"""The functions of symbolicate_c.h, with its statuses turned into exceptions."""

import ctypes
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any


class Error(Exception):
    """Something failed. The message reads from the outside in: file, member, cause."""


class UsageError(Error):
    """The request itself is wrong, or names a path that does not exist."""


class _UnknownKeyword(UsageError, TypeError):
    """What Python itself raises for one is a TypeError."""


class MachineError(Error):
    """This machine failed, whatever the data: a full disk, too few descriptors, no worker."""


class NetworkError(Error):
    """A server could not be reached, or did not answer as it should."""


class Cancelled(Exception):
    """The `cancelled` callback returned true."""


PROGRESS = CFUNCTYPE(None, c_void_p, c_char_p, c_uint64, c_uint64)
CANCELLED = CFUNCTYPE(c_int, c_void_p)
OUTPUT = CFUNCTYPE(None, c_void_p, c_char_p, c_void_p, c_size_t)
PROFILE = CFUNCTYPE(None, c_void_p, c_void_p)
DETAILED_FRAME = CFUNCTYPE(
    None, c_void_p, c_size_t, c_char_p, c_char_p, c_uint32, c_uint32, c_uint64
)

# A link to the library that this module was installed with. Windows' wheel has it with its libcurl.
_LIBRARY = "bin/symbolicate.dll" if os.name == "nt" else "_library"
_library = ctypes.CDLL(os.path.realpath(os.path.join(os.path.dirname(__file__), _LIBRARY)))


def _check(status: int) -> None:
    if status != 0:
        fault = {1: MachineError, 2: NetworkError}.get(last_fault(), Error)
        kind = {2: UsageError, 3: Cancelled}.get(status, fault)
        message = last_error().decode(errors="replace")
        raise (_UnknownKeyword if message.startswith("there is no setting") else kind)(message)


def _function(name: str, result: Any, *arguments: Any) -> Any:
    function = _library["symbolicate_" + name]
    function.restype = result
    function.argtypes = arguments
    return function


_HANDLE = c_void_p
_NEW_HANDLE = POINTER(c_void_p)

version = _function("version", c_char_p)
last_error = _function("last_error", c_char_p)
last_fault = _function("last_fault", c_int)
options_new = _function("options_new", _HANDLE)
options_free = _function("options_free", None, _HANDLE)
options_set = _function("options_set", _check, _HANDLE, c_char_p, c_char_p)
options_on_progress = _function("options_on_progress", _check, _HANDLE, PROGRESS, c_void_p)
options_on_cancelled = _function("options_on_cancelled", _check, _HANDLE, CANCELLED, c_void_p)
options_keep_symbols = _function("options_keep_symbols", _check, _HANDLE)
job_new = _function("job_new", _HANDLE)
job_free = _function("job_free", None, _HANDLE)
job_set = _function("job_set", _check, _HANDLE, c_char_p, c_char_p)
job_add_bytes = _function("job_add_bytes", _check, _HANDLE, c_char_p, c_char_p, c_size_t)
job_on_output = _function("job_on_output", _check, _HANDLE, OUTPUT, c_void_p)
job_on_profile = _function("job_on_profile", _check, _HANDLE, PROFILE, c_void_p)
profile_free = _function("profile_free", None, _HANDLE)
call = _function("call", _check, _HANDLE, c_char_p, _HANDLE, _NEW_HANDLE)
report_free = _function("report_free", None, _HANDLE)
report_exit_code = _function("report_exit_code", c_int, _HANDLE)
report_output = _function("report_output", c_char_p, _HANDLE)
report_json = _function("report_json", c_char_p, _HANDLE)
report_answer = _function("report_answer", c_char_p, _HANDLE, c_char_p)
open_by = _function("open_by", _check, _HANDLE, c_char_p, c_char_p, c_char_p, _NEW_HANDLE)
open_file = _function("open_file", _check, _HANDLE, c_char_p, c_char_p, _NEW_HANDLE)
module_free = _function("module_free", None, _HANDLE)
module_report = _function("module_report", _check, _HANDLE, _NEW_HANDLE)
lookup_details = _function(
    "lookup_details", _check, _HANDLE, POINTER(c_uint64), c_size_t, DETAILED_FRAME, c_void_p
)
module_base_address = _function("module_base_address", c_int, _HANDLE, POINTER(c_uint64))
stacks = _function("stacks", _check, _HANDLE, c_char_p, c_size_t, OUTPUT, c_void_p, _NEW_HANDLE)


def text(value: object) -> bytes:
    """A path, a boolean or a number, as the C API takes it."""
    if isinstance(value, bool):
        return b"true" if value else b"false"
    encoded = os.fsencode(value if isinstance(value, (bytes, os.PathLike)) else str(value))
    if b"\0" in encoded:
        raise UsageError(f"{value!r} holds a NUL")
    return encoded


def set_all(setter: Any, handle: c_void_p, settings: Mapping[str, object]) -> None:
    """Passes on each setting that is not None, and each element of a collection."""
    for name, value in settings.items():
        for element in value if isinstance(value, (list, tuple)) else [value]:
            if element is not None:
                setter(handle, name.encode(), text(element))


def bytes_at(address: int, size: int) -> bytes:
    # Unlike `string_at`, this takes sizes past 2 GiB.
    return bytes((ctypes.c_char * size).from_address(address)) if size else b""


@contextmanager
def owned(free: Any, address: int | None = None) -> Iterator[c_void_p]:
    handle = c_void_p(address)
    try:
        yield handle
    finally:
        free(handle)
