"""tf.losses, in both versions."""

import numpy as np
import tensorflow as tf

from calls.harness import in_graph, v1

RANDOM = np.random.RandomState(0)
LOGITS = RANDOM.normal(size=(5, 3)).astype(np.float32)
CHANCES = RANDOM.uniform(0.05, 0.95, size=(5, 3)).astype(np.float32)
IDS = np.array([0, 2, 1, 1, 0])
ONE_HOT = np.eye(3, dtype=np.float32)[IDS]
WEIGHTS = np.array([1, 0, 2, 0.5, 1], np.float32)


@in_graph
def case_v1():
    losses, column = v1.losses, WEIGHTS[:, None]
    return [
        [
            losses.mean_squared_error(ONE_HOT, LOGITS, column, reduction=each)
            for each in sorted(set(losses.Reduction.all()))
        ],
        losses.absolute_difference(IDS, LOGITS[:, 0]),
        losses.huber_loss(ONE_HOT, LOGITS, 2.0, delta=0.5),
        losses.log_loss(ONE_HOT, CHANCES, epsilon=0.01),
        losses.hinge_loss(ONE_HOT, LOGITS),
        losses.cosine_distance(ONE_HOT, CHANCES, 1, column),
        losses.sigmoid_cross_entropy(ONE_HOT, LOGITS, label_smoothing=0.1),
        losses.softmax_cross_entropy(ONE_HOT, LOGITS, WEIGHTS, 0.1),
        losses.sparse_softmax_cross_entropy(IDS[:, None], LOGITS, column),
        losses.mean_pairwise_squared_error(ONE_HOT, LOGITS, 0.5),
        losses.compute_weighted_loss(LOGITS.astype(np.float64)),
    ]


@in_graph
def case_collections():
    before = v1.losses.get_regularization_loss()
    v1.get_variable("w", initializer=[1.0, 2.0], regularizer=tf.reduce_sum)
    v1.losses.mean_squared_error(ONE_HOT, LOGITS, scope="first")
    v1.losses.mean_squared_error(ONE_HOT, CHANCES, loss_collection=None)
    v1.losses.add_loss(tf.constant(10.0))
    totals = v1.losses.get_total_loss(), v1.losses.get_total_loss(False), v1.losses.get_regularization_loss()
    return before, totals, v1.losses.get_losses("first"), v1.losses.get_regularization_losses()


def case_keras_functions():
    names = "mse mae mape msle huber log_cosh poisson kld cosine_similarity hinge squared_hinge categorical_hinge"
    names += " binary_crossentropy binary_focal_crossentropy categorical_crossentropy"
    return {name: tf.losses.get(name)(ONE_HOT, CHANCES) for name in names.split()}, [
        tf.losses.binary_crossentropy(ONE_HOT, LOGITS, from_logits=True, label_smoothing=0.1),
        tf.losses.categorical_crossentropy(ONE_HOT, LOGITS, from_logits=True, label_smoothing=0.1),
        tf.losses.sparse_categorical_crossentropy(IDS, CHANCES),
        tf.losses.sparse_categorical_crossentropy(IDS[:, None] * 1.0, LOGITS, from_logits=True, ignore_class=1),
    ]


class Cubic(tf.keras.losses.Loss):
    def call(self, y_true, y_pred):
        return tf.reduce_sum(abs(y_true - y_pred) ** 3, -1)


def case_keras_classes():
    losses = tf.keras.losses
    names = "MeanSquaredError MeanAbsoluteError MeanAbsolutePercentageError MeanSquaredLogarithmicError Huber LogCosh"
    names += " Poisson KLDivergence CosineSimilarity Hinge SquaredHinge CategoricalHinge BinaryCrossentropy"
    names += " BinaryFocalCrossentropy CategoricalCrossentropy"
    every = [getattr(losses, name)() for name in names.split()]
    return {loss.name: loss(ONE_HOT, CHANCES, WEIGHTS) for loss in every}, [
        [Cubic(each)(ONE_HOT, CHANCES, WEIGHTS) for each in sorted(set(losses.Reduction.all()))],
        losses.SparseCategoricalCrossentropy(from_logits=True, ignore_class=1)(IDS, LOGITS, WEIGHTS[:, None]),
        losses.MeanSquaredError()(tf.constant(WEIGHTS), tf.constant(LOGITS[:, :1])),
        losses.BinaryCrossentropy(from_logits=True)(tf.constant(IDS > 0), tf.constant(LOGITS[:, :1])),
        losses.Huber(0.3).get_config()["delta"],
    ]


@in_graph
def case_logits_behind_probabilities():
    sure = v1.placeholder_with_default([[40.0, 0.0]], [1, 2])
    return tf.losses.sparse_categorical_crossentropy([1], tf.nn.softmax(sure))
