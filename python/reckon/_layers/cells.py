"""Keras's recurrent cells."""

from collections.abc import Sequence
from typing import Any

import _reckon as core
from reckon._framework import nest
from reckon._framework.arguments import shape_of
from reckon._framework.tensor import Tensor, convert_to_tensor
from reckon._layers import initializers
from reckon._layers.layer import Layer
from reckon._nn.activations import as_flag, dropout_if
from reckon._nn.scan import zeros_for


class AbstractRNNCell(Layer):
    """A subclass has `state_size` and `call(inputs, states)`, which gives the output and the new states."""

    def get_initial_state(self, inputs: Any = None, batch_size: Any = None, dtype: Any = None) -> Any:
        if inputs is not None:
            batch_size, dtype = shape_of(inputs)[0], inputs.dtype
        return zeros_for(self.state_size, batch_size, dtype)


class Cell(AbstractRNNCell):
    _gates = 1
    # While a sequence is run, its dropout masks, which all steps share.
    _masks: dict[Any, Tensor] | None = None

    def _keep(self, arguments: Any) -> None:
        super()._keep(arguments)
        self.state_size: Any = self.units
        self.output_size = self.units

    def build(self, input_shape: Any) -> None:
        width = self._gates * self.units
        self.kernel = self._add_part("kernel", [self._known_size(input_shape), width])
        self.recurrent_kernel = self._add_part("recurrent_kernel", [self.units, width], "recurrent")
        self.bias: Any = self._add_bias(width) if self.use_bias else None

    def _add_bias(self, width: int) -> Any:
        return self._add_part("bias", [width])

    def _dropped(self, x: Tensor, rate: float, key: Any, training: Any) -> Tensor:
        if not rate or as_flag(training) is False:
            return x
        masks = {} if self._masks is None else self._masks
        if key not in masks:
            masks[key] = dropout_if(training, core.ones_like(x), rate)
        return x * masks[key]

    def _products(
        self, x: Tensor, kernel: Any, bias: Any, rate: float, key: str, training: Any, gates: int = 0
    ) -> Tensor:
        """For all gates, side by side. With recurrent dropout, each has a mask of its own."""
        if self.recurrent_dropout and rate and as_flag(training) is not False:
            columns = core.split_evenly(convert_to_tensor(kernel), gates or self._gates, 1)
            result = core.concat(
                [self._dropped(x, rate, (key, i), training) @ part for i, part in enumerate(columns)], 1
            )
        else:
            result = self._dropped(x, rate, key, training) @ kernel
        return result if bias is None else core.bias_add(result, convert_to_tensor(bias), core.DataFormat.CHANNELS_LAST)

    def _sums(self, inputs: Tensor, last: Tensor, training: Any) -> Tensor:
        from_input = self._products(inputs, self.kernel, self.bias, self.dropout, "input", training)
        return from_input + self._products(last, self.recurrent_kernel, None, self.recurrent_dropout, "state", training)


