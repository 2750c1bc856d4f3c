"""The gradient of a variable of which only some rows were used."""

from typing import Any

import _reckon as core
from reckon._framework.arguments import as_index
from reckon._framework.dtypes import DType
from reckon._framework.shapes import TensorShape
from reckon._framework.tensor import Operand, Tensor, TensorLike, convert_to_tensor


class IndexedSlices(Operand):
    """Row `indices[i]` is `values[i]`, and the rows of a repeated index add up. An op makes it dense."""

    def __init__(self, values: TensorLike, indices: TensorLike, dense_shape: TensorLike = None) -> None:
        self.values, self.indices, self.dense_shape = values, indices, dense_shape

    @property
    def dtype(self) -> DType:
        return convert_to_tensor(self.values).dtype

    @property
    def shape(self) -> TensorShape:
        return TensorShape(None if self.dense_shape is None else core.Sizes.of_vector(as_index(self.dense_shape)).known)

    @property
    def name(self) -> str:
        return convert_to_tensor(self.values).name

    def _as_tensor(self) -> Tensor:
        if self.dense_shape is None:
            raise ValueError(
                "IndexedSlices without a dense_shape, such as the gradient of a keyed table, cannot become a tensor. "
                "Work on their `values`."
            )
        rows = as_index(self.dense_shape)[0] if self.shape[0] is None else as_index(self.shape[0])
        return core.unsorted_segment_sum(convert_to_tensor(self.values), as_index(self.indices), rows)

    def __neg__(self) -> Any:
        return IndexedSlices(-self.values, self.indices, self.dense_shape)

    def __bool__(self) -> bool:
        return True

    def _components(self) -> list[Any]:
        return [self.values, self.indices, self.dense_shape]

    def _with_components(self, components: list[Any]) -> "IndexedSlices":
        return IndexedSlices(*components)

    _fetched = _with_components

    def __repr__(self) -> str:
        return f"IndexedSlices(indices={self.indices}, values={self.values}, dense_shape={self.dense_shape})"
