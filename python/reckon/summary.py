"""tf.summary of TF 2: each function writes to the default writer, and does nothing if there is none.

In a graph it gives an op that writes when it is run, and tf.compat.v1.summary.all_v2_summary_ops lists those.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np

import _reckon as core
import reckon as tf
from reckon._framework import graph
from reckon._framework.effects import no_op
from reckon._framework.namespace import namespace
from reckon._framework.tensor import Operation, Tensor, TensorLike, convert_to_tensor
from reckon._training.dense import cast
from reckon._training.events import Summary
from reckon._training.writers import FileWriter

__all__ = [
    "SummaryWriter",
    "create_file_writer",
    "create_noop_writer",
    "experimental",
    "flush",
    "histogram",
    "image",
    "record_if",
    "scalar",
    "should_record_summaries",
    "text",
]


class _Defaults(threading.local):
    writer: SummaryWriter | None = None
    step: TensorLike = None
    condition: Any = True


_defaults = _Defaults()


@contextmanager
def _changed(**values: Any) -> Iterator[None]:
    before = {key: getattr(_defaults, key) for key in values}
    vars(_defaults).update(values)
    try:
        yield
    finally:
        vars(_defaults).update(before)


class _GraphWrites(list[Tensor]):
    pass


class SummaryWriter:
    def __init__(self, file: FileWriter | None = None) -> None:
        self._file = file

    @contextmanager
    def as_default(self, step: TensorLike = None) -> Iterator[Self]:
        with _changed(writer=self, **({} if step is None else {"step": step})):
            yield self
        self._flush()

    def set_as_default(self, step: TensorLike = None) -> None:
        _defaults.writer = self
        if step is not None:
            _defaults.step = step

    def init(self) -> Operation | None:
        return no_op()

    def _flush(self) -> bool:
        if self._file is not None:
            self._file.flush()
        return True

    def flush(self) -> Any:
        if not core.executing_eagerly():
            return tf.numpy_function(self._flush, [], tf.bool)
        self._flush()
        return None

    close = flush


def create_file_writer(
    logdir: Any,
    max_queue: int | None = None,
    flush_millis: int | None = None,
    filename_suffix: str | None = None,
    name: str | None = None,
) -> SummaryWriter:
    """It writes every few seconds, whatever `max_queue` and `flush_millis` are."""
    return SummaryWriter(FileWriter(logdir, filename_suffix=filename_suffix))


def create_noop_writer() -> SummaryWriter:
    return SummaryWriter()


def flush(writer: SummaryWriter | None = None, name: str | None = None) -> Any:
    return (writer or _defaults.writer or SummaryWriter()).flush()


def record_if(condition: Any) -> Any:
    """`condition` is a bool, a tensor, or a function that gives one."""
    return _changed(condition=condition)


def should_record_summaries() -> Tensor:
    if _defaults.writer is None or _defaults.writer._file is None:
        return tf.constant(False)
    return convert_to_tensor(_defaults.condition() if callable(_defaults.condition) else _defaults.condition)


class experimental:
    @staticmethod
    def get_step() -> TensorLike:
        return _defaults.step

    @staticmethod
    def set_step(step: TensorLike) -> None:
        _defaults.step = step


# It takes a tag and the data, and gives a serialized Summary.
type _Make = Callable[[str, Tensor], Tensor]


def _write(make: _Make, name: str, data: TensorLike, step: TensorLike, description: str | None) -> Tensor:
    wanted = should_record_summaries()
    file = _defaults.writer._file if _defaults.writer else None
    if file is None or (wanted._handle.has_value and not wanted):
        return wanted
    if (step := _defaults.step if step is None else step) is None:
        raise ValueError(f"The summary {name!r} needs a `step`. Pass one, or call tf.summary.experimental.set_step.")
    tag = graph.name_prefix() + name

    def write(is_wanted: Any, values: Any, at: Any) -> bool:
        if is_wanted:
            with core.eager_scope():
                summary = Summary.FromString(make(tag, convert_to_tensor(values)).numpy())
            for value in summary.value:
                _in_v2_form(value, description)
            file.add_summary(summary, at)
        return bool(is_wanted)

    if core.executing_eagerly():
        return tf.constant(write(wanted, data, step))
    written: Tensor = tf.numpy_function(write, [wanted, data, step], tf.bool)
    graph.current_data().local(_GraphWrites).append(written)
    return written


def _in_v2_form(value: Any, description: str | None) -> None:
    if description:
        value.metadata.summary_description = description
    if value.HasField("simple_value"):
        content = np.float32(vars(value).pop("simple_value")).tobytes()
        value.tensor = {"dtype": tf.float32.as_datatype_enum, "tensor_content": content}
        value.metadata.plugin_data.plugin_name = "scalars"


def scalar(name: str, data: TensorLike, step: TensorLike = None, description: str | None = None) -> Tensor:
    return _write(core.scalar_summary, name, data, step, description)


def _of_tensor(tag: str, plugin: str, tensor: dict[str, Any], shape: list[int]) -> Tensor:
    summary = Summary()
    value = summary.value.add(tag=tag, tensor=tensor)
    for size in shape:
        value.tensor.tensor_shape.dim.add(size=size)
    value.metadata.plugin_data.plugin_name = plugin
    return tf.constant(summary.SerializeToString())


def _buckets(data: Any, count: int) -> Any:
    """A row for each: its left edge, its right edge, and how many values it holds."""
    values, table = np.asarray(data, np.float64).ravel(), np.zeros((count, 3))
    if values.size and count:
        low, high = values.min(), values.max()
        edges = np.linspace(low, high, count + 1)
        places = np.floor((values - low) / ((high - low) / count)) if high > low else np.full(values.size, count)
        table[:, 0], table[:, 1] = edges[:-1], edges[1:]
        table[:, 2] = np.bincount(np.clip(places.astype(int), 0, count - 1), minlength=count)
    return table


def histogram(
    name: str, data: TensorLike, step: TensorLike = None, buckets: int | None = None, description: str | None = None
) -> Tensor:
    def make(tag: str, values: Tensor) -> Tensor:
        table = _buckets(values, 30 if buckets is None else int(buckets))
        tensor = {"dtype": tf.float64.as_datatype_enum, "tensor_content": table.tobytes()}
        return _of_tensor(tag, "histograms", tensor, table.shape)

    return _write(make, name, data, step, description)


def text(name: str, data: TensorLike, step: TensorLike = None, description: str | None = None) -> Tensor:
    return _write(core.text_summary, name, data, step, description)


def image(
    name: str, data: TensorLike, step: TensorLike = None, max_outputs: int = 3, description: str | None = None
) -> Tensor:
    """Floats are taken to be from 0 to 1."""

    def make(tag: str, images: Tensor) -> Tensor:
        if images.dtype.is_floating:
            images = cast(tf.clip_by_value(images * 255.5, 0, 255), tf.uint8)
        _, height, width, _ = images.shape
        parts = [b"%d" % width, b"%d" % height, *(core.encode_png(each).numpy() for each in images[:max_outputs])]
        return _of_tensor(tag, "images", {"dtype": tf.string.as_datatype_enum, "string_val": parts}, [len(parts)])

    return _write(make, name, data, step, description)


namespace(__name__)
