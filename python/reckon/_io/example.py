"""tf.train.Example and SequenceExample, which the library serializes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, Self

import _reckon as core
from reckon._io.feature import KINDS, Feature
from reckon._io.message import Message, Repeated


class _Steps(Repeated):
    __slots__ = ()

    def _admit(self, items: Iterable[Any]) -> list[Any]:
        return [Feature._copy_of(item) for item in items]

    def add(self, **fields: Any) -> Feature:
        self.append(fields)
        added: Feature = self[-1]
        return added


class FeatureList(Message):
    __slots__ = ("feature",)

    def __init__(self, feature: Iterable[Any] | None = None) -> None:
        self.feature = _Steps()
        self.feature.extend(feature or ())

    def _fields(self) -> list[tuple[str, Any]]:
        return [("feature", self.feature)] if self.feature else []

    def MergeFrom(self, other_msg: Self) -> None:
        self.feature.extend(other_msg.feature)

    def Clear(self) -> None:
        self.feature.clear()

    def _to_library(self) -> list[Any]:
        """A step without a kind is an empty list of the others'."""
        held = [step._values for step in self.feature]
        usual = next((KINDS[type(values)] for values in held if values is not None), 0)
        return [(usual, []) if values is None else (KINDS[type(values)], values) for values in held]


class _Map[M: Message](dict[str, M]):
    """Asking for a key makes its entry."""

    __slots__ = ("_kind",)

    def __init__(self, kind: type[M], entries: Mapping[Any, Any] | None) -> None:
        self._kind = kind
        if entries:
            self.merge(entries)

    def merge(self, entries: Mapping[Any, Any]) -> None:
        copy_of = self._kind._copy_of
        self.update({key if type(key) is str else _key_of(key): copy_of(entry) for key, entry in entries.items()})

    def __missing__(self, key: str | bytes) -> M:
        return self.setdefault(_key_of(key), self._kind())

    def get_or_create(self, key: str) -> M:
        return self[key]


def _key_of(key: object) -> str:
    if not isinstance(key, str | bytes):
        raise TypeError(f"A feature's name is a string, not {key!r:.100}.")
    return key.decode() if isinstance(key, bytes) else str(key)


class Features(Message):
    __slots__ = ("feature",)

    def __init__(self, feature: Mapping[str, Any] | None = None) -> None:
        self.feature = _Map(Feature, feature)

    def _fields(self) -> list[tuple[str, Any]]:
        return [("feature", self.feature)] if self.feature else []

    def MergeFrom(self, other_msg: Self) -> None:
        self.feature.merge(other_msg.feature)

    def Clear(self) -> None:
        self.feature.clear()

    def _to_library(self) -> dict[str, Any]:
        """Without those of no kind, which parse as missing anyway."""
        return {
            key: (KINDS[type(values)], values)
            for key, each in self.feature.items()
            if (values := each._values) is not None
        }

    def _merge_library(self, lists: Mapping[str, Any]) -> None:
        self.feature.update({key: Feature._from_library(*values) for key, values in lists.items()})


class FeatureLists(Message):
    __slots__ = ("feature_list",)

    def __init__(self, feature_list: Mapping[str, Any] | None = None) -> None:
        self.feature_list = _Map(FeatureList, feature_list)

    def _fields(self) -> list[tuple[str, Any]]:
        return [("feature_list", self.feature_list)] if self.feature_list else []

    def MergeFrom(self, other_msg: Self) -> None:
        self.feature_list.merge(other_msg.feature_list)

    def Clear(self) -> None:
        self.feature_list.clear()


class _Record(Message):
    """Its `__slots__` are its fields. The same features always give the same bytes."""

    __slots__: tuple[str, ...] = ()

    def SerializeToString(self, deterministic: bool = True) -> bytes:
        raise NotImplementedError

    def MergeFromString(self, serialized: bytes) -> int:
        raise NotImplementedError

    def ParseFromString(self, serialized: bytes) -> int:
        self.Clear()
        return self.MergeFromString(serialized)

    @classmethod
    def FromString(cls, s: bytes) -> Self:
        record = cls()
        record.MergeFromString(s)
        return record

    def ByteSize(self) -> int:
        return len(self.SerializeToString())

    def _fields(self) -> list[tuple[str, Any]]:
        return [(name, getattr(self, name)) for name in self.__slots__ if getattr(self, name)._fields()]

    def MergeFrom(self, other_msg: Self) -> None:
        for name, part in other_msg._fields():
            getattr(self, name).MergeFrom(part)

    def Clear(self) -> None:
        for name in self.__slots__:
            getattr(self, name).Clear()


class Example(_Record):
    __slots__ = ("features",)

    def __init__(self, features: Any = None) -> None:
        self.features = Features._copy_of(features)

    def SerializeToString(self, deterministic: bool = True) -> bytes:
        return core.serialize_example(self.features._to_library())

    def MergeFromString(self, serialized: bytes) -> int:
        self.features._merge_library(core.read_example(bytes(memoryview(serialized))))
        return len(serialized)


class SequenceExample(_Record):
    __slots__ = ("context", "feature_lists")

    def __init__(self, context: Any = None, feature_lists: Any = None) -> None:
        self.context, self.feature_lists = Features._copy_of(context), FeatureLists._copy_of(feature_lists)

    def SerializeToString(self, deterministic: bool = True) -> bytes:
        lists = {key: steps._to_library() for key, steps in self.feature_lists.feature_list.items()}
        return core.serialize_sequence_example(self.context._to_library(), lists)

    def MergeFromString(self, serialized: bytes) -> int:
        context, lists = core.read_sequence_example(bytes(memoryview(serialized)))
        self.context._merge_library(context)
        for key, steps in lists.items():
            self.feature_lists.feature_list[key] = FeatureList(Feature._from_library(*step) for step in steps)
        return len(serialized)
