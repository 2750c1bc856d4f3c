"""A job's columns as TensorFlow's."""

from collections.abc import Callable
from typing import Any

import tensorflow as tf

from jobs import Settings

fc = tf.feature_column

KEYED = {
    "numeric": fc.numeric_column,
    "identity": fc.categorical_column_with_identity,
    "vocabulary_list": fc.categorical_column_with_vocabulary_list,
    "vocabulary_file": fc.categorical_column_with_vocabulary_file,
    "hash_bucket": fc.categorical_column_with_hash_bucket,
}
DERIVED = {
    "bucketized": fc.bucketized_column,
    "crossed": fc.crossed_column,
    "weighted": fc.weighted_categorical_column,
    "indicator": fc.indicator_column,
    "embedding": fc.embedding_column,
}


def make_column(name: str, columns: Settings) -> Any:
    options = dict(columns[name])
    kind = options.pop("type")
    for part in {"source_column", "categorical_column"} & options.keys():
        options[part] = make_column(options[part], columns)
    if "keys" in options:
        options["keys"] = [
            make_column(key, columns) if isinstance(key, str) else key["field"] for key in options["keys"]
        ]
    if "dtype" in options:
        options["dtype"] = tf.as_dtype(options["dtype"])
    if "transform" in options:
        options["normalizer_fn"] = _pop_transform(options)
    if "initializer" in options:
        config = dict(options["initializer"])
        options["initializer"] = tf.keras.initializers.get({"class_name": config.pop("type"), "config": config})
    return KEYED[kind](**{"key": name, **options}) if kind in KEYED else DERIVED[kind](**options)


def _pop_transform(options: Settings) -> Callable[[Any], Any]:
    if options.pop("transform") == "log1p":
        return lambda x: tf.math.log1p(tf.maximum(x, 0.0))
    mean, stddev = options.pop("mean"), options.pop("stddev")
    return lambda x: (x - mean) / stddev
