"""A job's table as a tf.data.Dataset of rows. Plain fields are dense tensors, and lists of categories sparse ones."""

import csv
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from jobs import Settings, field_readers

# What TensorFlow's columns take for "no value" in a dense tensor.
MISSING = {"string": "", "int32": -1, "int64": -1, "float32": 0.0}


def read_rows(job: Settings, path: str, *, labelled: bool) -> Any:
    with Path(path).open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    table = dict(zip(header, zip(*rows, strict=True), strict=True))
    separators = job["data"].get("lists", {})

    features = {}
    for key, column in field_readers(job["columns"], job["model"]).items():
        cells, separator = table[key], separators.get(key)
        if column["type"] == "numeric":
            features[key] = _numbers(cells, separator, column)
        else:
            features[key] = _categories(cells, separator, _dtype(column))
    return tf.data.Dataset.from_tensor_slices((features, _labels(job, table)) if labelled else features)


def _dtype(column: Settings) -> str:
    is_integer = column["type"] == "identity" or isinstance(column.get("vocabulary_list", [""])[0], int)
    return str(column.get("dtype", "int64" if is_integer else "string"))


def _parse(cells: list[Any], dtype: str) -> Any:
    return np.array(cells, object) if dtype == "string" else np.array([*map(str, cells)]).astype(dtype)


def _numbers(cells: tuple[str, ...], separator: str | None, column: Settings) -> Any:
    shape = column.get("shape", [1])
    defaults = np.broadcast_to(column.get("default_value", 0), shape).ravel()
    rows = [cell.split(separator) if cell else [""] * len(defaults) for cell in cells]
    items = [item or default for row in rows for item, default in zip(row, defaults, strict=True)]
    return _parse(items, column.get("dtype", "float32")).reshape(-1, *shape)


def _categories(cells: tuple[str, ...], separator: str | None, dtype: str) -> Any:
    if separator is None:
        return _parse([cell or MISSING[dtype] for cell in cells], dtype)
    rows = [cell.split(separator) if cell else [] for cell in cells]
    places = np.array([(i, j) for i, row in enumerate(rows) for j in range(len(row))])
    values = _parse([item for row in rows for item in row], dtype)
    return tf.SparseTensor(places, values, [len(rows), max(map(len, rows))])


def _labels(job: Settings, table: dict[str, tuple[str, ...]]) -> Any:
    label, model = job["data"]["label"], job["model"]
    if isinstance(label, list):
        return np.stack([_parse([*table[field]], "float32") for field in label], axis=1)
    dtype = "string" if "label_vocabulary" in model else "int64" if model.get("n_classes", 2) > 2 else "float32"
    return _parse([*table[label]], dtype)
