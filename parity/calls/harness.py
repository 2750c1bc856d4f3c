"""What the cases share. It runs under both interpreters, and as `python -m reckon -m calls.harness FAMILY OUT`."""

import contextlib
import functools
import importlib
import json
import sys
import tempfile
import traceback
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import tensorflow as tf

v1 = tf.compat.v1


def in_graph(case):
    """The case builds a graph, and what it returns is run in a session, after the initializers."""

    @functools.wraps(case)
    def run():
        with tf.Graph().as_default():
            fetches = case()
            with v1.Session() as session:
                session.run([v1.global_variables_initializer(), v1.local_variables_initializer()])
                session.run(v1.tables_initializer())
                leaves = tf.nest.flatten(fetches)
                values = iter(session.run([leaf for leaf in leaves if tf.is_tensor(leaf)]))
                return tf.nest.pack_sequence_as(fetches, [next(values) if tf.is_tensor(x) else x for x in leaves])

    return run


def within(tolerance):
    """For a case that differs by more than 1e-5, absolutely or relatively."""

    def mark(case):
        case.tolerance = tolerance
        return case

    return mark


def raises(kind, action):
    try:
        action()
    except kind:
        return True
    return False


def plain(value):
    """As JSON can hold it."""
    if isinstance(value, tf.SparseTensor | v1.SparseTensorValue):
        return {"sparse": [plain(value.indices), plain(value.values), plain(value.dense_shape)]}
    if hasattr(value, "row_splits"):
        return {"ragged": [plain(value.values), plain(value.row_splits)]}
    if isinstance(value, tf.TensorShape | tf.DType):
        return str(value)
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if hasattr(value, "numpy"):
        value = value.numpy()
    if isinstance(value, np.ndarray | np.generic) and not isinstance(value, bytes | str):
        return {"dtype": value.dtype.name, "shape": list(value.shape), "elements": plain(value.ravel().tolist())}
    return repr(bytes(value)) if isinstance(value, bytes) else value


def cases_of(family):
    module = importlib.import_module(f"calls.{family}")
    return {name: case for name, case in vars(module).items() if name.startswith("case_")}


def result_of(case):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        return json.loads(json.dumps(plain(case())))


def main(family, out):
    results = {}
    for name, case in cases_of(family).items():
        try:
            results[name] = {"result": result_of(case)}
        except Exception:
            results[name] = {"error": traceback.format_exc()}
    Path(out).write_text(json.dumps(results))


if __name__ == "__main__":
    main(*sys.argv[1:])
