"""Input functions over arrays and frames in memory.

They shuffle all the rows and read them once in each epoch, so `queue_capacity` and `num_threads` change nothing.
"""

from collections.abc import Callable, Mapping
from typing import Any

import _reckon as core
from reckon._estimator.calling import whole
from reckon._framework.structure import decode, encode, spec_of
from reckon._framework.tensor import convert_to_tensor


def _as_tensors(arrays: Any) -> Any:
    if not isinstance(arrays, Mapping):
        return None if arrays is None else convert_to_tensor(arrays)
    tensors = {}
    for name, values in arrays.items():
        try:
            tensors[name] = convert_to_tensor(values)
        except (TypeError, ValueError) as error:
            error.add_note(f"That is in the column {name!r}. If it has missing values, fill them in, as with fillna.")
            raise
    return tensors


def _input_fn(x: Any, y: Any, batch_size: int, num_epochs: int | None, shuffle: bool | None) -> Callable[[], Any]:
    if not isinstance(shuffle, bool):
        raise ValueError(f"shuffle is {shuffle!r}. Set it to True for training, and to False otherwise.")

    def input_fn() -> Any:
        features, labels = _as_tensors(x), _as_tensors(y)
        batch = core.next_numpy_batch(encode(features), encode(labels), int(batch_size), whole(num_epochs), shuffle)
        return decode(spec_of(features if y is None else (features, labels)), batch)

    return input_fn


def numpy_input_fn(
    x: Any,
    y: Any = None,
    batch_size: int = 128,
    num_epochs: int | None = 1,
    shuffle: bool | None = None,
    queue_capacity: int = 1000,
    num_threads: int = 1,
) -> Callable[[], Any]:
    return _input_fn(x, y, batch_size, num_epochs, shuffle)


def pandas_input_fn(
    x: Any,
    y: Any = None,
    batch_size: int = 128,
    num_epochs: int | None = 1,
    shuffle: bool | None = None,
    queue_capacity: int = 1000,
    num_threads: int = 1,
    target_column: str = "target",  # The labels are never among the features, so they need no name.
) -> Callable[[], Any]:
    if not hasattr(x, "columns"):
        raise TypeError(f"x must be a pandas DataFrame, not a {type(x).__name__}. For arrays, use numpy_input_fn.")
    if y is not None and not x.index.equals(y.index):
        raise ValueError("x and y have different indexes. Take both from one frame, or call reset_index on each.")
    labels = dict(y.copy().items()) if hasattr(y, "columns") else y if y is None else y.copy()
    return _input_fn(dict(x.copy().items()), labels, batch_size, num_epochs, shuffle)
