"""Small protobuf messages, from a list of their fields."""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar, NamedTuple, Self

from reckon._io.message import Message, Repeated

_VARINT, _FIXED64, _DELIMITED, _FIXED32 = 0, 1, 2, 5
_FORMATS = {"float": "<f", "double": "<d"}
_DEFAULTS = {"float": 0.0, "double": 0.0, "int": 0, "str": "", "bytes": b""}


class Field(NamedTuple):
    number: int
    kind: Any  # A key of _DEFAULTS, or a Wire class.
    is_repeated: bool = False


def _varint(value: int) -> bytes:
    value &= 2**64 - 1
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + _varint(value >> 7)


def _take_varint(data: bytes, at: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        value |= (data[at] & 0x7F) << shift
        at, shift = at + 1, shift + 7
        if data[at - 1] < 0x80:
            return value - (value >> 63 << 64), at


def _encoded(field: Field, value: Any) -> bytes:
    if field.kind == "int":
        return _varint(field.number << 3) + _varint(value)
    if field.kind in _FORMATS:
        form = _FIXED32 if field.kind == "float" else _FIXED64
        return _varint(field.number << 3 | form) + struct.pack(_FORMATS[field.kind], value)
    body = value.SerializeToString() if isinstance(value, Wire) else value.encode() if field.kind == "str" else value
    return _varint(field.number << 3 | _DELIMITED) + _varint(len(body)) + bytes(body)


def _parts(data: bytes) -> Iterator[tuple[int, int | bytes]]:
    at = 0
    while at < len(data):
        key, at = _take_varint(data, at)
        if key & 7 in (_VARINT, _DELIMITED):
            number, at = _take_varint(data, at)
        else:
            number = {_FIXED64: 8, _FIXED32: 4}[key & 7]
        if key & 7 == _VARINT:
            yield key >> 3, number
        elif 0 <= number <= len(data) - at:
            yield key >> 3, data[at : at + number]
            at += number
        else:
            raise IndexError(at)


def _decoded(kind: Any, part: Any) -> Iterator[Any]:
    """Several, for packed numbers."""
    if kind in _FORMATS:
        yield from (value for (value,) in struct.iter_unpack(_FORMATS[kind], part))
    elif kind == "int" and isinstance(part, bytes):
        at = 0
        while at < len(part):
            value, at = _take_varint(part, at)
            yield value
    elif kind in _DEFAULTS:
        yield part.decode(errors="replace") if kind == "str" else part
    else:
        yield kind.FromString(part)


def _admitted(kind: Any, value: Any) -> Any:
    if kind in _FORMATS:
        return float(value)
    if kind in _DEFAULTS:
        return int(value) if kind == "int" else value.decode() if kind == "str" and isinstance(value, bytes) else value
    return kind._copy_of(value)


class _Items(Repeated):
    __slots__ = ("_kind",)

    def __init__(self, kind: Any) -> None:
        self._kind = kind

    def _admit(self, items: Iterable[Any]) -> list[Any]:
        return [_admitted(self._kind, item) for item in items]

    def add(self, **fields: Any) -> Any:
        self.append(fields)
        return self[-1]


class Wire(Message):
    """The fields that are set are its attributes. Parsing drops those that it does not know."""

    _schema: ClassVar[dict[str, Field]]
    _oneofs: ClassVar[dict[str, tuple[str, ...]]] = {}

    def __init__(self, **fields: Any) -> None:
        for name, value in fields.items():
            if value is not None:
                setattr(self, name, value)

    def __getattr__(self, name: str) -> Any:
        if (field := self._schema.get(name)) is None:
            return super().__getattr__(name)
        if not field.is_repeated and field.kind in _DEFAULTS:
            return _DEFAULTS[field.kind]
        return vars(self).setdefault(name, _Items(field.kind) if field.is_repeated else field.kind())

    def __setattr__(self, name: str, value: Any) -> None:
        vars(self).pop(name, None)
        held = getattr(self, name)
        if isinstance(held, _Items):
            held.extend(value)
        else:
            vars(self)[name] = _admitted(self._schema[name].kind, value)

    def _fields(self) -> list[tuple[str, Any]]:
        def is_set(value: Any) -> bool:
            return bool(value._fields() if isinstance(value, Wire) else value if isinstance(value, list) else True)

        return [(name, vars(self)[name]) for name in self._schema if name in vars(self) and is_set(vars(self)[name])]

    def _lines(self) -> Iterator[str]:
        # Text is quoted as bytes are.
        shown = type(self)()
        vars(shown).update({name: x.encode() if isinstance(x, str) else x for name, x in self._fields()})
        return Message._lines(shown)

    def WhichOneof(self, oneof_group: str) -> str | None:
        return next((name for name in self._oneofs[oneof_group] if self.HasField(name)), None)

    def Clear(self) -> None:
        vars(self).clear()

    def MergeFrom(self, other_msg: Self) -> None:
        for name, value in other_msg._fields():
            if isinstance(value, list):
                getattr(self, name).extend(value)
            else:
                setattr(self, name, value)

    def SerializeToString(self, deterministic: bool = True) -> bytes:
        lists = ((self._schema[name], x if isinstance(x, list) else [x]) for name, x in self._fields())
        return b"".join(_encoded(field, item) for field, items in lists for item in items)

    def MergeFromString(self, serialized: bytes) -> int:
        by_number = {field.number: (name, field) for name, field in self._schema.items()}
        try:
            for number, part in _parts(bytes(serialized)):
                if number in by_number:
                    name, field = by_number[number]
                    values = list(_decoded(field.kind, part))
                    if field.is_repeated:
                        list.extend(getattr(self, name), values)
                    else:
                        vars(self)[name] = values[-1]
        except (IndexError, KeyError, TypeError, AttributeError, struct.error):
            raise ValueError(f"These bytes are no {type(self).__name__}: {serialized[:40]!r}.") from None
        return len(serialized)

    def ParseFromString(self, serialized: bytes) -> int:
        self.Clear()
        return self.MergeFromString(serialized)

    @classmethod
    def FromString(cls, s: bytes) -> Self:
        message = cls()
        message.MergeFromString(s)
        return message
