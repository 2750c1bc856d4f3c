"""From the same weights and batches, 100 steps end where TensorFlow's do."""

import numpy as np
import pytest

from command import Reckon
from compare import TOLERANCE, assert_close, layout, read_checkpoint
from oracle import Oracle
from shoppers import DEEP, TIERS, WIDE, shopper_job

ADAGRAD = {"type": "adagrad", "learning_rate": 0.05}
FTRL = {"type": "ftrl", "learning_rate": 0.1}


def linear(task, **options):
    return {"type": f"linear_{task}", "feature_columns": WIDE, **options}


def dnn(task, **options):
    return {"type": f"dnn_{task}", "feature_columns": DEEP, "hidden_units": [19, 7], **options}


def combined(task, **options):
    halves = {"linear_feature_columns": WIDE, "dnn_feature_columns": DEEP, "dnn_hidden_units": [19, 7]}
    return {"type": f"dnn_linear_combined_{task}", **halves, **options}


@pytest.fixture
def check_training(record_property):
    def check(job):
        theirs, ours = Oracle(job, "tf"), Reckon(job, "reckon")
        theirs.train(copy_start_to=ours.folder)
        ours.train()

        steps = job["train"]["max_steps"]
        start, expected = read_checkpoint(theirs.folder, 0), read_checkpoint(theirs.folder, steps)
        actual = read_checkpoint(ours.folder, steps)
        assert layout(actual) == layout(expected)
        record_property("weights and slots", assert_close(actual, expected))
        record_property("metrics", assert_close(ours.evaluate(), theirs.evaluate()))
        record_property("predictions", assert_close(ours.predict(), theirs.predict()))
        return {name: np.abs(actual[name] - start[name]).max() for name in start if name.startswith(("dnn", "linear"))}

    return check


def assert_all_moved(distances):
    assert min(distances.values()) > 10 * TOLERANCE, distances
    assert max(distances.values()) > 100 * TOLERANCE, distances


MODELS = {
    "linear binary, defaults": ("churned", linear("classifier")),
    "linear multi-class, weighted, mean combiner": (
        "tier",
        linear("classifier", n_classes=3, label_vocabulary=TIERS, weight_column="weight", sparse_combiner="mean"),
    ),
    "linear regressor, two labels, named optimizer": (
        ["spend", "returns"],
        linear("regressor", label_dimension=2, weight_column="damped_weight", optimizer="Adagrad"),
    ),
    "dnn binary, soft labels, batch norm": (
        "churn_chance",
        dnn("classifier", batch_norm=True, activation_fn="tanh", optimizer=ADAGRAD),
    ),
    "dnn multi-class, summed loss, defaults": ("tier_id", dnn("classifier", n_classes=3, loss_reduction="sum")),
    "dnn regressor, named optimizer, max_norm": (
        "spend",
        dnn("regressor", feature_columns=[*DEEP, "clipped_shop"], optimizer="SGD"),
    ),
    "combined binary, vocabulary, weighted": (
        "answer",
        combined(
            "classifier",
            label_vocabulary=["no", "yes"],
            weight_column="weight",
            linear_optimizer=FTRL,
            dnn_optimizer=ADAGRAD,
        ),
    ),
    "combined multi-class, summed loss, defaults": (
        "tier_id",
        combined("classifier", n_classes=3, loss_reduction="sum"),
    ),
    "combined regressor, two labels, batch norm, sqrtn combiner": (
        ["spend", "returns"],
        combined(
            "regressor",
            label_dimension=2,
            weight_column="weight",
            batch_norm=True,
            dnn_activation_fn="elu",
            linear_sparse_combiner="sqrtn",
            linear_optimizer=FTRL,
            dnn_optimizer=ADAGRAD,
        ),
    ),
    "combined, only wide": ("churned", combined("classifier", dnn_feature_columns=[], linear_optimizer=FTRL)),
    "combined, only deep": ("spend", combined("regressor", linear_feature_columns=[], dnn_optimizer=ADAGRAD)),
}


