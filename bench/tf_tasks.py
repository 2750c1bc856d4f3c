"""The reference jobs' columns, input and model, as a TensorFlow program has them.

The input pipeline is TF's fast form: batch first, then parse the batch, in parallel, with prefetch.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import tensorflow as tf

fc = tf.feature_column

EVAL_BATCH_SIZE = 512


@dataclass
class Task:
    wide: list[Any]
    deep: list[Any]
    parse: Callable[[Any], tuple[dict[str, Any], Any]]
    lines: Callable[[str], Any] = tf.data.TextLineDataset

    def batches(self, lines: Any, size: int) -> Any:
        return lines.batch(size).map(self.parse, tf.data.AUTOTUNE).prefetch(tf.data.AUTOTUNE)

    def training_batches(self, path: str, job: dict[str, Any]) -> Any:
        lines = self.lines(path).shuffle(job["train"]["shuffle_buffer"], job["run"]["tf_random_seed"])
        return self.batches(lines.repeat(), job["train"]["batch_size"])


def census(job: dict[str, Any]) -> Task:
    names, columns = job["data"]["names"], job["columns"]
    numeric = {key: fc.numeric_column(key) for key, column in columns.items() if column["type"] == "numeric"}
    listed = [
        fc.categorical_column_with_vocabulary_list(key, column["vocabulary_list"])
        for key, column in columns.items()
        if column["type"] == "vocabulary_list"
    ]
    occupation = fc.categorical_column_with_hash_bucket("occupation", 1000)
    ages = fc.bucketized_column(numeric["age"], columns["age_buckets"]["boundaries"])
    crosses = [fc.crossed_column([*more, "education", "occupation"], 1000) for more in ([], [ages])]

    def parse(lines: Any) -> tuple[dict[str, Any], Any]:
        defaults = [[0.0] if name in numeric else [""] for name in names]
        row = dict(zip(names, tf.io.decode_csv(tf.strings.regex_replace(lines, ", ", ","), defaults), strict=True))
        return row, tf.strings.regex_full_match(row.pop("income"), r">50K\.?")

    return Task(
        wide=[*listed, occupation, ages, *crosses],
        deep=[*numeric.values(), *map(fc.indicator_column, listed), fc.embedding_column(occupation, 8)],
        parse=parse,
        # The files have a title line and blank ones.
        lines=lambda path: tf.data.TextLineDataset(path).filter(lambda line: tf.strings.length(line) > 30),
    )


def clicks(job: dict[str, Any]) -> Task:
    fields = job["data"]["names"][1:]
    counts = [fc.numeric_column(key, normalizer_fn=lambda x: tf.math.log1p(tf.maximum(x, 0.0))) for key in fields[:13]]
    ids = [fc.categorical_column_with_hash_bucket(key, 100_000) for key in fields[13:]]

    def parse(lines: Any) -> tuple[dict[str, Any], Any]:
        label, *values = tf.io.decode_csv(lines, [[0.0]] * 14 + [[""]] * 26, field_delim="\t")
        return dict(zip(fields, values, strict=True)), label

    return Task(wide=ids, deep=counts + [fc.embedding_column(column, 16) for column in ids], parse=parse)


TASKS = {"census": census, "clicks": clicks}


def make_model(
    job: dict[str, Any], task: Task, model_dir: str, config: dict[str, Any] | None = None, **options: Any
) -> Any:
    settings, optimizers = job["model"], tf.keras.optimizers.legacy
    return tf.estimator.DNNLinearCombinedClassifier(
        model_dir,
        linear_feature_columns=task.wide,
        linear_optimizer=lambda: optimizers.Ftrl(settings["linear_optimizer"]["learning_rate"]),
        dnn_feature_columns=task.deep,
        dnn_hidden_units=settings["dnn_hidden_units"],
        dnn_optimizer=lambda: optimizers.Adagrad(settings["dnn_optimizer"]["learning_rate"]),
        config=tf.estimator.RunConfig(tf_random_seed=job["run"]["tf_random_seed"], **(config or {})),
        **options,
    )
