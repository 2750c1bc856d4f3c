"""tf.metrics, in both versions."""

import numpy as np
import tensorflow as tf

from calls.harness import v1

RANDOM = np.random.RandomState(0)
SCORES = RANDOM.uniform(size=(2, 12, 4)).astype(np.float32)
IDS = RANDOM.randint(4, size=(2, 12))
SETS = RANDOM.randint(4, size=(2, 12, 2))
WEIGHTS = RANDOM.uniform(size=(2, 12)).astype(np.float32)


def streamed(make):
    """What the last of two updates gives, and the value after it."""
    with tf.Graph().as_default(), v1.Session() as session:
        batch = v1.placeholder(tf.int32, [])
        metrics = make(*(tf.gather(each, batch) for each in (SCORES, IDS, SETS, WEIGHTS)))
        session.run(v1.local_variables_initializer())
        updates = [session.run([update for _, update in metrics], {batch: i}) for i in range(2)]
        return list(zip(updates[-1], session.run([value for value, _ in metrics]), strict=True))


def case_v1_means():
    def make(scores, ids, sets, weights):
        metrics, score = v1.metrics, scores[:, 0]
        return [
            metrics.mean(ids, weights),
            metrics.mean_tensor(scores, weights[:, None]),
            metrics.percentage_below(score, 0.4),
            metrics.accuracy(ids, tf.argmax(scores, 1, tf.int32), weights),
            metrics.mean_absolute_error(weights, score),
            metrics.mean_squared_error(weights[:, None], score, weights),
            metrics.root_mean_squared_error(weights, score),
            metrics.mean_relative_error(weights, score, weights),
            metrics.mean_cosine_distance(scores, 1 - scores, 1),
            metrics.mean_iou(ids, tf.argmax(scores, 1), 5, weights),
            metrics.mean_per_class_accuracy(ids, tf.argmax(scores, 1), 5, weights),
        ]

    return streamed(make)


def case_v1_decisions():
    def make(scores, ids, sets, weights):
        metrics, truth, score = v1.metrics, ids > 1, scores[:, 0]
        kinds = ["precision", "recall", "true_positives", "false_positives", "true_negatives", "false_negatives"]
        return [
            *(getattr(metrics, kind)(ids, tf.round(score) / 4, weights) for kind in kinds),
            *(getattr(metrics, f"{kind}_at_thresholds")(truth, score, [0.7, 0.2], weights) for kind in kinds),
            metrics.auc(truth, score, weights),
            metrics.auc(truth, score, curve="PR", summation_method="careful_interpolation"),
            metrics.auc(truth, score, thresholds=[0.6, 0.3]),
            metrics.sensitivity_at_specificity(truth, score, 0.6, num_thresholds=20),
            metrics.specificity_at_sensitivity(truth, score, 0.6, num_thresholds=20),
        ]

    return streamed(make)


def case_v1_rankings():
    def make(scores, ids, sets, weights):
        metrics = v1.metrics
        return [
            metrics.precision_at_k(ids, scores, 2),
            metrics.precision_at_k(sets, scores, 2, class_id=1, weights=weights),
            metrics.recall_at_k(sets, scores, 2),
            metrics.recall_at_k(tf.sparse.from_dense(sets), scores, 3),
            metrics.recall_at_top_k(ids, sets, class_id=2),
            metrics.precision_at_top_k(ids, sets),
            metrics.average_precision_at_k(sets, scores, 3, weights),
        ]

    return streamed(make)


def case_v1_scopes_and_collections():
    with tf.Graph().as_default(), v1.Session() as session:
        first = v1.metrics.mean([1.0, 3.0], name="first", updates_collections=["updates"])[0]
        with v1.name_scope("second"):
            v1.metrics.mean([4.0], metrics_collections=["values"], updates_collections=["updates"])
        session.run(v1.local_variables_initializer())
        session.run(v1.get_collection("updates"))
        before = session.run(v1.get_collection("values"))
        session.run(v1.variables_initializer(v1.local_variables("second")))
        return before, session.run([first, *v1.get_collection("values")]), len(v1.get_collection("metric_variables"))


