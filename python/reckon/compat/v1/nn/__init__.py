"""tf.nn, as TF 1 had it."""

from typing import TYPE_CHECKING

from reckon._framework.namespace import namespace
from reckon._nn.ctc import ctc_loss as ctc_loss_v2
from reckon._nn.ctc import ctc_loss_v1 as ctc_loss
from reckon._nn.linear import fused_batch_norm, relu_layer, xw_plus_b
from reckon._nn.rnn import bidirectional_dynamic_rnn, dynamic_rnn, static_bidirectional_rnn, static_rnn
from reckon._nn.sampling import (
    fixed_unigram_candidate_sampler,
    log_uniform_candidate_sampler,
    uniform_candidate_sampler,
)
from reckon._nn.v1 import (
    avg_pool,
    conv1d,
    conv2d,
    conv2d_transpose,
    convolution,
    crelu,
    depth_to_space,
    depthwise_conv2d,
    dropout,
    embedding_lookup,
    in_top_k,
    log_softmax,
    max_pool,
    moments,
    nce_loss,
    pool,
    sampled_softmax_loss,
    separable_conv2d,
    softmax,
    softmax_cross_entropy_with_logits,
    softmax_cross_entropy_with_logits_v2,
    space_to_depth,
    weighted_cross_entropy_with_logits,
    weighted_moments,
)
from reckon._nn.windows import avg_pool as avg_pool_v2
from reckon._nn.windows import depthwise_conv2d as depthwise_conv2d_native
from reckon._nn.windows import max_pool as max_pool_v2
from reckon._sparse.embedding import embedding_lookup_sparse_v1 as embedding_lookup_sparse
from reckon._sparse.embedding import safe_embedding_lookup_sparse_v1 as safe_embedding_lookup_sparse

avg_pool2d = avg_pool

if TYPE_CHECKING:
    from reckon.compat.v1.nn import rnn_cell as rnn_cell

__all__ = [
    "avg_pool",
    "avg_pool2d",
    "avg_pool_v2",
    "bidirectional_dynamic_rnn",
    "conv1d",
    "conv2d",
    "conv2d_transpose",
    "convolution",
    "crelu",
    "ctc_loss",
    "ctc_loss_v2",
    "depth_to_space",
    "depthwise_conv2d",
    "depthwise_conv2d_native",
    "dropout",
    "dynamic_rnn",
    "embedding_lookup",
    "embedding_lookup_sparse",
    "fixed_unigram_candidate_sampler",
    "fused_batch_norm",
    "in_top_k",
    "log_softmax",
    "log_uniform_candidate_sampler",
    "max_pool",
    "max_pool_v2",
    "moments",
    "nce_loss",
    "pool",
    "relu_layer",
    "safe_embedding_lookup_sparse",
    "sampled_softmax_loss",
    "separable_conv2d",
    "softmax",
    "softmax_cross_entropy_with_logits",
    "softmax_cross_entropy_with_logits_v2",
    "space_to_depth",
    "static_bidirectional_rnn",
    "static_rnn",
    "uniform_candidate_sampler",
    "weighted_cross_entropy_with_logits",
    "weighted_moments",
    "xw_plus_b",
]

if TYPE_CHECKING:
    from reckon.nn import *  # type: ignore[assignment]

namespace(__name__)
