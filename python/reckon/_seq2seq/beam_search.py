"""Keeps the likeliest few sequences of each example."""

from typing import Any, NamedTuple

import reckon as tf
from reckon._framework import nest
from reckon._framework.refusal import refuse_if_set
from reckon._framework.tensor import Tensor, TensorLike
from reckon._seq2seq.decoding import Decoder
from reckon._seq2seq.helpers import as_lookup


class BeamSearchDecoderState(NamedTuple):
    cell_state: Any
    log_probs: Any
    finished: Any
    lengths: Any


class BeamSearchDecoderOutput(NamedTuple):
    scores: Any
    predicted_ids: Any
    parent_ids: Any


class FinalBeamSearchDecoderOutput(NamedTuple):
    predicted_ids: Any
    beam_search_decoder_output: Any


def tile_batch(t: Any, multiplier: int, name: str | None = None) -> Any:
    return nest.map_structure(lambda x: tf.repeat(x, multiplier, axis=0), t)


def _each_batched(change: Any, state: Any) -> Any:
    return nest.map_structure(lambda x: change(x) if tf.is_tensor(x) and x.ndim else x, state)


class BeamSearchDecoder(Decoder):
    tracks_own_finished = True

    def __init__(
        self,
        cell: Any,
        embedding: Any,
        start_tokens: TensorLike,
        end_token: TensorLike,
        initial_state: Any,
        beam_width: int,
        output_layer: Any = None,
        length_penalty_weight: TensorLike = 0.0,
        coverage_penalty_weight: float = 0.0,
        reorder_tensor_arrays: bool = True,
    ) -> None:
        refuse_if_set(
            "BeamSearchDecoder",
            "Leave it out, and the cell's alignment_history too.",
            coverage_penalty_weight=coverage_penalty_weight or None,
            reorder_tensor_arrays=reorder_tensor_arrays
            and any(isinstance(x, tf.TensorArray) for x in nest.flatten(initial_state)),
        )
        self._cell, self._embed, self._output_layer = cell, as_lookup(embedding), output_layer
        self._start_tokens, self._end_token = tf.cast(start_tokens, tf.int32), tf.cast(end_token, tf.int32)
        self._initial_state, self._width, self._penalty = initial_state, beam_width, length_penalty_weight
        self.batch_size = tf.size(start_tokens)

    def _split(self, state: Any) -> Any:
        return _each_batched(lambda x: self._reshaped(x, [self.batch_size, self._width], 1), state)

    def _merged(self, state: Any) -> Any:
        return _each_batched(lambda x: self._reshaped(x, [self.batch_size * self._width], 2), state)

    @staticmethod
    def _reshaped(x: Any, front: list[Any], replaced: int) -> Any:
        rest = [size or tf.shape(x)[axis] for axis, size in enumerate(x.shape.as_list())][replaced:]
        return tf.reshape(x, front + rest)

    def initialize(self, name: str | None = None) -> Any:
        ids = tf.tile(self._start_tokens[:, None], [1, self._width])
        inputs = self._embed(ids)
        # All beams start out the same, so only the first counts.
        finished = tf.equal(ids * 0 + tf.sign(tf.range(self._width)), 1)
        log_probs = tf.cast(tf.where(finished, float("-inf"), 0.0), nest.flatten(self._initial_state)[0].dtype)
        state = self._split(self._initial_state), log_probs, finished, tf.zeros_like(ids, tf.int64)
        return finished, inputs, BeamSearchDecoderState(*state)

    def step(self, time: Tensor, inputs: Any, state: Any, name: str | None = None) -> Any:
        outputs, cell_state = self._cell(self._merged(inputs), self._merged(state.cell_state))
        logits = self._split(outputs if self._output_layer is None else self._output_layer(outputs))
        count, had_ended = tf.shape(logits)[-1], state.finished[:, :, None]
        is_end = tf.equal(tf.range(count), self._end_token)
        only_end = tf.where(is_end, tf.zeros([], logits.dtype), logits.dtype.min)
        totals = state.log_probs[:, :, None] + tf.where(had_ended, only_end, tf.nn.log_softmax(logits))
        lengths = state.lengths[:, :, None] + tf.cast(~had_ended & ~is_end, tf.int64)
        scores = totals / ((5 + tf.cast(lengths, totals.dtype)) / 6) ** self._penalty
        scores, chosen = tf.math.top_k(tf.reshape(scores, [self.batch_size, -1]), self._width)
        ids, parents = chosen % count, chosen // count

        def of_parents(x: Tensor) -> Any:
            return tf.gather(x, parents, batch_dims=1)

        state = BeamSearchDecoderState(
            _each_batched(of_parents, self._split(cell_state)),
            tf.gather(tf.reshape(totals, [self.batch_size, -1]), chosen, batch_dims=1),
            of_parents(state.finished) | tf.equal(ids, self._end_token),
            of_parents(state.lengths + tf.cast(~state.finished, tf.int64)),
        )
        return BeamSearchDecoderOutput(scores, ids, parents), state, self._embed(ids), state.finished

    def finalize(self, outputs: Any, final_state: Any, sequence_lengths: Tensor) -> tuple[Any, Any]:
        """Follows each beam's parents back to the start."""

        def back(later: Any, now: Any) -> Any:
            return tuple(tf.gather(each, later[1], batch_dims=1) for each in now)

        beams = tf.zeros_like(final_state.lengths, tf.int32) + tf.range(self._width)
        ids, _ = tf.scan(back, (outputs.predicted_ids, outputs.parent_ids), (beams, beams), reverse=True)
        return FinalBeamSearchDecoderOutput(ids, outputs), final_state
