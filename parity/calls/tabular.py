"""What published scripts for structured data rely on, beyond the usual."""

import numpy as np
import tensorflow as tf

from calls.harness import in_graph, within

v1 = tf.compat.v1
fc = tf.feature_column


def case_a_cross_of_floats():
    column = fc.indicator_column(fc.crossed_column(["age", "sex"], 10))
    return tf.keras.layers.DenseFeatures([column])({"age": np.float64([22.5, 22, 38]), "sex": ["m", "m", "f"]})


def case_the_names_of_a_heads_losses():
    features = {"x": np.float32([1, 2, 3]), "w": np.float32([1, 2, 4])}
    columns, logged = [fc.numeric_column("x")], []
    for scope, model, labels in [
        ("linear/", v1.estimator.LinearRegressor(columns, label_dimension=2, weight_column="w"), np.ones([3, 2])),
        ("", v1.estimator.DNNLinearCombinedClassifier(None, columns, n_classes=3), [0, 1, 2]),
    ]:
        names = {"average": f"{scope}head/truediv", "sum": f"{scope}head/weighted_loss/Sum"}
        hook = v1.train.LoggingTensorHook(names, every_n_iter=1, formatter=lambda got: str(logged.append(got)))
        model.train(lambda labels=labels: tf.data.Dataset.from_tensors((features, labels)), [hook])
    return logged


@in_graph
def case_a_constant_chooses_between_tensors_made_outside():
    x = tf.Variable(3.0)
    square, cube = x * x, x * x * x
    chosen = [tf.cond(tf.cast(flag, tf.bool), lambda: square, lambda: cube) for flag in (True, False)]
    return (
        chosen,
        [tf.gradients(each, x) for each in chosen],
        tf.cond(tf.constant(True), lambda: [1, x], lambda: [2, x]),
    )


def case_what_subclasses_of_hooks_and_exporters_use():
    class Losses(tf.estimator.SessionRunHook):
        def before_run(self, run_context):
            return tf.estimator.SessionRunArgs(v1.get_collection(v1.GraphKeys.LOSSES)[-1])

        def after_run(self, run_context, run_values):
            self.seen = run_values.results

    hook, exporter = Losses(), tf.estimator.BestExporter(serving_input_receiver_fn=print)
    model = v1.estimator.LinearRegressor([fc.numeric_column("x")])
    model.train(lambda: tf.data.Dataset.from_tensors(({"x": [1.0]}, [3.0])), [hook])
    return hook.seen, exporter._best_eval_result, exporter._compare_fn({"loss": 2}, {"loss": 1})


def case_frames():
    x = np.arange(14).reshape(2, 7)
    of_any_length = tf.data.Dataset.range(7).batch(5).map(lambda row: tf.signal.frame(row, 3, 1))
    padded = tf.signal.frame(x, 3, 2, pad_end=True, pad_value=-1)
    return tf.signal.frame(x, 3, 2), padded, tf.signal.frame(x, 2, 1, axis=0), list(of_any_length)


def case_unigram_sampler():
    options = {"range_max": 4, "num_reserved_ids": 1, "unigrams": [1, 4, 9], "distortion": 0.5}
    drawn, expected, _ = tf.random.fixed_unigram_candidate_sampler([[1], [3]], 1, 6000, False, **options)
    distinct = tf.random.fixed_unigram_candidate_sampler([[1]], 1, 3, True, **options)[0]
    return expected, np.round(np.bincount(drawn) / 1000), tf.sort(distinct)


@within(1e-4)
def case_rnn_classifier():
    def input_fn():
        steps = tf.sparse.from_dense([[1.0, 2, 0], [3, 1, 2], [2, 0, 0]])
        return tf.data.Dataset.from_tensors(({"steps": steps, "x": [1.0, 0, 2]}, [0, 1, 1])).repeat(3)

    def cell():
        return tf.keras.layers.SimpleRNNCell(2, kernel_initializer="zeros", recurrent_initializer="ones")

    columns = [fc.sequence_numeric_column("steps")], [fc.numeric_column("x")]
    model = tf.estimator.experimental.RNNClassifier(*columns, rnn_cell_fn=cell)
    first = model.train(input_fn, steps=1).get_variable_value("rnn_model/logits/bias")
    stacked = tf.estimator.experimental.RNNEstimator(tf.estimator.RegressionHead(), *columns, [3, 2], "lstm")
    return first, model.get_variable_names(), sorted(stacked.train(input_fn).evaluate(input_fn))


def case_a_column_of_integers_keeps_fractions():
    columns = sorted([fc.numeric_column("b", dtype=tf.int64), fc.numeric_column("a")])
    return [column.key for column in columns], tf.keras.layers.DenseFeatures(columns)({"a": [1], "b": [2.5]})


def case_resampling():
    rare = tf.data.Dataset.range(10).repeat().map(lambda n: ({"n": n}, tf.cast(n == 0, tf.int32)))
    shares = []
    for known in ([0.9, 0.1], None):
        even = rare.rejection_resample(lambda _, label: label, [0.5, 0.5], known, seed=1)
        classes, (_, labels) = next(iter(even.batch(1000)))
        shares += [bool(0.4 < np.mean(labels) < 0.6), tf.reduce_all(classes == labels)]
    return shares


def case_windows_of_a_series():
    make, series = tf.keras.utils.timeseries_dataset_from_array, np.arange(24.0).reshape(12, 2)
    return list(make(series, np.arange(6), 3, batch_size=4)), list(make(series, None, 2, 3, 2, start_index=1))
