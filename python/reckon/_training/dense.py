"""Ops that take ragged or sparse tensors too, typed for the dense ones that this package gives them."""

from collections.abc import Callable

import reckon as tf
from reckon._framework.tensor import Tensor

type _Op = Callable[..., Tensor]

add_n: _Op = tf.add_n
cast: _Op = tf.cast
gather: _Op = tf.gather
identity: _Op = tf.identity
maximum: _Op = tf.maximum
reduce_max: _Op = tf.reduce_max
reduce_mean: _Op = tf.reduce_mean
reduce_sum: _Op = tf.reduce_sum
sqrt: _Op = tf.sqrt
squeeze: _Op = tf.squeeze
where: _Op = tf.where
