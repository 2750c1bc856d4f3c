"""Times an Estimator on the ResNet or the BERT of networks.h, and prints one JSON object.

It runs under TensorFlow 2.15, and unedited under `python -m reckon`.
"""

import argparse
import json
import math
import tempfile
import time
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf

CLASSES, LENGTH, VOCABULARY, DEPTH, DROPOUT = 10, 128, 30_522, 64, 0.1
WARM_UP_STEPS = 10


class Stopwatch(tf.train.SessionRunHook):  # type: ignore[misc]
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._ticks: list[float] = []
        self.steps_per_sec = 0.0

    def after_run(self, context: Any, values: Any) -> None:
        self._ticks.append(time.perf_counter())
        if len(self._ticks) > WARM_UP_STEPS:
            elapsed = self._ticks[-1] - self._ticks[WARM_UP_STEPS - 1]
            self.steps_per_sec = (len(self._ticks) - WARM_UP_STEPS) / elapsed
            if elapsed >= self._seconds:
                context.request_stop()


def resnet(images: Any, width: int) -> Any:
    def convolve(x: Any, filters: int, size: int, stride: int) -> Any:
        y = tf.layers.conv2d(x, filters, size, stride, "same", use_bias=False)
        return tf.layers.batch_normalization(y, momentum=0.9, training=True, fused=True)

    x = tf.nn.relu(convolve(images, width, 3, 1))
    for block in range(9):
        filters = width << block // 3
        stride = filters // int(x.shape[-1])
        shortcut = x if stride == 1 else convolve(x, filters, 1, stride)
        x = tf.nn.relu(shortcut + convolve(tf.nn.relu(convolve(x, filters, 3, stride)), filters, 3, 1))
    return tf.layers.dense(tf.reduce_mean(x, [1, 2]), CLASSES)


def bert(ids: Any, width: int, with_keras: bool) -> Any:
    """With Keras' layers, or else in plain ops on a matrix of tokens, as BERT was first written."""
    heads = width // DEPTH

    def normalize(x: Any) -> Any:
        if with_keras:
            return tf.keras.layers.LayerNormalization()(x)
        mean, variance = tf.nn.moments(x, [1], keepdims=True)
        beta, gamma = tf.Variable(tf.zeros([width])), tf.Variable(tf.ones([width]))
        return tf.nn.batch_normalization(x, mean, variance, beta, gamma, 1e-3)

    def gelu(x: Any) -> Any:
        return x * (0.5 * (1 + tf.erf(x / math.sqrt(2))))

    def drop(x: Any) -> Any:
        return tf.nn.dropout(x, rate=DROPOUT)

    def attend(x: Any) -> Any:
        is_word = tf.not_equal(ids, 0)[:, None, :]
        if with_keras:
            attention = tf.keras.layers.MultiHeadAttention(heads, DEPTH, dropout=DROPOUT)
            return attention(x, x, attention_mask=is_word, training=True)
        queries, keys, values = (
            tf.transpose(tf.reshape(tf.layers.dense(x, width), [-1, LENGTH, heads, DEPTH]), [0, 2, 1, 3])
            for _ in range(3)
        )
        penalty = (1 - tf.cast(is_word[:, None], tf.float32)) * -1e4
        shares = tf.nn.softmax(tf.matmul(queries, keys, transpose_b=True) / math.sqrt(DEPTH) + penalty)
        mixed = tf.transpose(tf.matmul(drop(shares), values), [0, 2, 1, 3])
        return tf.layers.dense(tf.reshape(mixed, [-1, width]), width)

    x = tf.nn.embedding_lookup(tf.get_variable("words", [VOCABULARY, width]), ids)
    x += tf.get_variable("places", [LENGTH, width])
    x = drop(normalize(x if with_keras else tf.reshape(x, [-1, width])))
    for _ in range(heads):
        x = normalize(x + drop(attend(x)))
        x = normalize(x + drop(tf.layers.dense(tf.layers.dense(x, 4 * width, "gelu" if with_keras else gelu), width)))
    return tf.layers.dense(tf.layers.dense(tf.reshape(x, [-1, LENGTH, width])[:, 0], width, tf.tanh), CLASSES)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("network", choices=["resnet", "bert"])
    parser.add_argument("width", type=int)
    parser.add_argument("batch_size", type=int)
    parser.add_argument("seconds", type=float)
    parser.add_argument("--keras", action="store_true", help="build BERT of Keras' layers")
    args = parser.parse_args()

    random = np.random.default_rng(1)
    images = random.random((args.batch_size, 32, 32, 3), np.float32)
    ids = random.integers(VOCABULARY, size=(args.batch_size, LENGTH))
    batch = (images if args.network == "resnet" else ids, random.integers(CLASSES, size=args.batch_size))

    def model_fn(features: Any, labels: Any, mode: str) -> Any:
        if args.network == "resnet":
            logits, optimizer = resnet(features, args.width), tf.train.MomentumOptimizer(0.01, 0.9)
        else:
            logits, optimizer = bert(features, args.width, args.keras), tf.train.AdamOptimizer(1e-4)
        loss = tf.losses.sparse_softmax_cross_entropy(labels, logits)
        with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
            train_op = optimizer.minimize(loss, tf.train.get_global_step())
        return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=train_op)

    stopwatch = Stopwatch(args.seconds)
    config = tf.estimator.RunConfig(
        save_summary_steps=None, save_checkpoints_steps=None, save_checkpoints_secs=None, log_step_count_steps=None
    )
    with tempfile.TemporaryDirectory() as folder:
        model = tf.estimator.Estimator(model_fn, folder, config)
        model.train(lambda: tf.data.Dataset.from_tensors(batch).repeat(), hooks=[stopwatch])
    print(json.dumps({"steps_per_sec": stopwatch.steps_per_sec}))


if __name__ == "__main__":
    main()
