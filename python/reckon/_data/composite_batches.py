"""Batches of sparse and ragged tensors that have two axes or more already.

The library joins only rows. So each part of such a tensor travels as one row, and the batch is put together from those.
"""

from typing import Any

import _reckon as core
from reckon._framework.arguments import as_sizes
from reckon._framework.composites import RaggedTensor, SparseTensor
from reckon._framework.refusal import refuse
from reckon._framework.rows import coordinates_in, splits_from_lengths
from reckon._framework.structure import RaggedTensorSpec, SparseTensorSpec, TypeSpec
from reckon._framework.tensor import Tensor


def has_rows_already(leaf: TypeSpec | None) -> bool:
    return isinstance(leaf, SparseTensorSpec | RaggedTensorSpec) and (leaf.shape.rank or 0) > 1


def as_row(tensor: Tensor) -> RaggedTensor:
    return RaggedTensor(core.reshape(tensor, as_sizes([-1])), splits_from_lengths([core.size(tensor)]))


def taken_apart(leaf: TypeSpec, value: Any) -> Any:
    if not has_rows_already(leaf):
        return as_row(value) if isinstance(leaf, RaggedTensorSpec) and isinstance(value, Tensor) else value
    if isinstance(value, SparseTensor):
        return as_row(value.values), as_row(value.indices), as_row(value.dense_shape)
    if leaf.shape.rank != 2:
        refuse(f"Batching a {leaf}", "Make it dense, and use padded_batch.")
    return as_row(value.values), as_row(value.row_splits[1:] - value.row_splits[:-1])


def put_together(leaf: TypeSpec, parts: Any) -> Any:
    if not has_rows_already(leaf):
        return parts
    if isinstance(leaf, RaggedTensorSpec):
        values, lengths = parts
        return RaggedTensor(RaggedTensor(values.values, splits_from_lengths(lengths.values)), lengths.row_splits)
    indices, shapes = (core.reshape(part.values, as_sizes([-1, leaf.shape.rank])) for part in parts[1:])
    examples = coordinates_in(parts[0].row_splits)[:, :1]
    dense_shape = core.concat([core.shape(shapes)[:1], core.reduce_max(shapes, [0], False)], 0)
    return SparseTensor(core.concat([examples, indices], 1), parts[0].values, dense_shape)
