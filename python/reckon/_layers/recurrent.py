"""Keras's layers that run along a sequence."""

import copy
import inspect
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

import _reckon as core
from reckon._framework import nest
from reckon._framework.arguments import reshaped, shape_of
from reckon._framework.refusal import refuse, refuse_if_set
from reckon._framework.shapes import TensorShape
from reckon._framework.tensor import Tensor, convert_to_tensor
from reckon._layers import cells
from reckon._layers.layer import Layer
from reckon._layers.model import Model
from reckon._layers.registry import snake_case
from reckon._nn.scan import scan, zeros_for


@contextmanager
def _sharing_masks(cell: Any) -> Iterator[None]:
    inner = [each for each in cell._with_sublayers() if isinstance(each, cells.Cell)] if isinstance(cell, Layer) else []
    for each in inner:
        each._masks = {}
    try:
        yield
    finally:
        for each in inner:
            each._masks = None


class RNN(Layer):
    def __init__(
        self,
        cell: Any,
        return_sequences: bool = False,
        return_state: bool = False,
        go_backwards: bool = False,
        stateful: bool = False,
        unroll: bool = False,
        time_major: bool = False,
        *,
        zero_output_for_mask: bool = False,
        **kwargs: Any,
    ) -> None:
        """A sequence of known length is unrolled whatever `unroll` says."""
        refuse_if_set("a recurrent layer", "Use return_state, and give the state as initial_state.", stateful=stateful)
        if "input_dim" in kwargs or "input_length" in kwargs:
            kwargs.setdefault("input_shape", (kwargs.pop("input_length", None), kwargs.pop("input_dim", None)))
        super().__init__(**kwargs)
        cell = cells.StackedRNNCells(cell) if isinstance(cell, list | tuple) else cell
        self._keep(locals())

    def get_initial_state(self, inputs: Any) -> list[Any]:
        first = nest.flatten(inputs)[0]
        batch = shape_of(first)[1 if self.time_major else 0]
        if hasattr(self.cell, "get_initial_state"):
            state = self.cell.get_initial_state(inputs=None, batch_size=batch, dtype=first.dtype)
        else:
            state = zeros_for(self.cell.state_size, batch, first.dtype)
        return list(state) if nest.is_nested(state) else [state]

    def call(
        self, inputs: Any, mask: Any = None, training: Any = None, initial_state: Any = None, constants: Any = None
    ) -> Any:
        if isinstance(inputs, list):
            inputs, initial_state = inputs[0], inputs[1:] or initial_state
        if (first := nest.flatten(inputs)[0]).ndim is None or first.ndim < 3:
            raise ValueError(f"{self.name} needs inputs of shape [batch, time, width], not {first.shape}.")
        axis, sizes = 0 if self.time_major else 1, self.cell.state_size
        given = self.get_initial_state(inputs) if initial_state is None else initial_state
        flat = [core.cast(convert_to_tensor(x), first.dtype.core) for x in nest.flatten(given)]
        state = nest.pack_sequence_as(sizes if nest.is_nested(sizes) else [sizes], flat)
        if (mask := nest.flatten(mask)[0]) is not None:
            mask = core.cast(convert_to_tensor(mask), core.DType.bool)
        if self.go_backwards:
            inputs, mask = nest.map_structure(lambda x: None if x is None else core.reverse(x, [axis]), (inputs, mask))
        takes_bare_state = hasattr(self.cell, "zero_state") and not nest.is_nested(sizes)
        extra = {} if constants is None else {"constants": constants}

        def step(now: Any, old: Any) -> tuple[Any, Any]:
            output, new = self.cell(now, old[0] if takes_bare_state else old, **extra)
            return output, nest.pack_sequence_as(old, nest.flatten(new))

        with _sharing_masks(self.cell):
            outputs, last, state = scan(step, inputs, state, mask, axis, repeats_output=not self.zero_output_for_mask)
        result = outputs if self.return_sequences else last
        return [result, *state] if self.return_state else result

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return nest.flatten(mask)[0] if self.return_sequences else None


class _WithOwnCell(RNN):
    """Takes the arguments of its cell and those of RNN."""

    _cell_class: ClassVar[Any]
    _cell_defaults: ClassVar[dict[str, Any]] = {}

    def __init__(self, units: int, *args: Any, **kwargs: Any) -> None:
        names = [
            name
            for name in inspect.signature(self._cell_class.__init__).parameters
            if name not in ("self", "units", "kwargs")
        ]
        if len(args) > names.index("kernel_constraint"):
            refuse(f"Giving {type(self).__name__} its activity_regularizer and later arguments by place", "Name them.")
        options = (
            self._cell_defaults
            | dict(zip(names, args, strict=False))
            | {name: kwargs.pop(name) for name in names if name in kwargs}
        )
        shared = {key: kwargs[key] for key in ("dtype", "trainable") if key in kwargs}
        super().__init__(
            self._cell_class(units, name=snake_case(self._cell_class.__name__), **options, **shared), **kwargs
        )

    def get_config(self) -> dict[str, Any]:
        config = self.cell.get_config() | super().get_config()
        return {key: value for key, value in config.items() if key != "cell"}

    def __getattr__(self, name: str) -> Any:
        if "cell" in vars(self) and name in self.cell._option_names:
            return getattr(self.cell, name)
        return super().__getattr__(name)


