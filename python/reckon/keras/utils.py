"""tf.keras.utils."""

import random
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from reckon import random as tf_random
from reckon._data.series import timeseries_dataset_from_array
from reckon._framework.namespace import namespace
from reckon._layers.legacy import track_tf1_style_variables
from reckon._layers.registry import CUSTOM_OBJECTS

__all__ = [
    "get_custom_objects",
    "normalize",
    "pad_sequences",
    "register_keras_serializable",
    "set_random_seed",
    "timeseries_dataset_from_array",
    "to_categorical",
    "track_tf1_style_variables",
]


def to_categorical(y: Any, num_classes: int | None = None, dtype: Any = "float32") -> NDArray[Any]:
    ids = np.asarray(y, int)
    if ids.ndim > 1 and ids.shape[-1] == 1:
        ids = ids[..., 0]
    rows = np.zeros((ids.size, num_classes or ids.max() + 1), dtype)
    rows[np.arange(ids.size), ids.ravel()] = 1
    return rows.reshape(*ids.shape, rows.shape[1])


def normalize(x: Any, axis: int = -1, order: int = 2) -> Any:
    lengths = np.linalg.norm(x, order, axis, keepdims=True)
    return x / np.where(lengths == 0, 1, lengths)


def pad_sequences(
    sequences: Any,
    maxlen: int | None = None,
    dtype: Any = "int32",
    padding: str = "pre",
    truncating: str = "pre",
    value: Any = 0.0,
) -> NDArray[Any]:
    for what, side in (("padding", padding), ("truncating", truncating)):
        if side not in ("pre", "post"):
            raise ValueError(f'`{what}` must be "pre" or "post", not {side!r}.')
    rows = [np.asarray(sequence, dtype) for sequence in sequences]
    length = max(map(len, rows), default=0) if maxlen is None else maxlen
    step_shape = next((row.shape[1:] for row in rows if len(row)), ())
    padded = np.full((len(rows), length, *step_shape), value, dtype)
    for target, row in zip(padded, rows, strict=True):
        if count := min(len(row), length):
            kept = row[-count:] if truncating == "pre" else row[:count]
            target[slice(-count, None) if padding == "pre" else slice(count)] = kept
    return padded


def set_random_seed(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
    tf_random.set_seed(seed)


def register_keras_serializable[T](package: str = "Custom", name: str | None = None) -> Callable[[T], T]:
    """No model is made from a config or a file here, so nothing needs to be found by name."""
    return lambda decorated: decorated


def get_custom_objects() -> dict[str, Any]:
    """What is put there can be asked for by name as an activation, an initializer, a regularizer or a constraint."""
    return CUSTOM_OBJECTS


namespace(__name__)
