"""tf.dtypes."""

from reckon._framework.dtypes import (
    DType,
    as_dtype,
    bfloat16,
    complex64,
    complex128,
    float16,
    float32,
    float64,
    int8,
    int16,
    int32,
    int64,
    string,
    uint8,
    uint16,
    uint32,
    uint64,
)
from reckon._framework.dtypes import bool_ as bool
from reckon._framework.dtypes import float16 as half
from reckon._framework.dtypes import float64 as double
from reckon._framework.namespace import namespace
from reckon._ops.elementwise import cast, saturate_cast

__all__ = [
    "DType",
    "as_dtype",
    "bfloat16",
    "bool",
    "cast",
    "complex64",
    "complex128",
    "double",
    "float16",
    "float32",
    "float64",
    "half",
    "int8",
    "int16",
    "int32",
    "int64",
    "saturate_cast",
    "string",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
]

namespace(__name__)