class SimpleRNNCell(Cell):
    def __init__(
        self,
        units: int,
        activation: Any = "tanh",
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        recurrent_initializer: Any = "orthogonal",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        recurrent_regularizer: Any = None,
        bias_regularizer: Any = None,
        kernel_constraint: Any = None,
        recurrent_constraint: Any = None,
        bias_constraint: Any = None,
        dropout: float = 0.0,
        recurrent_dropout: float = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def call(self, inputs: Tensor, states: Any, training: Any = None) -> tuple[Tensor, Any]:
        output = self.activation(self._sums(inputs, nest.flatten(states)[0], training))
        return output, [output] if nest.is_nested(states) else output


class LSTMCell(Cell):
    _gates = 4

    def __init__(
        self,
        units: int,
        activation: Any = "tanh",
        recurrent_activation: Any = "sigmoid",
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        recurrent_initializer: Any = "orthogonal",
        bias_initializer: Any = "zeros",
        unit_forget_bias: bool = True,
        kernel_regularizer: Any = None,
        recurrent_regularizer: Any = None,
        bias_regularizer: Any = None,
        kernel_constraint: Any = None,
        recurrent_constraint: Any = None,
        bias_constraint: Any = None,
        dropout: float = 0.0,
        recurrent_dropout: float = 0.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._keep(locals())
        self.state_size = [units, units]

    def _add_bias(self, width: int) -> Any:
        def remembering(shape: Any, dtype: Any = None) -> Tensor:
            parts = (self.bias_initializer, 1), (initializers.Ones(), 1), (self.bias_initializer, 2)
            return core.concat([start([gates * self.units], dtype=dtype) for start, gates in parts], 0)

        start = remembering if self.unit_forget_bias else self.bias_initializer
        return self.add_weight("bias", [width], None, start, self.bias_regularizer, constraint=self.bias_constraint)

    def call(self, inputs: Tensor, states: Any, training: Any = None) -> tuple[Tensor, list[Tensor]]:
        admit, forget, news, emit = core.split_evenly(self._sums(inputs, states[0], training), 4, 1)
        gate = self.recurrent_activation
        memory = gate(forget) * states[1] + gate(admit) * self.activation(news)
        output = gate(emit) * self.activation(memory)
        return output, [output, memory]


class GRUCell(Cell):
    _gates = 3

    def __init__(
        self,
        units: int,
        activation: Any = "tanh",
        recurrent_activation: Any = "sigmoid",
        use_bias: bool = True,
        kernel_initializer: Any = "glorot_uniform",
        recurrent_initializer: Any = "orthogonal",
        bias_initializer: Any = "zeros",
        kernel_regularizer: Any = None,
        recurrent_regularizer: Any = None,
        bias_regularizer: Any = None,
        kernel_constraint: Any = None,
        recurrent_constraint: Any = None,
        bias_constraint: Any = None,
        dropout: float = 0.0,
        recurrent_dropout: float = 0.0,
        reset_after: bool = True,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self._keep(locals())

    def _add_bias(self, width: int) -> Any:
        return self._add_part("bias", [2, width] if self.reset_after else [width])

    def call(self, inputs: Tensor, states: Any, training: Any = None) -> tuple[Tensor, Any]:
        last, rate, both = nest.flatten(states)[0], self.recurrent_dropout, 2 * self.units
        bias, inner_bias = (
            core.unstack(self.bias.read_value(), 0) if self.use_bias and self.reset_after else (self.bias, None)
        )
        gates, news = core.split(
            self._products(inputs, self.kernel, bias, self.dropout, "input", training), [both, -1], 1
        )
        if self.reset_after:
            inner = self._products(last, self.recurrent_kernel, inner_bias, rate, "state", training)
            inner_gates, inner_news = core.split(inner, [both, -1], 1)
        else:
            for_gates, for_news = core.split(self.recurrent_kernel.read_value(), [both, -1], 1)
            inner_gates = self._products(last, for_gates, None, rate, "state", training, gates=2)
        keep, reset = map(self.recurrent_activation, core.split_evenly(gates + inner_gates, 2, 1))
        news += (
            reset * inner_news if self.reset_after else (reset * self._dropped(last, rate, "news", training)) @ for_news
        )
        output = keep * last + (1 - keep) * self.activation(news)
        return output, [output] if nest.is_nested(states) else output


class StackedRNNCells(AbstractRNNCell):
    def __init__(self, cells: Sequence[Any], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self._keep(locals())
        self.state_size = tuple(cell.state_size for cell in cells)
        self.output_size = getattr(cells[-1], "output_size", None)

    def call(self, inputs: Any, states: Any, training: Any = None) -> tuple[Any, Any]:
        new_states = []
        for cell, own in zip(self.cells, states, strict=True):
            inputs, new = cell(inputs, own if nest.is_nested(own) else [own])
            new_states.append(new)
        return inputs, nest.pack_sequence_as(self.state_size, nest.flatten(new_states))
