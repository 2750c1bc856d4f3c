"""The arguments of `padded_batch`, in the library's forms."""

from collections.abc import Mapping
from typing import Any

import _reckon as core
from reckon._data.elements import for_library, walk
from reckon._framework.arguments import get_static_value, static
from reckon._framework.nest import flatten
from reckon._framework.shapes import Dimension, TensorShape
from reckon._framework.structure import TensorSpec, TypeSpec
from reckon._framework.tensor import Tensor, convert_to_tensor, is_dense


def _as_shape(given: Any) -> TensorShape:
    if given is None or isinstance(given, TensorShape):
        return TensorShape(given)
    sizes = given if isinstance(given, list | tuple) else static(given, "a padded shape")
    sizes = sizes if isinstance(sizes, list | tuple) else [sizes]
    numbers = [size.value if isinstance(size, Dimension) else static(size, "a padded size") for size in sizes]
    return TensorShape([None if size == -1 else size for size in numbers])


def padded_sizes(spec: Any, padded_shapes: Any, open_size: int | None = None) -> list[Any]:
    """For each dense tensor, in the library's order. `open_size` takes the place of the sizes that are left open."""

    def stand_in(leaf: TypeSpec, given: Any) -> Tensor | None:
        if not isinstance(leaf, TensorSpec):
            return None
        sizes = (_as_shape(given) or leaf.shape).sizes
        filled = None if sizes is None else [open_size if size is None else size for size in sizes]
        return core.tensor_spec(filled, leaf.dtype.core)

    shapes = walk(lambda _: None, spec) if padded_shapes is None else padded_shapes
    return [each.shape.sizes for each in flatten(for_library(walk(stand_in, spec, shapes))) if each is not None]


def padding_scalars(spec: Any, padding_values: Any) -> Any:
    def scalar(leaf: TypeSpec, given: Any) -> Tensor | None:
        if given is None or not isinstance(leaf, TensorSpec):
            return None
        value = get_static_value(given) if is_dense(given) else None
        return convert_to_tensor(given if value is None else value, leaf.dtype)

    is_nest = isinstance(padding_values, tuple | list | Mapping)
    return for_library(walk(scalar, spec, padding_values if is_nest else walk(lambda _: padding_values, spec)))
