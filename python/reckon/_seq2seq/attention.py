"""Lets a recurrent cell look at an encoder's outputs."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import reckon as tf
from reckon._framework.tensor import Tensor, TensorLike
from reckon._framework.variable_scope import get_variable, get_variable_scope, variable_scope
from reckon._layers.cells_v1 import RNNCell
from reckon._layers.legacy import Dense


class AttentionMechanism:
    """Is called with a query, and gives the alignments twice: as its result and as its state."""

    def __init__(
        self,
        num_units: int,
        memory: TensorLike,
        lengths: TensorLike,
        probability_fn: Callable[[Tensor], Tensor] | None,
        score_mask_value: TensorLike,
    ) -> None:
        memory = tf.convert_to_tensor(memory)
        self.batch_size, self.alignments_size = (memory.shape.as_list()[i] or tf.shape(memory)[i] for i in (0, 1))
        self.state_size, self._units = self.alignments_size, num_units
        self._mask = None if lengths is None else tf.sequence_mask(lengths, self.alignments_size)
        self.values = memory if self._mask is None else memory * tf.cast(self._mask, memory.dtype)[:, :, None]
        self.memory_layer = Dense(num_units, use_bias=False, name="memory_layer")
        self.keys = self.memory_layer(self.values)
        self._normalize = probability_fn or tf.nn.softmax
        self._masked_score = -math.inf if score_mask_value is None else score_mask_value

    def _scores(self, query: Tensor) -> Any:
        raise NotImplementedError

    def __call__(self, query: Tensor, state: Any) -> tuple[Tensor, Tensor]:
        scores = self._scores(query)
        alignments = self._normalize(scores if self._mask is None else tf.where(self._mask, scores, self._masked_score))
        return alignments, alignments

    def initial_alignments(self, batch_size: TensorLike, dtype: Any) -> Any:
        return tf.zeros([batch_size, self.alignments_size], dtype)

    initial_state = initial_alignments


class LuongAttention(AttentionMechanism):
    def __init__(
        self,
        num_units: int,
        memory: TensorLike,
        memory_sequence_length: TensorLike = None,
        scale: bool = False,
        probability_fn: Callable[[Tensor], Tensor] | None = None,
        score_mask_value: TensorLike = None,
        dtype: Any = None,
        name: str = "LuongAttention",
    ) -> None:
        super().__init__(
            num_units, tf.convert_to_tensor(memory, dtype), memory_sequence_length, probability_fn, score_mask_value
        )
        self._scale = scale

    def _scores(self, query: Tensor) -> Any:
        if query.shape[-1] != self._units:
            raise ValueError(f"LuongAttention needs num_units={query.shape[-1]}, as the cell has, not {self._units}.")
        scores = tf.matmul(self.keys, query[:, :, None])[:, :, 0]
        with variable_scope("luong_attention"):
            return (
                scores * get_variable("attention_g", [], query.dtype, tf.ones_initializer()) if self._scale else scores
            )


class BahdanauAttention(AttentionMechanism):
    def __init__(
        self,
        num_units: int,
        memory: TensorLike,
        memory_sequence_length: TensorLike = None,
        normalize: bool = False,
        probability_fn: Callable[[Tensor], Tensor] | None = None,
        score_mask_value: TensorLike = None,
        dtype: Any = None,
        name: str = "BahdanauAttention",
    ) -> None:
        super().__init__(
            num_units, tf.convert_to_tensor(memory, dtype), memory_sequence_length, probability_fn, score_mask_value
        )
        self.query_layer, self._has_unit_weights = Dense(num_units, use_bias=False, name="query_layer"), normalize

    def _scores(self, query: Tensor) -> Any:
        with variable_scope("bahdanau_attention"):
            hidden = self.keys + self.query_layer(query)[:, None]
            weights: Any = get_variable("attention_v", [self._units], query.dtype)
            if self._has_unit_weights:
                length = get_variable("attention_g", [], query.dtype, tf.constant_initializer(self._units**-0.5))
                hidden += get_variable("attention_b", [self._units], query.dtype, tf.zeros_initializer())
                weights = length * tf.math.l2_normalize(weights)
        return tf.reduce_sum(weights * tf.tanh(hidden), 2)


class AttentionWrapperState(NamedTuple):
    cell_state: Any
    attention: Any
    time: Any
    alignments: Any
    alignment_history: Any
    attention_state: Any

    def clone(self, **changes: Any) -> "AttentionWrapperState":
        return self._replace(**changes)


class AttentionWrapper(RNNCell):
    def __init__(
        self,
        cell: Any,
        attention_mechanism: Any,
        attention_layer_size: Any = None,
        alignment_history: bool = False,
        cell_input_fn: Callable[[Tensor, Tensor], Tensor] | None = None,
        output_attention: bool = True,
        initial_cell_state: Any = None,
        name: str | None = None,
        attention_layer: Any = None,
    ) -> None:
        super().__init__(name=name)
        if attention_layer is not None and attention_layer_size is not None:
            raise ValueError("Give attention_layer_size or attention_layer, not both.")
        self._has_several = isinstance(attention_mechanism, list | tuple)
        self._cell, self._mechanisms = cell, tf.nest.flatten(attention_mechanism)
        if attention_layer_size is not None:
            sizes = tf.nest.flatten(attention_layer_size)
            attention_layer = [Dense(size, use_bias=False, name="attention_layer") for size in sizes]
        self._mixers = [None] * len(self._mechanisms) if attention_layer is None else tf.nest.flatten(attention_layer)
        self._width = sum(
            int(mechanism.values.shape[-1]) if mixer is None else mixer.units
            for mechanism, mixer in zip(self._mechanisms, self._mixers, strict=True)
        )
        self._keeps_history, self._gives_attention, self._start = (
            alignment_history,
            output_attention,
            initial_cell_state,
        )
        self._join = cell_input_fn or (lambda inputs, attention: tf.concat([inputs, attention], -1))
        self.output_size = self._width if output_attention else cell.output_size
        sizes = self._packed([mechanism.alignments_size for mechanism in self._mechanisms])
        history = sizes if alignment_history else ()
        self.state_size = AttentionWrapperState(cell.state_size, self._width, tf.TensorShape([]), sizes, history, sizes)

    def _packed(self, each: Any) -> Any:
        return tuple(each) if self._has_several else each[0]

    def zero_state(self, batch_size: Any, dtype: Any) -> AttentionWrapperState:
        alignments = self._packed([each.initial_alignments(batch_size, dtype) for each in self._mechanisms])
        history = tf.nest.map_structure(
            lambda _: tf.TensorArray(dtype, 0, True, element_shape=[None, None]), alignments
        )
        return AttentionWrapperState(
            self._cell.zero_state(batch_size, dtype) if self._start is None else self._start,
            tf.zeros([batch_size, self._width], dtype),
            tf.constant(0),
            alignments,
            history if self._keeps_history else (),
            self._packed([each.initial_state(batch_size, dtype) for each in self._mechanisms]),
        )

    def call(self, inputs: Tensor, state: AttentionWrapperState) -> tuple[Tensor, AttentionWrapperState]:
        if not isinstance(state, AttentionWrapperState):
            raise TypeError("An AttentionWrapper starts from zero_state(...).clone(cell_state=the encoder's state).")
        output, cell_state = self._cell(self._join(inputs, state.attention), state.cell_state)
        results, earlier = [], tf.nest.flatten(state.attention_state)
        for index, (mechanism, mixer) in enumerate(zip(self._mechanisms, self._mixers, strict=True)):
            with variable_scope(f"mechanism_{index}" if index else get_variable_scope(), auxiliary_name_scope=False):
                weights, own_state = mechanism(output, state=earlier[index])
            context = tf.matmul(weights[:, None], mechanism.values)[:, 0]
            results.append((context if mixer is None else mixer(tf.concat([output, context], 1)), weights, own_state))
        contexts, alignments, own_states = zip(*results, strict=True)
        attention, history = tf.concat(contexts, 1), state.alignment_history
        if self._keeps_history:
            history = tf.nest.map_structure(
                lambda array, x: array.write(state.time, x), history, self._packed(alignments)
            )
        new = cell_state, attention, state.time + 1, self._packed(alignments), history, self._packed(own_states)
        return attention if self._gives_attention else output, AttentionWrapperState(*new)