class SimpleRNN(_WithOwnCell):
    _cell_class = cells.SimpleRNNCell


class LSTM(_WithOwnCell):
    _cell_class = cells.LSTMCell


class GRU(_WithOwnCell):
    _cell_class = cells.GRUCell


class Wrapper(Layer):
    def __init__(self, layer: Layer, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._keep(locals())


class TimeDistributed(Wrapper):
    def build(self, input_shape: Any) -> None:
        if not self.layer.built and not isinstance(self.layer, Model):
            self.layer.build(nest.map_structure(lambda shape: TensorShape([None]) + shape[2:], input_shape))

    def call(self, inputs: Any, training: Any = None, mask: Any = None) -> Any:
        batch, steps = shape_of(nest.flatten(inputs)[0])[:2]
        merged = nest.map_structure(lambda x: reshaped(x, [batch * steps, *shape_of(x)[2:]]), inputs)
        passes_mask = isinstance(mask, Tensor) and "mask" in self.layer._call_parameters.positional
        extra = {"mask": reshaped(mask, [batch * steps, *shape_of(mask)[2:]])} if passes_mask else {}

        def split(y: Tensor) -> Tensor:
            result = reshaped(y, [batch, steps, *shape_of(y)[1:]])
            if (kept := getattr(y, "_keras_mask", None)) is not None:
                vars(result)["_keras_mask"] = reshaped(kept, [batch, steps, *shape_of(kept)[1:]])
            return result

        return nest.map_structure(split, self.layer(merged, **extra))

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        if isinstance(mask, Tensor) and len(mask.shape) > 2 and not self.layer.supports_masking:
            return core.reduce_any(mask, list(range(2, len(mask.shape))), False)
        return mask


_MERGES: dict[str | None, Callable[[Tensor, Tensor], Any]] = {
    "concat": lambda ahead, back: core.concat([ahead, back], -1),
    "sum": core.add,
    "mul": core.multiply,
    "ave": lambda ahead, back: (ahead + back) / 2,
    None: lambda ahead, back: [ahead, back],
}


def _unbuilt_copy(layer: Any) -> Any:
    config = layer.get_config()
    for key in {"cell", "cells"} & set(config):
        config[key] = nest.map_structure(
            lambda cell: copy.deepcopy(cell) if hasattr(cell, "zero_state") else _unbuilt_copy(cell), config[key]
        )
    return type(layer).from_config(config)


class Bidirectional(Layer):
    def __init__(
        self,
        layer: RNN,
        merge_mode: str | None = "concat",
        weights: Any = None,
        backward_layer: RNN | None = None,
        **kwargs: Any,
    ) -> None:
        if merge_mode not in _MERGES:
            raise ValueError(f"The merge_mode must be one of {list(_MERGES)}, not {merge_mode!r}.")
        if backward_layer is not None and backward_layer.go_backwards == layer.go_backwards:
            raise ValueError("The layer and the backward_layer must differ in `go_backwards`.")
        super().__init__(weights=weights, **kwargs)
        self.forward_layer, self.backward_layer = _unbuilt_copy(layer), backward_layer or _unbuilt_copy(layer)
        self.backward_layer.go_backwards = not layer.go_backwards
        for direction, each in (("forward", self.forward_layer), ("backward", self.backward_layer)):
            each._name, each.zero_output_for_mask = f"{direction}_{each.name}", each.return_sequences
        self.return_sequences, self.return_state = layer.return_sequences, layer.return_state
        self._keep({"layer": layer, "merge_mode": merge_mode})

    def _sublayers(self) -> list[Any]:
        return [self.forward_layer, self.backward_layer]

    def call(
        self, inputs: Any, training: Any = None, mask: Any = None, initial_state: Any = None, constants: Any = None
    ) -> Any:
        if isinstance(inputs, list):
            inputs, initial_state = inputs[0], inputs[1:] or initial_state
        half = len(initial_state or []) // 2
        starts = (initial_state[:half], initial_state[half:]) if half else (None, None)
        results = [
            each(inputs, mask=mask, initial_state=start, constants=constants)
            for each, start in zip(self._sublayers(), starts, strict=True)
        ]
        ahead, back = (result[0] if self.return_state else result for result in results)
        if self.return_sequences:
            back = core.reverse(back, [0 if self.forward_layer.time_major else 1])
        merged = _MERGES[self.merge_mode](ahead, back)
        return [*nest.flatten(merged), *results[0][1:], *results[1][1:]] if self.return_state else merged

    def compute_mask(self, inputs: Any, mask: Any = None) -> Any:
        return [self.forward_layer.compute_mask(inputs, mask)] * (1 if self.merge_mode else 2)
