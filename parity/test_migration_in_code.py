"""The same for models that only code can describe, which are in folders/main.cc, and for a folder from TF 1.4."""

import json
import os
import re
import shutil
import subprocess
from contextlib import nullcontext
from pathlib import Path

import pytest
import tensorflow as tf
import yaml

from command import PROGRAM, Reckon
from compare import assert_close_in_scale, layout, read_checkpoint
from oracle.estimator import QUICK_START

v1, legacy = tf.compat.v1, tf.keras.optimizers.legacy


def one_batch():
    ids = {"a": tf.constant([4, 0, 4], "int64"), "b": tf.constant([1, 2, 0], "int64")}
    return {"x": tf.constant([[0.5, -1], [2, 0.25], [-0.75, 1.5]]), **ids}, tf.constant([[1.0], [0.0], [1.0]])


def v1_optimizers():
    train = v1.train
    return [
        train.GradientDescentOptimizer(0.1),
        train.MomentumOptimizer(train.exponential_decay(0.1, train.get_global_step(), 1, 0.8), 0.8),
        train.MomentumOptimizer(0.1, 0.8, name="Nesterov", use_nesterov=True),
        train.AdagradOptimizer(0.1),
        train.FtrlOptimizer(0.5, l1_regularization_strength=0.01),
        train.RMSPropOptimizer(0.05),
        train.RMSPropOptimizer(0.05, 0.8, 0.5),
        train.AdamOptimizer(0.05),
        train.AdamOptimizer(0.05, 0.5, 0.9),
    ]


def keras_optimizers():
    simple = [legacy.SGD(0.1), legacy.SGD(0.1, 0.8), legacy.Adagrad(0.1), legacy.Ftrl(0.5), legacy.RMSprop(0.05)]
    return [*simple, legacy.Adam(0.05), legacy.Adam(0.05, 0.5, 0.9)]


def custom(optimizers, scope=nullcontext, partitioner=None):
    """`scope` is open while the optimizers make their variables."""

    def model_fn(features, labels, mode):
        step = v1.train.get_global_step()
        ids = (features["a"] + step) % 5
        nets = []
        for i, optimizer in enumerate(optimizers()):
            table = v1.get_variable(f"net{i}/table", [5, 2], partitioner=partitioner)
            hidden = v1.nn.embedding_lookup(table, ids, partition_strategy="div") + features["x"]
            loss = tf.reduce_mean(tf.square(v1.layers.dense(tf.tanh(hidden), 1, name=f"net{i}") - labels))
            nets.append((optimizer, loss, v1.trainable_variables(f"net{i}/")))
        total = tf.add_n([loss for _, loss, _ in nets])
        if mode == tf.estimator.ModeKeys.EVAL:
            return tf.estimator.EstimatorSpec(mode, loss=total)
        with scope():
            updates = [o.apply_gradients(zip(tf.gradients(loss, own), own, strict=True)) for o, loss, own in nets]
        with tf.control_dependencies(updates):
            return tf.estimator.EstimatorSpec(mode, loss=total, train_op=step.assign_add(1))

    return lambda config: tf.estimator.Estimator(model_fn, config=config)


def shared(make_columns):
    with tf.Graph().as_default():
        return make_columns([tf.feature_column.categorical_column_with_identity(key, 5) for key in "ba"], 2)


def v1_shared(config):
    columns = shared(v1.feature_column.shared_embedding_columns)
    return v1.estimator.DNNLinearCombinedRegressor(
        linear_feature_columns=columns, dnn_feature_columns=columns, dnn_hidden_units=[4], config=config
    )


def v1_baseline(config):
    return v1.estimator.BaselineClassifier(optimizer=v1.train.AdamOptimizer(0.1), config=config)


def run_tensorflow(make_model, folder, step):
    model = make_model(tf.estimator.RunConfig(Path(folder).resolve(), **QUICK_START))
    return model.train(one_batch, max_steps=step).evaluate(one_batch, steps=1)


