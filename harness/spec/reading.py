"""Turn parsed TOML or YAML into typed values, with errors that name the key at fault."""

import re
import unicodedata
from collections.abc import Callable
from datetime import date
from functools import cache
from typing import Any, ClassVar, TypeVar

import msgspec
from msgspec import inspect

from harness.errors import nearest

MAX_TEXT = 2**16
KeyPath = tuple[str | int, ...]
T = TypeVar("T")
_type_info: Callable[[Any], inspect.Type] = cache(inspect.type_info)


class Table(msgspec.Struct, frozen=True, rename="kebab", forbid_unknown_fields=True, omit_defaults=True):
    """A table that users write. `__post_init__` may raise ValueError for keys that do not go together."""

    shorthand: ClassVar[str | None] = None  # the key that a bare value in place of the table stands for


class Misread(Exception):
    """A value is wrong. The caller knows the file and turns `path` into a line."""

    def __init__(self, path: KeyPath, message: str) -> None:
        super().__init__(message)
        self.path = path


def lookalike(text: str, line: int) -> str:
    """Return advice if a syntax error's line or the one before it has a space or a quote from a web page."""
    lines = dict(enumerate(text.split("\n"), 1))
    for number in (line, line - 1):
        if found := re.search("[\xa0\u2002-\u200b\u202f\u2018\u2019\u201c\u201d]", lines.get(number, "")):
            return f"line {number} has a {unicodedata.name(found[0]).lower()}, as pasted text does; type it again"
    return ""


def read(data: object, into: type[T]) -> T:
    """Return the data as that type. Raises Misread."""
    value: T = _read(data, _type_info(into), ())
    return value


def _read(data: Any, kind: inspect.Type, path: KeyPath) -> Any:
    key = next((part for part in reversed(path) if isinstance(part, str)), "the file")
    try:
        match kind:
            case inspect.UnionType():  # only ever `X | None`
                return _read(data, kind.types[0], path)
            case inspect.Metadata(extra={"clean": clean}):
                return clean(_text(data))
            case inspect.Metadata():
                return _read(data, kind.type, path)
            case inspect.StructType():
                return _table(data, kind, path)
            case inspect.VarTupleType() if not isinstance(data, list):
                return (_read(data, kind.item_type, path),)
            case inspect.VarTupleType():
                return tuple(_read(item, kind.item_type, (*path, at)) for at, item in enumerate(data))
            case inspect.DictType():
                return {
                    _read(name, kind.key_type, (*path, name)): _read(item, kind.value_type, (*path, name))
                    for name, item in _mapping(data).items()
                }
            case inspect.LiteralType() if data not in kind.values:
                raise ValueError(f'"{data}" is not one of {", ".join(map(str, kind.values))}')
            case inspect.BoolType():
                return msgspec.convert({"yes": True, "no": False}.get(str(data), data), bool, strict=False)
            case inspect.IntType() | inspect.FloatType():
                return _number(data, kind)
            case _:
                return _text(data)
    except (ValueError, OverflowError) as error:
        raise Misread(path, f"{key}: {error}") from None
    except RecursionError:
        raise Misread(path, f"{key}: it is nested too deeply") from None


def _table(data: Any, kind: inspect.StructType, path: KeyPath) -> Any:
    assert issubclass(kind.cls, Table)
    if kind.cls.shorthand and not isinstance(data, dict):
        data = {kind.cls.shorthand: data}
    fields = {field.encode_name: field for field in kind.fields}
    for key in _mapping(data):
        if key not in fields:
            raise Misread((*path, key), f'unknown key "{key}"{nearest(key, fields)}')
    for key, field in fields.items():
        if field.required and key not in data:
            raise Misread(path, f'the key "{key}" is missing')
    return kind.cls(**{fields[key].name: _read(item, fields[key].type, (*path, key)) for key, item in data.items()})


def _mapping(data: object) -> dict[str, Any]:
    if data == "":  # a YAML key with nothing under it
        return {}
    if not isinstance(data, dict):
        raise ValueError("expected keys and values")
    return data


def _text(data: object) -> str:
    if isinstance(data, float):
        raise ValueError(f"put the value in quotes; without them it is the number {data}")
    if isinstance(data, bool) or not isinstance(data, str | int | date):
        raise ValueError("expected one piece of text")
    if "\0" in str(data):
        raise ValueError("text cannot hold a null character")
    if len(str(data)) > MAX_TEXT:
        raise ValueError(f"the text is longer than the limit of {MAX_TEXT} characters")
    return str(data)


def _number(data: object, kind: inspect.IntType | inspect.FloatType) -> float:
    number: float = msgspec.convert(data, int if isinstance(kind, inspect.IntType) else float, strict=False)
    if kind.ge is not None and kind.le is not None and not kind.ge <= number <= kind.le:
        raise ValueError(f"{data} is not between {kind.ge} and {kind.le}")
    return number
