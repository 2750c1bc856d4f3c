"""Keeping gradients short. IndexedSlices stay sparse, and in a list None stays None."""

from collections.abc import Sequence
from typing import Any

import _reckon as core
from reckon._framework import dtypes
from reckon._framework.arguments import static_ints
from reckon._framework.slices import IndexedSlices
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named
from reckon._ops.common import elementwise, on_stored_values
from reckon._ops.elementwise import cast


def _stored(t_list: Sequence[TensorLike]) -> list[Any]:
    if not isinstance(t_list, Sequence) or isinstance(t_list, str):
        raise TypeError(f"A list of tensors is needed, not a {type(t_list).__name__}.")
    return [t if t is None else convert_to_tensor(t.values if isinstance(t, IndexedSlices) else t) for t in t_list]


def _limit(value: TensorLike, x: Tensor) -> Tensor:
    return convert_to_tensor(value, dtype_hint=x.dtype)


def clip_by_value(
    t: TensorLike, clip_value_min: TensorLike, clip_value_max: TensorLike, name: str | None = None
) -> Any:
    if isinstance(t, IndexedSlices):
        return IndexedSlices(clip_by_value(t.values, clip_value_min, clip_value_max), t.indices, t.dense_shape)
    return elementwise(core.clip_by_value, t, clip_value_min, clip_value_max, name=name)


def clip_by_norm(t: TensorLike, clip_norm: TensorLike, axes: TensorLike = None, name: str | None = None) -> Any:
    return on_stored_values(lambda x: core.clip_by_norm(x, _limit(clip_norm, x), static_ints(axes, "`axes`")), t, name)


def clip_by_average_norm(t: TensorLike, clip_norm: TensorLike, name: str | None = None) -> Any:
    x = convert_to_tensor(t)
    return clip_by_norm(x, cast(core.size(x), x.dtype) * clip_norm, name=name)


def global_norm(t_list: Sequence[TensorLike], name: str | None = None) -> Tensor:
    return named(core.global_norm([t for t in _stored(t_list) if t is not None]), name)


def clip_by_global_norm(
    t_list: Sequence[TensorLike], clip_norm: TensorLike, use_norm: TensorLike = None, name: str | None = None
) -> tuple[list[Any], Tensor]:
    values = [t for t in _stored(t_list) if t is not None]
    norm = core.global_norm(values) if use_norm is None else convert_to_tensor(use_norm, dtype_hint=dtypes.float32)
    limit = _limit(clip_norm, norm)
    if use_norm is None:
        clipped = iter(core.clip_by_global_norm(values, limit))
    else:
        clipped = (x * cast(limit / core.maximum(norm, limit) + norm * 0, x.dtype) for x in values)
    return [t if t is None else on_stored_values(lambda _: next(clipped), t, name) for t in t_list], norm
