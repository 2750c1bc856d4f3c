"""Layers, and whole networks after some steps of training. The twins of cases/layer.cc."""

import numpy as np
import tensorflow as tf

from twins import family

v1, keras = tf.compat.v1, tf.keras.layers


def wave(shape, dtype=tf.float32, **_):
    return tf.reshape(0.3 * tf.sin(1.7 * tf.range(np.prod(shape), dtype=dtype) + 1), shape)


WAVES = {"kernel_initializer": wave, "bias_initializer": wave}
NORM_WAVES = {"beta_initializer": wave, "gamma_initializer": wave}


def channels_first(layer, x):
    """TensorFlow's CPU kernels take only channels that come last."""
    return tf.experimental.numpy.moveaxis(layer(tf.experimental.numpy.moveaxis(x, 1, -1)), -1, 1)


def resnet(images):
    def convolve(x, filters, stride):
        decay = tf.keras.regularizers.L2(0.01)
        return v1.layers.conv2d(
            x, filters, 3, stride, "same", use_bias=False, kernel_initializer=wave, kernel_regularizer=decay
        )

    def activate(x):
        return tf.nn.relu(v1.layers.batch_normalization(x, momentum=0.8, training=True))

    x = convolve(images, 3, 2)
    x += convolve(activate(x), 3, 1)
    return v1.layers.dense(
        v1.layers.flatten(v1.layers.average_pooling2d(activate(x), 2, 2)), 3, kernel_initializer=wave
    )


def bert(tokens):
    with v1.variable_scope("encoder"):
        x = tf.nn.embedding_lookup(v1.get_variable("words", [7, 8], initializer=wave), tokens)
        x += v1.get_variable("places", [5, 8], initializer=wave)
        q, k, v = tf.split(tf.reshape(v1.layers.dense(x, 24, kernel_initializer=wave), [-1, 5, 6, 4]), 3, 2)
        padding = tf.cast(tf.equal(tokens, 0), tf.float32)[:, None, None]
        attention = tf.nn.softmax(tf.einsum("bqhd,bkhd->bhqk", q, k) / 2 - 1e4 * padding)
        x = keras.LayerNormalization()(x + tf.reshape(tf.einsum("bhqk,bkhd->bqhd", attention, v), [-1, 5, 8]))
        hidden = v1.layers.dense(x, 8, tf.nn.gelu, kernel_initializer=wave)
        return v1.layers.dense(hidden[:, 0], 3, kernel_initializer=wave)


def trained(network, inputs, labels):
    inputs, labels = inputs.numpy(), labels.numpy()
    with tf.Graph().as_default(), v1.Session() as session:
        logits = network(tf.constant(inputs))
        loss = v1.losses.sparse_softmax_cross_entropy(labels, logits) + v1.losses.get_regularization_loss()
        model, weights = v1.global_variables(), v1.trainable_variables()
        clipped, _ = tf.clip_by_global_norm(tf.gradients(loss, weights), 1.0)
        optimizer = tf.keras.optimizers.legacy.SGD(tf.keras.optimizers.schedules.PolynomialDecay(0.1, 20), 0.9)
        with tf.control_dependencies(v1.get_collection(v1.GraphKeys.UPDATE_OPS)):
            step = optimizer.apply_gradients(zip(clipped, weights, strict=True))
        session.run(v1.global_variables_initializer())
        for _ in range(10):
            session.run(step)
        return session.run({variable.op.name: variable for variable in model})


def moving_averages(x, axis):
    layer = keras.BatchNormalization(axis, momentum=0.5, name="batch_normalization")
    layer(x, training=True)
    return layer(x), {variable.name.removesuffix(":0"): variable.value() for variable in layer.variables}


# Each twin makes its own layer: one that was made before some test built a graph no longer works.
TWINS = {
    "dense_on_sequences": lambda x: keras.Dense(5, "tanh", **WAVES)(x),
    "conv1d": lambda x: keras.Conv1D(4, 2, 2, "same", **WAVES)(x),
    "conv1d_channels_first": lambda x: channels_first(keras.Conv1D(4, 3, dilation_rate=2, **WAVES), x),
    "conv2d_channels_first": lambda x: channels_first(
        keras.Conv2D(4, (3, 2), (2, 1), "same", activation="relu", **WAVES), x
    ),
    "pooling1d": lambda x: (keras.MaxPooling1D()(x), keras.AveragePooling1D(3, 2, "same")(x)),
    "pooling2d": lambda x: (keras.MaxPooling2D((3, 2), 1)(x), keras.AveragePooling2D(2, padding="same")(x)),
    "global_pooling": lambda x: (keras.GlobalAveragePooling2D("channels_first")(x), keras.GlobalMaxPooling2D()(x)),
    "flatten": lambda x: (keras.Flatten()(x), keras.Flatten("channels_first")(x)),
    "embedding": lambda x: keras.Embedding(5, 3, wave)(x),
    "embedding_lookup_max_norm": lambda x: tf.nn.embedding_lookup(wave([5, 3]), x, 0.35),
    "batch_normalization": lambda x: keras.BatchNormalization(1, **NORM_WAVES)(x, training=True),
    "frozen_batch_normalization": lambda x: keras.BatchNormalization(center=False, scale=False, trainable=False)(
        x, training=True
    ),
    "moving_averages_of_rows": lambda x: moving_averages(x, -1),
    "moving_averages_of_images": lambda x: moving_averages(x, 1),
    "layer_normalization": lambda x: keras.LayerNormalization(1, **NORM_WAVES)(x),
    "trained_resnet": lambda x, y: trained(resnet, x, y),
    "trained_bert": lambda x, y: trained(bert, x, y),
    "exported_resnet": None,
    "exported_bert": None,
}

TestLayers = family("layer", TWINS)
