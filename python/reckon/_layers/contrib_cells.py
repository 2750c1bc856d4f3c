"""The cells that only tf.contrib.rnn had."""

from typing import Any

import _reckon as core
from reckon._framework.tensor import Tensor, convert_to_tensor
from reckon._framework.variable_scope import get_variable_scope
from reckon._layers import activations, initializers
from reckon._layers.cells_v1 import LSTMCell, LSTMStateTuple, RNNCell
from reckon._nn.activations import dropout
from reckon._nn.linear import dense
from reckon._nn.rnn import backwards, dynamic_rnn


class LSTMBlockCell(LSTMCell):
    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        cell_clip: float | None = None,
        use_peephole: bool = False,
        dtype: Any = None,
        reuse: Any = None,
        name: str = "lstm_cell",
    ) -> None:
        limit = None if cell_clip is None or cell_clip < 0 else cell_clip
        super().__init__(num_units, use_peephole, limit, forget_bias=forget_bias, reuse=reuse, name=name, dtype=dtype)


class LSTMBlockFusedCell:
    """Is called with whole sequences, [time, batch, width]."""

    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        cell_clip: float | None = None,
        use_peephole: bool = False,
        reuse: Any = None,
        dtype: Any = None,
        name: str = "lstm_fused_cell",
    ) -> None:
        self._cell = LSTMBlockCell(num_units, forget_bias, cell_clip, use_peephole, dtype, reuse, name)

    def __call__(
        self, inputs: Any, initial_state: Any = None, dtype: Any = None, sequence_length: Any = None, scope: Any = None
    ) -> tuple[Tensor, LSTMStateTuple]:
        self._cell._claim_scope(scope)
        start = None if initial_state is None else LSTMStateTuple(*initial_state)
        return dynamic_rnn(
            self._cell,
            convert_to_tensor(inputs),
            sequence_length,
            start,
            dtype,
            time_major=True,
            scope=get_variable_scope(),
        )


class TimeReversedFusedRNN:
    def __init__(self, cell: LSTMBlockFusedCell) -> None:
        self._cell = cell

    def __call__(
        self, inputs: Any, initial_state: Any = None, dtype: Any = None, sequence_length: Any = None, scope: Any = None
    ) -> tuple[Tensor, LSTMStateTuple]:
        outputs, state = self._cell(
            backwards(convert_to_tensor(inputs), sequence_length, 0), initial_state, dtype, sequence_length, scope
        )
        return backwards(outputs, sequence_length, 0), state


class OutputProjectionWrapper(RNNCell):
    def __init__(self, cell: Any, output_size: int, activation: Any = None, reuse: Any = None) -> None:
        super().__init__(_reuse=reuse)
        self._cell, self._activation = cell, activation
        self.state_size, self.output_size = cell.state_size, output_size

    def zero_state(self, batch_size: Any, dtype: Any) -> Any:
        return self._cell.zero_state(batch_size, dtype)

    def build(self, input_shape: Any) -> None:
        self._kernel = self.add_weight("kernel", [self._cell.output_size, self.output_size])
        self._bias = self.add_weight("bias", [self.output_size], initializer="zeros")

    def call(self, inputs: Tensor, state: Any) -> tuple[Tensor, Any]:
        output, state = self._cell(inputs, state)
        return dense(output, self._kernel, self._bias, self._activation), state


class LayerNormBasicLSTMCell(RNNCell):
    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        input_size: object = None,  # It was never used.
        activation: Any = "tanh",
        layer_norm: bool = True,
        norm_gain: float = 1.0,
        norm_shift: float = 0.0,
        dropout_keep_prob: Any = 1.0,
        dropout_prob_seed: int | None = None,
        reuse: Any = None,
    ) -> None:
        super().__init__(_reuse=reuse)
        self.state_size, self.output_size = LSTMStateTuple(num_units, num_units), num_units
        self._forget_bias, self._activation = forget_bias, activations.get(activation)
        self._starts = {"gamma": norm_gain, "beta": norm_shift} if layer_norm else {}
        self._keep_prob, self._seed = dropout_keep_prob, dropout_prob_seed

    def build(self, input_shape: Any) -> None:
        units = self.output_size
        self._kernel = self.add_weight("kernel", [self._known_size(input_shape) + units, 4 * units])
        self._bias = None if self._starts else self.add_weight("bias", [4 * units], initializer="zeros")
        self._norms = [
            [
                self.add_weight(f"{part}/{key}", [units], None, initializers.Constant(x))
                for key, x in self._starts.items()
            ]
            for part in ("input", "transform", "forget", "output", "state")
        ]

    def _normalized(self, part: int, x: Tensor) -> Tensor:
        if not self._starts:
            return x
        gamma, beta = self._norms[part]
        return core.standardize(x, [1], 1e-12) * gamma + beta

    def call(self, inputs: Tensor, state: Any) -> tuple[Tensor, LSTMStateTuple]:
        gates = core.split_evenly(dense(core.concat([inputs, state[1]], 1), self._kernel, self._bias, None), 4, 1)
        admit, news, forget, emit = map(self._normalized, range(4), gates)
        news = dropout(self._activation(news), 1 - self._keep_prob, seed=self._seed)
        memory = self._normalized(4, state[0] * core.sigmoid(forget + self._forget_bias) + core.sigmoid(admit) * news)
        output = self._activation(memory) * core.sigmoid(emit)
        return output, LSTMStateTuple(memory, output)
