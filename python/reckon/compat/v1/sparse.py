"""tf.compat.v1.sparse."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import _reckon as core
from reckon import sparse
from reckon._framework import rows
from reckon._framework.arguments import as_sizes
from reckon._framework.composites import SparseTensor as SparseTensor
from reckon._framework.namespace import namespace
from reckon._framework.refusal import either
from reckon._framework.rows import as_int64
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor
from reckon._names.framework_v1 import sparse_placeholder as placeholder
from reckon._sparse.arrange import as_sparse, with_last_axis
from reckon.sparse import sparse_dense_matmul as matmul

__all__ = [
    "add",
    "concat",
    "matmul",
    "merge",
    "placeholder",
    "reduce_max",
    "reduce_max_sparse",
    "reduce_sum",
    "reduce_sum_sparse",
    "segment_mean",
    "segment_sqrt_n",
    "segment_sum",
    "split",
]


def add(a: Any, b: Any, threshold: TensorLike = None, thresh: TensorLike = None) -> Any:
    least = either(threshold, thresh, "threshold or thresh")
    return sparse.add(a, b, 0 if least is None else least)


def concat(
    axis: TensorLike = None,
    sp_inputs: Sequence[Any] = (),
    name: str | None = None,
    expand_nonconcat_dim: bool = False,
    concat_dim: TensorLike = None,
    expand_nonconcat_dims: bool | None = None,
) -> SparseTensor:
    return sparse.concat(
        either(axis, concat_dim, "axis or concat_dim"),
        sp_inputs,
        bool(expand_nonconcat_dim or expand_nonconcat_dims),
        name,
    )


def split(
    *, sp_input: Any, num_split: int, axis: TensorLike = None, name: str | None = None, split_dim: TensorLike = None
) -> list[SparseTensor]:
    return sparse.split(sp_input, num_split, either(axis, split_dim, "axis or split_dim"), name)


def merge(
    sp_ids: Any, sp_values: Any, vocab_size: TensorLike, name: str | None = None, already_sorted: bool = False
) -> SparseTensor:
    merged = with_last_axis(as_sparse(sp_ids), as_sparse(sp_values).values, vocab_size)
    return merged if already_sorted else sparse.reorder(merged, name)


def sparse_to_dense(
    sparse_indices: TensorLike,
    output_shape: TensorLike,
    sparse_values: TensorLike,
    default_value: TensorLike = 0,
    validate_indices: bool = True,
    name: str | None = None,
) -> Tensor:
    indices = as_int64(sparse_indices)
    if indices.ndim in (0, 1):
        indices = rows.flat(indices)[:, None]
    values = core.broadcast_to(convert_to_tensor(sparse_values), as_sizes([core.dimension(indices, 0)]))
    return sparse.to_dense(
        SparseTensor(indices, values, as_sizes(output_shape).vector()), default_value, validate_indices, name
    )


def _reduction(reduce: Callable[..., Any], *, is_sparse: bool) -> Callable[..., Any]:
    def function(
        sp_input: Any,
        axis: TensorLike = None,
        keepdims: bool | None = None,
        reduction_axes: TensorLike = None,
        keep_dims: bool | None = None,
    ) -> Any:
        axes = either(axis, reduction_axes, "axis or reduction_axes")
        return reduce(sp_input, axes, either(keepdims, keep_dims, "keepdims or keep_dims"), is_sparse)

    return function


def _with_name_first(combine: Callable[..., Tensor]) -> Callable[..., Tensor]:
    def function(
        data: TensorLike,
        indices: TensorLike,
        segment_ids: TensorLike,
        name: str | None = None,
        num_segments: TensorLike = None,
        sparse_gradient: bool = False,
    ) -> Tensor:
        return combine(data, indices, segment_ids, num_segments, name, sparse_gradient)

    return function


reduce_sum = _reduction(sparse.reduce_sum, is_sparse=False)
reduce_max = _reduction(sparse.reduce_max, is_sparse=False)
reduce_sum_sparse = _reduction(sparse.reduce_sum, is_sparse=True)
reduce_max_sparse = _reduction(sparse.reduce_max, is_sparse=True)
segment_sum = _with_name_first(sparse.segment_sum)
segment_mean = _with_name_first(sparse.segment_mean)
segment_sqrt_n = _with_name_first(sparse.segment_sqrt_n)

if TYPE_CHECKING:
    from reckon.sparse import *  # type: ignore[assignment]

namespace(__name__)
