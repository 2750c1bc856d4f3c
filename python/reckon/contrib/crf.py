"""tf.contrib.crf: linear-chain conditional random fields. Scores are [batch, time, tags]."""

from typing import Any

import reckon as tf
from reckon._framework.namespace import namespace
from reckon._framework.tensor import Tensor, TensorLike
from reckon._framework.variable_scope import get_variable

__all__ = [
    "crf_binary_score",
    "crf_decode",
    "crf_log_likelihood",
    "crf_log_norm",
    "crf_sequence_score",
    "crf_unary_score",
    "viterbi_decode",
]


def _is_live(sequences: TensorLike, lengths: TensorLike) -> Any:
    return tf.sequence_mask(lengths, tf.shape(sequences)[1])


def _steps(scores: Tensor, lengths: TensorLike) -> tuple[Any, Any]:
    """Those after the first, time first."""
    return tf.transpose(scores, [1, 0, 2])[1:], tf.transpose(_is_live(scores, lengths))[1:, :, None]


def crf_unary_score(tag_indices: TensorLike, sequence_lengths: TensorLike, inputs: TensorLike) -> Any:
    is_live = _is_live(tag_indices, sequence_lengths)
    scores = tf.gather(inputs, tf.where(is_live, tag_indices, 0), batch_dims=2)
    return tf.reduce_sum(tf.where(is_live, scores, 0), 1)


def crf_binary_score(tag_indices: TensorLike, sequence_lengths: TensorLike, transition_params: TensorLike) -> Any:
    is_live = _is_live(tag_indices, sequence_lengths)
    tags = tf.cast(tf.where(is_live, tag_indices, 0), tf.int32)
    scores = tf.gather(tf.reshape(transition_params, [-1]), tags[:, :-1] * tf.shape(transition_params)[0] + tags[:, 1:])
    return tf.reduce_sum(tf.where(is_live[:, 1:], scores, 0), 1)


def crf_sequence_score(
    inputs: TensorLike, tag_indices: TensorLike, sequence_lengths: TensorLike, transition_params: TensorLike
) -> Any:
    unary = crf_unary_score(tag_indices, sequence_lengths, inputs)
    return unary + crf_binary_score(tag_indices, sequence_lengths, transition_params)


def crf_log_norm(inputs: TensorLike, sequence_lengths: TensorLike, transition_params: TensorLike) -> Any:
    scores, transitions = tf.convert_to_tensor(inputs), tf.convert_to_tensor(transition_params)

    def advance(totals: Tensor, step: Any) -> Any:
        longer = step[0] + tf.reduce_logsumexp(totals[:, :, None] + transitions, 1)
        return tf.ensure_shape(tf.where(step[1], longer, totals), totals.shape)

    totals = tf.foldl(advance, _steps(scores, sequence_lengths), scores[:, 0])
    return tf.where(tf.greater(sequence_lengths, 0), tf.reduce_logsumexp(totals, 1), 0)


def crf_log_likelihood(
    inputs: TensorLike, tag_indices: TensorLike, sequence_lengths: TensorLike, transition_params: TensorLike = None
) -> tuple[Tensor, Any]:
    if transition_params is None:
        transition_params = get_variable("transitions", [int(inputs.shape[2])] * 2)
    score = crf_sequence_score(inputs, tag_indices, sequence_lengths, transition_params)
    return score - crf_log_norm(inputs, sequence_lengths, transition_params), transition_params


def crf_decode(potentials: TensorLike, transition_params: TensorLike, sequence_length: TensorLike) -> tuple[Any, Any]:
    """The best tags, which are 0 beyond a sequence's end, and their score."""
    scores, transitions = tf.convert_to_tensor(potentials), tf.convert_to_tensor(transition_params)
    first = scores[:, 0]
    stay = tf.zeros_like(first, tf.int32) + tf.range(tf.shape(first)[1])

    def advance(earlier: Any, step: Any) -> Any:
        paths = earlier[0][:, :, None] + transitions
        best = tf.where(step[1], step[0] + tf.reduce_max(paths, 1), earlier[0])
        sources = tf.where(step[1], tf.argmax(paths, 1, tf.int32), stay)
        return tf.ensure_shape(best, first.shape), tf.ensure_shape(sources, stay.shape)

    # One more step, which changes nothing, so that there always is one.
    steps = _steps(
        tf.pad(scores, [[0, 0], [0, 1], [0, 0]]), tf.minimum(tf.cast(sequence_length, tf.int32), tf.shape(scores)[1])
    )
    best, sources = tf.scan(advance, steps, (first, stay))
    last = tf.argmax(best[-1], 1, tf.int32)
    tags = tf.scan(lambda tag, source: tf.gather(source, tag, batch_dims=1), sources, last, reverse=True)
    tags = tf.where(_is_live(scores, sequence_length), tf.transpose(tags), 0)
    return tf.ensure_shape(tags, scores.shape[:2]), tf.reduce_max(best[-1], 1)


def viterbi_decode(score: Any, transition_params: Any) -> tuple[list[int], Any]:
    """For one sequence, as arrays."""
    best, sources = score[0], []
    for step in score[1:]:
        paths = best[:, None] + transition_params
        best = step + paths.max(0)
        sources.append(paths.argmax(0))
    tags = [best.argmax()]
    for source in reversed(sources):
        tags.append(source[tags[-1]])
    return tags[::-1], best.max()


namespace(__name__)
