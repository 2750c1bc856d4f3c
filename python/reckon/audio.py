"""tf.audio."""

from typing import Any, NamedTuple

import reckon as tf
from reckon._framework import rows
from reckon._framework.namespace import namespace
from reckon._framework.tensor import Tensor, TensorLike, named

__all__ = ["decode_wav"]


class DecodeWav(NamedTuple):
    audio: Tensor
    sample_rate: Tensor


def decode_wav(
    contents: TensorLike, desired_channels: int = -1, desired_samples: int = -1, name: str | None = None
) -> DecodeWav:
    """From 16-bit PCM to floats from -1 to 1, [samples, channels]."""
    data = tf.cast(tf.io.decode_raw(tf.ensure_shape(contents, []), tf.uint8), tf.int64)
    complaint = "This is no WAV file of 16-bit PCM samples."

    def number(place: Any, size: int) -> Any:
        digits = tf.gather(
            data,
            rows.checked(place + tf.range(size, dtype=tf.int64), place + size <= tf.size(data, tf.int64), complaint),
        )
        return tf.reduce_sum(digits * [256**power for power in range(size)])

    def has(place: Any, tag: bytes) -> Any:
        return tf.equal(number(place, len(tag)), int.from_bytes(tag, "little"))

    def chunk(tag: bytes) -> Any:
        """Where its contents start, after its tag and its size."""
        first = tf.constant(12, tf.int64)
        return (
            tf.while_loop(lambda at: ~has(at, tag), lambda at: [at + 8 + (number(at + 4, 4) + 1) // 2 * 2], [first])[0]
            + 8
        )

    form, start = chunk(b"fmt "), chunk(b"data")
    is_known = has(form * 0, b"RIFF") & has(form, b"\1\0") & tf.equal(number(form + 14, 2), 16)
    channels = rows.checked(number(form + 2, 2), is_known, complaint)
    pairs = tf.reshape(data[start : start + number(start - 4, 4)], [-1, channels, 2])
    audio = tf.cast((pairs[:, :, 0] + pairs[:, :, 1] * 256 + 32768) % 65536 - 32768, tf.float32) / 32768
    if desired_channels >= 0:
        audio = tf.gather(audio, tf.minimum(tf.range(desired_channels, dtype=tf.int64), channels - 1), axis=1)
    if desired_samples >= 0:
        audio = tf.pad(audio, [[0, desired_samples], [0, 0]])[:desired_samples]
    audio = tf.ensure_shape(audio, [size if size >= 0 else None for size in (desired_samples, desired_channels)])
    return DecodeWav(named(audio, name), tf.cast(number(form + 4, 4), tf.int32))


namespace(__name__)
