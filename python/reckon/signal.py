"""tf.signal, without the transforms."""

from typing import Any

import reckon as tf
from reckon._framework.namespace import namespace
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named

__all__ = ["frame"]


def frame(
    signal: TensorLike,
    frame_length: TensorLike,
    frame_step: TensorLike,
    pad_end: bool = False,
    pad_value: TensorLike = 0,
    axis: int = -1,
    name: str | None = None,
) -> Tensor:
    x = convert_to_tensor(signal)
    length: Any = x.shape.as_list()[axis]
    most = max if all(isinstance(size, int) for size in (length, frame_length, frame_step)) else tf.maximum
    length = tf.shape(x)[axis] if length is None else length
    count = -(-length // frame_step) if pad_end else most(0, 1 + (length - frame_length) // frame_step)
    if pad_end:
        paddings: list[Any] = [[0, 0]] * len(x.shape)
        paddings[axis] = [0, most(0, (count - 1) * frame_step + frame_length - length)]
        x = tf.pad(x, paddings, constant_values=pad_value)
    places = tf.range(count)[:, None] * frame_step + tf.range(frame_length)
    return named(tf.gather(x, places, axis=axis), name)


namespace(__name__)