@pytest.mark.parametrize(("label", "model"), MODELS.values(), ids=MODELS)
def test_model(check_training, label, model):
    job = shopper_job(model, label)
    if model.get("loss_reduction") == "sum":
        job["train"]["batch_size"] = 8  # At 32 an accumulator passes 512, where float32 itself steps by 6e-5.
    assert_all_moved(check_training(job))


OPTIMIZERS = {
    "sgd": {"type": "sgd", "learning_rate": 0.2},
    "momentum": {"type": "sgd", "learning_rate": 0.05, "momentum": 0.8},
    "nesterov": {"type": "momentum", "learning_rate": 0.03, "use_nesterov": True},
    "adagrad": {"type": "adagrad", "learning_rate": 0.1, "initial_accumulator_value": 0.02, "epsilon": 0.01},
    "ftrl": {"type": "ftrl", "learning_rate": 0.5, "initial_accumulator_value": 0.01},
    "ftrl, regularized": {
        "type": "ftrl",
        "learning_rate": 0.5,
        "initial_accumulator_value": 0.01,
        "l1_regularization_strength": 0.003,
        "l2_regularization_strength": 0.02,
        "beta": 0.05,
    },
    "ftrl, shrinkage and another power": {
        "type": "ftrl",
        "learning_rate": 0.5,
        "initial_accumulator_value": 0.01,
        "learning_rate_power": -0.6,
        "l2_shrinkage_regularization_strength": 0.002,
    },
    "rmsprop": {"type": "rmsprop", "learning_rate": 0.005, "rho": 0.95},
    "rmsprop, momentum": {"type": "rmsprop", "learning_rate": 0.003, "momentum": 0.6, "epsilon": 1e-5},
    "adam": {"type": "adam", "learning_rate": 0.01},
    "adam, other decays": {"type": "adam", "learning_rate": 0.01, "beta_1": 0.7, "beta_2": 0.95, "epsilon": 1e-3},
    "lazy adam": {"type": "lazy_adam", "learning_rate": 0.01},
}


@pytest.mark.parametrize("optimizer", OPTIMIZERS.values(), ids=OPTIMIZERS)
def test_optimizer(check_training, optimizer):
    """Each half of the model has both dense and sparse variables."""
    model = combined(
        "classifier",
        n_classes=3,
        linear_feature_columns=["position", "city"],
        linear_optimizer=optimizer,
        dnn_feature_columns=["age", "position", "city_embedding"],
        dnn_hidden_units=[19],
        dnn_activation_fn="tanh",
        dnn_optimizer=optimizer,
    )
    assert_all_moved(check_training(shopper_job(model, "tier_id")))


ACTIVATIONS = "relu relu6 leaky_relu elu selu gelu swish silu sigmoid tanh softplus softsign linear none"


@pytest.mark.parametrize("activation", ACTIVATIONS.split())
def test_activation(check_training, activation):
    """One input is large enough to reach the flat parts of the curves."""
    columns = ["position", "exaggerated_returns"]
    model = dnn("classifier", n_classes=3, feature_columns=columns, activation_fn=activation, optimizer=ADAGRAD)
    assert_all_moved(check_training(shopper_job(model, "tier_id")))


def test_without_passes(record_property):
    job = shopper_job(combined("classifier", linear_optimizer=FTRL, dnn_optimizer=ADAGRAD))
    passes = dict.fromkeys(
        ["fold_constants", "merge_duplicates", "fuse_dense", "pack_lookups", "work_ahead", "fuse_loops"], False
    )
    Oracle(job, "tf").train(copy_start_to="reckon")
    Reckon(job | {"run": {"passes": passes}}, "reckon").train()
    record_property("weights and slots", assert_close(read_checkpoint("reckon", 100), read_checkpoint("tf", 100)))


def test_frozen_embedding_alone_stays_put(check_training):
    distances = check_training(
        shopper_job(dnn("classifier", feature_columns=["age", "frozen_plan"], optimizer=ADAGRAD))
    )
    assert distances.pop("dnn/input_from_feature_columns/input_layer/plan_embedding/embedding_weights") == 0
    assert_all_moved(distances)
