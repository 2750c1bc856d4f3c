"""What scripts use of a protobuf message: copying, comparing, and the text format."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self, SupportsIndex

from reckon._framework.nearest import explain_missing_member

_ESCAPES = {byte: f"\\{byte:03o}" for byte in range(256) if not 32 <= byte < 127} | {
    ord(plain): "\\" + letter for plain, letter in zip("\n\r\t\"'\\", "nrt\"'\\", strict=True)
}


def _text_of(value: Any) -> str:
    if isinstance(value, bytes):
        return f'"{value.decode("latin-1").translate(_ESCAPES)}"'
    return str(value)


def _block(name: str, lines: Iterable[str]) -> Iterator[str]:
    yield name + " {"
    yield from ("  " + line for line in lines)
    yield "}"


class Message:
    __slots__ = ()
    __hash__ = None  # type: ignore[assignment]

    def _fields(self) -> list[tuple[str, Any]]:
        """Those that are set, by their names."""
        raise NotImplementedError

    def MergeFrom(self, other_msg: Self) -> None:
        raise NotImplementedError

    def Clear(self) -> None:
        raise NotImplementedError

    @classmethod
    def _copy_of(cls, given: Any) -> Self:
        """As a field is given to a constructor: as a message, as the arguments of one, or not at all."""
        if isinstance(given, Mapping):
            return cls(**given)
        copy = cls()
        if isinstance(given, cls):
            copy.MergeFrom(given)
        elif given is not None:
            raise TypeError(f"A {cls.__name__} is needed, not {given!r:.100}.")
        return copy

    def CopyFrom(self, other_msg: Self) -> None:
        copy = self._copy_of(other_msg)
        self.Clear()
        self.MergeFrom(copy)

    def HasField(self, field_name: str) -> bool:
        return field_name in dict(self._fields())

    def _lines(self) -> Iterator[str]:
        for name, field in self._fields():
            if isinstance(field, dict):
                for key in sorted(field):
                    yield from _block(name, [f"key: {_text_of(key.encode())}", *_block("value", field[key]._lines())])
                continue
            for item in field if isinstance(field, list) else [field]:
                yield from _block(name, item._lines()) if isinstance(item, Message) else [f"{name}: {_text_of(item)}"]

    def __repr__(self) -> str:
        return "".join(line + "\n" for line in self._lines())

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and self._fields() == other._fields()

    def __reduce__(self) -> tuple[Any, ...]:
        plain = {
            name: (dict if isinstance(x, dict) else list)(x) if isinstance(x, dict | list) else x
            for name, x in self._fields()
        }
        return type(self)._copy_of, (plain,)

    def __getattr__(self, name: str) -> Any:
        raise explain_missing_member(self, name)


class Repeated(list[Any]):
    """A list that checks and converts what is put into it."""

    __slots__ = ()

    def _admit(self, items: Iterable[Any]) -> list[Any]:
        raise NotImplementedError

    def append(self, item: Any) -> None:
        super().extend(self._admit([item]))

    def extend(self, items: Iterable[Any]) -> None:
        super().extend(self._admit(items))

    def insert(self, index: SupportsIndex, item: Any) -> None:
        super().insert(index, *self._admit([item]))

    def __setitem__(self, key: Any, item: Any) -> None:
        super().__setitem__(key, self._admit(item) if isinstance(key, slice) else self._admit([item])[0])
