"""A job's folder goes from Reckon to TensorFlow and back, in v1 and v2, and training goes on as if it had stayed."""

import itertools
import shutil
from pathlib import Path

import pytest
import tensorflow as tf

from command import Reckon
from compare import assert_close, assert_close_in_scale, layout, read_checkpoint
from jobs import until
from oracle import Oracle
from shoppers import shopper_job

EPOCH = 25  # Each run is one epoch, because TensorFlow restarts its input.

WIDE, DEEP = ["position", "city"], ["age", "position", "city_embedding"]
NETWORKS = {
    "linear": {"feature_columns": WIDE},
    "dnn": {"feature_columns": DEEP, "hidden_units": [6], "activation_fn": "tanh"},
    "dnn_linear_combined": {
        "linear_feature_columns": WIDE,
        "dnn_feature_columns": DEEP,
        "dnn_hidden_units": [6],
        "dnn_activation_fn": "tanh",
    },
}
# The classifiers have the default optimizers.
REGRESSORS = {
    "linear": {"optimizer": {"type": "momentum", "learning_rate": 0.002, "momentum": 0.7}},
    "dnn": {"optimizer": {"type": "adam", "learning_rate": 0.01}, "batch_norm": True},
    "dnn_linear_combined": {"linear_optimizer": "Adam", "dnn_optimizer": {"type": "adam", "learning_rate": 0.01}},
}


def make(network, task, compat):
    model = {"type": f"{network}_{task}", "compat": compat, **NETWORKS[network]}
    job = shopper_job(model | REGRESSORS[network], "spend") if task == "regressor" else shopper_job(model)
    job["train"]["batch_size"] = 26
    return until(job, EPOCH)


def copy_checkpoints(source, target):
    shutil.copytree(source, target, ignore=shutil.ignore_patterns("job.yaml", "*.reckon", "events.*", "export"))


@pytest.mark.parametrize("compat", ["v1", "v2"])
@pytest.mark.parametrize("task", ["classifier", "regressor"])
@pytest.mark.parametrize("network", NETWORKS)
def test_there_and_back(network, task, compat, record_property):
    job = make(network, task, compat)

    def go_on_in_both(source, ours, theirs, step):
        for folder in (ours, theirs):
            copy_checkpoints(source, folder)
        expected = Oracle(job, theirs).evaluate()
        record_property("metrics", assert_close_in_scale(Reckon(job, ours).evaluate(), expected))
        Reckon(until(job, step), ours).train()
        Oracle(until(job, step), theirs).train()
        actual, expected = read_checkpoint(ours, step), read_checkpoint(theirs, step)
        assert layout(actual) == layout(expected)
        record_property("weights and slots", assert_close_in_scale(actual, expected))

    Reckon(job, "start").train()
    go_on_in_both("start", "reckon", "tf", 2 * EPOCH)
    go_on_in_both("tf", "reckon again", "tf again", 3 * EPOCH)


@pytest.mark.parametrize(("theirs", "ours"), [("v1", "v2"), ("v2", "v1")])
def test_the_other_version_goes_on_with_the_slots_and_tensorflow_after_it(theirs, ours):
    job = make("dnn_linear_combined", "regressor", theirs)
    adam = {"type": "adam", "learning_rate": 0.01, "epsilon": 1e-6}
    job["model"] |= {"linear_optimizer": adam, "dnn_optimizer": adam, "loss_reduction": "sum"}
    Oracle(job, "tf").train()
    copy_checkpoints("tf", "mixed")

    Reckon(until(job | {"model": job["model"] | {"compat": ours}}, 2 * EPOCH), "mixed").train()
    for folder in ("tf", "mixed"):
        Oracle(until(job, 3 * EPOCH), folder).train()
    assert_close_in_scale(read_checkpoint("mixed", 3 * EPOCH), read_checkpoint("tf", 3 * EPOCH))


@pytest.mark.parametrize(
    ("network", "option", "parts"),
    [
        ("linear", "partitioner", 11),
        ("dnn", "input_layer_partitioner", 3),
        ("dnn_linear_combined", "input_layer_partitioner", 3),
    ],
)
def test_partitioned_variables_in_two_shards(network, option, parts):
    job = make(network, "classifier", "v1")
    devices = itertools.cycle(["/cpu:0", "/cpu:1"])

    def oracle(step, folder):
        model = job["model"] | {option: tf.compat.v1.fixed_size_partitioner(parts)}
        run = job["run"] | {"device_fn": lambda op: next(devices) if op.type == "VarHandleOp" else op.device}
        return Oracle(until(job, step) | {"model": model, "run": run}, folder)

    oracle(EPOCH, "tf").train()
    assert Path(f"tf/model.ckpt-{EPOCH}.data-00001-of-00002").exists()
    copy_checkpoints("tf", "mixed")
    assert_close(Reckon(job, "mixed").predict(), oracle(EPOCH, "tf").predict())

    for step in (EPOCH + 10, 2 * EPOCH):
        Reckon(until(job, step), "mixed").train()
    for folder in ("tf", "mixed"):
        oracle(3 * EPOCH, folder).train()
    assert_close_in_scale(read_checkpoint("mixed", 3 * EPOCH), read_checkpoint("tf", 3 * EPOCH))
