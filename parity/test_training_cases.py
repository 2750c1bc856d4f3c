"""Losses, metrics, schedules, clipping, control flow and variables. The twins of cases/training.cc."""

import tensorflow as tf

from twins import family

losses, metrics, schedules = tf.compat.v1.losses, tf.keras.metrics, tf.keras.optimizers.schedules


def each_reduction(labels, predictions):
    kinds = ("SUM", "MEAN", "SUM_OVER_BATCH_SIZE", "SUM_BY_NONZERO_WEIGHTS", "NONE")
    weights = [[2.0], [0.0], [0.5]]
    return [
        losses.mean_squared_error(labels, predictions, weights, reduction=getattr(losses.Reduction, kind))
        for kind in kinds
    ]


def all_metrics(labels, scores, weights):
    columns = labels[:, None], scores[:, None]
    counts = (
        metrics.Precision,
        metrics.Recall,
        metrics.TruePositives,
        metrics.FalsePositives,
        metrics.TrueNegatives,
        metrics.FalseNegatives,
    )
    return [
        metrics.MeanAbsoluteError()(*columns, weights),
        metrics.MeanSquaredError()(*columns),
        metrics.RootMeanSquaredError()(*columns, weights),
        metrics.Sum()(scores, weights),
        *(count(0.7)(labels, scores, weights) for count in counts),
        metrics.AUC()(labels, scores, weights),
        metrics.SparseTopKCategoricalAccuracy(2)(labels, tf.stack([scores, 1 - scores, weights / 2], 1)),
    ]


def schedule(rate):
    return lambda steps: tf.stack([rate(step) for step in steps])


def recurrence(x, w, count):
    return tf.while_loop(lambda i, _: i < count, lambda i, h: (i + 1, tf.tanh(h @ w) + x), (0, x))[1]


def branch(x, y):
    return tf.cond(tf.reduce_sum(x) > 0, lambda: x * y, lambda: tf.exp(y))


def scattered(initial, rows):
    table = tf.Variable(initial)
    table.scatter_add(tf.IndexedSlices(rows, [2, 0, 2]))
    table.scatter_sub(tf.IndexedSlices(rows, [1, 1, 3]))
    table.scatter_update(tf.IndexedSlices(tf.ones([1, 2]), [3]))
    return table.assign_sub(initial / 2).value()


TWINS = {
    "reductions": each_reduction,
    "absolute_difference": losses.absolute_difference,
    "huber_loss": lambda y, x: losses.huber_loss(y, x, 2.0, 0.8),
    "log_loss": losses.log_loss,
    "hinge_loss": losses.hinge_loss,
    "sigmoid_cross_entropy": lambda y, x: losses.sigmoid_cross_entropy(y, x, label_smoothing=0.2),
    "softmax_cross_entropy": lambda y, x: losses.softmax_cross_entropy(y, x, [1.0, 0.0, 3.0], 0.1),
    "sparse_softmax_cross_entropy": lambda y, x: losses.sparse_softmax_cross_entropy(y, x, y),
    "regularizers": lambda x: (tf.keras.regularizers.L1(0.3)(x), tf.keras.regularizers.L2()(x)),
    "metrics": all_metrics,
    "piecewise_constant": schedule(schedules.PiecewiseConstantDecay([9, 20], [1.0, 0.5, 0.1])),
    "exponential_decay": schedule(schedules.ExponentialDecay(2.0, 10, 0.9)),
    "exponential_staircase": schedule(schedules.ExponentialDecay(2.0, 10, 0.9, staircase=True)),
    "inverse_time_decay": schedule(schedules.InverseTimeDecay(2.0, 10, 0.5, staircase=True)),
    "polynomial_decay": schedule(schedules.PolynomialDecay(2.0, 20, 0.1, 2.0)),
    "polynomial_cycle": schedule(schedules.PolynomialDecay(2.0, 10, 0.1, 0.5, cycle=True)),
    "cosine_decay": schedule(schedules.CosineDecay(2.0, 20, 0.1)),
    "cosine_restarts": schedule(schedules.CosineDecayRestarts(2.0, 7, 1.0, 0.9)),
    "cosine_restarts_growing": schedule(schedules.CosineDecayRestarts(2.0, 6, 2.0, 0.5, 0.1)),
    "warm_up": schedule(schedules.CosineDecay(0.0, 20, warmup_target=2.0, warmup_steps=10)),
    "clip_by_global_norm": lambda *x: (tf.clip_by_global_norm(x, 1.5)[0], *tf.clip_by_global_norm(x, 99)),
    "clip_by_norm": lambda x: (tf.clip_by_norm(x, 2), tf.clip_by_norm(x, 2, [1])),
    "while_loop": recurrence,
    "while_loop_that_never_runs": recurrence,
    "cond_true": branch,
    "cond_false": branch,
    "scatter": scattered,
    "host_function": lambda x: tf.numpy_function(lambda v: v * 2, [x], tf.int32),
}

TestTraining = family("training", TWINS)
