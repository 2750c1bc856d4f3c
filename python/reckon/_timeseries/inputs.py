"""Readers and input functions."""

import os
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

import _reckon as core
from reckon._estimator.calling import PathLike, path_text, whole
from reckon._estimator.spec import ModeKeys
from reckon._framework import dtypes
from reckon._framework.log import logger
from reckon._framework.refusal import refuse
from reckon._framework.tensor import convert_to_tensor
from reckon._timeseries.keys import State, Times, Values


def _as_tensors(arrays: Mapping[str, Any]) -> dict[str, Any]:
    with core.eager_scope():
        return {key: convert_to_tensor(array) for key, array in arrays.items()}


class TimeSeriesReader:
    """Holds the whole series, so the subclasses' `read_num_records_hint` changes nothing."""

    def __init__(self, handle: core.TimeSeriesReader) -> None:
        self._handle = handle
        if self.labels([0, 1]).tolist() != ["0", "1"]:
            logger.warning(
                f"The series goes in steps of {handle.spacing()}. The model's times and periodicities count those "
                "steps, and the reader's labels(times) gives the times as the data has them."
            )

    def labels(self, times: Any) -> Any:
        """The dates or numbers that these steps stand for, as text."""
        return np.reshape([self._handle.label(int(step)) for step in np.ravel(times)], np.shape(times))

    def read_full(self) -> Any:
        return self._handle.read_full()

    read = read_full


class NumpyReader(TimeSeriesReader):
    def __init__(self, data: Mapping[str, Any], read_num_records_hint: int = 4096) -> None:
        arrays = {key: np.asarray(array) for key, array in data.items()}
        if Times.TIMES in arrays and arrays[Times.TIMES].ndim == 2 and len(arrays[Times.TIMES]) == 1:
            arrays = {key: array[0] for key, array in arrays.items()}  # A batch of one series.
        super().__init__(core.TimeSeriesReader.of_arrays(_as_tensors(arrays)))


class CSVReader(TimeSeriesReader):
    def __init__(
        self,
        filenames: PathLike | Iterable[PathLike],
        column_names: Iterable[str] = (Times.TIMES, Values.VALUES),
        column_dtypes: Iterable[Any] | None = None,
        skip_header_lines: int | None = None,
        read_num_records_hint: int = 4096,
    ) -> None:
        given = [filenames] if isinstance(filenames, str | bytes | os.PathLike) else filenames
        paths, kinds = [path_text(path) for path in given], [dtypes.as_dtype(each).core for each in column_dtypes or ()]
        super().__init__(core.TimeSeriesReader.of_table(paths, list(column_names), kinds, whole(skip_header_lines)))


class TimeSeriesInputFn:
    def __init__(self, next_batch: Callable[[core.Mode], Any]) -> None:
        self._take = next_batch

    def __call__(self, mode: str = ModeKeys.TRAIN) -> tuple[Any, None]:
        return self._take(core.Mode[mode]), None

    def create_batch(self) -> tuple[Any, None]:
        return self()


class WholeDatasetInputFn(TimeSeriesInputFn):
    def __init__(self, time_series_reader: TimeSeriesReader) -> None:
        super().__init__(time_series_reader._handle.next_whole)


class RandomWindowInputFn(TimeSeriesInputFn):
    """Every window comes once in each pass, and the reader has sorted the rows. So the tuning of TensorFlow's queue,
    and its limit on rows out of order, change nothing."""

    def __init__(
        self,
        time_series_reader: TimeSeriesReader,
        window_size: int,
        batch_size: int,
        queue_capacity_multiplier: int = 1000,
        shuffle_min_after_dequeue_multiplier: int = 2,
        discard_out_of_order: bool = True,
        discard_consecutive_batches_limit: int = 1000,
        jitter: bool = True,
        num_threads: int = 2,
        shuffle_seed: int | None = None,
    ) -> None:
        if not jitter:
            refuse("RandomWindowInputFn without jitter", "Leave the argument out: a window may start at any step.")
        sizes = int(window_size), int(batch_size)
        super().__init__(lambda mode: time_series_reader._handle.next_windows(*sizes, whole(shuffle_seed), mode))


def state_key(index: int) -> str:
    return f"{State.STATE_PREFIX}_{index:02}"


def state_in(results: Mapping[str, Any]) -> dict[str, Any]:
    """With a batch's axis, which what `predict` yields does not have."""
    state = {key: np.asarray(value) for key, value in results.items() if key.startswith(State.STATE_PREFIX + "_")}
    if not state:
        state = {
            f"{State.STATE_PREFIX}_{i:02}": np.asarray(x) for i, x in enumerate(results.get(State.STATE_TUPLE, ()))
        }
    is_single = bool(state) and state[min(state)].ndim == 0
    return {key: value[np.newaxis] if is_single else value for key, value in sorted(state.items())}


def continuation_features(
    results: Mapping[str, Any], steps: int | None, times: Any, exogenous_features: Mapping[str, Any] | None
) -> Any:
    given = _as_tensors({} if times is None else {Times.TIMES: np.asarray(times)})
    exogenous = _as_tensors(exogenous_features) if exogenous_features else None
    return core.continuation_features(_as_tensors(state_in(results)), whole(steps), given.get(Times.TIMES), exogenous)


def predict_continuation_input_fn(
    evaluation: Mapping[str, Any],
    steps: int | None = None,
    times: Any = None,
    exogenous_features: Mapping[str, Any] | None = None,
) -> Callable[[], Any]:
    from reckon.data import Dataset

    features = continuation_features(evaluation, steps, times, exogenous_features)
    return lambda: Dataset.from_tensors(features)
