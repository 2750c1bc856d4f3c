"""Random ops, by the moments of their distributions. The twins of cases/random.cc."""

import numpy as np
import tensorflow as tf

from twins import family

MANY = 200_000
RAMP = np.arange(MANY, dtype=np.float32) / MANY


def summary(x):
    return tf.reduce_mean(tf.reshape(tf.cast(x, tf.float32), [-1, 1]) ** [1, 2, 3, 4], 0)


def pairs(height, width):
    return np.tile(np.float32([0, 1]).reshape(height, width, 1), [MANY, 1, 1, 1])


TWINS = {
    "uniform": lambda: summary(tf.random.uniform([MANY], -1, 2)),
    "uniform_integers": lambda: (-1, 1, summary(tf.random.uniform([MANY], -1, 2, tf.int32))),
    "normal": lambda: summary(tf.random.normal([MANY], 0.5, 0.7)),
    "truncated_normal": lambda: summary(tf.random.truncated_normal([MANY], dtype=tf.float64)),
    "dropout": lambda: summary(tf.nn.dropout(tf.ones([MANY]), 0.25)),
    "dropout_of_rows": lambda: summary(tf.reduce_mean(tf.nn.dropout(tf.ones([MANY, 2]), 0.25, [MANY, 1]), 1)),
    "shuffle": lambda: summary(tf.random.shuffle(RAMP) - RAMP),
    "crop": lambda x: (block := tf.image.random_crop(x, [3])) - tf.reduce_min(block),
    "flip_left_right": lambda: summary(tf.image.random_flip_left_right(pairs(1, 2))[:, 0, 0]),
    "flip_up_down": lambda: summary(tf.image.random_flip_up_down(pairs(2, 1))[:, 0, 0]),
}

TestRandom = family("random", TWINS, tolerance=0.03)
