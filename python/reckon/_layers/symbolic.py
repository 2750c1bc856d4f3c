"""The tensors of the functional API, which remember the calls that made them."""

from __future__ import annotations

import functools
import importlib
import inspect
import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import _reckon as core
from reckon._framework import nest
from reckon._framework.dtypes import as_dtype
from reckon._framework.shapes import TensorShape
from reckon._framework.tensor import Tensor
from reckon._layers.context import sketching

if TYPE_CHECKING:
    from reckon._layers.layer import Layer


@dataclass(eq=False)
class Node:
    """One call of a layer."""

    layer: Layer
    arguments: tuple[tuple[Any, ...], dict[str, Any]]
    outputs: Any = None

    def sources(self) -> list[KerasTensor]:
        return symbols_in(self.arguments)


def _operator(function: Callable[..., Any], *, swapped: bool = False) -> Any:
    return lambda *operands: apply_op(function, operands[::-1] if swapped else operands, {})


class KerasTensor(Tensor):
    """Stands for a tensor of the sketch, or of the graph that is being built."""

    def __init__(self, plain: Tensor, node: Node) -> None:
        super().__init__(plain._handle)
        self._plain, self._node = plain, node

    def _as_tensor(self) -> Tensor:
        if core.executing_eagerly():
            raise TypeError(
                f"{self!r} only lays out a Keras model, and has no value. Give it to layers, or to ops that are "
                "spelled in full, as tf.concat is. Put any other function in a tf.keras.layers.Lambda."
            )
        return self._plain

    @property
    def name(self) -> str:
        return super().name if self._node.sources() else self._node.layer.name

    @property
    def _keras_mask(self) -> Any:
        return None

    __add__, __radd__ = _operator(operator.add), _operator(operator.add, swapped=True)
    __sub__, __rsub__ = _operator(operator.sub), _operator(operator.sub, swapped=True)
    __mul__, __rmul__ = _operator(operator.mul), _operator(operator.mul, swapped=True)
    __truediv__, __rtruediv__ = _operator(operator.truediv), _operator(operator.truediv, swapped=True)
    __pow__, __rpow__ = _operator(operator.pow), _operator(operator.pow, swapped=True)
    __matmul__, __rmatmul__ = _operator(operator.matmul), _operator(operator.matmul, swapped=True)
    __floordiv__, __mod__ = _operator(operator.floordiv), _operator(operator.mod)
    __lt__, __le__ = _operator(operator.lt), _operator(operator.le)
    __gt__, __ge__ = _operator(operator.gt), _operator(operator.ge)
    __and__, __or__, __invert__ = _operator(operator.and_), _operator(operator.or_), _operator(operator.invert)
    __neg__, __abs__, __getitem__ = _operator(operator.neg), _operator(operator.abs), _operator(operator.getitem)

    def _compare(self, other: object, function: Any, *, if_same: bool) -> Any:
        if other is None or not core.executing_eagerly():
            return super()._compare(other, function, if_same=if_same)
        import reckon

        return (reckon.equal if if_same else reckon.not_equal)(self, other)

    def __repr__(self) -> str:
        return f"<KerasTensor: shape={self.shape} dtype={self.dtype.name} (created by layer '{self._node.layer.name}')>"

    __str__ = __repr__


def symbols_in(structure: Any) -> list[KerasTensor]:
    return [leaf for leaf in nest.flatten(structure) if type(leaf) is KerasTensor]


def substitute(structure: Any, value_of: Callable[[KerasTensor], Any]) -> Any:
    if type(structure) is KerasTensor:
        return value_of(structure)
    if not symbols_in(structure):
        return structure
    return nest.rebuild(structure, [substitute(child, value_of) for child in nest.children(structure)])


def record(layer: Layer, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    """Calls the layer on what the symbols stand for, and gives symbols for its results."""
    node = Node(layer, substitute((args, kwargs), lambda symbol: symbol))
    plain_args, plain_kwargs = substitute(node.arguments, lambda symbol: symbol._plain)
    with sketching():
        outputs = layer(*plain_args, **plain_kwargs)
    return finish(node, outputs)


def finish(node: Node, outputs: Any) -> Any:
    node.outputs = nest.map_structure(lambda x: KerasTensor(x, node) if isinstance(x, Tensor) else x, outputs)
    node.layer._inbound_nodes.append(node)
    return nest.map_structure(lambda symbol: symbol, node.outputs)


def placeholder(shape: Any, dtype: Any, name: str = "") -> Tensor:
    with sketching():
        return core.placeholder(as_dtype(dtype).core, TensorShape(shape).sizes, name)


def apply_op(function: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    from reckon._layers.layer import OpLayer

    return record(OpLayer(function), args, kwargs)


def takes_symbols[F: Callable[..., Any]](function: F) -> F:
    """Given a KerasTensor, the function becomes a layer."""

    @functools.wraps(function)
    def dispatch(*args: Any, **kwargs: Any) -> Any:
        return apply_op(function, args, kwargs) if symbols_in((args, kwargs)) else function(*args, **kwargs)

    return dispatch  # type: ignore[return-value]


_OP_NAMESPACES = (
    "", ".math", ".nn", ".linalg", ".strings", ".image", ".random", ".dtypes", ".keras.backend", ".keras.activations",
    ".compat.v1", ".compat.v1.math", ".compat.v1.nn",
)  # fmt: skip


@functools.cache
def let_ops_take_symbols() -> None:
    """Done when the first symbol is made, so that a script without any pays nothing."""
    wrap = functools.cache(takes_symbols)
    for module in [importlib.import_module("reckon" + path) for path in _OP_NAMESPACES]:
        for name in module.__all__:
            if inspect.isfunction(function := vars(module).get(name)):
                setattr(module, name, wrap(function))
