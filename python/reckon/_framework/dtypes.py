"""Element types. All of TensorFlow's common ones have a name here, and those that Reckon lacks say so when used."""

import functools
from typing import Any

import numpy as np

import _reckon as core
from reckon._framework.refusal import refuse


class DType:
    def __init__(self, name: str, number: int, numpy_type: type, nearest: str = "") -> None:
        self.name = name
        self.as_datatype_enum = number
        self.as_numpy_dtype: Any = numpy_type
        self._nearest = nearest
        self._kind = np.dtype(numpy_type).kind

    @functools.cached_property
    def core(self) -> core.DType:
        if self._nearest:
            refuse(f"The dtype {self.name}", f"Use tf.{self._nearest}.")
        return core.DType[self.name]

    @property
    def base_dtype(self) -> "DType":
        return self

    real_dtype = base_dtype

    @property
    def is_bool(self) -> bool:
        return self._kind == "b"

    @property
    def is_integer(self) -> bool:
        return self._kind in "iu"

    @property
    def is_unsigned(self) -> bool:
        return self._kind == "u"

    @property
    def is_floating(self) -> bool:
        return self._kind == "f"

    @property
    def is_complex(self) -> bool:
        return self._kind == "c"

    @property
    def is_numeric(self) -> bool:
        return self._kind in "iufc"

    @property
    def size(self) -> int:
        return int(np.dtype(self.as_numpy_dtype).itemsize)

    @property
    def min(self) -> Any:
        return self._limits().min

    @property
    def max(self) -> Any:
        return self._limits().max

    def _limits(self) -> Any:
        if not self.is_numeric:
            raise TypeError(f"{self.name} has no least or greatest value.")
        return (np.iinfo if self.is_integer else np.finfo)(self.as_numpy_dtype)

    def is_compatible_with(self, other: Any) -> bool:
        return self is as_dtype(other)

    def __eq__(self, other: object) -> bool:
        try:
            return self is as_dtype(other)
        except TypeError:
            return False

    def __hash__(self) -> int:
        return self.as_datatype_enum

    def __reduce__(self) -> tuple[Any, ...]:
        return as_dtype, (self.name,)

    def __repr__(self) -> str:
        return f"tf.{self.name}"

    def __str__(self) -> str:
        return f"<dtype: '{self.name}'>"


float32 = DType("float32", 1, np.float32)
float64 = DType("float64", 2, np.float64)
int32 = DType("int32", 3, np.int32)
uint8 = DType("uint8", 4, np.uint8)
string = DType("string", 7, np.object_)
int64 = DType("int64", 9, np.int64)
bool_ = DType("bool", 10, np.bool_)

int16 = DType("int16", 5, np.int16, nearest="int32")
int8 = DType("int8", 6, np.int8, nearest="int32")
complex64 = DType("complex64", 8, np.complex64, nearest="float32 for each of the two parts")
bfloat16 = DType("bfloat16", 14, np.float16, nearest="float32")
uint16 = DType("uint16", 17, np.uint16, nearest="int32")
complex128 = DType("complex128", 18, np.complex128, nearest="float64 for each of the two parts")
float16 = DType("float16", 19, np.float16, nearest="float32")
uint32 = DType("uint32", 22, np.uint32, nearest="int64")
uint64 = DType("uint64", 23, np.uint64, nearest="int64")

_ALL = [each for each in list(vars().values()) if isinstance(each, DType)]
_BY_NAME = {each.name: each for each in _ALL} | {"float": float32, "double": float64, "half": float16}
_BY_NUMBER = {each.as_datatype_enum: each for each in _ALL}
_BY_PYTHON_TYPE = {float: float32, int: int64, bool: bool_, str: string, bytes: string}
FROM_CORE = {each.core: each for each in _ALL if not each._nearest}


def as_dtype(type_value: Any) -> DType:
    """From a DType, its name or number, or a type of Python or NumPy."""
    if isinstance(type_value, DType):
        return type_value
    for table in (_BY_NAME, _BY_NUMBER, _BY_PYTHON_TYPE):
        if isinstance(type_value, str | int | type) and type_value in table:
            return table[type_value]  # type: ignore[index]
    if type(type_value).__name__ == "StringDtype":  # That of pandas.
        return string
    if isinstance(type_value, np.dtype) or (isinstance(type_value, type) and issubclass(type_value, np.generic)):
        described = np.dtype(type_value)
        if described.kind in "OSUT":
            return string
        if described.name in _BY_NAME:
            return _BY_NAME[described.name]
    raise TypeError(f"{type_value!r} is not a dtype. Use one such as tf.float32, tf.int64 or tf.string.")
