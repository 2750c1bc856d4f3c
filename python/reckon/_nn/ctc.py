"""Connectionist temporal classification, and the edit distance by which its results are judged."""

from typing import Any

import reckon as tf
from reckon._framework import rows
from reckon._framework.composites import SparseTensor
from reckon._framework.refusal import either, refuse_if_set
from reckon._framework.tensor import Tensor, TensorLike, named

# For the logarithm of 0, whose gradient would be no number.
_NEVER = -1e30


def _padded(sequences: Any) -> tuple[Any, Any]:
    """The rows of a sparse matrix, and their lengths."""
    sparse = SparseTensor.from_value(sequences)
    places = tf.ensure_shape(sparse.indices, [None, 2])
    lengths = tf.math.unsorted_segment_sum(tf.ones_like(places[:, 0], tf.int32), places[:, 0], sparse.dense_shape[0])
    return tf.ensure_shape(tf.sparse.to_dense(sparse), [None, None]), lengths


def _losses(labels: Any, lengths: Any, logits: Tensor, steps: TensorLike, blank: int) -> Any:
    """Sums over the paths through each row of labels, with a blank around every one."""
    log_probs, batch = tf.nn.log_softmax(tf.ensure_shape(logits, [None] * 3)), tf.shape(labels)[0]
    lengths, blank_id = tf.cast(lengths, tf.int32), blank % tf.shape(logits)[2]
    labels = tf.where(tf.sequence_mask(lengths, tf.shape(labels)[1]), tf.cast(labels, tf.int32), blank_id)
    pairs = tf.reshape(tf.stack([tf.zeros_like(labels) + blank_id, labels], 2), [batch, 2 * tf.shape(labels)[1]])
    path = tf.concat([pairs, tf.fill([batch, 1], blank_id)], 1)
    may_skip = tf.not_equal(path, tf.pad(path, [[0, 0], [2, 0]])[:, :-2])

    def moved(totals: Any, by: int) -> Any:
        return tf.pad(totals, [[0, 0], [by, 0]], constant_values=_NEVER)[:, :-by]

    def advance(totals: Any, step: Any) -> Any:
        ways = tf.stack([totals, moved(totals, 1), tf.where(may_skip, moved(totals, 2), _NEVER)])
        longer = tf.reduce_logsumexp(ways, 0) + tf.gather(step[0], path, batch_dims=1)
        return tf.ensure_shape(tf.where(step[1][:, None], longer, totals), totals.shape)

    start = tf.one_hot(tf.zeros([batch], tf.int32), tf.shape(path)[1], 0.0, _NEVER)
    is_live = tf.transpose(tf.sequence_mask(steps, tf.shape(logits)[0]))
    totals = tf.foldl(advance, (log_probs, is_live), tf.cast(start, logits.dtype))
    ends = [tf.gather(each, 2 * lengths, batch_dims=1) for each in (totals, moved(totals, 1))]
    return -tf.reduce_logsumexp(tf.stack(ends), 0)


def _time_first(logits: TensorLike, time_major: bool) -> Tensor:
    return tf.convert_to_tensor(logits) if time_major else tf.transpose(logits, [1, 0, 2])


def ctc_loss(
    labels: Any,
    logits: TensorLike,
    label_length: TensorLike,
    logit_length: TensorLike,
    logits_time_major: bool = True,
    unique: object = None,
    blank_index: int | None = None,
    name: str | None = None,
) -> Tensor:
    """`unique` only saved memory."""
    if isinstance(labels, SparseTensor):
        if blank_index is None:
            raise ValueError("With sparse labels, ctc_loss needs a blank_index, such as -1 for the last class.")
        labels, label_length = _padded(labels)
    logits = _time_first(logits, logits_time_major)
    return named(_losses(labels, label_length, logits, logit_length, blank_index or 0), name)


def ctc_loss_v1(
    labels: Any,
    inputs: TensorLike = None,
    sequence_length: TensorLike = None,
    preprocess_collapse_repeated: bool = False,
    ctc_merge_repeated: bool = True,
    ignore_longer_outputs_than_inputs: bool = False,
    time_major: bool = True,
    logits: TensorLike = None,
) -> Any:
    refuse_if_set(
        "tf.nn.ctc_loss",
        preprocess_collapse_repeated=preprocess_collapse_repeated,
        ctc_merge_repeated=not ctc_merge_repeated,
    )
    logits = _time_first(either(logits, inputs, "logits or inputs"), time_major)
    losses = _losses(*_padded(labels), logits, sequence_length, -1)
    fits = losses < -_NEVER / 2
    if ignore_longer_outputs_than_inputs:
        return tf.where(fits, losses, 0)
    complaint = "An example has too few steps for its labels. Set ignore_longer_outputs_than_inputs to pass over it."
    return rows.checked(losses, tf.reduce_all(fits), complaint)


def ctc_greedy_decoder(
    inputs: TensorLike, sequence_length: TensorLike, merge_repeated: bool = True, blank_index: int | None = None
) -> tuple[list[SparseTensor], Tensor]:
    logits = tf.transpose(inputs, [1, 0, 2])
    ids, is_live = tf.argmax(logits, 2), tf.sequence_mask(sequence_length, tf.shape(logits)[1])
    kept = is_live & tf.not_equal(ids, (-1 if blank_index is None else blank_index) % tf.shape(logits, tf.int64)[2])
    if merge_repeated:
        kept &= tf.not_equal(ids, tf.pad(ids, [[0, 0], [1, 0]], constant_values=-1)[:, :-1])
    lengths = tf.reduce_sum(tf.cast(kept, tf.int64), 1)
    sizes = tf.stack([tf.size(lengths, tf.int64), tf.reduce_max(lengths)])
    decoded = SparseTensor(tf.where(tf.sequence_mask(lengths)), tf.boolean_mask(ids, kept), sizes)
    return [decoded], -tf.reduce_sum(tf.where(is_live, tf.reduce_max(logits, 2), 0), 1, keepdims=True)


def edit_distance(hypothesis: Any, truth: Any, normalize: bool = True, name: str = "edit_distance") -> Tensor:
    """Between the rows of two sparse matrices."""
    (guessed, guessed_lengths), (true, true_lengths) = _padded(hypothesis), _padded(truth)
    places = tf.cast(tf.range(tf.shape(true)[1] + 1), tf.float32)
    insertions = tf.where(places[:, None] <= places, places - places[:, None], float("inf"))

    def advance(costs: Any, step: Any) -> Any:
        replaced = costs[:, :-1] + tf.cast(tf.not_equal(step[0][:, None], true), tf.float32)
        direct = tf.concat([costs[:, :1] + 1, tf.minimum(replaced, costs[:, 1:] + 1)], 1)
        longer = tf.reduce_min(direct[:, :, None] + insertions, 1)
        return tf.ensure_shape(tf.where(step[1][:, None], longer, costs), costs.shape)

    steps = tf.transpose(guessed), tf.transpose(tf.sequence_mask(guessed_lengths, tf.shape(guessed)[1]))
    costs = tf.foldl(advance, steps, tf.tile(places[None], [tf.shape(true)[0], 1]))
    distances = tf.gather(costs, true_lengths, batch_dims=1)
    return named(
        tf.where(distances > 0, distances / tf.cast(true_lengths, tf.float32), 0) if normalize else distances, name
    )
