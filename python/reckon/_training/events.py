"""The messages in an event file."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np

from reckon._framework.dtypes import as_dtype
from reckon._io.records import tf_record_iterator
from reckon._training.wire import Field, Wire
from reckon.errors import DataLossError


class _Dim(Wire):
    _schema: ClassVar = {"size": Field(1, "int")}


class TensorShapeProto(Wire):
    _schema: ClassVar = {"dim": Field(2, _Dim, is_repeated=True)}


class TensorProto(Wire):
    _schema: ClassVar = {
        "dtype": Field(1, "int"),
        "tensor_shape": Field(2, TensorShapeProto),
        "tensor_content": Field(4, "bytes"),
        "float_val": Field(5, "float", is_repeated=True),
        "double_val": Field(6, "double", is_repeated=True),
        "int_val": Field(7, "int", is_repeated=True),
        "string_val": Field(8, "bytes", is_repeated=True),
        "int64_val": Field(10, "int", is_repeated=True),
        "bool_val": Field(11, "int", is_repeated=True),
    }


class HistogramProto(Wire):
    _schema: ClassVar = {
        "min": Field(1, "double"),
        "max": Field(2, "double"),
        "num": Field(3, "double"),
        "sum": Field(4, "double"),
        "sum_squares": Field(5, "double"),
        "bucket_limit": Field(6, "double", is_repeated=True),
        "bucket": Field(7, "double", is_repeated=True),
    }


class SummaryMetadata(Wire):
    class PluginData(Wire):
        _schema: ClassVar = {"plugin_name": Field(1, "str"), "content": Field(2, "bytes")}

    _schema: ClassVar = {
        "plugin_data": Field(1, PluginData),
        "display_name": Field(2, "str"),
        "summary_description": Field(3, "str"),
    }


class Image(Wire):
    _schema: ClassVar = {
        "height": Field(1, "int"),
        "width": Field(2, "int"),
        "colorspace": Field(3, "int"),
        "encoded_image_string": Field(4, "bytes"),
    }


class Value(Wire):
    _oneofs: ClassVar = {"value": ("simple_value", "image", "histo", "tensor")}
    _schema: ClassVar = {
        "tag": Field(1, "str"),
        "simple_value": Field(2, "float"),
        "image": Field(4, Image),
        "histo": Field(5, HistogramProto),
        "tensor": Field(8, TensorProto),
        "metadata": Field(9, SummaryMetadata),
    }


class Summary(Wire):
    Value, Image = Value, Image
    _schema: ClassVar = {"value": Field(1, Value, is_repeated=True)}


class SessionLog(Wire):
    STATUS_UNSPECIFIED, START, STOP, CHECKPOINT = range(4)
    _schema: ClassVar = {"status": Field(1, "int"), "checkpoint_path": Field(2, "str"), "msg": Field(3, "str")}


class Event(Wire):
    _oneofs: ClassVar = {"what": ("file_version", "graph_def", "summary", "session_log", "meta_graph_def")}
    _schema: ClassVar = {
        "wall_time": Field(1, "double"),
        "step": Field(2, "int"),
        "file_version": Field(3, "str"),
        "graph_def": Field(4, "bytes"),
        "summary": Field(5, Summary),
        "session_log": Field(7, SessionLog),
        "meta_graph_def": Field(9, "bytes"),
    }


def summary_iterator(path: Any) -> Iterator[Event]:
    """A last record that is still being written is left out."""
    try:
        yield from map(Event.FromString, tf_record_iterator(path))
    except DataLossError as error:
        if "is cut short" not in error.message:
            raise


def make_ndarray(tensor: TensorProto) -> Any:
    dtype, shape = as_dtype(tensor.dtype).as_numpy_dtype, [dim.size for dim in tensor.tensor_shape.dim]
    if tensor.tensor_content:
        return np.frombuffer(tensor.tensor_content, dtype).reshape(shape).copy()
    values = next(
        (value for name, value in tensor._fields() if name.endswith("_val")), [b"" if dtype is np.object_ else 0]
    )
    # The last value stands for all that are left out.
    return np.array(values + values[-1:] * (int(np.prod(shape)) - len(values)), dtype).reshape(shape)
