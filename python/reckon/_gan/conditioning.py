"""Ways to tell a hidden layer what to generate or expect."""

import math

import _reckon as core
import reckon.compat.v1 as tf
from reckon._framework.tensor import Tensor, TensorLike, convert_to_tensor
from reckon.contrib import layers


def condition_tensor(tensor: TensorLike, conditioning: TensorLike) -> Tensor:
    """Adds a learned linear function of `conditioning` to each element."""
    tensor, conditioning = convert_to_tensor(tensor), convert_to_tensor(conditioning)
    if not tensor.shape[1:].is_fully_defined() or (conditioning.shape.rank or 0) < 2:
        raise ValueError(
            f"condition_tensor needs two batches whose other sizes are known, not {tensor.shape} and "
            f"{conditioning.shape}."
        )
    sizes = tensor.shape[1:].as_list()
    offsets = layers.linear(layers.flatten(conditioning), math.prod(sizes))
    return core.add(tensor, tf.reshape(offsets, [-1, *sizes]))


def condition_tensor_from_onehot(tensor: TensorLike, one_hot_labels: TensorLike, embedding_size: int = 256) -> Tensor:
    """The same, for a learned embedding of each class."""
    labels = convert_to_tensor(one_hot_labels)
    if labels.shape.rank != 2 or (classes := labels.shape.as_list()[1]) is None:
        raise ValueError(f"one_hot_labels must have the shape [batch, classes], not {labels.shape}.")
    table = tf.get_variable("embedding", [classes, embedding_size])
    return condition_tensor(tensor, tf.nn.embedding_lookup(table, tf.argmax(labels, 1)))
