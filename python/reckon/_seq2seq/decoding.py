"""Decoders, and the loop that runs them."""

from typing import Any, NamedTuple

import reckon as tf
from reckon._framework import nest
from reckon._framework.tensor import Tensor, TensorLike
from reckon._framework.variable_scope import variable_scope
from reckon._seq2seq.helpers import Helper


class Decoder:
    """`initialize` gives (finished, inputs, state), and `step` (outputs, state, inputs, finished)."""

    tracks_own_finished = False

    def initialize(self, name: str | None = None) -> Any:
        raise NotImplementedError(f"{type(self).__name__} needs a method `initialize`.")

    def step(self, time: Tensor, inputs: Any, state: Any, name: str | None = None) -> Any:
        raise NotImplementedError(f"{type(self).__name__} needs a method `step`.")

    def finalize(self, outputs: Any, final_state: Any, sequence_lengths: Tensor) -> tuple[Any, Any]:
        """The outputs have the time as their first axis."""
        return outputs, final_state


class BasicDecoderOutput(NamedTuple):
    rnn_output: Any
    sample_id: Any


class BasicDecoder(Decoder):
    def __init__(self, cell: Any, helper: Helper, initial_state: Any, output_layer: Any = None) -> None:
        self._cell, self._helper, self._initial_state, self._output_layer = cell, helper, initial_state, output_layer

    @property
    def batch_size(self) -> Any:
        return self._helper.batch_size

    def initialize(self, name: str | None = None) -> Any:
        return *self._helper.initialize(), self._initial_state

    def step(self, time: Tensor, inputs: Any, state: Any, name: str | None = None) -> Any:
        outputs, state = self._cell(inputs, state)
        outputs = outputs if self._output_layer is None else self._output_layer(outputs)
        ids = self._helper.sample(time=time, outputs=outputs, state=state)
        finished, inputs, state = self._helper.next_inputs(time=time, outputs=outputs, state=state, sample_ids=ids)
        return BasicDecoderOutput(outputs, ids), state, inputs, finished


def _of_any_batch(x: Any) -> Any:
    return None if isinstance(x, tf.TensorArray) else tf.TensorShape([None] * min(x.ndim, 1)).concatenate(x.shape[1:])


def _unless(finished: Tensor, new: Any, old: Any) -> Any:
    """What has no batch axis always moves on."""
    if isinstance(new, tf.TensorArray) or new.ndim == 0:
        return new
    return tf.where(finished[(..., *[None] * (new.ndim - finished.ndim))], old, new)


def dynamic_decode(
    decoder: Decoder,
    output_time_major: bool = False,
    impute_finished: bool = False,
    maximum_iterations: TensorLike = None,
    parallel_iterations: int = 32,
    swap_memory: bool = False,
    scope: Any = None,
) -> tuple[Any, Any, Tensor]:
    """Steps run one after the other and in memory, so `parallel_iterations` and `swap_memory` change nothing."""

    def advance(time: Tensor, finished: Tensor, inputs: Any, state: Any, lengths: Tensor, arrays: Any) -> Any:
        outputs, new_state, inputs, ends = decoder.step(time, inputs, state)
        if impute_finished:
            outputs = nest.map_structure(lambda y: _unless(finished, y, tf.zeros_like(y)), outputs)
            new_state = nest.map_structure(lambda new, old: _unless(finished, new, old), new_state, state)
        arrays = nest.map_structure(lambda array, y: array.write(time, y), arrays, outputs)
        ends = ends if decoder.tracks_own_finished else ends | finished
        return time + 1, ends, inputs, new_state, tf.where(finished, lengths, time + 1), arrays

    with variable_scope(scope, "decoder") as shared:
        finished, inputs, state = decoder.initialize()
        # This step never runs. It makes the variables, and shows what the outputs are like.
        like = decoder.step(tf.constant(0), inputs, state)[0]
        arrays = nest.map_structure(lambda y: tf.TensorArray(y.dtype, 0, True, element_shape=_of_any_batch(y)), like)
        start = tf.constant(0), finished, inputs, state, tf.zeros_like(finished, tf.int32), arrays
        with variable_scope(shared, reuse=True, auxiliary_name_scope=False):
            *_, state, lengths, arrays = tf.while_loop(
                lambda time, finished, *_: ~tf.reduce_all(finished),
                advance,
                start,
                nest.map_structure(_of_any_batch, start),
                maximum_iterations=maximum_iterations,
            )
        outputs, state = decoder.finalize(nest.map_structure(tf.TensorArray.stack, arrays), state, lengths)
    if not output_time_major:
        outputs = nest.map_structure(lambda y: tf.transpose(y, [1, 0, *range(2, y.ndim)]), outputs)
    return outputs, state, lengths
