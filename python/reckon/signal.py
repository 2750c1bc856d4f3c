"""tf.signal. A Fourier transform is a product with a matrix, which suits the short frames of speech."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

import reckon as tf
from reckon._framework.arguments import static_int
from reckon._framework.namespace import namespace
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor, named
from reckon._ops.spectra import Spectrum

__all__ = [
    "frame",
    "hamming_window",
    "hann_window",
    "linear_to_mel_weight_matrix",
    "mfccs_from_log_mel_spectrograms",
    "rfft",
    "stft",
]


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


def _raised_cosine(length: TensorLike, periodic: bool, dtype: Any, level: float, name: str | None) -> Tensor:
    size = static_int(length, "window_length")
    period = size if periodic and size % 2 == 0 else size - 1
    window = level - (1 - level) * np.cos(math.tau * np.arange(size) / period) if period else [1.0]
    return named(tf.cast(window, dtype), name)


def hann_window(
    window_length: TensorLike, periodic: bool = True, dtype: Any = tf.float32, name: str | None = None
) -> Tensor:
    return _raised_cosine(window_length, periodic, dtype, 0.5, name)


def hamming_window(
    window_length: TensorLike, periodic: bool = True, dtype: Any = tf.float32, name: str | None = None
) -> Tensor:
    return _raised_cosine(window_length, periodic, dtype, 0.54, name)


def _times(x: Tensor, matrix: Any) -> Any:
    return tf.tensordot(x, tf.cast(matrix, x.dtype), 1)


def _last_size(x: Tensor) -> int:
    if (size := x.shape.as_list()[-1]) is None:
        raise ValueError(
            f"A transform must know the last size of its input, of shape {x.shape}. Give it with set_shape."
        )
    return int(size)


def rfft(input_tensor: TensorLike, fft_length: Any = None, name: str | None = None) -> Spectrum:
    x = convert_to_tensor(input_tensor)
    length = _last_size(x) if fft_length is None else static_int(fft_length[0], "fft_length")
    used = min(length, _last_size(x))
    angles = math.tau / length * np.outer(np.arange(used), np.arange(length // 2 + 1))
    return Spectrum(_times(x[..., :used], np.cos(angles)), _times(x[..., :used], -np.sin(angles)))


def stft(
    signals: TensorLike,
    frame_length: TensorLike,
    frame_step: TensorLike,
    fft_length: TensorLike = None,
    window_fn: Callable[..., Tensor] | None = hann_window,
    pad_end: bool = False,
    name: str | None = None,
) -> Spectrum:
    size = static_int(frame_length, "frame_length")
    frames = frame(signals, size, frame_step, pad_end)
    frames = frames if window_fn is None else frames * window_fn(size, dtype=frames.dtype)
    return rfft(frames, [1 << (size - 1).bit_length() if fft_length is None else fft_length])


def linear_to_mel_weight_matrix(
    num_mel_bins: TensorLike = 20,
    num_spectrogram_bins: TensorLike = 129,
    sample_rate: TensorLike = 8000,
    lower_edge_hertz: float = 125.0,
    upper_edge_hertz: float = 3800.0,
    dtype: Any = tf.float32,
    name: str | None = None,
) -> Tensor:
    """A triangle for each band, which reaches to the centres of its neighbours."""
    if not 0 <= lower_edge_hertz < upper_edge_hertz <= (math.inf if tf.is_tensor(sample_rate) else sample_rate / 2):
        raise ValueError(
            f"The edges {lower_edge_hertz} and {upper_edge_hertz} must rise from 0 to half the sample_rate."
        )
    bands, bins = static_int(num_mel_bins, "num_mel_bins"), static_int(num_spectrogram_bins, "num_spectrogram_bins")
    pitches = tf.math.log1p(tf.cast(sample_rate, tf.float64) / 2 * np.linspace(0, 1, bins)[:, None] / 700)
    low, high = math.log1p(lower_edge_hertz / 700), math.log1p(upper_edge_hertz / 700)
    edges, spacing = np.linspace(low, high, bands + 2, retstep=True)
    return named(tf.cast(tf.maximum(1 - tf.abs(pitches - edges[1:-1]) / spacing, 0), dtype), name)


def mfccs_from_log_mel_spectrograms(log_mel_spectrograms: TensorLike, name: str | None = None) -> Tensor:
    x = convert_to_tensor(log_mel_spectrograms)
    bands = np.arange(count := _last_size(x))
    return named(_times(x, math.sqrt(2 / count) * np.cos(math.pi / count * np.outer(bands + 0.5, bands))), name)


namespace(__name__)
