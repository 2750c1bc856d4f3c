"""What a job fits agrees with NumPy, and TensorFlow gets from its export what `reckon predict` gives."""

import csv
import datetime
from pathlib import Path

import numpy as np
import tensorflow as tf
import yaml

from command import Reckon
from compare import assert_close

ROWS = 600
UNITS = ["month", "weekday", "day", "hour"]
COLUMNS = {
    "debt": {"type": "numeric", "default_value": "mean", "transform": ["asinh", "standardize", "clip"], "limit": 1.5},
    "debts": {"type": "bucketized", "source_column": "debt", "num_buckets": 4},
    "debt_missing": {"type": "missing", "key": "debt"},
    "rooms": {"type": "vocabulary_list", "dtype": "float32", "max_size": 4},
    "street": {"type": "vocabulary_list"},
    "nothing": {"type": "vocabulary_list"},
    "sold_missing": {"type": "missing", "key": "sold"},
    "cross": {"type": "crossed", "keys": ["rooms", "month"], "hash_bucket_size": 50},
    "room_embedding": {"type": "embedding", "categorical_column": "rooms"},
    "weekdays": {"type": "indicator", "categorical_column": "weekday"},
} | {unit: {"type": "calendar", "key": "sold", "unit": unit} for unit in UNITS}


def houses() -> dict[str, np.ndarray]:
    random = np.random.default_rng(1)
    first = datetime.datetime(1960, 1, 1)
    sold = [(first + datetime.timedelta(hours=int(hours))).isoformat() for hours in random.integers(0, 600_000, ROWS)]
    return {
        "debt": np.where(random.random(ROWS) < 0.1, np.nan, 1000 * random.standard_cauchy(ROWS)).astype(np.float32),
        "rooms": random.choice([1, 1.5, 2, 2.5, 3, 4, np.nan], ROWS).astype(np.float32),
        "street": np.array([f"{number}\\\né" for number in random.integers(0, 150, ROWS)]),
        "nothing": np.full(ROWS, ""),
        "sold": np.where(random.random(ROWS) < 0.1, "", sold),
        "price": random.normal(2e6, 5e5, ROWS).astype(np.float32),
    }


def as_example(row: dict[str, np.generic]) -> bytes:
    example = tf.train.Example()
    for field, value in row.items():
        if isinstance(value, np.str_) and value:
            example.features.feature[field].bytes_list.value.append(value.encode())
        elif isinstance(value, np.floating) and not np.isnan(value):
            example.features.feature[field].float_list.value.append(value)
    return bytes(example.SerializeToString())


def test_a_fitted_job_and_its_export(record_property):
    table = houses()
    rows = [dict(zip(table, cells, strict=True)) for cells in zip(*table.values(), strict=True)]
    with Path("houses.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([table, *(row.values() for row in rows)])
    deep = ["debt", "room_embedding", "weekdays"]
    job = {
        "data": {"train": "houses.csv", "eval": "houses.csv", "label": "price", "types": {"sold": "date"}},
        "columns": COLUMNS,
        "model": {
            "type": "dnn_linear_combined_regressor",
            "linear_feature_columns": [name for name in COLUMNS if name not in deep],
            "linear_optimizer": {"learning_rate": 0.1},
            "dnn_feature_columns": deep,
            "dnn_hidden_units": [8],
            "label_transform": "standardize",
        },
        "run": {"tf_random_seed": 1},
    }
    ours = Reckon(job, "model")
    ours.train()

    saved = yaml.safe_load(Path("model/job.yaml").read_text(encoding="utf-8"))
    debts = table["debt"][~np.isnan(table["debt"])].astype(np.float64)
    scale = np.quantile(np.abs(debts), 0.5, method="lower")
    shortened = np.arcsinh(debts / scale)
    expected = {"default_value": debts.mean(), "scale": scale, "mean": shortened.mean(), "stddev": shortened.std()}
    np.testing.assert_allclose([saved["columns"]["debt"][key] for key in expected], list(expected.values()), 1e-9)
    np.testing.assert_allclose(saved["model"]["label_stddev"], table["price"].std(dtype=np.float64), 1e-9)
    buckets = np.digitize((shortened - shortened.mean()) / shortened.std(), saved["columns"]["debts"]["boundaries"])
    assert np.ptp(np.bincount(buckets, minlength=4)) <= 1

    (export,) = Path("model/export/final").iterdir()
    loaded = tf.saved_model.load(str(export))
    raw = {field: tf.constant(values) for field, values in table.items() if field != "price"}
    examples = tf.constant([as_example(row) for row in rows])
    wanted = {"millions": ours.predict()["predictions"] / 1e6}
    for outputs in (loaded.signatures["raw:predict"](**raw), loaded.signatures["predict"](examples=examples)):
        record_property(
            "exports", assert_close(wanted, {"millions": outputs["predictions"].numpy() / 1e6}, tolerance=1e-5)
        )
