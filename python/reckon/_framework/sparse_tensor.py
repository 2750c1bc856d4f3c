"""A tensor that lists its elements by their coordinates."""

from __future__ import annotations

from typing import Any, NamedTuple

import _reckon as core
from reckon._framework.arguments import as_sizes
from reckon._framework.dtypes import DType
from reckon._framework.graph import Graph
from reckon._framework.nearest import explain_missing_member
from reckon._framework.rows import (
    as_int64,
    coordinates_in,
    lengths_of,
    longest,
    splits_from_lengths,
    splits_from_row_ids,
)
from reckon._framework.shapes import TensorShape
from reckon._framework.tensor import Operation, Tensor, TensorLike, convert_to_tensor


class SparseTensorValue(NamedTuple):
    indices: Any
    values: Any
    dense_shape: Any


class SparseTensor:
    __array_priority__ = 200

    # Set if the rows have no gaps and the longest is full. A vector is one row.
    _rows: core.Ragged | None = None
    _hint = TensorShape(None)

    def __init__(self, indices: TensorLike, values: TensorLike, dense_shape: TensorLike) -> None:
        self.dense_shape = as_int64(dense_shape)
        self.values = convert_to_tensor(values)
        self.indices = as_int64(indices)
        self.values.shape.with_rank(1)
        self._rank: Any = self.dense_shape.shape.with_rank(1).as_list()[0]
        if self.indices.shape.num_elements() == 0 and self._rank is not None:
            self.indices = core.zeros(as_sizes([0, self._rank]), core.DType.int64)
        count, self._rank = self.indices.shape.merge_with([None, self._rank]).as_list()
        self.values.shape.assert_is_compatible_with([count])

    @classmethod
    def _from_rows(cls, rows: core.Ragged, rank: int = 2) -> SparseTensor:
        sparse = cls.__new__(cls)
        sparse._rows, sparse._rank, sparse.values = rows, rank, rows.values
        return sparse

    @classmethod
    def from_value(cls, sparse_tensor_value: Any) -> SparseTensor:
        return cls(sparse_tensor_value.indices, sparse_tensor_value.values, sparse_tensor_value.dense_shape)

    # With `_rows`, `indices` and `dense_shape` are built at each use, which may be in a branch of its own.

    def __getattr__(self, name: str) -> Any:
        if self._rows is None or name not in ("indices", "dense_shape"):
            raise explain_missing_member(self, name)
        splits = self._rows.row_splits
        if name == "indices":
            return coordinates_in(splits)[:, 2 - self._rank :]
        return core.stack([core.size(splits) - 1, longest(lengths_of(splits))][2 - self._rank :], 0)

    @property
    def dtype(self) -> DType:
        return self.values.dtype

    @property
    def shape(self) -> TensorShape:
        if self._rows is None:
            return TensorShape(core.Sizes.of_vector(self.dense_shape).known).merge_with(self._hint)
        count = self._rows.row_splits.shape.as_list()[0]
        return TensorShape([None if count is None else count - 1, None][2 - self._rank :]).merge_with(self._hint)

    def set_shape(self, shape: Any) -> None:
        self._hint = self.shape.merge_with(shape)

    @property
    def graph(self) -> Graph:
        return self.values.graph

    @property
    def op(self) -> Operation:
        return self.values.op

    def get_shape(self) -> TensorShape:
        return self.shape

    def with_values(self, new_values: TensorLike) -> SparseTensor:
        if self._rows is None:
            return SparseTensor(self.indices, new_values, self.dense_shape)
        return self._from_rows(core.Ragged(convert_to_tensor(new_values), self._rows.row_splits), self._rank)

    def eval(self, feed_dict: Any = None, session: Any = None) -> Any:
        from reckon._framework.session import require_session

        return require_session(session).run(self, feed_dict)

    def _as_rows(self) -> core.Ragged:
        """A row for each index of the first axis, without the other coordinates. The indices must be in order."""
        if self._rows is not None:
            return self._rows
        if self._rank == 1:
            return core.Ragged(self.values, splits_from_lengths([core.size(self.values)]))
        return core.Ragged(self.values, splits_from_row_ids(self.indices[:, 0], self.dense_shape[0]))

    def _known_rank(self) -> int:
        if (rank := self.shape.rank if self._rank is None else self._rank) is None:
            raise ValueError("This needs a SparseTensor whose rank is known. Give it one with set_shape().")
        return rank

    def _encode(self) -> Any:
        rows = self._as_rows() if self._rank in (1, 2) else None
        if rows is None:
            return self.indices, self.values, self.dense_shape
        if self._rows is not None:
            return rows
        # A width for each row, so that rows can be batched and sliced.
        widths = core.fill(as_sizes(self.dense_shape[:-1]), self.dense_shape[-1])
        return rows, core.Ragged(self.indices[:, -1], rows.row_splits), widths

    def _components(self) -> list[Tensor]:
        return [self.indices, self.values, self.dense_shape]

    def _with_components(self, components: list[Tensor]) -> SparseTensor:
        return SparseTensor(*components)

    def _fetched(self, components: list[Any]) -> SparseTensorValue:
        return SparseTensorValue(*components)

    def __mul__(self, factor: TensorLike) -> SparseTensor:
        return self.with_values(self.values * self._matching(factor))

    __rmul__ = __mul__

    def __neg__(self) -> SparseTensor:
        return self.with_values(-self.values)

    def __truediv__(self, divisor: TensorLike) -> SparseTensor:
        return self.with_values(self.values / self._matching(divisor))

    def _matching(self, dense: TensorLike) -> Tensor:
        """The element of `dense`, which broadcasts to this tensor, for each value."""
        tensor = convert_to_tensor(dense, dtype_hint=self.dtype)
        if tensor.ndim == 0:
            return tensor
        return core.gather_nd(core.broadcast_to(tensor, as_sizes(self.dense_shape)), self.indices)

    def __repr__(self) -> str:
        return f"SparseTensor(indices={self.indices}, values={self.values}, dense_shape={self.dense_shape})"
