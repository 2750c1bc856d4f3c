"""Categorical columns give exactly TensorFlow's ids.

TensorFlow saves a linear model in which each id has its own weights, and both programs predict with it.
"""

from pathlib import Path

import numpy as np
import pytest

from command import Reckon
from jobs import make_job
from oddities import CODES, COLOURS, EDGES, oddities
from oracle import Oracle


def hashed(key, size=100_003, **options):
    return {"type": "hash_bucket", "key": key, "hash_bucket_size": size, **options}


def listed(key, terms, **options):
    return {"type": "vocabulary_list", "key": key, "vocabulary_list": terms, **options}


def filed(key, path, **options):
    return {"type": "vocabulary_file", "key": key, "vocabulary_file": path, **options}


def identity(key, size, **options):
    return {"type": "identity", "key": key, "num_buckets": size, **options}


def bucketized(source, boundaries=EDGES):
    return {"type": "bucketized", "source_column": source, "boundaries": boundaries}


def crossed(*keys, size=100_003, **options):
    return {"type": "crossed", "keys": list(keys), "hash_bucket_size": size, **options}


def weighted(column, key):
    return {"type": "weighted", "categorical_column": column, "weight_feature_key": key}


def raw(field):
    return {"field": field}


PARTS = {
    "colour": listed("colour", COLOURS),
    "tags": listed("tags", COLOURS, num_oov_buckets=3),
    "code": listed("code", CODES),
    "codes": listed("codes", CODES),
    "digit": identity("digit", 10),
    "number": {"type": "numeric", "default_value": 5},
    "logged": {"type": "numeric", "key": "a2", "transform": "log1p"},
    "scaled": {"type": "numeric", "key": "b", "transform": "standardize", "mean": 1, "stddev": 2},
    "count": {"type": "numeric", "dtype": "int64"},
    "point": {"type": "numeric", "shape": [3], "default_value": [-9, 0.05, 11]},
    "number_bucket": bucketized("number"),
    "point_bucket": bucketized("point"),
    "inner_cross": crossed(raw("text"), "colour", size=7, hash_key=3),
}

COLUMNS = {
    "hash of every length": hashed("text"),
    "hash of non-ASCII": hashed("unicode", 2**16),
    "hash of integers": hashed("code", dtype="int64"),
    "hash of int32": hashed("digit", dtype="int32"),
    "hash of lists": hashed("tags"),
    "hash of integer lists": hashed("codes", dtype="int64"),
    "vocabulary": listed("colour", COLOURS),
    "vocabulary with default": listed("colour", COLOURS, default_value=2),
    "vocabulary with buckets": listed("colour", COLOURS, num_oov_buckets=1000),
    "vocabulary of lists": listed("tags", COLOURS),
    "integer vocabulary with default": listed("code", CODES, default_value=0),
    "integer vocabulary with buckets": listed("codes", CODES, num_oov_buckets=1000),
    "file with default": filed("colour", "colours.txt", default_value=1),
    "file cut short, with buckets": filed("colour", "colours.txt", vocabulary_size=3, num_oov_buckets=1000),
    "integer file": filed("code", "codes.txt", dtype="int64"),
    "integer file with buckets": filed("code", "codes.txt", dtype="int64", num_oov_buckets=1000),
    "identity": identity("digit", 10),
    "identity with default": identity("digit", 6, default_value=4),
    "identity of lists with default": identity("digits", 6, default_value=4),
    "buckets at the edges": bucketized("number"),
    "buckets of integers": bucketized("count"),
    "buckets of a vector": bucketized("point"),
    "buckets after log1p": bucketized("logged", [0, 0.5, 1]),
    "buckets after standardize": bucketized("scaled", [-0.5, 0, 1]),
    "cross of strings": crossed(raw("unicode"), raw("colour")),
    "cross of integers": crossed(raw("code"), raw("text"), size=2**16),
    "cross with hash_key": crossed(raw("text"), raw("colour"), hash_key=7),
    "cross of columns": crossed("colour", "code", "digit"),
    "cross of fields, then columns": crossed(raw("text"), raw("code"), "number_bucket", "colour"),
    "cross of lists": crossed(raw("colour"), raw("codes"), "tags", "point_bucket"),
    "cross of a cross": crossed("digit", "inner_cross", raw("unicode")),
    "weighted": weighted("colour", "colour_weight"),
    "weighted lists": weighted("tags", "tag_weights"),
}


def spell_ids(shape):
    """Row i is i + 1 and a scrambled i, which tells apart lists of ids with the same sum. The bias is zero.

    All sums of these are exact in float32.
    """
    if len(shape) == 1:
        return np.zeros(shape)
    ids = np.arange(shape[0])
    return np.stack([ids + 1, np.random.default_rng(1).integers(1, 2**16, len(ids))], axis=1)


@pytest.mark.parametrize("column", COLUMNS.values(), ids=COLUMNS)
def test_ids(column):
    for path, terms in {"colours.txt": COLOURS, "codes.txt": CODES}.items():
        Path(path).write_text("".join(f"{term}\n" for term in terms), encoding="utf-8")
    model = {"type": "linear_regressor", "feature_columns": ["tested"], "label_dimension": 2}
    job = make_job(PARTS | {"tested": column}, model, {"eval": oddities()})
    theirs = Oracle(job, "tf")
    theirs.save_weights(spell_ids)

    expected = theirs.predict()["predictions"]
    assert len(np.unique(expected[:, 0])) > 2
    np.testing.assert_array_equal(Reckon(job, "tf").predict()["predictions"].astype(np.float32), expected)
