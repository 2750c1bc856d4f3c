"""Static shapes: what is known of a tensor's sizes before it is computed."""

import math
import operator
from collections.abc import Callable, Iterator
from typing import Any

import _reckon as core

type Sizes = tuple[int | None, ...]


class Size(int):
    """A known size. It is an int, as in TF 2, with the `value` that TF 1's scripts ask for."""

    @property
    def value(self) -> int:
        return int(self)


def _lifted(function: Callable[[Any, Any], Any], *, swapped: bool = False, wraps: bool = True) -> Any:
    def method(self: "Dimension", other: Any) -> Any:
        try:
            sides = [self.value, dimension_value(other)]
        except TypeError:
            return NotImplemented
        result = None if None in sides else function(*(sides[::-1] if swapped else sides))
        return Dimension(result) if wraps else result

    return method


class Dimension:
    """A size that may be unknown, as is whatever is computed from an unknown one."""

    def __init__(self, value: Any) -> None:
        self.value = dimension_value(value)

    def __index__(self) -> int:
        if self.value is None:
            raise TypeError("This size is not known until the graph runs. tf.shape(x) has it then.")
        return self.value

    __int__ = __index__

    def __bool__(self) -> bool:
        return bool(self.value)

    def __hash__(self) -> int:
        return hash(self.value)

    def __repr__(self) -> str:
        return f"Dimension({self.value})"

    def __str__(self) -> str:
        return "?" if self.value is None else str(self.value)

    def is_compatible_with(self, other: Any) -> bool:
        return (self == other) is not False

    __eq__, __ne__ = _lifted(operator.eq, wraps=False), _lifted(operator.ne, wraps=False)
    __lt__, __le__ = _lifted(operator.lt, wraps=False), _lifted(operator.le, wraps=False)
    __gt__, __ge__ = _lifted(operator.gt, wraps=False), _lifted(operator.ge, wraps=False)
    __add__ = __radd__ = _lifted(operator.add)
    __mul__ = __rmul__ = _lifted(operator.mul)
    __sub__, __rsub__ = _lifted(operator.sub), _lifted(operator.sub, swapped=True)
    __floordiv__, __rfloordiv__ = _lifted(operator.floordiv), _lifted(operator.floordiv, swapped=True)
    __mod__ = _lifted(operator.mod)


def dimension_value(dimension: Any) -> int | None:
    if isinstance(dimension, Dimension):
        return dimension.value
    return None if dimension is None else int(operator.index(dimension))


class TensorShape:
    # After disable_v2_behavior(), indexing gives a Dimension.
    gives_dimensions = False

    def __init__(self, dims: Any) -> None:
        self.sizes: Sizes | None
        if dims is None or isinstance(dims, TensorShape):
            self.sizes = None if dims is None else dims.sizes
            return
        is_one = isinstance(dims, Dimension) or not hasattr(dims, "__iter__") or getattr(dims, "shape", None) == ()
        self.sizes = tuple(dimension_value(size) for size in ([dims] if is_one else dims))
        if any(size is not None and size < 0 for size in self.sizes):
            raise ValueError(f"The shape {list(self.sizes)} has a negative size. An unknown one is None.")
        if len(self.sizes) > core.MAX_RANK:
            raise ValueError(f"A tensor has at most {core.MAX_RANK} axes, and this shape has {len(self.sizes)}.")

    @property
    def rank(self) -> int | None:
        return None if self.sizes is None else len(self.sizes)

    ndims = rank

    @property
    def dims(self) -> list[Dimension] | None:
        return None if self.sizes is None else [Dimension(size) for size in self.sizes]

    def as_list(self) -> list[Any]:
        if self.sizes is None:
            raise ValueError("This shape's rank is unknown, so it has no sizes. Give the tensor one with set_shape().")
        return list(self.sizes)

    def num_elements(self) -> int | None:
        return math.prod(self.as_list()) if self.is_fully_defined() else None

    def is_fully_defined(self) -> bool:
        return self.sizes is not None and None not in self.sizes

    def is_compatible_with(self, other: Any) -> bool:
        theirs = TensorShape(other).sizes
        if self.sizes is None or theirs is None:
            return True
        pairs = zip(self.sizes, theirs, strict=False)
        return len(self.sizes) == len(theirs) and all(a is None or b is None or a == b for a, b in pairs)

    def assert_is_compatible_with(self, other: Any) -> None:
        if not self.is_compatible_with(other):
            raise ValueError(f"The shapes {self} and {TensorShape(other)} do not agree.")

    def assert_is_fully_defined(self) -> None:
        if not self.is_fully_defined():
            raise ValueError(f"The shape {self} is not fully known.")

    def assert_has_rank(self, rank: int) -> None:
        self.with_rank(rank)

    def assert_same_rank(self, other: Any) -> None:
        if (rank := TensorShape(other).rank) is not None:
            self.with_rank(rank)

    def merge_with(self, other: Any) -> "TensorShape":
        self.assert_is_compatible_with(other)
        theirs = TensorShape(other).sizes
        if self.sizes is None or theirs is None:
            return TensorShape(theirs if self.sizes is None else self.sizes)
        return TensorShape([b if a is None else a for a, b in zip(self.sizes, theirs, strict=True)])

    def concatenate(self, other: Any) -> "TensorShape":
        theirs = TensorShape(other).sizes
        return TensorShape(None if self.sizes is None or theirs is None else self.sizes + theirs)

    def with_rank(self, rank: int) -> "TensorShape":
        if self.rank not in (None, rank):
            raise ValueError(f"The shape {self} must have rank {rank}.")
        return self.merge_with([None] * rank)

    def with_rank_at_least(self, rank: int) -> "TensorShape":
        if self.rank is not None and self.rank < rank:
            raise ValueError(f"The shape {self} must have a rank of at least {rank}.")
        return self

    def with_rank_at_most(self, rank: int) -> "TensorShape":
        if self.rank is not None and self.rank > rank:
            raise ValueError(f"The shape {self} must have a rank of at most {rank}.")
        return self

    def _shown(self, size: int | None) -> Any:
        if self.gives_dimensions:
            return Dimension(size)
        return None if size is None else Size(size)

    def __getitem__(self, key: int | slice) -> Any:
        if isinstance(key, slice):
            return TensorShape(None if self.sizes is None else self.sizes[key])
        return self._shown(None if self.sizes is None else self.sizes[key])

    def __iter__(self) -> Iterator[Any]:
        return map(self._shown, self.as_list())

    def __len__(self) -> int:
        return len(self.as_list())

    def __bool__(self) -> bool:
        return self.sizes is not None

    __add__ = concatenate

    def __radd__(self, other: Any) -> "TensorShape":
        return TensorShape(other).concatenate(self)

    def __eq__(self, other: object) -> bool:
        try:
            return self.sizes == TensorShape(other).sizes
        except (TypeError, ValueError):
            return False

    def __hash__(self) -> int:
        return hash(self.sizes)

    def __repr__(self) -> str:
        return f"TensorShape({None if self.sizes is None else list(self.sizes)})"

    def __str__(self) -> str:
        return "<unknown>" if self.sizes is None else str(self.sizes)