def run_reckon(name, folder, step, notice=""):
    program = PROGRAM.with_name("reckon_folders")
    result = subprocess.run([program, name, folder, str(step)], capture_output=True, text=True, timeout=60)
    assert result.returncode == 0, result.stderr
    assert notice in result.stderr
    return json.loads(result.stdout)


STARTED_BY_RECKON = {
    "v1_optimizers": custom(v1_optimizers),
    "keras_optimizers": custom(keras_optimizers, lambda: v1.name_scope("training")),
    "v1_shared": v1_shared,
    "v1_baseline": v1_baseline,
}


@pytest.mark.parametrize("name", STARTED_BY_RECKON)
def test_tensorflow_goes_on_in_our_folder(name):
    run_reckon(name, "reckon", 4)
    shutil.copytree("reckon", "tf")
    assert_close_in_scale(run_reckon(name, "reckon", 8), run_tensorflow(STARTED_BY_RECKON[name], "tf", 8))
    ours, theirs = read_checkpoint("reckon", 8), read_checkpoint("tf", 8)
    if name == "v1_optimizers":
        del ours["training/SGD_1/iter"]  # The steps that our schedule counts.
    assert_close_in_scale(ours, theirs)


STARTED_BY_TENSORFLOW = {
    "v1_optimizers": custom(v1_optimizers, lambda: v1.variable_scope("train"), v1.fixed_size_partitioner(2)),
    "keras_optimizers": custom(keras_optimizers),
}


@pytest.mark.parametrize("name", STARTED_BY_TENSORFLOW)
def test_we_go_on_in_its_folder_whatever_the_scopes_and_so_does_it(name):
    model = STARTED_BY_TENSORFLOW[name]
    start = run_tensorflow(model, "tf", 4)
    shutil.copytree("tf", "mixed")
    assert_close_in_scale(run_reckon(name, "mixed", 4), start)
    run_reckon(name, "mixed", 8)
    assert_close_in_scale(run_tensorflow(model, "mixed", 12), run_tensorflow(model, "tf", 12))
    assert_close_in_scale(read_checkpoint("mixed", 12), read_checkpoint("tf", 12))


def test_a_shared_embedding_that_tensorflow_never_trained_gets_slots():
    def model(config):
        return tf.estimator.DNNRegressor([], shared(tf.feature_column.shared_embeddings), config=config)

    start = run_tensorflow(model, "m", 4)
    assert_close_in_scale(run_reckon("v2_shared", "m", 4), start)
    assert_close_in_scale(run_reckon("v2_shared", "m", 8, "never trained"), run_tensorflow(model, "m", 8))
    added = layout(read_checkpoint("m", 8)).keys() - layout(read_checkpoint("m", 4)).keys()
    assert added == {"training/Adagrad/a_b_shared_embedding/accumulator"}


@pytest.mark.skipif("RECKON_TEST_DATA" not in os.environ, reason="RECKON_TEST_DATA names no folder with the Iris model")
def test_the_iris_folder_from_tensorflow_1_4():
    """With the job in docs/migrating.md."""
    data = Path(os.environ["RECKON_TEST_DATA"])
    shutil.copytree(data / "iris", ".", copy_function=shutil.copyfile, dirs_exist_ok=True)
    shutil.copytree(data / "tf-files/iris_dnn_model_dir", "iris", copy_function=shutil.copyfile)
    page = (Path(__file__).parent.parent / "docs/migrating.md").read_text()
    ours = Reckon(yaml.safe_load(re.findall("```yaml\n(.*?)```", page, re.DOTALL)[0]), "iris")

    recorded = {"accuracy": 0.966667, "average_loss": 0.055639, "loss": 1.669164, "global_step": 2000}
    assert ours.evaluate() == pytest.approx(recorded, abs=2e-6)
    assert run_reckon("iris", "iris", 2000) == pytest.approx(recorded, abs=2e-6)
    ours.train()
    assert layout(read_checkpoint("iris", 2500)) == layout(read_checkpoint("iris", 2000))
