"""tf.contrib.legacy_seq2seq: its losses and its plain decoder, for lists with a tensor for each step."""

from collections.abc import Callable, Sequence
from typing import Any

import reckon as tf
from reckon._framework.namespace import namespace
from reckon._framework.tensor import Tensor, TensorLike, named
from reckon._framework.variable_scope import variable_scope

__all__ = ["rnn_decoder", "sequence_loss", "sequence_loss_by_example"]


def sequence_loss_by_example(
    logits: Sequence[TensorLike],
    targets: Sequence[TensorLike],
    weights: Sequence[TensorLike],
    average_across_timesteps: bool = True,
    softmax_loss_function: Callable[..., Any] | None = None,
    name: str | None = None,
) -> Tensor:
    def usual(labels: TensorLike, logits: TensorLike) -> Any:
        return tf.nn.sparse_softmax_cross_entropy_with_logits(tf.reshape(labels, [-1]), logits)

    steps = zip(logits, targets, weights, strict=True)
    total = tf.add_n([(softmax_loss_function or usual)(labels=y, logits=x) * weight for x, y, weight in steps])
    return named(total / (tf.add_n(weights) + 1e-12) if average_across_timesteps else total, name)


def sequence_loss(
    logits: Sequence[TensorLike],
    targets: Sequence[TensorLike],
    weights: Sequence[TensorLike],
    average_across_timesteps: bool = True,
    average_across_batch: bool = True,
    softmax_loss_function: Callable[..., Any] | None = None,
    name: str | None = None,
) -> Tensor:
    losses = sequence_loss_by_example(logits, targets, weights, average_across_timesteps, softmax_loss_function)
    return named(tf.reduce_mean(losses) if average_across_batch else tf.reduce_sum(losses), name)


def rnn_decoder(
    decoder_inputs: Sequence[TensorLike],
    initial_state: Any,
    cell: Any,
    loop_function: Callable[[Tensor, int], Tensor] | None = None,
    scope: Any = None,
) -> tuple[list[Tensor], Any]:
    outputs: list[Tensor] = []
    state = initial_state
    with variable_scope(scope or "rnn_decoder") as shared:
        for time, given in enumerate(decoder_inputs):
            with variable_scope(shared, reuse=time > 0 or None, auxiliary_name_scope=False):
                output, state = cell(loop_function(outputs[-1], time) if loop_function and time else given, state)
            outputs.append(output)
    return outputs, state


namespace(__name__)
