"""Sparse and ragged tensors.

The library has one such type, `Ragged`: a vector of values cut into rows. That is all of a sparse tensor whose rows
have no gaps, as those of VarLenFeature and string_split have not, and all that a feature column needs of any other.
"""

from collections.abc import Callable
from typing import Any

from reckon._framework.ragged_tensor import RaggedTensor, RaggedTensorValue
from reckon._framework.rows import as_int64, coordinates_in, longest, splits_from_lengths, splits_from_row_ids
from reckon._framework.sparse_tensor import SparseTensor, SparseTensorValue
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named

__all__ = [
    "RaggedTensor",
    "RaggedTensorValue",
    "SparseTensor",
    "SparseTensorValue",
    "as_int64",
    "coordinates_in",
    "longest",
    "map_elements",
    "splits_from_lengths",
    "splits_from_row_ids",
]


def map_elements(function: Callable[[Tensor], Tensor], x: TensorLike, name: str | None = None) -> Any:
    """Applies an op that works element by element to a dense tensor, or to the values of a sparse or ragged one."""
    if isinstance(x, SparseTensor | RaggedTensor):
        return x.with_values(map_elements(function, x.values, name))
    return named(function(convert_to_tensor(x)), name)
