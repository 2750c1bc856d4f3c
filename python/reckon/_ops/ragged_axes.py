"""Ops that work along one axis, for ragged tensors."""

from collections.abc import Callable
from typing import Any

import reckon as tf
from reckon._framework.composites import RaggedTensor
from reckon._framework.tensor import Tensor, TensorLike

# It takes a dense tensor and an axis.
type Along = Callable[[Tensor, int], Any]


def along(x: Any, axis: int, function: Along, padding: TensorLike = None) -> Any:
    """For a function that keeps the shape, and on whose results `padding` has no effect."""
    axis = range(len(x.shape))[axis]
    if not isinstance(x, RaggedTensor):
        return function(x, axis)
    if axis > 1:
        return x.with_values(along(x.values, axis - 1, function, padding))
    is_stored = x.with_flat_values(tf.ones(tf.shape(x.flat_values)[:1], tf.bool)).to_tensor()
    return x.with_flat_values(tf.boolean_mask(function(x.to_tensor(padding), axis), is_stored))


def reverse(x: Any, axis: int) -> Any:
    axis = range(len(x.shape))[axis]
    return x[(*[slice(None)] * axis, slice(None, None, -1))]


def tile(x: Any, multiples: list[int]) -> Any:
    if len(multiples) != len(x.shape) or min(multiples) < 1:
        raise ValueError(f"A ragged tensor of shape {x.shape} needs a positive multiple for each axis: {multiples}.")
    for axis, count in enumerate(multiples):
        x = tf.concat([x] * count, axis) if count > 1 else x
    return x
