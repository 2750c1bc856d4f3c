"""What an Estimator does with Python around it: signals, the interpreter's lock, errors and refusals."""

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
import traceback
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reckon.compat.v1 as tf

X = np.float32([[1, 2], [3, 1], [0, 4], [2, 2]])


def endless():
    return tf.data.Dataset.from_tensor_slices(({"x": X}, X[:, 0])).repeat().batch(2)


def line(features, labels, mode):
    guess = tf.reduce_sum(features["x"] * tf.get_variable("slopes", initializer=[0.5, 0.5]), 1)
    if mode == tf.estimator.ModeKeys.PREDICT:
        return tf.estimator.EstimatorSpec(mode, guess)
    loss = tf.reduce_mean(tf.square(guess - labels))
    step = tf.train.GradientDescentOptimizer(0.01).minimize(loss, tf.train.get_global_step())
    return tf.estimator.EstimatorSpec(mode, guess, loss, step)


@pytest.fixture
def model(tmp_path):
    return tf.estimator.Estimator(line, tmp_path)


class CtrlC(tf.train.SessionRunHook):
    """From another thread, which can only run if the call has released the lock."""

    def after_create_session(self, session, coord):
        threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()


class Sleeper(CtrlC):
    def after_run(self, run_context, run_values):
        time.sleep(60)


@pytest.fixture(autouse=True)
def usual_handler():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize("hook", [CtrlC(), Sleeper()])
def test_ctrl_c_saves_and_stops_training(model, hook):
    with pytest.raises(KeyboardInterrupt):
        model.train(endless, [hook])
    assert model.get_variable_value("global_step") > 0


def test_ctrl_c_records_no_evaluation(model):
    with pytest.raises(KeyboardInterrupt):
        tf.estimator.train_and_evaluate(
            model, tf.estimator.TrainSpec(endless, hooks=[CtrlC()]), tf.estimator.EvalSpec(endless)
        )
    with pytest.raises(KeyboardInterrupt):
        model.evaluate(endless, hooks=[CtrlC()])
    with pytest.raises(KeyboardInterrupt):
        sum(model.predict(endless, hooks=[CtrlC()]))
    assert model.get_variable_value("global_step") > 0
    assert not Path(model.eval_dir()).exists()


TASK = """
import sys, test_estimator as test, reckon as tf
model = tf.estimator.Estimator(test.line, sys.argv[1])
try:
    print("ready", flush=True)
    tf.estimator.train_and_evaluate(model, tf.estimator.TrainSpec(test.endless), tf.estimator.EvalSpec(test.endless))
except KeyboardInterrupt:
    sys.exit(7)
"""


def test_signals_end_tasks_that_wait(tmp_path):
    endings = [
        ("ps", signal.SIGTERM, 143),
        *((role, signal.SIGINT, 7) for role in ("ps", "chief", "worker")),
    ]
    with ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(3 * len(endings))]
        addresses = [f"127.0.0.1:{each.getsockname()[1]}" for each in sockets]
    tasks = []
    try:
        for number, (role, _, _) in enumerate(endings):
            cluster = {job: [addresses.pop()] for job in ("ps", "chief", "worker")}
            environment = os.environ | {
                "TF_CONFIG": json.dumps({"cluster": cluster, "task": {"type": role, "index": 0}})
            }
            command = [sys.executable, "-c", TASK, tmp_path / str(number)]
            tasks.append(subprocess.Popen(command, cwd=Path(__file__).parent, env=environment, stdout=subprocess.PIPE))
        for task in tasks:
            task.stdout.readline()
        time.sleep(0.5)
        for task, (_, number, _) in zip(tasks, endings, strict=True):
            task.send_signal(number)
        assert [task.wait(20) for task in tasks] == [code for _, _, code in endings]
    finally:
        for task in tasks:
            task.kill()
            task.communicate()


def test_steps_run_without_python(model):
    def python_calls(steps):
        calls = []
        hooks = [
            tf.train.SessionRunHook(),
            tf.train.StopAtStepHook(steps),
            tf.train.LoggingTensorHook(["slopes"], 10**6),
        ]
        sys.setprofile(lambda frame, event, _: calls.append(event))
        try:
            model.train(endless, hooks)
        finally:
            sys.setprofile(None)
        return len(calls)

    python_calls(1)
    assert python_calls(5000) < python_calls(1) + 1000


def test_exceptions_keep_their_traceback(model):
    class Faulty(tf.train.SessionRunHook):
        def after_run(self, run_context, run_values):
            raise KeyError("mine")

    def faulty_input():
        raise KeyError("mine")

    for call, place in [
        (lambda: model.train(endless, [Faulty()]), "after_run"),
        (lambda: model.evaluate(faulty_input), "faulty_input"),
    ]:
        with pytest.raises(KeyError, match="mine") as caught:
            call()
        assert traceback.extract_tb(caught.tb)[-1].name == place


