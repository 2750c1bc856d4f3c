"""The structure of a dataset's elements, and the functions that take them.

Unlike in `tf.nest`, a list is a tensor here. Python keeps a nest of specs beside each of the library's datasets, since
that knows neither named tuples nor sparse tensors.
"""

from collections.abc import Callable, Mapping
from typing import Any

import _reckon as core
from reckon._autograph.function import call_converting
from reckon._framework import dtypes, graph
from reckon._framework.composites import RaggedTensor, SparseTensor
from reckon._framework.effects import after_side_effects
from reckon._framework.nest import children, rebuild
from reckon._framework.refusal import refuse
from reckon._framework.shapes import TensorShape
from reckon._framework.structure import (
    RaggedTensorSpec,
    SparseTensorSpec,
    TensorSpec,
    TypeSpec,
    decode,
    key_text,
    with_lists_as_tensors,
)
from reckon._framework.tensor import Tensor


class DatasetSpec(TypeSpec):
    """Of a window, which travels as a batch of its elements."""

    def __init__(self, element_spec: Any, dataset_shape: Any = ()) -> None:
        super().__init__(dataset_shape, element_spec.dtype)
        self.element_spec = element_spec

    def _decode(self, encoded: Any) -> Any:
        from reckon._data.dataset import Dataset

        with core.late_arguments():
            return Dataset(core.Dataset.from_tensor_slices(encoded), self.element_spec)

    def __repr__(self) -> str:
        return f"DatasetSpec({self.element_spec}, {self.shape!r})"


def _is_branch(structure: object) -> bool:
    return isinstance(structure, Mapping | tuple)


def walk(function: Callable[..., Any], structure: Any, *others: Any) -> Any:
    """Maps the leaves of `structure`, each with what `others` have in its place, which may be a nest itself."""
    if structure is None:
        return None
    if not _is_branch(structure):
        return function(structure, *others)
    keys = list(structure) if isinstance(structure, Mapping) else range(len(structure))
    for other in others:
        if isinstance(structure, Mapping):
            agrees = isinstance(other, Mapping) and other.keys() == structure.keys()
        else:
            agrees = hasattr(other, "__len__") and not isinstance(other, Mapping) and len(other) == len(structure)
        if not agrees:
            raise TypeError(f"{other!r:.200} does not have the structure of the elements, which is {structure!r:.300}.")
    walked = {key: walk(function, structure[key], *(other[key] for other in others)) for key in keys}
    return rebuild(structure, children(walked))


def for_library(structure: Any) -> Any:
    """The same leaves in plain tuples, and in dicts by strings."""
    if isinstance(structure, Mapping):
        return {key_text(key): for_library(value) for key, value in structure.items()}
    return tuple(map(for_library, structure)) if isinstance(structure, tuple) else structure


def by_leaf(spec: Any, encoded: Any) -> Any:
    """The structure of `spec` around what the library has for each of its leaves."""
    if isinstance(spec, Mapping):
        return {key: by_leaf(value, encoded[key_text(key)]) for key, value in spec.items()}
    return tuple(map(by_leaf, spec, encoded)) if isinstance(spec, tuple) else encoded


def with_library_shapes(spec: Any, handle: core.Dataset) -> Any:
    def updated(leaf: TypeSpec, stand_in: Any) -> TypeSpec:
        return TensorSpec(stand_in.shape, stand_in.dtype) if isinstance(leaf, TensorSpec) else leaf

    return walk(updated, spec, by_leaf(spec, handle.element_spec()))


def _reshaped(spec: Any, encoded: Any, change: Callable[[TensorShape], TensorShape], verb: str) -> Any:
    def reshaped(leaf: TypeSpec, parts: Any) -> TypeSpec:
        shape = change(leaf.shape)
        if isinstance(leaf, DatasetSpec):
            refuse(f"{verb} windows", "Turn them into tensors first: flat_map(lambda window: window.batch(size)).")
        has_rows = isinstance(parts[0] if isinstance(parts, tuple) and len(parts) == 3 else parts, core.Ragged)
        if not isinstance(leaf, TensorSpec) and not (has_rows and shape.rank in (1, 2, None)):
            refuse(f"{verb} a {leaf}", "A batch of those can have only two axes. Make it dense, and use padded_batch.")
        return type(leaf)(shape, leaf.dtype)

    return walk(reshaped, spec, by_leaf(spec, encoded))


