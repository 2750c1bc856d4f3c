"""The ops of neural networks. The twins of cases/network.cc."""

import tensorflow as tf

from twins import family


def channels_first(op):
    """On the CPU, TensorFlow has these ops only with the channels last."""
    move = tf.experimental.numpy.moveaxis
    return lambda x, *rest: move(op(move(x, 1, -1), *rest), -1, 1)


TWINS = {
    "relu": tf.nn.relu,
    "relu6": tf.nn.relu6,
    "leaky_relu": tf.nn.leaky_relu,
    "elu": tf.nn.elu,
    "selu": tf.nn.selu,
    "gelu": tf.nn.gelu,
    "swish": tf.nn.swish,
    "softplus": tf.nn.softplus,
    "softsign": tf.nn.softsign,
    "sigmoid": tf.nn.sigmoid,
    "tanh": tf.nn.tanh,
    "softmax": tf.nn.softmax,
    "log_softmax": tf.nn.log_softmax,
    "l2_loss": tf.nn.l2_loss,
    "log_softmax_large": tf.nn.log_softmax,
    "softmax_empty": tf.nn.softmax,
    "softmax_along": lambda x: [tf.nn.softmax(x, 0), tf.nn.log_softmax(x, -2)],
    "bias_add": tf.nn.bias_add,
    "bias_add_channels_first": lambda x, bias: tf.nn.bias_add(x, bias, "NCHW"),
    "dropout_of_nothing": lambda x, rate: tf.nn.dropout(x, tf.stop_gradient(rate)),
    "moments": lambda x: tf.nn.moments(x, [0, 1, 2]),
    "moments_keepdims": lambda x: tf.nn.moments(x, [-1], keepdims=True),
    "zero_fraction": tf.nn.zero_fraction,
    "sigmoid_cross_entropy": tf.nn.sigmoid_cross_entropy_with_logits,
    "softmax_cross_entropy": tf.nn.softmax_cross_entropy_with_logits,
    "sparse_cross_entropy": tf.nn.sparse_softmax_cross_entropy_with_logits,
    "sparse_cross_entropy_of_sequences": tf.nn.sparse_softmax_cross_entropy_with_logits,
    "sparse_cross_entropy_of_one": tf.nn.sparse_softmax_cross_entropy_with_logits,
    "conv2d": lambda x, w: tf.nn.conv2d(x, w, 1, "VALID"),
    "conv2d_same_even": lambda x, w: tf.nn.conv2d(x, w, 2, "SAME"),
    "conv2d_same_odd": lambda x, w: tf.nn.conv2d(x, w, [3, 2], "SAME"),
    "conv2d_stride_over_size": lambda x, w: tf.nn.conv2d(x, w, 4, "SAME"),
    "conv2d_larger_than_input": lambda x, w: tf.nn.conv2d(x, w, 1, "SAME"),
    "conv2d_dilated": lambda x, w: tf.nn.convolution(x, w, padding="SAME", dilations=[3, 2]),
    "conv2d_many_blocks": lambda x, w: tf.nn.conv2d(x, w, 1, "SAME"),
    "conv2d_empty": lambda x, w: tf.nn.conv2d(x, w, 1, "VALID"),
    "conv2d_channels_first": channels_first(lambda x, w: tf.nn.conv2d(x, w, 2, "SAME")),
    "conv1d": lambda x, w: tf.nn.conv1d(x, w, 2, "SAME"),
    "conv1d_dilated": lambda x, w: tf.nn.convolution(x, w, dilations=2),
    "conv1d_channels_first": channels_first(lambda x, w: tf.nn.conv1d(x, w, 1, "VALID")),
    "max_pool2d": lambda x: tf.nn.max_pool2d(x, [2, 3], [2, 1], "VALID"),
    "max_pool2d_same": lambda x: tf.nn.max_pool2d(x, [4, 3], 2, "SAME"),
    "max_pool2d_channels_first": channels_first(lambda x: tf.nn.max_pool2d(x, 2, 2, "SAME")),
    "max_pool1d": lambda x: tf.nn.max_pool1d(x, 4, 2, "SAME"),
    "avg_pool2d": lambda x: tf.nn.avg_pool2d(x, [2, 3], [2, 1], "VALID"),
    "avg_pool2d_same": lambda x: tf.nn.avg_pool2d(x, [4, 3], 2, "SAME"),
    "avg_pool2d_channels_first": channels_first(lambda x: tf.nn.avg_pool2d(x, 2, 2, "SAME")),
    "avg_pool1d": lambda x: tf.nn.avg_pool1d(x, 4, 2, "SAME"),
    "max_pool2d_ties": lambda x: tf.nn.max_pool2d(x, 2, 1, "SAME"),
}

TestNetwork = family("network", TWINS, tolerance=1e-4)
