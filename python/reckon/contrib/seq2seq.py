"""tf.contrib.seq2seq."""

from collections.abc import Callable
from typing import Any

import reckon as tf
from reckon import math, nn
from reckon._framework.namespace import namespace
from reckon._framework.tensor import Tensor, TensorLike, named
from reckon._seq2seq.attention import (
    AttentionMechanism,
    AttentionWrapper,
    AttentionWrapperState,
    BahdanauAttention,
    LuongAttention,
)
from reckon._seq2seq.beam_search import (
    BeamSearchDecoder,
    BeamSearchDecoderOutput,
    BeamSearchDecoderState,
    FinalBeamSearchDecoderOutput,
    tile_batch,
)
from reckon._seq2seq.decoding import BasicDecoder, BasicDecoderOutput, Decoder, dynamic_decode
from reckon._seq2seq.helpers import (
    CustomHelper,
    GreedyEmbeddingHelper,
    Helper,
    SampleEmbeddingHelper,
    ScheduledEmbeddingTrainingHelper,
    TrainingHelper,
)

__all__ = [
    "AttentionMechanism",
    "AttentionWrapper",
    "AttentionWrapperState",
    "BahdanauAttention",
    "BasicDecoder",
    "BasicDecoderOutput",
    "BeamSearchDecoder",
    "BeamSearchDecoderOutput",
    "BeamSearchDecoderState",
    "CustomHelper",
    "Decoder",
    "FinalBeamSearchDecoderOutput",
    "GreedyEmbeddingHelper",
    "Helper",
    "LuongAttention",
    "SampleEmbeddingHelper",
    "ScheduledEmbeddingTrainingHelper",
    "TrainingHelper",
    "dynamic_decode",
    "sequence_loss",
    "tile_batch",
]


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
