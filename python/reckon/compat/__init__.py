"""tf.compat."""

import numbers
import os
from typing import TYPE_CHECKING, Any

import numpy as np

import reckon as v2
from reckon._framework.namespace import namespace
from reckon._framework.shapes import Dimension, TensorShape, dimension_value

if TYPE_CHECKING:
    from reckon.compat import v1 as v1

__all__ = [
    "as_bytes",
    "as_str",
    "as_str_any",
    "as_text",
    "bytes_or_text_types",
    "dimension_at_index",
    "dimension_value",
    "integral_types",
    "path_to_str",
    "real_types",
    "v2",
]

bytes_or_text_types = (bytes, str)
integral_types = (numbers.Integral, np.integer)
real_types = (numbers.Real, np.integer, np.floating)


def as_bytes(bytes_or_text: Any, encoding: str = "utf-8") -> bytes:
    if not isinstance(bytes_or_text, str | bytes | bytearray):
        raise TypeError(f"{bytes_or_text!r} is neither bytes nor text.")
    return bytes_or_text.encode(encoding) if isinstance(bytes_or_text, str) else bytes(bytes_or_text)


def as_text(bytes_or_text: Any, encoding: str = "utf-8") -> str:
    return bytes_or_text if isinstance(bytes_or_text, str) else as_bytes(bytes_or_text).decode(encoding)


as_str = as_text


def as_str_any(value: object, encoding: str = "utf-8") -> str:
    return as_text(value, encoding) if isinstance(value, bytes) else str(value)


def path_to_str(path: Any) -> Any:
    return as_str_any(os.fspath(path)) if isinstance(path, os.PathLike) else path


def dimension_at_index(shape: TensorShape, index: int) -> Dimension:
    return Dimension(shape[index])


namespace(__name__)
