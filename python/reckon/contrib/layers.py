"""tf.contrib.layers."""

from functools import partial

from reckon._columns.contrib import (
    bucketized_column,
    create_feature_spec_for_parsing,
    crossed_column,
    dense_to_sparse,
    embedding_column,
    infer_real_valued_columns,
    input_from_feature_columns,
    one_hot_column,
    real_valued_column,
    shared_embedding_columns,
    sparse_column_with_hash_bucket,
    sparse_column_with_integerized_feature,
    sparse_column_with_keys,
    sparse_column_with_vocabulary_file,
    weighted_sparse_column,
    weighted_sum_from_feature_columns,
)
from reckon._framework.namespace import namespace
from reckon._layers.slim import (
    bias_add,
    bow_encoder,
    conv2d_transpose,
    convolution,
    embed_sequence,
    fully_connected,
    separable_conv2d,
)
from reckon._layers.slim_normalization import batch_norm, instance_norm, layer_norm
from reckon._layers.slim_plain import avg_pool2d, dropout, flatten, max_pool2d, one_hot_encoding, repeat, softmax, stack
from reckon._layers.slim_weights import (
    apply_regularization,
    l1_l2_regularizer,
    l1_regularizer,
    l2_regularizer,
    sum_regularizer,
    variance_scaling_initializer,
    xavier_initializer,
)
from reckon._sparse.embedding import safe_embedding_lookup_sparse_v1 as safe_embedding_lookup_sparse
from reckon._training.contrib import optimize_loss

conv1d = conv2d = convolution1d = convolution2d = convolution
convolution2d_transpose, separable_convolution2d = conv2d_transpose, separable_conv2d
xavier_initializer_conv2d = xavier_initializer
linear, relu = partial(fully_connected, activation_fn=None), partial(fully_connected)

__all__ = [
    "apply_regularization",
    "avg_pool2d",
    "batch_norm",
    "bias_add",
    "bow_encoder",
    "bucketized_column",
    "conv1d",
    "conv2d",
    "conv2d_transpose",
    "convolution",
    "convolution1d",
    "convolution2d",
    "convolution2d_transpose",
    "create_feature_spec_for_parsing",
    "crossed_column",
    "dense_to_sparse",
    "dropout",
    "embed_sequence",
    "embedding_column",
    "flatten",
    "fully_connected",
    "infer_real_valued_columns",
    "input_from_feature_columns",
    "instance_norm",
    "l1_l2_regularizer",
    "l1_regularizer",
    "l2_regularizer",
    "layer_norm",
    "linear",
    "max_pool2d",
    "one_hot_column",
    "one_hot_encoding",
    "optimize_loss",
    "real_valued_column",
    "relu",
    "repeat",
    "safe_embedding_lookup_sparse",
    "separable_conv2d",
    "separable_convolution2d",
    "shared_embedding_columns",
    "softmax",
    "sparse_column_with_hash_bucket",
    "sparse_column_with_integerized_feature",
    "sparse_column_with_keys",
    "sparse_column_with_vocabulary_file",
    "stack",
    "sum_regularizer",
    "variance_scaling_initializer",
    "weighted_sparse_column",
    "weighted_sum_from_feature_columns",
    "xavier_initializer",
    "xavier_initializer_conv2d",
]

namespace(__name__)
