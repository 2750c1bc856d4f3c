"""A tensor whose rows differ in length. Its row splits are always int64."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

import _reckon as core
from reckon._framework import dtypes, graph, rows
from reckon._framework.arguments import as_sizes
from reckon._framework.dtypes import DType, as_dtype
from reckon._framework.nearest import explain_missing_member
from reckon._framework.rows import as_int64
from reckon._framework.shapes import TensorShape
from reckon._framework.sparse_tensor import SparseTensor
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named


class RaggedTensorValue:
    def __init__(self, values: Any, row_splits: Any) -> None:
        self.values, self.row_splits = values, row_splits

    @property
    def flat_values(self) -> Any:
        return getattr(self.values, "flat_values", self.values)

    @property
    def dtype(self) -> Any:
        return self.values.dtype

    @property
    def shape(self) -> tuple[int | None, ...]:
        return len(self.row_splits) - 1, None, *self.values.shape[1:]

    def to_list(self) -> list[Any]:
        values = self.values.to_list() if isinstance(self.values, RaggedTensorValue) else self.values.tolist()
        return [values[start:stop] for start, stop in pairwise(self.row_splits)]

    def __iter__(self) -> Iterator[Any]:
        """Its parts, as a feed takes them."""
        return iter((self.values, self.row_splits))

    def __repr__(self) -> str:
        return f"<tf.RaggedTensorValue {self.to_list()}>"


def dense_or_ragged(value: Any) -> Any:
    if isinstance(value, RaggedTensorValue):
        return RaggedTensor(value.values, value.row_splits)
    return value if isinstance(value, RaggedTensor) else convert_to_tensor(value)


def row_count(x: Any) -> Tensor:
    return core.dimension(x.row_splits, 0) - 1 if isinstance(x, RaggedTensor) else core.dimension(x, 0)


def _as(x: Tensor, dtype: Any) -> Tensor:
    return x if dtype is None else core.cast(x, as_dtype(dtype).core)


def _lifted(function: Callable[[Any, Any], Any], *, swapped: bool = False) -> Callable[[Any, Any], RaggedTensor]:
    def method(self: RaggedTensor, other: Any) -> RaggedTensor:
        sides = self.flat_values, self._matching(other)
        return self.with_flat_values(function(*(sides[::-1] if swapped else sides)))

    return method


class RaggedTensor:
    """Row i is `values[row_splits[i]:row_splits[i + 1]]`."""

    __array_priority__ = 200

    def __init__(self, values: Any, row_splits: TensorLike) -> None:
        self.values: Any = dense_or_ragged(values)
        self.row_splits = as_int64(row_splits)

    @classmethod
    def _from_rows(cls, rows: core.Ragged) -> RaggedTensor:
        return cls(rows.values, rows.row_splits)

    @classmethod
    def from_row_splits(
        cls, values: Any, row_splits: TensorLike, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        values, splits = dense_or_ragged(values), as_int64(row_splits)
        splits.shape.with_rank(1)
        if validate:
            count = row_count(values)
            holds = core.equal(splits[0], as_int64(0)) & core.equal(splits[-1], count)
            holds &= core.reduce_all(rows.lengths_of(splits) >= 0, [], False)
            splits = rows.checked(
                splits, holds, "Row splits must rise from 0 to ", count, ", and these are ", splits, "."
            )
        return cls(values, named(splits, name))

    @classmethod
    def from_row_lengths(
        cls, values: Any, row_lengths: TensorLike, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        return cls.from_row_splits(values, rows.splits_from_lengths(row_lengths), name, validate)

    @classmethod
    def from_row_starts(
        cls, values: Any, row_starts: TensorLike, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        splits = core.concat([as_int64(row_starts), row_count(dense_or_ragged(values))[None]], 0)
        return cls.from_row_splits(values, splits, name, validate)

    @classmethod
    def from_row_limits(
        cls, values: Any, row_limits: TensorLike, name: str | None = None, validate: bool = True
    ) -> RaggedTensor:
        return cls.from_row_splits(values, core.concat([as_int64([0]), as_int64(row_limits)], 0), name, validate)

    @classmethod
    def from_value_rowids(
        cls,
        values: Any,
        value_rowids: TensorLike,
        nrows: TensorLike = None,
        name: str | None = None,
        validate: bool = True,
    ) -> RaggedTensor:
        ids = as_int64(value_rowids)
        if validate:
            ids = rows.checked(ids, rows.lengths_of(ids) >= 0, "value_rowids must be in order, and are ", ids, ".")
        count = rows.longest(ids + 1) if nrows is None else as_int64(nrows)
        return cls.from_row_splits(values, rows.splits_from_row_ids(ids, count), name, validate)

    @classmethod
    def from_uniform_row_length(
        cls,
        values: Any,
        uniform_row_length: TensorLike,
        nrows: TensorLike = None,
        validate: bool = True,
        name: str | None = None,
    ) -> RaggedTensor:
        """Its shape does not show that the rows are equally long."""
        length = as_int64(uniform_row_length)
        count = row_count(dense_or_ragged(values)) // core.maximum(length, as_int64(1)) if nrows is None else nrows
        return cls.from_row_splits(values, rows.even_splits(count, length), name, validate)

    @classmethod
    def from_nested_row_splits(
        cls, flat_values: Any, nested_row_splits: Sequence[TensorLike], name: str | None = None, validate: bool = True
    ) -> Any:
        for splits in reversed(nested_row_splits):
            flat_values = cls.from_row_splits(flat_values, splits, name, validate)
        return flat_values

    @classmethod
    def from_nested_row_lengths(
        cls, flat_values: Any, nested_row_lengths: Sequence[TensorLike], name: str | None = None, validate: bool = True
    ) -> Any:
        splits = [rows.splits_from_lengths(lengths) for lengths in nested_row_lengths]
        return cls.from_nested_row_splits(flat_values, splits, name, validate)

    @classmethod
    def from_tensor(
        cls,
        tensor: TensorLike,
        lengths: TensorLike = None,
        padding: TensorLike = None,
        ragged_rank: int = 1,
        name: str | None = None,
        row_splits_dtype: Any = dtypes.int64,
    ) -> RaggedTensor:
        from reckon._framework.ragged_ops import from_dense, require_int64_splits

        require_int64_splits(row_splits_dtype)
        return from_dense(named(convert_to_tensor(tensor), name), lengths, padding, ragged_rank)

    @classmethod
    def from_sparse(
        cls, st_input: SparseTensor, name: str | None = None, row_splits_dtype: Any = dtypes.int64
    ) -> RaggedTensor:
        from reckon._framework.ragged_ops import require_int64_splits

        require_int64_splits(row_splits_dtype)
        st_input.shape.with_rank(2)
        splits = st_input._as_rows().row_splits
        if st_input._rows is None:
            holds = core.equal(rows.coordinates_in(splits), st_input.indices)
            splits = rows.checked(splits, holds, "The rows of this SparseTensor have gaps, or are out of order.")
        return cls(st_input.values, named(splits, name))

    @property
    def dtype(self) -> DType:
        return self.flat_values.dtype

    @property
    def shape(self) -> TensorShape:
        count = self.row_splits.shape.with_rank(1).as_list()[0]
        return TensorShape([None if count is None else count - 1, None]).concatenate(self.values.shape[1:])

    def get_shape(self) -> TensorShape:
        return self.shape

    @property
    def flat_values(self) -> Tensor:
        values: Tensor = self.values.flat_values if isinstance(self.values, RaggedTensor) else self.values
        return values

    @property
    def nested_row_splits(self) -> tuple[Tensor, ...]:
        return self.row_splits, *(self.values.nested_row_splits if isinstance(self.values, RaggedTensor) else ())

    @property
    def ragged_rank(self) -> int:
        return len(self.nested_row_splits)

    def nrows(self, out_type: Any = None, name: str | None = None) -> Tensor:
        return named(_as(row_count(self), out_type), name)

    def row_starts(self, name: str | None = None) -> Tensor:
        return named(self.row_splits[:-1], name)

    def row_limits(self, name: str | None = None) -> Tensor:
        return named(self.row_splits[1:], name)

    def row_lengths(self, axis: int = 1, name: str | None = None) -> Any:
        axis = range(len(self.shape))[axis]
        if axis < 2:
            return named(rows.lengths_of(self.row_splits) if axis else row_count(self), name)
        if isinstance(self.values, RaggedTensor):
            return self.with_values(self.values.row_lengths(axis - 1, name))
        sizes = core.shape(self.values)
        return self.with_values(named(core.fill(as_sizes(sizes[: axis - 1]), sizes[axis - 1]), name))

    def nested_row_lengths(self, name: str | None = None) -> tuple[Tensor, ...]:
        return tuple(named(rows.lengths_of(splits), name) for splits in self.nested_row_splits)

    def value_rowids(self, name: str | None = None) -> Tensor:
        return named(rows.row_ids_of(self.row_splits), name)

    def bounding_shape(self, axis: TensorLike = None, name: str | None = None, out_type: Any = None) -> Tensor:
        outer = core.stack([row_count(self), *map(rows.longest, self.nested_row_lengths())], 0)
        sizes = core.concat([outer, core.shape(self.flat_values)[1:]], 0)
        return named(_as(sizes if axis is None else rows.take(sizes, as_int64(axis)), out_type), name)

    def with_values(self, new_values: Any) -> RaggedTensor:
        return RaggedTensor(new_values, self.row_splits)

    def with_flat_values(self, new_values: Any) -> RaggedTensor:
        is_nested = isinstance(self.values, RaggedTensor)
        return self.with_values(self.values.with_flat_values(new_values) if is_nested else new_values)

    def merge_dims(self, outer_axis: int, inner_axis: int) -> Any:
        from reckon._framework.ragged_ops import merge_axes

        axes = range(len(self.shape))
        if axes[outer_axis] > axes[inner_axis]:
            raise ValueError(f"outer_axis, {outer_axis}, must not come after inner_axis, {inner_axis}.")
        return merge_axes(self, axes[outer_axis], axes[inner_axis])

    def to_tensor(self, default_value: TensorLike = None, name: str | None = None, shape: Any = None) -> Tensor:
        from reckon._framework.ragged_ops import padded

        return named(padded(self, default_value, shape), name)

    def to_sparse(self, name: str | None = None) -> SparseTensor:
        if len(self.shape) == 2:
            return SparseTensor._from_rows(core.Ragged(named(self.values, name), self.row_splits))
        everywhere = self.with_flat_values(core.ones(as_sizes(core.shape(self.flat_values)), core.DType.bool))
        indices = core.coordinates(everywhere.to_tensor())
        return SparseTensor(indices, named(rows.flat(self.flat_values), name), self.bounding_shape())

    def _value(self) -> RaggedTensorValue:
        values = self.values._value() if isinstance(self.values, RaggedTensor) else self.values.numpy()
        return RaggedTensorValue(values, self.row_splits.numpy())

    def to_list(self) -> list[Any]:
        return self._value().to_list()

    def numpy(self) -> Any:
        """An array of rows, which holds objects unless they are equally long."""
        values, splits = self.values.numpy(), self.row_splits.numpy()
        parts = [values[start:stop] for start, stop in pairwise(splits)]
        if len({part.shape for part in parts}) == 1:
            return np.stack(parts)
        return np.fromiter(parts, object, len(parts))

    def __getitem__(self, key: Any) -> Any:
        from reckon._framework.ragged_ops import subscript

        return subscript(self, list(key) if isinstance(key, tuple) else [key])

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(int(row_count(self))))

    def __bool__(self) -> bool:
        raise TypeError("A RaggedTensor is neither true nor false. Use tf.reduce_any or tf.reduce_all.")

    def _matching(self, other: Any) -> Tensor:
        """`other`, which broadcasts to this tensor, in a form that broadcasts to its flat values."""
        if isinstance(other, RaggedTensor):
            values = other.flat_values
            for ours, theirs in zip(self.nested_row_splits, other.nested_row_splits, strict=True):
                if ours is not theirs:
                    values = rows.checked(values, core.equal(ours, theirs), "The rows of two ragged tensors differ.")
            return values
        dense = convert_to_tensor(other, dtype_hint=self.dtype)
        if len(dense.shape) < len(self.flat_values.shape):
            return dense
        dense = dense[(None,) * (len(self.shape) - len(dense.shape))]
        if any(size != 1 for size in dense.shape.as_list()[1 : self.ragged_rank + 1]):
            raise ValueError(f"The shape {dense.shape} does not broadcast to the ragged shape {self.shape}.")
        dense = dense[(slice(None), *[0] * self.ragged_rank)]
        if dense.shape[0] != 1:
            for splits in self.nested_row_splits:
                dense = rows.take(dense, rows.row_ids_of(splits))
        return dense

    __add__, __radd__ = _lifted(operator.add), _lifted(operator.add, swapped=True)
    __sub__, __rsub__ = _lifted(operator.sub), _lifted(operator.sub, swapped=True)
    __mul__, __rmul__ = _lifted(operator.mul), _lifted(operator.mul, swapped=True)
    __truediv__, __rtruediv__ = _lifted(operator.truediv), _lifted(operator.truediv, swapped=True)
    __floordiv__, __rfloordiv__ = _lifted(operator.floordiv), _lifted(operator.floordiv, swapped=True)
    __mod__, __rmod__ = _lifted(operator.mod), _lifted(operator.mod, swapped=True)
    __pow__, __rpow__ = _lifted(operator.pow), _lifted(operator.pow, swapped=True)
    __and__ = __rand__ = _lifted(operator.and_)
    __or__ = __ror__ = _lifted(operator.or_)
    __xor__ = __rxor__ = _lifted(operator.xor)
    __lt__, __le__ = _lifted(operator.lt), _lifted(operator.le)
    __gt__, __ge__ = _lifted(operator.gt), _lifted(operator.ge)

    def __eq__(self, other: object) -> Any:
        by_element = other is not None and graph.executing_eagerly_outside_functions()
        return _lifted(core.equal)(self, other) if by_element else self is other

    def __ne__(self, other: object) -> Any:
        same = self == other
        return not same if isinstance(same, bool) else ~same

    __hash__ = object.__hash__

    def __neg__(self) -> RaggedTensor:
        return self.with_values(-self.values)

    def __abs__(self) -> RaggedTensor:
        return self.with_values(abs(self.values))

    def __invert__(self) -> RaggedTensor:
        return self.with_values(~self.values)

    def __repr__(self) -> str:
        if self.flat_values._handle.has_value and all(each._handle.has_value for each in self.nested_row_splits):
            return f"<tf.RaggedTensor {self.to_list()}>"
        return f"tf.RaggedTensor(values={self.values}, row_splits={self.row_splits})"

    def __getattr__(self, name: str) -> Any:
        raise explain_missing_member(self, name)

    def _as_rows(self) -> core.Ragged:
        """A row for each index of the first axis, with all the values under it."""
        merged = self.merge_dims(1, -1)
        return core.Ragged(merged.values, merged.row_splits)

    def _encode(self) -> Any:
        if isinstance(self.values, RaggedTensor):
            return self.values._encode(), self.row_splits
        return self._as_rows() if self.values.ndim == 1 else (self.values, self.row_splits)

    def _components(self) -> list[Any]:
        return [self.values, self.row_splits]

    def _with_components(self, components: list[Any]) -> RaggedTensor:
        return RaggedTensor(*components)

    def _fetched(self, components: list[Any]) -> RaggedTensorValue:
        return RaggedTensorValue(*components)
