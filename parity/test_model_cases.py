"""Baseline models, shared embeddings, Saver and warm start. The twins of cases/model.cc."""

from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf

from twins import family

v1 = tf.compat.v1


def fit(model: tf.estimator.Estimator, features: dict[str, tf.Tensor], labels: tf.Tensor) -> Any:
    batch = tf.nest.map_structure(np.asarray, (features, labels))

    def input_fn() -> Any:
        return tf.nest.map_structure(tf.constant, batch)

    model.train(input_fn, steps=5)
    metrics = model.evaluate(input_fn, steps=1)
    del metrics["global_step"]
    return {name: model.get_variable_value(name) for name in model.get_variable_names()}, metrics


def train_shared_embedding(*inputs: tf.Tensor) -> Any:
    initial, to, start = (x.numpy() for x in inputs)
    with tf.Graph().as_default(), v1.Session() as session:
        ids = [tf.feature_column.categorical_column_with_identity(key, 4) for key in ("to", "from")]
        columns = tf.feature_column.shared_embeddings(ids, 2, "sqrtn", v1.constant_initializer(initial), max_norm=1.5)
        layer = tf.keras.layers.DenseFeatures(columns)({"to": to, "from": start})
        [table] = v1.trainable_variables()
        step = tf.keras.optimizers.legacy.Adagrad(0.5).get_updates(tf.reduce_sum(tf.exp(layer)), [table])
        session.run(v1.global_variables_initializer())
        before = session.run(layer)
        session.run(step)
        return before, {table.op.name: session.run(table)}


def save(path: str, tensors: dict[str, tf.Tensor], step: int | None = None) -> str:
    Path(path).parent.mkdir()
    return str(v1.train.Saver({name: tf.Variable(x) for name, x in tensors.items()}).save(None, path, step))


def saved_bytes(*inputs: tf.Tensor) -> Any:
    prefix = save("saved/model", {f"scope/v{len(inputs) - i}": x for i, x in enumerate(inputs)}, 12)
    return [prefix, *(Path(prefix + ending).read_bytes() for ending in (".index", ".data-00000-of-00001"))]


def warm_started(rows: tf.Tensor, columns: tf.Tensor, vector: tf.Tensor) -> Any:
    Path("old.txt").write_text("tea\nrice\noil\nsalt\n")
    Path("new.txt").write_text("salt\noil\nhoney\ntea\nrice\n")
    save("old/model", {"rows": rows, "columns": columns, "old/a": vector})

    with tf.Graph().as_default(), v1.Session() as session:
        shapes = {"rows": [6, 2], "columns": [2, 4], "renamed": [3], "scoped/a": [3], "not/rows": [1]}
        values = {name: v1.get_variable(name, shapes[name], None, v1.constant_initializer(-7)) for name in shapes}
        vocabs = {
            "rows": v1.train.VocabInfo("new.txt", 4, 2, "old.txt", 3, v1.ones_initializer()),
            "columns": v1.train.VocabInfo("new.txt", 4, 0, "old.txt", axis=1),
        }
        v1.train.warm_start("old", "r|.*umns:0$", vocabs, {"renamed": "old/a"})
        v1.train.init_from_checkpoint("old", {"old/": "scoped/"})
        session.run(v1.global_variables_initializer())
        return session.run(values)


TWINS = {
    "baseline_classifier": lambda w, y: fit(tf.estimator.BaselineClassifier("model", 3, "w"), {"w": w, "x": w}, y),
    "baseline_regressor": lambda x, y: fit(tf.estimator.BaselineRegressor("model", 2), {"x": x}, y),
    "linear_multi_label": lambda x, y: fit(
        tf.estimator.LinearEstimator(tf.estimator.MultiLabelHead(3), [tf.feature_column.numeric_column("x")], "model"),
        {"x": x},
        y,
    ),
    "shared_embedding": train_shared_embedding,
    "saved_bytes": saved_bytes,
    "warm_start": warm_started,
}

TestModel = family("model", TWINS)
