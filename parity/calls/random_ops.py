"""Random ops, by the moments of their distributions and by when they repeat."""

import numpy as np
import tensorflow as tf

from calls.harness import in_graph, raises, v1, within

MANY = 100_000
LOGITS = np.log(np.float32([[0.2, 0.8, 1e-30], [3, 1, 1]]))


def moments(x):
    wide = tf.cast(x, tf.float64)
    return x.dtype, x.shape, tf.reduce_mean(wide, 0), tf.math.reduce_std(wide, 0)


def samples():
    means = tf.constant([0.0, 5.0])
    return [
        tf.random.uniform([MANY]),
        v1.random_uniform([MANY], -1, 2, tf.float64),
        tf.random.uniform([MANY, 2], means, 6),
        tf.random.uniform([MANY], maxval=3, dtype=tf.int32),
        tf.random.uniform([MANY], -1, tf.constant(3, tf.int64), tf.int64),
        tf.random.uniform([MANY], 0, tf.int64.max, tf.int64) / tf.int64.max,
        v1.random_normal([MANY], 1, 2),
        tf.random.normal([MANY, 2], means, tf.constant(0.5)),
        v1.truncated_normal([MANY], stddev=1 / np.sqrt(4)),
        tf.random.truncated_normal([MANY, 2], means),
        tf.random.gamma([MANY], [0.2, 1.0, 5.0], 2.0),
        tf.transpose(tf.random.categorical(LOGITS, MANY)),
        tf.transpose(v1.multinomial(LOGITS, MANY, output_dtype=tf.int32)),
        tf.random.stateless_uniform([MANY], [1, 2], -1, 1),
        tf.random.stateless_uniform([MANY], [1, 2], 2, 6, tf.int32),
        tf.random.stateless_normal([MANY], [1, 2], 1.0, 2.0),
        tf.random.stateless_truncated_normal([MANY], tf.random.fold_in([1, 2], 3)),
        tf.transpose(tf.random.stateless_categorical(LOGITS, MANY, tf.random.split([1, 2])[1])),
    ]


@within(0.04)
def case_distributions():
    tf.random.set_seed(1)
    return [moments(x) for x in samples()]


@within(0.04)
@in_graph
def case_distributions_in_a_graph():
    v1.set_random_seed(1)
    return [moments(x) for x in samples()]


def case_shuffles_and_crops():
    block = v1.random_crop(tf.range(9), [3])
    shuffled = tf.random.shuffle(tf.range(50))
    return block - block[0], tf.sort(shuffled), tf.reduce_all(shuffled == tf.range(50)), v1.random_shuffle(["a"])


def case_an_ops_seed_gives_a_sequence():
    def draws():
        tf.random.set_seed(3)
        return [tf.random.normal([4], seed=7).numpy().tolist() for _ in range(2)] + tf.random.uniform(
            [2]
        ).numpy().tolist()

    once = draws()
    return once == draws(), once[0] == once[1]


def case_stateless_draws_follow_their_seed():
    first, same, other = (tf.random.stateless_normal([4], seed) for seed in ([1, 2], [1, 2], [2, 1]))
    return tf.reduce_all(first == same), tf.reduce_any(first == other)


def case_integers_need_a_range():
    return (
        raises(ValueError, lambda: tf.random.uniform([1], dtype=tf.int32)),
        raises(tf.errors.InvalidArgumentError, lambda: tf.random.uniform([1], 2, tf.constant(2), tf.int32)),
    )