def updated(metric, *arrays):
    for batch in zip(*arrays, strict=True):
        metric.update_state(*batch)
    return metric.result()


def case_keras_means():
    metrics, one_hot = tf.keras.metrics, np.eye(4, dtype=np.float32)[IDS]
    names = (
        "BinaryAccuracy CategoricalAccuracy CosineSimilarity MeanSquaredError MeanAbsoluteError LogCoshError Poisson"
    )
    names += " MeanAbsolutePercentageError MeanSquaredLogarithmicError KLDivergence Hinge SquaredHinge CategoricalHinge"
    names += " BinaryCrossentropy CategoricalCrossentropy RootMeanSquaredError"
    every = [getattr(metrics, name)() for name in names.split()]
    return {metric.name: updated(metric, one_hot, SCORES, WEIGHTS[..., None]) for metric in every}, [
        updated(metrics.Mean(), SCORES, WEIGHTS[..., None]),
        updated(metrics.Sum(), IDS, WEIGHTS),
        updated(metrics.MeanTensor(), SCORES),
        updated(metrics.MeanRelativeError(WEIGHTS[0]), WEIGHTS, SCORES[..., 0]),
        updated(metrics.Accuracy(), IDS, SETS[..., :1], WEIGHTS),
        updated(metrics.SparseCategoricalAccuracy(), IDS[..., None], SCORES),
        updated(metrics.SparseCategoricalCrossentropy(from_logits=True), IDS, SCORES),
        updated(metrics.TopKCategoricalAccuracy(2), one_hot, SCORES),
        updated(metrics.SparseTopKCategoricalAccuracy(2), IDS, SCORES),
        updated(metrics.MeanMetricWrapper(metrics.binary_accuracy, threshold=0.2), one_hot, SCORES),
    ]


def case_keras_decisions():
    metrics, one_hot = tf.metrics, np.eye(4, dtype=np.float32)[IDS]
    every = [
        metrics.TruePositives(),
        metrics.FalsePositives([0.2, 0.7]),
        metrics.TrueNegatives(0.3),
        metrics.FalseNegatives(),
        metrics.Precision(top_k=2),
        metrics.Recall(class_id=1),
        metrics.AUC(),
        metrics.AUC(curve="PR", thresholds=[0.3, 0.6], from_logits=True),
        metrics.SensitivityAtSpecificity(0.5),
        metrics.SpecificityAtSensitivity(0.5),
        metrics.PrecisionAtRecall(0.5),
        metrics.RecallAtPrecision(0.25),
    ]
    return [updated(metric, one_hot, SCORES, WEIGHTS[..., None]) for metric in every], [
        updated(metrics.MeanIoU(5, ignore_class=0), IDS, SETS[..., 0], WEIGHTS),
        updated(metrics.IoU(4, [1, 2], sparse_y_pred=False), IDS, SCORES),
    ]


class Largest(tf.keras.metrics.Metric):
    def __init__(self):
        super().__init__(name="largest")
        self.best = self.add_weight("best", initializer="zeros")
        self.mean = tf.keras.metrics.Mean()

    def update_state(self, values):
        self.best.assign(tf.maximum(self.best, tf.reduce_max(values)))
        self.mean.update_state(values)

    def result(self):
        return self.best - self.mean.result()


def case_keras_subclass():
    metric = Largest()
    eager = [metric([1.0, 5.0]), metric([3.0]), metric.reset_states(), metric.result()]
    with tf.Graph().as_default(), v1.Session() as session:
        metric, values = Largest(), v1.placeholder(tf.float32, [None])
        update = metric.update_state(values)
        session.run([variable.initializer for variable in metric.variables])
        session.run(update, {values: [1, 5]})
        session.run(update, {values: [3]})
        return eager, session.run(metric.result())
