"""tf.contrib.losses.metric_learning."""

from typing import Any

import reckon as tf
from reckon._framework.tensor import TensorLike

__all__ = ["contrastive_loss", "triplet_semihard_loss"]


def contrastive_loss(
    labels: TensorLike, embeddings_anchor: TensorLike, embeddings_positive: TensorLike, margin: float = 1.0
) -> Any:
    distances = tf.norm(tf.subtract(embeddings_anchor, embeddings_positive), axis=1)
    is_same = tf.cast(labels, distances.dtype)
    return tf.reduce_mean(is_same * tf.square(distances) + (1 - is_same) * tf.square(tf.nn.relu(margin - distances)))


def triplet_semihard_loss(labels: TensorLike, embeddings: TensorLike, margin: float = 1.0) -> Any:
    """Each pair of one class meets the nearest negative that is further off than it, or failing that the furthest."""
    x, classes = tf.convert_to_tensor(embeddings), tf.reshape(labels, [-1])
    squares = tf.reduce_sum(tf.square(x), 1)
    distances = tf.nn.relu(squares[:, None] + squares - 2 * tf.matmul(x, x, transpose_b=True))
    is_other = tf.not_equal(classes[:, None], classes)
    is_beyond = is_other[:, None] & (distances[:, None] > distances[:, :, None])
    furthest = tf.reduce_max(tf.where(is_other, distances, 0), 1, keepdims=True)
    negatives = tf.reduce_min(tf.where(is_beyond, distances[:, None], furthest[:, None]), 2)
    is_pair = tf.cast(~is_other, x.dtype) - tf.eye(tf.size(classes), dtype=x.dtype)
    return tf.reduce_sum(tf.nn.relu(margin + distances - negatives) * is_pair) / tf.reduce_sum(is_pair)
