"""Turns the library's JSON into dataclasses, by the types of their fields."""

from collections.abc import Callable
from dataclasses import is_dataclass
from functools import cache
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

_Record = TypeVar("_Record")


def record(kind: type[_Record], data: dict[str, Any]) -> _Record:
    """A field that `data` lacks keeps its default, and a member without a field is left out."""
    hashable: Any = kind
    made: _Record = _reader_of(hashable)(data)
    return made


@cache
def _reader_of(kind: Any) -> Callable[[Any], Any]:
    if is_dataclass(kind):
        readers = {name: _reader_of(its) for name, its in get_type_hints(kind).items()}
        return lambda data: (
            data
            if isinstance(data, kind)
            else kind(**{name: read(data[name]) for name, read in readers.items() if name in data})
        )
    if get_origin(kind) is list:
        read_element = _reader_of(get_args(kind)[0])
        return lambda elements: [read_element(element) for element in elements]
    if type(None) in get_args(kind):
        read_value = _reader_of(get_args(kind)[0])
        return lambda value: None if value is None else read_value(value)
    return lambda value: value
