"""With random weights that TensorFlow saved, dense columns and combiners give TensorFlow's numbers."""

import numpy as np
import pytest

from command import Reckon
from compare import assert_close
from jobs import make_job
from oddities import COLOURS, EDGES, oddities
from oracle import Oracle

UNORDERED = ["b", "a_b", "aB", "a2", "Z", "a10"]

PARTS = {
    "colour": {"type": "vocabulary_list", "vocabulary_list": COLOURS},
    "tags": {"type": "vocabulary_list", "vocabulary_list": COLOURS},
    "digits": {"type": "identity", "num_buckets": 10},
    "point": {"type": "numeric", "shape": [3]},
    "weighted_colour": {"type": "weighted", "categorical_column": "colour", "weight_feature_key": "colour_weight"},
    "weighted_tags": {"type": "weighted", "categorical_column": "tags", "weight_feature_key": "tag_weights"},
    "cross": {"type": "crossed", "keys": ["tags", {"field": "unicode"}], "hash_bucket_size": 50},
}
CATEGORICAL = ["colour", "tags", "digits", "weighted_colour", "weighted_tags", "cross"]


def embeddings(**options):
    return [{"type": "embedding", "categorical_column": part, "dimension": 3, **options} for part in CATEGORICAL]


LAYERS = {
    "order by name": [{"type": "numeric", "key": key} for key in UNORDERED],
    "numeric options": [
        {"type": "numeric", "key": "matrix", "shape": [2, 3]},
        {"type": "numeric", "key": "digit", "dtype": "int64", "default_value": 4},
        {"type": "numeric", "key": "a2", "dtype": "float64", "default_value": -1.5},
        {"type": "numeric", "key": "a10", "transform": "log1p", "default_value": 2},
        {"type": "numeric", "key": "b", "transform": "standardize", "mean": 1, "stddev": 0.5},
    ],
    "bucketized": [{"type": "bucketized", "source_column": "point", "boundaries": EDGES}],
    "indicators": [{"type": "indicator", "categorical_column": part} for part in CATEGORICAL],
    "embeddings, default combiner": embeddings(),
    "embeddings, sum": embeddings(combiner="sum"),
    "embeddings, sqrtn": embeddings(combiner="sqrtn"),
    "embeddings, max_norm": embeddings(max_norm=0.8),
}


@pytest.fixture
def check_predictions(record_property):
    def check(columns, model):
        job = make_job(PARTS | columns, model | {"label_dimension": 4}, {"eval": oddities()})
        theirs, rng = Oracle(job, "tf"), np.random.default_rng(1)
        theirs.save_weights(lambda shape: rng.normal(0, 0.5, shape))

        expected = theirs.predict()
        assert expected["predictions"].std(axis=0).min() > 0.1
        record_property("predictions", assert_close(Reckon(job, "tf").predict(), expected, tolerance=1e-5))

    return check


@pytest.mark.parametrize("layer", LAYERS.values(), ids=LAYERS)
def test_input_layer(check_predictions, layer):
    columns = {f"column_{i}": column for i, column in enumerate(layer)}
    check_predictions(columns, {"type": "dnn_regressor", "feature_columns": list(columns), "hidden_units": []})


@pytest.mark.parametrize("combiner", ["sum", "mean", "sqrtn"])
def test_linear_model(check_predictions, combiner):
    dense = {
        "é x": {"type": "numeric"},
        "buckets": {"type": "bucketized", "source_column": "point", "boundaries": EDGES},
        "indicator": {"type": "indicator", "categorical_column": "tags"},
        "embedding": {"type": "embedding", "categorical_column": "digits", "dimension": 2},
    }
    model = {"type": "linear_regressor", "feature_columns": [*CATEGORICAL, *dense], "sparse_combiner": combiner}
    check_predictions(dense, model)
