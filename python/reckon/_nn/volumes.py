"""Convolutions and poolings over three axes, made of those over two."""

from collections.abc import Callable
from typing import Any

import _reckon as core
import reckon as tf
from reckon._framework.arguments import reshaped, shape_of, static_ints
from reckon._framework.tensor import Tensor, TensorLike, named, promote
from reckon._nn import windows


def _triple(value: Any, what: str, data_format: str | None) -> list[int]:
    sizes = static_ints(value, what) or [1]
    if len(sizes) not in (1, 3, 5):
        raise ValueError(f"The {what} must be 1, 3 or 5 numbers, not {sizes}.")
    if len(sizes) == 5:
        return sizes[2:] if windows.as_format(data_format) is core.DataFormat.CHANNELS_FIRST else sizes[1:4]
    return sizes * (3 // len(sizes))


def _channels_last(x: Tensor, data_format: str | None, op: Callable[[Tensor], Tensor]) -> Tensor:
    if x.ndim != 5:
        raise ValueError(f"The input needs 5 axes, with a batch and channels. Its shape is {x.shape}.")
    if windows.as_format(data_format) is core.DataFormat.CHANNELS_LAST:
        return op(x)
    return core.transpose(op(core.transpose(x, [0, 2, 3, 4, 1])), [0, 4, 1, 2, 3])


def _each_plane(x: Tensor, op: Callable[[Tensor], Tensor]) -> Tensor:
    sizes = shape_of(x)
    planes = op(reshaped(x, [-1, *sizes[2:]]))
    return reshaped(planes, [*sizes[:2], *shape_of(planes)[1:]])


def conv3d(
    input: TensorLike,
    filters: TensorLike = None,
    strides: Any = None,
    padding: Any = None,
    data_format: str | None = "NDHWC",
    dilations: Any = None,
    name: str | None = None,
    filter: TensorLike = None,
) -> Tensor:
    volumes, weights = promote(input, filter if filters is None else filters)
    (stride, *steps), (rate, *rates) = (
        _triple(strides, "strides", data_format),
        _triple(dilations, "dilations", data_format),
    )

    def convolve(x: Tensor) -> Tensor:
        """The planes that a window sees go side by side in the channels."""
        (batch, _, height, width, channels), (span, *kernel, _, count) = shape_of(x), shape_of(weights)
        rows = reshaped(x, [batch, shape_of(x)[1], height * width, channels])
        seen = tf.image.extract_patches(rows, [1, span, 1, 1], [1, stride, 1, 1], [1, rate, 1, 1], padding.upper())
        joined = reshaped(core.transpose(weights, [1, 2, 0, 3, 4]), [*kernel, span * channels, count])
        planes = reshaped(seen, [batch, shape_of(seen)[1], height, width, span * channels])
        return _each_plane(planes, lambda images: windows.conv2d(images, joined, steps, padding, dilations=rates))

    return named(_channels_last(volumes, data_format, convolve), name)


def pooled(kind: str, volumes: Tensor, ksize: Any, strides: Any, padding: Any, data_format: str | None) -> Tensor:
    (span, *window), (stride, *steps) = _triple(ksize, "ksize", data_format), _triple(strides, "strides", data_format)

    def pool(x: Tensor) -> Tensor:
        planes = _each_plane(x, lambda images: windows.pooled(2, kind, images, window, steps, padding, None))
        batch, depth, height, width, channels = shape_of(planes)
        rows = reshaped(planes, [batch, depth, height * width, channels])
        rows = windows.pooled(2, kind, rows, [span, 1], [stride, 1], padding, None)
        return reshaped(rows, [batch, shape_of(rows)[1], height, width, channels])

    return _channels_last(volumes, data_format, pool)
