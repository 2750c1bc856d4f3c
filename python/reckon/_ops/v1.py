"""The ops whose arguments or meanings differ in TF 1, and those that only it has."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np

import _reckon as core
from reckon._framework import dtypes
from reckon._framework.arguments import as_index, static_ints
from reckon._framework.refusal import either
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named, with_promoted
from reckon._framework.variables import Variable
from reckon._ops import checks, draws, making, parts, products, reductions, scattering, segments, shaping, sorting
from reckon._ops.common import called, over_values, rank_of
from reckon._ops.elementwise import Unary, cast


class Reduction(Protocol):
    def __call__(
        self,
        input_tensor: TensorLike,
        axis: TensorLike = None,
        keepdims: bool | None = None,
        name: str | None = None,
        reduction_indices: TensorLike = None,
        keep_dims: bool | None = None,
    ) -> Any: ...


def _reduction(op: str) -> Reduction:
    def reduce(
        input_tensor: TensorLike,
        axis: TensorLike = None,
        keepdims: bool | None = None,
        name: str | None = None,
        reduction_indices: TensorLike = None,
        keep_dims: bool | None = None,
    ) -> Any:
        axes = either(axis, reduction_indices, "axis or reduction_indices")
        return getattr(reductions, op)(
            input_tensor, axes, either(keepdims, keep_dims, "keepdims or keep_dims"), name=name
        )

    return called(op, reduce)


reduce_all = _reduction("reduce_all")
reduce_any = _reduction("reduce_any")
reduce_logsumexp = _reduction("reduce_logsumexp")
reduce_max = _reduction("reduce_max")
reduce_mean = _reduction("reduce_mean")
reduce_min = _reduction("reduce_min")
reduce_prod = _reduction("reduce_prod")
reduce_sum = _reduction("reduce_sum")


def _cast_to(op: str, dtype: dtypes.DType) -> Unary:
    return called(op, lambda x, name=None: cast(x, dtype, name))


to_float = _cast_to("to_float", dtypes.float32)
to_double = _cast_to("to_double", dtypes.float64)
to_int32 = _cast_to("to_int32", dtypes.int32)
to_int64 = _cast_to("to_int64", dtypes.int64)


def count_nonzero(
    input_tensor: TensorLike = None,
    axis: TensorLike = None,
    keepdims: bool | None = None,
    dtype: Any = dtypes.int64,
    name: str | None = None,
    reduction_indices: TensorLike = None,
    keep_dims: bool | None = None,
    input: TensorLike = None,
) -> Any:
    x, axes = (
        either(input, input_tensor, "input or input_tensor"),
        either(axis, reduction_indices, "axis or reduction_indices"),
    )
    return reductions.count_nonzero(x, axes, either(keepdims, keep_dims, "keepdims or keep_dims"), dtype, name)


def argmax(
    input: TensorLike,
    axis: TensorLike = None,
    name: str | None = None,
    dimension: TensorLike = None,
    output_type: Any = dtypes.int64,
) -> Tensor:
    return reductions.argmax(input, either(axis, dimension, "axis or dimension"), output_type, name)


def argmin(
    input: TensorLike,
    axis: TensorLike = None,
    name: str | None = None,
    dimension: TensorLike = None,
    output_type: Any = dtypes.int64,
) -> Tensor:
    return reductions.argmin(input, either(axis, dimension, "axis or dimension"), output_type, name)


def arg_max(
    input: TensorLike, dimension: TensorLike, output_type: Any = dtypes.int64, name: str | None = None
) -> Tensor:
    return reductions.argmax(input, dimension, output_type, name)


def arg_min(
    input: TensorLike, dimension: TensorLike, output_type: Any = dtypes.int64, name: str | None = None
) -> Tensor:
    return reductions.argmin(input, dimension, output_type, name)


def softmax(logits: TensorLike, axis: TensorLike = None, name: str | None = None, dim: TensorLike = None) -> Tensor:
    return reductions.softmax(logits, either(axis, dim, "axis or dim"), name)


def log_softmax(logits: TensorLike, axis: TensorLike = None, name: str | None = None, dim: TensorLike = None) -> Tensor:
    return reductions.log_softmax(logits, either(axis, dim, "axis or dim"), name)


def in_top_k(predictions: TensorLike, targets: TensorLike, k: TensorLike, name: str | None = None) -> Tensor:
    return sorting.in_top_k(targets, predictions, k, name)


def confusion_matrix(
    labels: TensorLike,
    predictions: TensorLike,
    num_classes: TensorLike = None,
    dtype: Any = dtypes.int32,
    name: str | None = None,
    weights: TensorLike = None,
) -> Tensor:
    return segments.confusion_matrix(labels, predictions, num_classes, weights, dtype, name)


def norm(
    tensor: TensorLike,
    ord: Any = "euclidean",
    axis: TensorLike = None,
    keepdims: bool | None = None,
    name: str | None = None,
    keep_dims: bool | None = None,
) -> Tensor:
    return products.norm(tensor, ord, axis, either(keepdims, keep_dims, "keepdims or keep_dims"), name)


def constant(
    value: TensorLike, dtype: Any = None, shape: Any = None, name: str | None = None, verify_shape: bool = False
) -> Tensor:
    """Too few elements are filled up with the last."""
    if shape is None:
        return making.constant(value, dtype, None, name)
    given, sizes = making.constant(value, dtype), static_ints(shape, "the shape of a constant")
    if verify_shape and given.shape != sizes:
        raise TypeError(f"The value has the shape {given.shape}, not {sizes}.")
    elements = np.ravel(np.asarray(given))
    if elements.size > math.prod(sizes) and elements.size != 1:
        raise ValueError(f"{elements.size} elements are too many for a constant of shape {sizes}.")
    if 1 < elements.size < math.prod(sizes):
        elements = np.pad(elements, (0, math.prod(sizes) - elements.size), "edge")
    return making.constant(elements, given.dtype, sizes, name)


def zeros_like(tensor: TensorLike, dtype: Any = None, name: str | None = None, optimize: bool = True) -> Any:
    return making.zeros_like(tensor, dtype, name)


def ones_like(tensor: TensorLike, dtype: Any = None, name: str | None = None, optimize: bool = True) -> Any:
    return making.ones_like(tensor, dtype, name)


def tuple_(tensors: Sequence[Any], name: str | None = None, control_inputs: Sequence[Any] | None = None) -> list[Any]:
    return making.tuple_(tensors, control_inputs, name)


def shape(input: TensorLike, name: str | None = None, out_type: Any = None) -> Tensor:
    return shaping.shape(input, out_type, name)


def size(input: TensorLike, name: str | None = None, out_type: Any = None) -> Tensor:
    return shaping.size(input, out_type, name)


def expand_dims(input: TensorLike, axis: TensorLike = None, name: str | None = None, dim: TensorLike = None) -> Any:
    return shaping.expand_dims(input, either(axis, dim, "axis or dim"), name)


def squeeze(
    input: TensorLike, axis: TensorLike = None, name: str | None = None, squeeze_dims: TensorLike = None
) -> Any:
    return shaping.squeeze(input, either(axis, squeeze_dims, "axis or squeeze_dims"), name)


def transpose(a: TensorLike, perm: TensorLike = None, name: str | None = None, conjugate: bool = False) -> Tensor:
    return shaping.transpose(a, perm, conjugate, name)


def pad(
    tensor: TensorLike,
    paddings: TensorLike,
    mode: str = "CONSTANT",
    name: str | None = None,
    constant_values: TensorLike = 0,
) -> Tensor:
    return shaping.pad(tensor, paddings, mode, constant_values, name)


def reverse_sequence(
    input: TensorLike,
    seq_lengths: TensorLike,
    seq_axis: int | None = None,
    batch_axis: int | None = None,
    name: str | None = None,
    seq_dim: int | None = None,
    batch_dim: int | None = None,
) -> Tensor:
    axes = either(seq_axis, seq_dim, "seq_axis or seq_dim"), either(batch_axis, batch_dim, "batch_axis or batch_dim")
    return shaping.reverse_sequence(input, seq_lengths, *axes, name)


def gather(
    params: TensorLike,
    indices: TensorLike,
    validate_indices: object = None,
    name: str | None = None,
    axis: TensorLike = None,
    batch_dims: int = 0,
) -> Any:
    return parts.gather(params, indices, validate_indices, axis, batch_dims, name)


def batch_gather(params: TensorLike, indices: TensorLike, name: str | None = None) -> Any:
    ids = as_index(indices)
    return parts.gather(params, ids, batch_dims=rank_of(ids, "batch_gather") - 1, name=name)


def gather_nd(params: TensorLike, indices: TensorLike, name: str | None = None, batch_dims: int = 0) -> Tensor:
    return parts.gather_nd(params, indices, batch_dims, name)


def boolean_mask(tensor: TensorLike, mask: TensorLike, name: str | None = None, axis: TensorLike = None) -> Any:
    return parts.boolean_mask(tensor, mask, axis, name)


def _select(condition: TensorLike, x: TensorLike, y: TensorLike) -> Tensor:
    return with_promoted(lambda a, b: _select_by(convert_to_tensor(condition), a, b), x, y)


def _select_by(mask: Tensor, a: Tensor, b: Tensor) -> Tensor:
    rank = a.shape.merge_with(b.shape).rank
    if mask.ndim is None or (mask.ndim == 1 and rank is None):
        # With the axes reversed, a vector broadcasts along what were the rows.
        chosen = core.transpose(core.where(*(core.transpose(each, []) for each in (mask, a, b))), [])
        return shaping.ensure_shape(chosen, a.shape.merge_with(b.shape))
    if mask.ndim == 1 and rank:
        mask = mask[(..., *[None] * (rank - 1))]
    elif mask.ndim:
        mask.shape.assert_is_compatible_with(a.shape)
    return core.where(mask, a, b)


def where(condition: TensorLike, x: TensorLike = None, y: TensorLike = None, name: str | None = None) -> Any:
    """`x` and `y` have one shape, and a vector as the condition chooses whole rows."""
    if x is None or y is None:
        return parts.where(condition, x, y, name)
    return over_values(_select, condition, x, y, name=name)


def _scatter_into(op: str, scatter: scattering.Scatter) -> Callable[..., Any]:
    def apply(
        ref: Variable, indices: TensorLike, updates: TensorLike, use_locking: bool = False, name: str | None = None
    ) -> Any:
        return ref.assign(scatter(ref, indices, updates), name=name)

    return called(op, apply)


scatter_nd_update = _scatter_into("scatter_nd_update", scattering.tensor_scatter_nd_update)
scatter_nd_add = _scatter_into("scatter_nd_add", scattering.tensor_scatter_nd_add)
scatter_nd_sub = _scatter_into("scatter_nd_sub", scattering.tensor_scatter_nd_sub)


def multinomial(
    logits: TensorLike,
    num_samples: TensorLike,
    seed: int | None = None,
    name: str | None = None,
    output_dtype: Any = None,
) -> Any:
    return draws.categorical(logits, num_samples, output_dtype, seed, name)


assert_equal, assert_none_equal = checks.EQUAL.v1, checks.NONE_EQUAL.v1
assert_less, assert_negative = checks.LESS.v1, checks.LESS.to_zero_v1
assert_less_equal, assert_non_positive = checks.LESS_EQUAL.v1, checks.LESS_EQUAL.to_zero_v1
assert_greater, assert_positive = checks.GREATER.v1, checks.GREATER.to_zero_v1
assert_greater_equal, assert_non_negative = checks.GREATER_EQUAL.v1, checks.GREATER_EQUAL.to_zero_v1


def assert_near(
    x: TensorLike,
    y: TensorLike,
    rtol: TensorLike = None,
    atol: TensorLike = None,
    data: Sequence[TensorLike] | None = None,
    summarize: int | None = None,
    message: TensorLike = None,
    name: str | None = None,
) -> checks.Check:
    return checks.nearness(rtol, atol).v1(x, y, data, summarize, message, name)


def assert_scalar(tensor: TensorLike, name: str | None = None, message: str | None = None) -> Tensor:
    checks.assert_scalar(tensor, message)
    return named(convert_to_tensor(tensor), name)


def assert_all_finite(
    t: TensorLike = None,
    msg: str | None = None,
    name: str | None = None,
    x: TensorLike = None,
    message: str | None = None,
) -> Any:
    return checks.check_numerics(either(x, t, "x or t"), either(message, msg, "message or msg") or "", name)