def batched_spec(spec: Any, encoded: Any, rows: int | None = None) -> Any:
    return _reshaped(spec, encoded, TensorShape([rows]).concatenate, "Batching")


def sliced_spec(spec: Any, encoded: Any) -> Any:
    return _reshaped(spec, encoded, lambda shape: shape[1:], "Slicing")


def _holds_dataset(value: Any) -> bool:
    if _is_branch(value):
        return any(map(_holds_dataset, children(value)))
    return any(map(_holds_dataset, value[:1])) if isinstance(value, list) else hasattr(type(value), "_next_batch")


def as_element(value: Any) -> Any:
    """What a user gives as an element, with tensors for leaves."""
    if _holds_dataset(value):
        refuse("A dataset as an element of another", "Use flat_map, interleave, concatenate or sample_from_datasets.")
    return with_lists_as_tensors(value)


def as_result(value: Any) -> Any:
    """The same for what a function returns, where a list stands for a tuple."""
    return as_element(tuple(value) if isinstance(value, list) else value)


def of_element[R](spec: Any, function: Callable[..., Any], finish: Callable[[Any], R]) -> Callable[[Any], R]:
    """For the library to trace. A plain tuple is spread over the function's parameters."""
    if not callable(function):
        raise TypeError(f"A function of an element is needed, not {function!r:.100}.")

    def call(encoded: Any) -> R:
        def arguments() -> tuple[Any, dict[str, Any]]:
            element = decode(spec, encoded)
            return element if type(element) is tuple else (element,), {}

        return finish(after_side_effects(call_converting(function, arguments)))

    return graph.traced(call)


def declared_spec(types: Any, shapes: Any = None, classes: Any = None) -> Any:
    """From TF 1's three nests."""
    types = tuple(types) if isinstance(types, list) else types
    unknown = walk(lambda _: None, types)
    kinds = {SparseTensor: SparseTensorSpec, RaggedTensor: RaggedTensorSpec}
    return walk(
        lambda dtype, shape, kind: kinds.get(kind, TensorSpec)(shape, dtype),
        types,
        unknown if shapes is None else shapes,
        unknown if classes is None else classes,
    )


def library_spec(spec: Any) -> Any:
    """The library's stand-ins for elements that `as_declared` has made."""

    def rows(dtype: dtypes.DType) -> core.Ragged:
        return core.Ragged(core.tensor_spec([None], dtype.core), core.tensor_spec([None], core.DType.int64))

    def stand_in(leaf: TypeSpec) -> Any:
        if isinstance(leaf, TensorSpec):
            return core.tensor_spec(leaf.shape.sizes, leaf.dtype.core)
        if not isinstance(leaf, SparseTensorSpec | RaggedTensorSpec):
            raise TypeError(f"A signature is a nest of tf.TensorSpec, and this one holds {leaf!r:.100}.")
        if leaf.shape.rank not in (1, 2, None):
            refuse(f"Declaring a {leaf}", "Give it two axes, or make it dense.")
        if isinstance(leaf, RaggedTensorSpec):
            return rows(leaf.dtype)
        return rows(leaf.dtype), rows(dtypes.int64), core.tensor_spec(leaf.shape[:-1].sizes, core.DType.int64)

    return for_library(walk(stand_in, spec))


def as_declared(leaf: TypeSpec, value: Any) -> Any:
    """A sparse tensor has two encodings, of which a declaration must pick one."""
    return SparseTensor.from_value(value) if isinstance(leaf, SparseTensorSpec) else value


def class_of(leaf: TypeSpec) -> type:
    return {SparseTensorSpec: SparseTensor, RaggedTensorSpec: RaggedTensor}.get(type(leaf), Tensor)


class HasElements:
    """TF 1's three views of `element_spec`."""

    element_spec: Any

    @property
    def output_types(self) -> Any:
        return walk(lambda leaf: leaf.dtype, self.element_spec)

    @property
    def output_shapes(self) -> Any:
        return walk(lambda leaf: leaf.shape, self.element_spec)

    @property
    def output_classes(self) -> Any:
        return walk(class_of, self.element_spec)
