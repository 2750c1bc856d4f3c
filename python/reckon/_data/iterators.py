"""The ways to read a dataset: eagerly, and by the iterators of a graph."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING, Any, Self

import _reckon as core
from reckon._data.elements import HasElements, as_declared, declared_spec, library_spec, walk
from reckon._framework import graph
from reckon._framework.nearest import explain_missing_member
from reckon._framework.nest import flatten
from reckon._framework.structure import SparseTensorSpec, decode
from reckon._framework.tensor import Operation, Tensor, TensorLike, convert_to_tensor, named
from reckon.errors import OutOfRangeError

if TYPE_CHECKING:
    from reckon._data.dataset import Dataset


class OwnedIterator(HasElements):
    """One eager pass, which reads no further than it is asked to. Threads take turns."""

    def __init__(self, dataset: Dataset) -> None:
        self.element_spec = dataset.element_spec
        self._pass = core.EagerPass(dataset._handle)
        self._lock = threading.RLock()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Any:
        with self._lock:
            encoded = self._pass.next()
        if encoded is None:
            raise StopIteration
        return decode(self.element_spec, encoded)

    def next(self) -> Any:
        return next(self)

    def get_next(self, name: str | None = None) -> Any:
        try:
            return next(self)
        except StopIteration:
            raise OutOfRangeError(message="The input has ended.") from None

    def __getattr__(self, name: str) -> Any:
        raise explain_missing_member(self, name)


class NumpyIterator(OwnedIterator):
    def __next__(self) -> Any:
        with core.eager_scope():
            return walk(lambda leaf: leaf.numpy() if hasattr(leaf, "numpy") else leaf, super().__next__())


def _require_graph(what: str) -> None:
    if core.executing_eagerly():
        raise RuntimeError(f"{what} needs a graph. Eagerly, write `for element in dataset`.")


class Iterator(HasElements):
    """TF 1's, which has a position in each Session."""

    def __init__(self, handle: core.SessionIterator, element_spec: Any) -> None:
        self._handle, self.element_spec = handle, element_spec
        self._initializer: Operation | None = None

    @staticmethod
    def _initializable(dataset: Dataset) -> Iterator:
        _require_graph("make_initializable_iterator")
        iterator = Iterator(core.SessionIterator.from_structure(dataset._handle.element_spec()), dataset.element_spec)
        iterator._initializer = Operation(iterator._handle.make_initializer(dataset._for_session()))
        return iterator

    @staticmethod
    def from_structure(
        output_types: Any, output_shapes: Any = None, shared_name: str | None = None, output_classes: Any = None
    ) -> Iterator:
        """`shared_name` changes nothing, since sessions share no server."""
        _require_graph("Iterator.from_structure")
        spec = declared_spec(output_types, output_shapes, output_classes)
        return Iterator(core.SessionIterator.from_structure(library_spec(spec)), spec)

    @staticmethod
    def from_string_handle(
        string_handle: TensorLike, output_types: Any, output_shapes: Any = None, output_classes: Any = None
    ) -> Iterator:
        _require_graph("Iterator.from_string_handle")
        spec = declared_spec(output_types, output_shapes, output_classes)
        return Iterator(
            core.SessionIterator.from_string_handle(convert_to_tensor(string_handle), library_spec(spec)), spec
        )

    @property
    def initializer(self) -> Operation:
        if self._initializer is None:
            raise ValueError("This iterator has no initializer. Use make_initializable_iterator or make_initializer.")
        return self._initializer

    def make_initializer(self, dataset: Dataset, name: str | None = None) -> Operation:
        spec = self.element_spec
        if self._initializer is None and any(isinstance(leaf, SparseTensorSpec) for leaf in flatten(spec)):
            dataset = dataset._map_leaves(as_declared, spec)
        initializer = self._handle.make_initializer(dataset._for_session())
        return Operation(named(core.group([initializer]), name) if name else initializer)

    def string_handle(self, name: str | None = None) -> Tensor:
        return named(self._handle.string_handle(), name)

    def get_next(self, name: str | None = None) -> Any:
        if not name:
            return decode(self.element_spec, self._handle.get_next())
        with graph.name_scope(name):
            return self.get_next()

    def __getattr__(self, name: str) -> Any:
        raise explain_missing_member(self, name)
