"""Python's generators as the library's."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import _reckon as core
from reckon._data.elements import as_declared, library_spec, walk
from reckon._framework import arrays
from reckon._framework.structure import TensorSpec, TypeSpec, encode
from reckon._framework.tensor import Tensor, convert_to_tensor, is_dense


def _leaf(spec: TypeSpec, value: Any) -> Any:
    if not isinstance(spec, TensorSpec):
        return as_declared(spec, value)
    # As in NumPy's own casts, a float may be given for an integer.
    numbers = value.numpy() if is_dense(value) else value
    return arrays.from_value(arrays._as_array(numbers), spec.dtype, casts=True)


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