def test_pandas_strings_and_categories(tmp_path):
    frame = pd.DataFrame({"word": pd.array(["a", "b"], "string"), "kind": pd.Categorical(["x", "y"]), "y": [0, 1]})
    columns = [tf.feature_column.categorical_column_with_hash_bucket(key, 10) for key in ("word", "kind")]
    feed = tf.estimator.inputs.pandas_input_fn(frame[["word", "kind"]], frame.y, num_epochs=20, shuffle=True)
    assert tf.estimator.LinearClassifier(columns, tmp_path).train(feed).evaluate(feed)["accuracy"] == 1
    with pytest.raises((TypeError, ValueError), match="column 'word'"):
        tf.estimator.inputs.pandas_input_fn(pd.DataFrame({"word": ["a", None]}), shuffle=False)()


def test_two_devices_train_as_one(tmp_path):
    two = ["/cpu:0", "/device:CPU:1"]
    strategy = tf.distribute.MirroredStrategy(two)
    models = [
        tf.estimator.Estimator(line, tmp_path / "one"),
        tf.estimator.Estimator(line, tmp_path / "mirrored", tf.estimator.RunConfig(train_distribute=strategy)),
        tf.estimator.Estimator(tf.contrib.estimator.replicate_model_fn(line, devices=two), tmp_path / "towers"),
    ]
    losses = [each.train(endless, steps=5).evaluate(endless, 2)["loss"] for each in models]
    assert losses == pytest.approx([losses[0]] * 3)
    assert next(models[2].predict(endless)) == pytest.approx(next(models[0].predict(endless)))


def test_a_head_of_ones_own_serves_a_ready_made_model(tmp_path):
    class Absolute(tf.estimator.Head):
        name, logits_dimension = "absolute", 1

        def loss(self, labels, logits, features=None, mode=None, regularization_losses=None):
            return tf.reduce_mean(tf.abs(labels - logits[:, 0]))

        def predictions(self, logits, keys=None):
            return {"guess": logits}

    class Counting(tf.estimator.RegressionHead):
        def metrics(self, regularization_losses=None):
            return {"one": tf.metrics.mean(1.0)}

    def input_fn():
        return endless().map(lambda features, y: (features, {"absolute": y, "squared": y}))

    head = tf.estimator.MultiHead([Absolute(), Counting(name="squared")])
    model = tf.estimator.DNNEstimator(head, [4], [tf.feature_column.numeric_column("x", 2)], tmp_path)
    assert {"one", "loss/absolute", "average_loss/squared"} <= model.train(input_fn, steps=3).evaluate(
        input_fn, 1
    ).keys()
    assert next(model.predict(input_fn)).keys() == {("absolute", "guess"), ("squared", "predictions")}


def test_host_call_runs_in_each_step(tmp_path):
    def model_fn(features, labels, mode, params):
        spec, count = line(features, labels, mode), tf.get_variable("count", initializer=0, trainable=False)
        return tf.contrib.tpu.TPUEstimatorSpec(
            mode, None, spec.loss, spec.train_op, host_call=(count.assign_add, [params.by])
        )

    config, params = tf.contrib.tpu.RunConfig(model_dir=tmp_path), tf.contrib.training.HParams(by=2)
    model = tf.contrib.tpu.TPUEstimator(model_fn, config=config, params=params, use_tpu=False, train_batch_size=2)
    assert model.train(lambda params: endless().take(params.batch_size)).get_variable_value("count") == 4
    assert "batch_size" not in params


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: tf.estimator.tpu.TPUEstimator(line, config=tf.estimator.tpu.RunConfig()), "use_tpu=False"),
        (lambda: tf.estimator.tpu.RunConfig(master="tpu"), "`master`"),
        (lambda: tf.estimator.RunConfig(device_fn=print), "`device_fn`"),
        (lambda: tf.train.MonitoredTrainingSession(is_chief=False), "TF_CONFIG"),
        (lambda: tf.distribute.MirroredStrategy(["cpu:0", "cpu:1"]).run(print), "RunConfig"),
        (lambda: tf.saved_model.builder, "simple_save"),
        (lambda: tf.distribute.TPUStrategy, "no TPU"),
    ],
)
def test_refusals_give_a_remedy(call, words):
    with pytest.raises((NotImplementedError, AttributeError), match=words):
        call()


def test_a_hook_finds_a_checkpoint_that_is_saved_in_the_background(tmp_path):
    def large(features, labels, mode):
        tf.get_variable("ballast", initializer=tf.zeros([5 << 20]), trainable=False)
        return line(features, labels, mode)

    found = []

    class Looker(tf.train.SessionRunHook):
        def before_run(self, run_context):
            prefix = tmp_path / f"model.ckpt-{len(found)}"
            found.append(tf.train.checkpoint_exists(prefix) and len(tf.train.get_checkpoint_mtimes([prefix])) == 1)

    config = tf.estimator.RunConfig(save_checkpoints_steps=1)
    tf.estimator.Estimator(large, tmp_path, config).train(endless, [Looker()], steps=3)
    assert found == [True] * 3
