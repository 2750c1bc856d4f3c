"""tf.train.Feature, and the three kinds of list that it may hold."""

from __future__ import annotations

from array import array
from collections.abc import Iterable
from typing import Any, ClassVar, Self

import numpy as np

import _reckon as core
from reckon._io.message import Message, Repeated


class _Values(Repeated):
    """Until it is written to, it may only be what a Feature would hold, which `_waiting` then is."""

    __slots__ = ("_waiting",)
    _waiting: Feature | None
    typecode: ClassVar[str]

    def _admit(self, items: Iterable[Any]) -> list[Any]:
        admitted = self.converted(items)
        if self._waiting is not None:
            self._waiting._values, self._waiting = self, None
        return admitted

    @classmethod
    def converted(cls, items: Iterable[Any]) -> list[Any]:
        values = items.tolist() if isinstance(items, np.ndarray) else list(items)
        if cls.typecode:
            try:
                return array(cls.typecode, values).tolist()
            except OverflowError:
                raise ValueError(f"One of {values!r:.100} does not fit int64.") from None
        for value in values:
            if not isinstance(value, bytes):
                raise TypeError(f"A BytesList holds bytes, not {value!r:.100}. Use encode() on a str.")
        return values

    @classmethod
    def of(cls, values: list[Any], waiting: Feature | None = None) -> Self:
        """From those that have been converted."""
        made = cls(values)
        made._waiting = waiting
        return made


class _Bytes(_Values):
    __slots__ = ()
    typecode = ""


class _Floats(_Values):
    __slots__ = ()
    typecode = "f"


class _Integers(_Values):
    __slots__ = ()
    typecode = "q"


# In the order of the library's Example::Feature.
KINDS: dict[type[_Values], int] = {_Bytes: 0, _Floats: 1, _Integers: 2}
_KIND_NAMES = ("bytes_list", "float_list", "int64_list")


class _List(Message):
    __slots__ = ("_values",)
    _kind: ClassVar[type[_Values]]

    def __init__(self, value: Iterable[Any] | None = None) -> None:
        self._values = self._kind.of([] if value is None else self._kind.converted(value))

    @classmethod
    def _within(cls, feature: Feature) -> Self:
        view = cls.__new__(cls)
        held = feature._values
        view._values = held if type(held) is cls._kind else cls._kind.of([], feature)
        return view

    @property
    def value(self) -> list[Any]:
        return self._values

    def _fields(self) -> list[tuple[str, Any]]:
        return [("value", self._values)] if self._values else []

    def MergeFrom(self, other_msg: Self) -> None:
        self._values.extend(other_msg.value)

    def SetInParent(self) -> None:
        self._values.extend([])

    def Clear(self) -> None:
        self._values.clear()


class BytesList(_List):
    __slots__ = ()
    _kind = _Bytes


class FloatList(_List):
    __slots__ = ()
    _kind = _Floats


class Int64List(_List):
    __slots__ = ()
    _kind = _Integers


class Feature(Message):
    __slots__ = ("_values",)

    def __init__(self, bytes_list: Any = None, float_list: Any = None, int64_list: Any = None) -> None:
        self._values: _Values | None = None
        for given, kind in ((bytes_list, BytesList), (float_list, FloatList), (int64_list, Int64List)):
            if given is not None:
                self._values = kind._kind.of((given if type(given) is kind else kind._copy_of(given))._values)

    bytes_list = property(BytesList._within)
    float_list = property(FloatList._within)
    int64_list = property(Int64List._within)

    @classmethod
    def _copy_of(cls, given: Any) -> Self:
        if type(given) is not cls:
            return super()._copy_of(given)
        copy, values = cls.__new__(cls), given._values
        copy._values = None if values is None else values.of(values)
        return copy

    @classmethod
    def _from_library(cls, kind: int, values: list[Any]) -> Self:
        feature = cls.__new__(cls)
        feature._values = (_Bytes, _Floats, _Integers)[kind].of(values)
        return feature

    def WhichOneof(self, oneof_group: str) -> str | None:
        if oneof_group != "kind":
            raise ValueError(f'A Feature\'s only oneof is "kind", not {oneof_group!r}.')
        return None if self._values is None else _KIND_NAMES[KINDS[type(self._values)]]

    def HasField(self, field_name: str) -> bool:
        return self._values is not None if field_name == "kind" else super().HasField(field_name)

    def _fields(self) -> list[tuple[str, Any]]:
        name = self.WhichOneof("kind")
        return [] if name is None else [(name, getattr(self, name))]

    def MergeFrom(self, other_msg: Self) -> None:
        for name, values in other_msg._fields():
            getattr(self, name).MergeFrom(values)

    def Clear(self) -> None:
        self._values = None

    def SerializeToString(self, deterministic: bool = True) -> bytes:
        if self._values is None:
            return b""
        # An Example ends with its one feature, after three headers and an empty key.
        example = core.serialize_example({"": (KINDS[type(self._values)], self._values)})
        return _inside(_inside(_inside(example))[2:])


def _inside(field: bytes) -> bytes:
    """A serialized field, without its tag and its length."""
    return field[next(at for at in range(1, len(field)) if field[at] < 0x80) + 1 :]
