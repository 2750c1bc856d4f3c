"""Parts of scripts for structured data that TensorFlow 2 cannot run, or runs differently."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import reckon.compat.v1 as tf


def test_read_batch_features(tmp_path):
    with tf.io.TFRecordWriter(str(tmp_path / "records")) as writer:
        for number in range(10):
            example = tf.train.Example()
            example.features.feature["x"].float_list.value.append(number)
            writer.write(example.SerializeToString())

    def input_fn():
        spec = {"x": tf.FixedLenFeature([1], tf.float32)}
        features = tf.contrib.learn.read_batch_record_features(str(tmp_path / "rec*"), 4, spec, num_epochs=1)
        return features, features["x"]

    model = tf.estimator.LinearRegressor([tf.feature_column.numeric_column("x")], tmp_path / "model")
    scores = model.train(input_fn).evaluate(input_fn)
    assert (scores["global_step"], scores["label/mean"]) == (3, 4.5)


def test_what_a_queue_cannot_do():
    with pytest.raises(RuntimeError, match="need a graph"):
        tf.train.slice_input_producer([[1, 2]])
    with tf.Graph().as_default():
        queue = tf.train.string_input_producer(["a"])
        tf.TextLineReader().read(queue)
        with pytest.raises(tf.errors.UnimplementedError, match="several readers"):
            tf.TextLineReader().read(queue)
        with pytest.raises(tf.errors.UnimplementedError, match="on the dataset"):
            tf.train.batch([tf.data.Dataset.range(3).make_one_shot_iterator().get_next()], 2)
        with pytest.raises(ValueError, match="no strings"):
            tf.train.string_input_producer([])


def test_export_with_batch_normalization_in_both_forms(tmp_path):
    def model_fn(features, labels, mode):
        options = {"updates_collections": None, "scope": "norm"}
        training = tf.contrib.layers.batch_norm(features["x"], is_training=True, **options)
        serving = tf.contrib.layers.batch_norm(features["x"], is_training=False, reuse=True, **options)
        y = tf.cond(tf.cast(mode == "train", tf.bool), lambda: training, lambda: serving)
        return tf.estimator.EstimatorSpec(mode, {"y": y}, tf.reduce_sum(y), tf.train.get_global_step().assign_add(1))

    def receiver_fn():
        inputs = {"x": tf.placeholder(tf.float32, [None, 1])}
        return tf.estimator.export.ServingInputReceiver(inputs, inputs)

    model = tf.estimator.Estimator(model_fn, tmp_path).train(lambda: {"x": tf.constant([[1.0], [3.0]])}, steps=1)
    assert model.get_variable_value("norm/moving_mean") == pytest.approx(0.002, rel=1e-3)
    export = model.export_savedmodel(tmp_path / "export", receiver_fn, as_text=True)
    final = tf.estimator.FinalExporter("final", receiver_fn, as_text=True)
    for folder in export, final.export(model, tmp_path / "final", model.latest_checkpoint(), {}, True):
        assert Path(folder.decode(), "saved_model.pb").exists()
        assert 'op: "Placeholder"' in Path(folder.decode(), "saved_model.pbtxt").read_text()


def test_contrib_losses_take_the_predictions_first():
    with tf.Graph().as_default(), tf.Session() as session:
        logits, losses = tf.constant([[0.0, np.log(3)]]), tf.contrib.losses
        found = [
            losses.softmax_cross_entropy(logits, [[0, 1]]),
            losses.sparse_softmax_cross_entropy(logits, [1]),
            losses.sigmoid_cross_entropy(logits[:, 1:], [[1]]),
            losses.log_loss([0.75], [1]),
        ]
        assert session.run(found) == pytest.approx([-np.log(0.75)] * 4, rel=1e-5)


def test_create_train_op():
    with tf.Graph().as_default(), tf.Session() as session:
        x, updates = tf.Variable(3.0), tf.Variable(0)
        tf.add_to_collection(tf.GraphKeys.UPDATE_OPS, updates.assign_add(1))
        optimizer = tf.train.GradientDescentOptimizer(0.25)
        step = tf.contrib.training.create_train_op(x * x, optimizer, summarize_gradients=True)
        session.run(tf.global_variables_initializer())
        assert session.run(step) == 9
        assert session.run([x, updates, tf.train.get_global_step()]) == [1.5, 1, 1]


def test_sequence_input_layer():
    with tf.Graph().as_default(), tf.Session() as session:
        ids = tf.contrib.feature_column.sequence_categorical_column_with_identity("ids", 4)
        features = {"ids": tf.contrib.layers.dense_to_sparse([[1, 2], [3, 0]])}
        layer = tf.contrib.feature_column.sequence_input_layer(features, [tf.feature_column.indicator_column(ids)])
        steps, lengths = session.run(layer)
    assert (steps.argmax(2).tolist(), lengths.tolist()) == ([[1, 2], [3, 0]], [2, 1])


def test_imports_from_where_names_were_defined(tmp_path):
    (tmp_path / "script.py").write_text("""
from tensorflow.contrib.estimator.python.estimator.early_stopping import stop_if_lower_hook
from tensorflow.contrib.learn.python.learn.metric_spec import MetricSpec
from tensorflow.contrib.training.python.training import hparam
from tensorflow.python.estimator.canned import head, optimizers
from tensorflow.python.feature_column.feature_column import _EmbeddingColumn
from tensorflow_estimator.python.estimator.canned.prediction_keys import PredictionKeys

optimizers.get_optimizer_instance("Adam", hparam.HParams(rate=0.1).rate)
print(head._regression_head().loss_reduction, PredictionKeys.LOGISTIC)
""")
    done = subprocess.run([sys.executable, "-m", "reckon", tmp_path / "script.py"], capture_output=True, text=True)
    assert done.stdout == "weighted_sum logistic\n", done.stderr
