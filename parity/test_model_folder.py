"""A folder that Reckon starts from scratch is one that TensorFlow and TensorBoard can use."""

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from command import OWN_METRICS, Reckon
from compare import TOLERANCE, assert_close, layout, read_checkpoint
from jobs import make_job, until
from oracle import Oracle
from shoppers import DEEP, WIDE, shopper_job, tables

LINEAR = {"type": "linear_classifier", "feature_columns": WIDE, "n_classes": 3}
DNN = {"type": "dnn_regressor", "feature_columns": DEEP, "hidden_units": [12, 6]}
COMBINED = {
    "type": "dnn_linear_combined_classifier",
    "linear_feature_columns": WIDE,
    "linear_optimizer": {"type": "ftrl", "learning_rate": 0.1},
    "dnn_feature_columns": DEEP,
    "dnn_hidden_units": [12, 6],
    "dnn_optimizer": {"type": "adam", "learning_rate": 0.003},
    "dnn_activation_fn": "tanh",
}


def test_tensorflow_evaluates_it(record_property):
    job = shopper_job(COMBINED | {"dnn_dropout": 0.3, "batch_norm": True})
    ours = Reckon(job, "reckon")
    ours.train()

    expected = Oracle(job, "reckon").evaluate()
    assert expected["global_step"] == 100
    assert expected["auc"] > 0.75
    record_property("metrics", assert_close(ours.evaluate(), expected))


def read_events(folder):
    """The scalars by tag and step, and the steps of each histogram, as TensorBoard reads them."""
    events = EventAccumulator(folder, size_guidance={"scalars": 0, "histograms": 0}).Reload()
    tags = events.Tags()
    scalars = {(tag, event.step): event.value for tag in tags["scalars"] for event in events.Scalars(tag)}
    return scalars, {tag: [event.step for event in events.Histograms(tag)] for tag in tags["histograms"]}


@pytest.mark.parametrize(
    ("model", "label"), [(LINEAR, "tier_id"), (DNN, "spend"), (COMBINED, "churned")], ids=["linear", "dnn", "combined"]
)
def test_tensorboard_shows_tensorflows_tags_and_steps(model, label):
    job = shopper_job(model, label)
    job["run"] |= {"save_summary_steps": 40, "log_step_count_steps": 30}
    theirs = Oracle(job, "tf")
    theirs.train(copy_start_to="reckon")
    theirs.evaluate()
    Reckon(job, "reckon").train()

    (scalars, histograms), (tf_scalars, tf_histograms) = read_events("reckon"), read_events("tf")
    assert histograms == tf_histograms
    assert sorted(scalars) == sorted(tf_scalars)
    assert [step for tag, step in scalars if tag == "loss"] == [1, 41, 81]
    for tag, step in scalars:
        # The other tags are a rate, and weights that TensorFlow reads while the step changes them.
        if tag.endswith(("loss", "fraction_of_zero_values")):
            assert scalars[tag, step] == pytest.approx(tf_scalars[tag, step], abs=TOLERANCE), (tag, step)

    (metrics, _), (tf_metrics, _) = read_events("reckon/eval"), read_events("tf/eval")
    assert ("average_loss", 100) in metrics
    assert {key: x for key, x in metrics.items() if key[0] not in OWN_METRICS} == pytest.approx(
        tf_metrics, abs=TOLERANCE
    )


def largest_gap_between_distributions(a, b):
    """The two-sample Kolmogorov-Smirnov statistic."""
    a, b = np.sort(a, axis=None), np.sort(b, axis=None)
    points = np.concatenate([a, b])
    return np.abs(a.searchsorted(points, "right") / a.size - b.searchsorted(points, "right") / b.size).max()


def test_initial_values_have_tensorflows_distributions():
    initializers = {
        "city": {},
        "tags": {"initializer": {"type": "random_normal", "mean": 1, "stddev": 0.5}},
        "plan": {"initializer": {"type": "truncated_normal", "mean": -1, "stddev": 0.2}},
        "shop": {"initializer": {"type": "random_uniform", "minval": -0.1, "maxval": 0.3}},
    }
    columns = {}
    for key, options in initializers.items():
        columns[key] = {"type": "hash_bucket", "hash_bucket_size": 2000}
        columns[f"{key}_embedding"] = {"type": "embedding", "categorical_column": key, "dimension": 32, **options}
    deep = {"dnn_feature_columns": [f"{key}_embedding" for key in initializers], "dnn_hidden_units": [400, 150]}
    model = COMBINED | deep | {"linear_feature_columns": ["city"], "batch_norm": True, "n_classes": 300}
    job = until(make_job(columns, model, tables(), "tier_id"), 1)
    Oracle(job, "tf").train()
    Reckon(job, "reckon").train()

    actual, expected = read_checkpoint("reckon", 0), read_checkpoint("tf", 0)
    assert layout(actual) == layout(expected)
    for name, theirs in expected.items():
        if np.ptp(theirs) == 0:
            np.testing.assert_array_equal(actual[name], theirs, err_msg=name)
        else:
            # Two samples of one distribution are further apart than this once in a million times.
            assert largest_gap_between_distributions(actual[name], theirs) < 3.8 / np.sqrt(theirs.size), name
