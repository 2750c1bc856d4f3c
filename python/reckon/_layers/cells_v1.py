"""TF 1's recurrent cells."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import _reckon as core
from reckon._framework import graph, nest
from reckon._framework.arguments import shape_of
from reckon._framework.refusal import refuse, refuse_if_set
from reckon._framework.tensor import Tensor, promote
from reckon._framework.variable_scope import variable_scope
from reckon._framework.variables import Variable
from reckon._layers import activations, initializers
from reckon._layers.legacy import Layer
from reckon._nn.activations import dropout
from reckon._nn.linear import xw_plus_b
from reckon._nn.scan import zeros_for


class LSTMStateTuple(NamedTuple):
    c: Any
    h: Any

    @property
    def dtype(self) -> Any:
        return self.c.dtype


class RNNCell(Layer):
    """A subclass has `state_size`, `output_size` and `call(inputs, state)`, which gives the output and new state."""

    def __call__(self, inputs: Any, state: Any, scope: Any = None, **kwargs: Any) -> Any:  # type: ignore[override]
        return super().__call__(inputs, state, scope=scope, **kwargs)

    def zero_state(self, batch_size: Any, dtype: Any) -> Any:
        return zeros_for(self.state_size, batch_size, dtype)

    def get_initial_state(self, inputs: Any = None, batch_size: Any = None, dtype: Any = None) -> Any:
        if inputs is not None:
            batch_size, dtype = shape_of(inputs)[0], inputs.dtype
        return self.zero_state(batch_size, dtype)


class _Cell(RNNCell):
    def __init__(
        self, num_units: int, activation: Any, reuse: Any, name: str | None, dtype: Any, **kwargs: Any
    ) -> None:
        super().__init__(name=name, dtype=dtype, _reuse=reuse, **kwargs)
        self._num_units, self._activation = num_units, activations.get(activation or "tanh")
        self.state_size: Any = num_units
        self.output_size = num_units

    def _add_affine(
        self, prefix: str, input_shape: Any, gates: int, kernel_start: Any = None, bias_start: Any = None
    ) -> tuple[Variable, Variable]:
        """For the input and the last output side by side."""
        rows, columns = self._known_size(input_shape) + self.output_size, gates * self._num_units
        kernel = self.add_weight(prefix + "kernel", [rows, columns], initializer=kernel_start)
        return kernel, self.add_weight(prefix + "bias", [columns], initializer=bias_start or "zeros")


def _affine(inputs: Tensor, recurrent: Tensor, weights: tuple[Variable, Variable]) -> Tensor:
    return xw_plus_b(core.concat(promote(inputs, recurrent), 1), *weights)


class BasicRNNCell(_Cell):
    def __init__(
        self,
        num_units: int,
        activation: Any = None,
        reuse: Any = None,
        name: str | None = None,
        dtype: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(num_units, activation, reuse, name, dtype, **kwargs)

    def build(self, input_shape: Any) -> None:
        self._kernel, self._bias = self._add_affine("", input_shape, 1)

    def call(self, inputs: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        output = self._activation(_affine(inputs, state, (self._kernel, self._bias)))
        return output, output


class GRUCell(_Cell):
    def __init__(
        self,
        num_units: int,
        activation: Any = None,
        reuse: Any = None,
        kernel_initializer: Any = None,
        bias_initializer: Any = None,
        name: str | None = None,
        dtype: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(num_units, activation, reuse, name, dtype, **kwargs)
        self._starts = kernel_initializer, bias_initializer

    def build(self, input_shape: Any) -> None:
        self._gates = self._add_affine(
            "gates/", input_shape, 2, self._starts[0], self._starts[1] or initializers.Ones()
        )
        self._candidate = self._add_affine("candidate/", input_shape, 1, *self._starts)

    def call(self, inputs: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        reset, keep = core.split_evenly(core.sigmoid(_affine(inputs, state, self._gates)), 2, 1)
        output = keep * state + (1 - keep) * self._activation(_affine(inputs, reset * state, self._candidate))
        return output, output


def _clipped(x: Tensor, limit: float | None) -> Tensor:
    return x if limit is None else core.clip_by_value(*promote(x, -limit, limit))


class LSTMCell(_Cell):
    def __init__(
        self,
        num_units: int,
        use_peepholes: bool = False,
        cell_clip: float | None = None,
        initializer: Any = None,
        num_proj: int | None = None,
        proj_clip: float | None = None,
        num_unit_shards: int | None = None,
        num_proj_shards: int | None = None,
        forget_bias: float = 1.0,
        state_is_tuple: bool = True,
        activation: Any = None,
        reuse: Any = None,
        name: str | None = None,
        dtype: Any = None,
        **kwargs: Any,
    ) -> None:
        """A variable is kept whole, whatever the numbers of shards."""
        super().__init__(num_units, activation, reuse, name, dtype, **kwargs)
        self._use_peepholes, self._cell_clip, self._initializer = use_peepholes, cell_clip, initializer
        self._num_proj, self._proj_clip, self._forget_bias = num_proj, proj_clip, forget_bias
        self._state_is_tuple, self.output_size = state_is_tuple, num_proj or num_units
        self.state_size = (
            LSTMStateTuple(num_units, self.output_size) if state_is_tuple else num_units + self.output_size
        )

    def build(self, input_shape: Any) -> None:
        units, start = self._num_units, self._initializer
        self._kernel, self._bias = self._add_affine("", input_shape, 4, start)
        self._peepholes = {
            gate: self.add_weight(f"w_{gate}_diag", [units], initializer=start) for gate in "fio" if self._use_peepholes
        }
        if self._num_proj:
            self._projection = self.add_weight("projection/kernel", [units, self._num_proj], initializer=start)

    def _gate(self, which: str, logits: Tensor, memory: Tensor) -> Tensor:
        return core.sigmoid(logits + self._peepholes[which] * memory if self._peepholes else logits)

    def call(self, inputs: Tensor, state: Any) -> tuple[Tensor, Any]:
        memory, output = state if self._state_is_tuple else core.split(state, [self._num_units, -1], 1)
        admit, news, forget, emit = core.split_evenly(_affine(inputs, output, (self._kernel, self._bias)), 4, 1)
        kept = self._gate("f", forget + self._forget_bias, memory) * memory
        memory = _clipped(kept + self._gate("i", admit, memory) * self._activation(news), self._cell_clip)
        output = self._gate("o", emit, memory) * self._activation(memory)
        if self._num_proj:
            output = _clipped(output @ self._projection, self._proj_clip)
        return output, LSTMStateTuple(memory, output) if self._state_is_tuple else core.concat([memory, output], 1)


class BasicLSTMCell(LSTMCell):
    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        state_is_tuple: bool = True,
        activation: Any = None,
        reuse: Any = None,
        name: str | None = None,
        dtype: Any = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(
            num_units,
            forget_bias=forget_bias,
            state_is_tuple=state_is_tuple,
            activation=activation,
            reuse=reuse,
            name=name,
            dtype=dtype,
            **kwargs,
        )


class MultiRNNCell(RNNCell):
    def __init__(self, cells: Sequence[Any], state_is_tuple: bool = True) -> None:
        super().__init__()
        if not cells:
            raise ValueError("MultiRNNCell needs at least one cell.")
        self._cells, self._state_is_tuple = list(cells), state_is_tuple
        self._sizes = tuple(cell.state_size for cell in cells)
        if not state_is_tuple and any(map(nest.is_nested, self._sizes)):
            raise ValueError("Some of the cells have a tuple as their state, so set state_is_tuple=True.")
        self.state_size, self.output_size = self._sizes if state_is_tuple else sum(self._sizes), cells[-1].output_size

    def zero_state(self, batch_size: Any, dtype: Any) -> Any:
        if self._state_is_tuple:
            return tuple(cell.zero_state(batch_size, dtype) for cell in self._cells)
        return super().zero_state(batch_size, dtype)

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        states = list(state) if self._state_is_tuple else core.split(state, self._sizes, 1)
        for index, cell in enumerate(self._cells):
            with variable_scope(f"cell_{index}"):
                inputs, states[index] = cell(inputs, states[index])
        return inputs, tuple(states) if self._state_is_tuple else core.concat(states, 1)


class _Wrapper(RNNCell):
    """Adds nothing to the names of its cell's variables."""

    def __init__(self, cell: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.cell = self.wrapped_cell = cell
        self.state_size, self.output_size = cell.state_size, cell.output_size

    def zero_state(self, batch_size: Any, dtype: Any) -> Any:
        return self.cell.zero_state(batch_size, dtype)

    def _step(self, inputs: Any, state: Any, scope: Any) -> Any:
        return self.cell(inputs, state) if scope is None else self.cell(inputs, state, scope)


class DropoutWrapper(_Wrapper):
    def __init__(
        self,
        cell: Any,
        input_keep_prob: Any = 1.0,
        output_keep_prob: Any = 1.0,
        state_keep_prob: Any = 1.0,
        variational_recurrent: bool = False,
        input_size: Any = None,
        dtype: Any = None,
        seed: int | None = None,
        dropout_state_filter_visitor: Any = None,
        **kwargs: Any,
    ) -> None:
        """`input_size` only serves `variational_recurrent`."""
        if variational_recurrent:
            refuse(
                "DropoutWrapper's `variational_recurrent`", "Use tf.keras.layers.LSTM, whose dropout is of that kind."
            )
        refuse_if_set("DropoutWrapper", dropout_state_filter_visitor=dropout_state_filter_visitor)
        super().__init__(cell, dtype=dtype, **kwargs)
        self._keep_probs, self._seed, self._draws = (input_keep_prob, output_keep_prob, state_keep_prob), seed, 0

    def _drop(self, value: Any, keep_prob: Any) -> Any:
        if isinstance(value, LSTMStateTuple):
            return LSTMStateTuple(value.c, self._drop(value.h, keep_prob))
        if nest.is_nested(value):
            return nest.rebuild(value, [self._drop(child, keep_prob) for child in nest.children(value)])
        self._draws += 1
        return dropout(value, 1 - keep_prob, seed=None if self._seed is None else hash((self._seed, self._draws)))

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:  # type: ignore[override]
        of_input, of_output, of_state = self._keep_probs
        output, state = self._step(self._drop(inputs, of_input), state, scope)
        return self._drop(output, of_output), self._drop(state, of_state)


class ResidualWrapper(_Wrapper):
    def __init__(self, cell: Any, residual_fn: Callable[[Any, Any], Any] | None = None, **kwargs: Any) -> None:
        super().__init__(cell, **kwargs)
        self._join = residual_fn or (lambda inputs, outputs: nest.map_structure(core.add, inputs, outputs))

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:  # type: ignore[override]
        output, state = self._step(inputs, state, scope)
        return self._join(inputs, output), state


class DeviceWrapper(_Wrapper):
    def __init__(self, cell: Any, device: str, **kwargs: Any) -> None:
        super().__init__(cell, **kwargs)
        self._device = device

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> Any:  # type: ignore[override]
        with graph.device(self._device):
            return self._step(inputs, state, scope)
