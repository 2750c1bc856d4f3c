"""A time series as batches of windows."""

from typing import Any

import numpy as np

import reckon as tf
from reckon._data.dataset import Dataset


def timeseries_dataset_from_array(
    data: Any,
    targets: Any,
    sequence_length: int,
    sequence_stride: int = 1,
    sampling_rate: int = 1,
    batch_size: int | None = 128,
    shuffle: bool = False,
    seed: int | None = None,
    start_index: int | None = None,
    end_index: int | None = None,
) -> Dataset:
    if min(sequence_length, sequence_stride, sampling_rate) < 1:
        raise ValueError("sequence_length, sequence_stride and sampling_rate must all be positive.")
    series = np.asarray(data)[start_index:end_index]
    offsets = np.arange(sequence_length) * sampling_rate
    count = len(series) - offsets[-1]
    if targets is not None:
        targets = np.asarray(targets)[start_index:]
        count = min(count, len(targets))
    starts = Dataset.range(0, max(int(count), 0), sequence_stride)

    def window(start: Any) -> Any:
        steps = tf.gather(series, start + offsets)
        return steps if targets is None else (steps, tf.gather(targets, start))

    windows = (starts.shuffle(max(len(starts), 1), seed) if shuffle else starts).map(window)
    return windows if batch_size is None else windows.batch(batch_size)
