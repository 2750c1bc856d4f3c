"""tf.contrib.seq2seq: only its loss."""

from collections.abc import Callable
from typing import Any

import reckon as tf
from reckon import math, nn
from reckon._framework.namespace import namespace
from reckon._framework.tensor import Tensor, TensorLike, named

__all__ = ["sequence_loss"]


def sequence_loss(
    logits: TensorLike,
    targets: TensorLike,
    weights: TensorLike,
    average_across_timesteps: bool = True,
    average_across_batch: bool = True,
    *,
    softmax_loss_function: Callable[..., Any] | None = None,
    name: str | None = None,
) -> Tensor:
    """The weighted cross entropy of logits [batch, time, classes]."""
    rows = tf.reshape(logits, [-1, tf.shape(logits)[2]])
    losses = (softmax_loss_function or nn.sparse_softmax_cross_entropy_with_logits)(
        labels=tf.reshape(targets, [-1]), logits=rows
    )
    weighted = tf.reshape(losses, tf.shape(weights)) * weights
    axes = [axis for axis, averaged in enumerate((average_across_batch, average_across_timesteps)) if averaged]
    return named(
        math.divide_no_nan(tf.reduce_sum(weighted, axes), tf.reduce_sum(weights, axes)) if axes else weighted, name
    )


namespace(__name__)
