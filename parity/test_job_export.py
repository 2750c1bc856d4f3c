"""TensorFlow loads a job's export, and gets through either kind of signature what `reckon predict` gives."""

import csv
import math
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
import yaml

from command import Reckon
from compare import assert_close
from oracle import Oracle
from oracle.columns import make_column
from shoppers import DEEP, WIDE, shopper_job

EVERY_COLUMN = Path(__file__).resolve().parent.parent / "tests/job/every_column"
EVERY_TYPE = EVERY_COLUMN.parent / "every_type"
STORED_TYPES = dict.fromkeys(["age", "smoker", "position", "share", "tag_weights"], tf.float32) | dict.fromkeys(
    ["visits", "scores", "floor", "shop", "shelves"], tf.int64
)


def read_rows(job):
    with Path(job["data"]["eval"]).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def number_in(text, otherwise):
    try:
        return float({"yes": 1, "no": 0}.get(text, text))
    except ValueError:
        return otherwise


def items_of(cell, separator):
    return cell.split() if separator == " " else cell.split(separator) if separator else [cell]


def as_example(row, job, dtypes):
    """An empty cell is left out. A word among numbers becomes -999, which the job also lists as missing."""
    example = tf.train.Example()
    for field, dtype in dtypes.items():
        for item in items_of(row[field], job["data"]["lists"].get(field)) if row[field] else []:
            feature = example.features.feature[field]
            if dtype == tf.string:
                feature.bytes_list.value.append(item.encode())
            elif dtype == tf.int64:
                feature.int64_list.value.append(int(number_in(item, -999)))
            else:
                feature.float_list.value.append(number_in(item, -999))
    return example.SerializeToString()


def as_raw(cells, spec, separator):
    if spec.dtype == tf.string:
        return tf.constant([f"\t{cell} \xa0" for cell in cells])
    width, missing = spec.shape[1:].num_elements(), math.nan if spec.dtype.is_floating else -1
    numbers = [number_in(item, missing) for cell in cells for item in (items_of(cell, separator) * width)[:width]]
    return tf.reshape(tf.cast(np.array(numbers), spec.dtype), [-1, *spec.shape[1:]])


def as_arrays(outputs):
    return {key: x.numpy().astype(str) if x.dtype == tf.string else x.numpy() for key, x in outputs.items()}


def test_every_column_and_cell(record_property):
    job = yaml.safe_load((EVERY_COLUMN / "job.yaml").read_text())
    job["data"] |= dict.fromkeys(["train", "eval"], str(EVERY_COLUMN / "table.csv"))
    job["columns"]["region"]["vocabulary_file"] = str(EVERY_COLUMN / "regions.txt")
    ours = Reckon(job, "model")
    ours.train()
    expected, rows = ours.predict(), read_rows(job)
    (export,) = Path("model/export/final").iterdir()
    loaded = tf.saved_model.load(str(export))
    assert sorted(loaded.signatures) == ["classification", "predict", "raw:predict", "regression", "serving_default"]

    specs = loaded.signatures["raw:predict"].structured_input_signature[1]
    separators, dtypes = job["data"]["lists"], {field: STORED_TYPES.get(field, tf.string) for field in specs}
    for batch in [slice(None), *(slice(i, i + 1) for i in range(len(rows)))]:
        raw = {key: as_raw([row[key] for row in rows[batch]], spec, separators.get(key)) for key, spec in specs.items()}
        examples = tf.constant([as_example(row, job, dtypes) for row in rows[batch]])
        wanted = {key: array[batch] for key, array in expected.items()}
        for outputs in (loaded.signatures["raw:predict"](**raw), loaded.signatures["predict"](examples=examples)):
            record_property("exports", assert_close(wanted, as_arrays(outputs), tolerance=1e-5))


def test_booleans_dates_and_text(record_property):
    job = yaml.safe_load((EVERY_TYPE / "job.yaml").read_text())
    job["data"] |= dict.fromkeys(["train", "eval"], str(EVERY_TYPE / "table.csv"))
    ours = Reckon(job, "model")
    ours.train()
    expected, rows = ours.predict(), read_rows(job)
    (export,) = Path("model/export/final").iterdir()
    signatures = tf.saved_model.load(str(export)).signatures

    specs = signatures["raw:predict"].structured_input_signature[1]
    raw = {key: as_raw([row[key] for row in rows], spec, None) for key, spec in specs.items()}
    examples = tf.constant([as_example(row, job, {key: spec.dtype for key, spec in specs.items()}) for row in rows])
    for outputs in (signatures["raw:predict"](**raw), signatures["predict"](examples=examples)):
        record_property("exports", assert_close(expected, as_arrays(outputs), tolerance=1e-5))
    with pytest.raises(tf.errors.InvalidArgumentError, match=r"31/01/2024.*ISO"):
        signatures["raw:predict"](**raw | {"joined": tf.constant(["31/01/2024"] * len(rows))})


def test_a_folder_of_tensorflows_with_its_own_parse_spec(record_property):
    model = {"linear_feature_columns": WIDE, "dnn_feature_columns": DEEP, "dnn_hidden_units": [6]}
    job = shopper_job(model | {"type": "dnn_linear_combined_regressor"}, label="spend")
    job["train"]["max_steps"] = 20
    theirs = Oracle(job, "model")
    theirs.train()
    loaded = tf.saved_model.load(Reckon(job, "model").export("exports"))

    spec = tf.feature_column.make_parse_example_spec([make_column(name, job["columns"]) for name in WIDE + DEEP])
    examples = [
        as_example(row, job, {field: feature.dtype for field, feature in spec.items()}) for row in read_rows(job)
    ]
    outputs = as_arrays(loaded.signatures["serving_default"](inputs=tf.constant(examples)))
    record_property("exports", assert_close(outputs, {"outputs": theirs.predict()["predictions"]}, tolerance=1e-5))
