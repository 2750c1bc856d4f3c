"""A script that is killed, stopped or given bad numbers. The command and the C++ library have tests/faults/."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import reckon.compat.v1 as tf

pytestmark = pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")

ROWS = np.random.default_rng(1).normal(size=(300, 3)).astype(np.float32)


def rows(table=ROWS):
    dataset = tf.data.Dataset.from_tensor_slices(({"x": table[:, :2], "z": table[:, 2:]}, table[:, :1]))
    return dataset.shuffle(100).repeat().batch(8).prefetch(2)


def network(features, labels, mode):
    hidden = tf.layers.dense(tf.concat([features["x"], features["z"]], 1), 8, tf.tanh)
    guess = tf.layers.dense(tf.layers.dropout(hidden, 0.3, training=mode == tf.estimator.ModeKeys.TRAIN), 1)
    loss = tf.losses.mean_squared_error(labels, guess)
    step = tf.train.AdamOptimizer(0.01).minimize(loss, tf.train.get_global_step())
    return tf.estimator.EstimatorSpec(mode, guess, loss, step)


def estimator(folder):
    return tf.estimator.Estimator(network, folder, tf.estimator.RunConfig(tf_random_seed=1, save_checkpoints_steps=50))


def weights(model):
    return {name: model.get_variable_value(name).tobytes() for name in model.get_variable_names()}


class AtStep(tf.train.SessionRunHook):
    def __init__(self, step, action):
        self.left, self.action = step, action

    def after_run(self, run_context, run_values):
        self.left -= 1
        if self.left == 0:
            self.action()


@pytest.mark.parametrize(
    ("number", "code", "saved"), [(signal.SIGKILL, -signal.SIGKILL, 50), (signal.SIGTERM, 143, 75)]
)
def test_a_script_that_is_ended_goes_on_as_an_unbroken_one(tmp_path, number, code, saved):
    assert subprocess.run([sys.executable, __file__, tmp_path / "broken", str(number)], timeout=300).returncode == code
    broken = estimator(tmp_path / "broken")
    assert broken.get_variable_value("global_step") == saved
    unbroken = estimator(tmp_path / "unbroken").train(rows, max_steps=200)
    assert weights(broken.train(rows, max_steps=200)) == weights(unbroken)


def test_a_child_forked_in_training_can_be_terminated(tmp_path):
    child = multiprocessing.get_context("fork").Process(target=time.sleep, args=[300], daemon=True)

    def fork_and_end():
        child.start()
        child.terminate()
        child.join(60)

    estimator(tmp_path).train(rows, [AtStep(1, fork_and_end)], steps=2)
    assert child.exitcode == 143


def test_a_forked_child_does_not_keep_the_folder_locked(tmp_path):
    child = multiprocessing.get_context("fork").Process(target=time.sleep, args=[300], daemon=True)

    def holds_lock():
        return any(link.resolve().name == "train.lock" for link in Path(f"/proc/{child.pid}/fd").iterdir())

    def fork_and_look():
        child.start()
        deadline = time.monotonic() + 30
        while holds_lock():
            assert time.monotonic() < deadline

    try:
        estimator(tmp_path).train(rows, [AtStep(1, fork_and_look)], steps=2)
    finally:
        child.kill()


@pytest.mark.parametrize("place", ["numpy_function", "listener"])
def test_ctrl_c_in_the_scripts_own_code_saves_too(tmp_path, place):
    calls = []

    def interrupt(values=None):
        calls.append(place)
        if len(calls) == 2:
            signal.raise_signal(signal.SIGINT)
        return values

    def model(features, labels, mode):
        if place == "numpy_function":
            labels = tf.reshape(tf.numpy_function(interrupt, [labels], tf.float32), [-1, 1])
        return network(features, labels, mode)

    class Listener(tf.train.CheckpointSaverListener):
        def before_save(self, session, global_step_value):
            if place == "listener":
                interrupt()

    trained = tf.estimator.Estimator(model, tmp_path, tf.estimator.RunConfig(save_checkpoints_steps=10**4))
    with pytest.raises(KeyboardInterrupt):
        trained.train(rows, saving_listeners=[Listener()])
    assert trained.get_variable_value("global_step") >= (2 if place == "numpy_function" else 10**4)


def test_a_damaged_checkpoint_gives_way(tmp_path):
    model = estimator(tmp_path).train(rows, max_steps=100)
    whole = weights(model)
    os.truncate(tmp_path / "model.ckpt-100.data-00000-of-00001", 10)
    assert model.evaluate(rows, steps=1)["global_step"] == 50
    assert weights(model.train(rows, max_steps=100)) == whole
    assert (tmp_path / "damaged/model.ckpt-100.index").exists()


def test_divergence_names_the_input(tmp_path):
    table = ROWS.copy()
    table[200, 2] = np.nan
    with pytest.raises(tf.train.NanLossDuringTrainingError, match=r'NaN or infinity: "z" in step \d+\.'):
        estimator(tmp_path).train(lambda: rows(table), steps=100)


if __name__ == "__main__":
    ending = AtStep(75, lambda: os.kill(os.getpid(), int(sys.argv[2])))
    estimator(sys.argv[1]).train(rows, [ending], max_steps=200)
