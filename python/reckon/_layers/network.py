"""The layers between some inputs and outputs of the functional API."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import _reckon as core
from reckon._framework import nest
from reckon._framework.dtypes import as_dtype
from reckon._framework.refusal import refuse_if_set
from reckon._framework.shapes import TensorShape
from reckon._framework.tensor import Tensor, convert_to_tensor
from reckon._layers import context, symbolic
from reckon._layers.layer import Layer
from reckon._layers.symbolic import KerasTensor, Node


class InputLayer(Layer):
    def __init__(
        self,
        input_shape: Any = None,
        batch_size: int | None = None,
        dtype: Any = None,
        input_tensor: Any = None,
        sparse: bool | None = None,
        name: str | None = None,
        ragged: bool | None = None,
        type_spec: Any = None,
        *,
        batch_input_shape: Any = None,
    ) -> None:
        refuse_if_set(
            "tf.keras.Input",
            "Use a dense input, or a subclass of Model, which takes any.",
            sparse=sparse,
            ragged=ragged,
        )
        if (like := type_spec if input_tensor is None else input_tensor) is not None:
            batch_input_shape, dtype = like.shape.sizes, like.dtype
        elif batch_input_shape is None and input_shape is not None:
            batch_input_shape = (batch_size, *TensorShape(input_shape).as_list())
        super().__init__(
            name=name or f"input_{context.next_uid('input')}", dtype=dtype, batch_input_shape=batch_input_shape
        )
        self.built = True
        symbolic.let_ops_take_symbols()
        if input_tensor is None or core.executing_eagerly():
            input_tensor = symbolic.placeholder(batch_input_shape, self.dtype, self.name)
        symbolic.finish(Node(self, ((), {})), convert_to_tensor(input_tensor))

    def get_config(self) -> dict[str, Any]:
        return {"name": self.name, "dtype": self.dtype, "batch_input_shape": self._batch_input_shape}


def Input(
    shape: Any = None,
    batch_size: int | None = None,
    name: str | None = None,
    dtype: Any = None,
    sparse: bool | None = None,
    tensor: Any = None,
    ragged: bool | None = None,
    type_spec: Any = None,
    *,
    batch_shape: Any = None,
    batch_input_shape: Any = None,
) -> Any:
    whole = batch_shape or batch_input_shape
    if all(given is None for given in (shape, whole, tensor, type_spec)):
        raise ValueError("tf.keras.Input needs a `shape`, which leaves out the batch, or a `tensor`.")
    return InputLayer(shape, batch_size, dtype, tensor, sparse, name, ragged, type_spec, batch_input_shape=whole).output


def _only(structure: Any) -> Any:
    return structure[0] if isinstance(structure, list | tuple) and len(structure) == 1 else structure


def _conformed(value: Any, symbol: KerasTensor) -> Any:
    if hasattr(value, "_encode"):
        return value
    x = convert_to_tensor(value, dtype_hint=symbol.dtype)
    if x.ndim is not None and symbol.ndim is not None:
        if x.ndim == symbol.ndim + 1 and x.shape[-1] == 1:
            x = core.squeeze(x, [-1])
        elif x.ndim == symbol.ndim - 1 and symbol.shape[-1] == 1:
            x = core.expand_dims(x, -1)
        known = TensorShape([None]) + symbol.shape[1:]
        if not x.shape.is_compatible_with(known):
            # TF 1 let any shape through, as to a first layer that reshapes.
            if TensorShape.gives_dimensions:
                return x
            raise ValueError(
                f"The input {symbol.name!r} has the shape {symbol.shape}, and was given one of shape {x.shape}."
            )
        if x.shape.merge_with(known) != x.shape:
            x = core.ensure_shape(x, known.sizes)
    return x if x.dtype is symbol.dtype else core.cast(x, as_dtype(symbol.dtype).core)


class Network:
    def __init__(self, inputs: Any, outputs: Any, losses: tuple[KerasTensor, ...] = ()) -> None:
        self.input, self.output, self.losses = _only(inputs), _only(outputs), losses
        self.inputs: list[KerasTensor] = nest.flatten(inputs)
        self.outputs: list[KerasTensor] = nest.flatten(outputs)
        for each in self.inputs + self.outputs:
            if not isinstance(each, KerasTensor):
                raise ValueError(
                    "A model's inputs come from tf.keras.Input, and its outputs from layers called on those. "
                    f"{each!r} does not. Put the ops that made it in a tf.keras.layers.Lambda."
                )
        self._nodes: dict[Node, None] = {}
        self._first_seen: dict[Layer, int] = {}
        self._find_nodes([*self.outputs, *losses])
        self.layers = self._by_depth()
        names = [layer.name for layer in self.layers]
        if repeated := {name for name in names if names.count(name) > 1}:
            raise ValueError(f"The layers of a model need different names, and several are called {min(repeated)!r}.")

    def _find_nodes(self, results: list[KerasTensor]) -> None:
        """Each after those that it needs."""
        given = set(map(id, self.inputs))
        pending = [(symbol, False) for symbol in reversed(results)]
        while pending:
            symbol, has_sources = pending.pop()
            node = symbol._node
            self._first_seen.setdefault(node.layer, len(self._first_seen))
            if has_sources:
                self._nodes[node] = None
            elif id(symbol) not in given and node not in self._nodes:
                if not node.sources():
                    raise ValueError(f"The outputs depend on {symbol.name!r}, which is not among the model's inputs.")
                pending += [(symbol, True), *((source, False) for source in reversed(node.sources()))]

    def _by_depth(self) -> list[Layer]:
        """Keras's order, which is that of `get_weights` and of a checkpoint: farthest from the outputs first."""
        of_node: dict[Node, int] = {}
        of_layer: dict[Layer, int] = {}
        for node in reversed(self._nodes):
            depth = of_layer[node.layer] = max(of_node.get(node, 0), of_layer.get(node.layer, 0))
            for source in node.sources():
                of_node[source._node] = max(of_node.get(source._node, 0), depth + 1)
        for symbol in self.inputs:
            if isinstance(symbol._node.layer, InputLayer):
                of_layer[symbol._node.layer] = of_node.get(symbol._node, 0)
        return sorted(of_layer, key=lambda layer: (-of_layer[layer], self._first_seen.get(layer, -1)))

    @property
    def input_names(self) -> list[str]:
        return [symbol._node.layer.name for symbol in self.inputs]

    @property
    def output_names(self) -> list[str]:
        names = [symbol._node.layer.name for symbol in self.outputs]
        return [f"{name}_{earlier}" if (earlier := names[:i].count(name)) else name for i, name in enumerate(names)]

    def _flat_inputs(self, inputs: Any) -> list[Any]:
        if isinstance(inputs, Mapping):
            by_key = isinstance(self.input, Mapping) and not any(map(nest.is_nested, self.input.values()))
            keys = sorted(self.input) if by_key else self.input_names
            if all(key in inputs for key in keys):
                return [inputs[key] for key in keys]
            if by_key or len(inputs) != len(keys):
                raise ValueError(f"The model needs the inputs {keys}, and was given {list(inputs)}.")
        flat = nest.flatten(inputs)
        if len(flat) != len(self.inputs):
            raise ValueError(f"The model has {len(self.inputs)} inputs, {self.input_names}, and was given {len(flat)}.")
        return flat

    def run(self, inputs: Any, mask: Any) -> tuple[Any, list[Tensor]]:
        """The outputs, and the values of `losses`."""
        known = {
            id(symbol): _conformed(x, symbol) for symbol, x in zip(self.inputs, self._flat_inputs(inputs), strict=True)
        }
        for x, kept in zip(known.values(), [] if mask is None else nest.flatten(mask), strict=False):
            if kept is not None:
                vars(x)["_keras_mask"] = kept
        for node in self._nodes:
            args, kwargs = symbolic.substitute(node.arguments, lambda symbol: known[id(symbol)])
            results = nest.flatten(node.layer(*args, **kwargs))
            for symbol, value in zip(nest.flatten(node.outputs), results, strict=True):
                known.setdefault(id(symbol), value)
        return symbolic.substitute(self.output, lambda symbol: known[id(symbol)]), [known[id(x)] for x in self.losses]
