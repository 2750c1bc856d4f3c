"""Python's generators as the library's."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

import _reckon as core
from reckon._data.elements import as_declared, library_spec, walk
from reckon._framework import dtypes
from reckon._framework.structure import TensorSpec, TypeSpec, encode
from reckon._framework.tensor import Tensor, convert_to_tensor


def _leaf(spec: TypeSpec, value: Any) -> Any:
    if not isinstance(spec, TensorSpec):
        return as_declared(spec, value)
    if spec.dtype is dtypes.string:
        return convert_to_tensor(value, dtypes.string)
    if value is None:
        raise TypeError(f"The generator gave None for a tensor of {spec.dtype.name}.")
    # These are NumPy's casts, as in TensorFlow: a float may be given for an integer.
    return core.from_array(np.asarray(value, spec.dtype.as_numpy_dtype, order="C"), spec.dtype.core)


def from_generator(generator: Callable[..., Iterable[Any]], spec: Any, args: Sequence[Any]) -> core.Dataset:
    if not callable(generator):
        raise TypeError(
            f"from_generator needs a function that makes a generator, not {generator!r:.100}. Use a lambda."
        )
    signature = library_spec(spec)

    def called_with(arguments: Sequence[Tensor]) -> core.Dataset:
        def start() -> Callable[[], Any]:
            items = generator(*(argument.numpy() for argument in arguments))
            elements = (encode(walk(_leaf, spec, item)) for item in items)
            return lambda: next(elements, None)

        return core.Dataset.from_generator(start, signature)

    tensors = tuple(convert_to_tensor(argument) for argument in args)
    if all(tensor._handle.has_value for tensor in tensors):
        return called_with(tensors)
    with core.late_arguments():
        return core.Dataset.from_tensors(tensors).host_flat_map(called_with, signature)
