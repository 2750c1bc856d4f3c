"""Trains and evaluates a reference job with tf.estimator 2.15, and prints one JSON object.

examples_per_sec leaves out start-up, graph building, checkpoints and the first 20 steps.
The input pipeline is TF's fast form: batch first, then parse the batch, in parallel, with prefetch.
"""

import argparse
import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tensorflow as tf
import yaml

fc = tf.feature_column

WARM_UP_STEPS = 20
EVAL_BATCH_SIZE = 512


@dataclass
class Task:
    wide: list[Any]
    deep: list[Any]
    parse: Callable[[Any], tuple[dict[str, Any], Any]]
    lines: Callable[[str], Any] = tf.data.TextLineDataset

    def batches(self, lines: Any, size: int) -> Any:
        return lines.batch(size).map(self.parse, tf.data.AUTOTUNE).prefetch(tf.data.AUTOTUNE)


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


class Clock(tf.estimator.SessionRunHook):  # type: ignore[misc]
    def __init__(self) -> None:
        self._ticks: list[float] = []

    def after_run(self, context: Any, values: Any) -> None:
        self._ticks.append(time.perf_counter())

    def steps_per_sec(self) -> float:
        ticks = self._ticks[WARM_UP_STEPS:]
        return (len(ticks) - 1) / (ticks[-1] - ticks[0])


def read_job(name: str) -> Any:
    return yaml.safe_load((Path(__file__).parent / f"jobs/{name}.yaml").read_text())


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=TASKS)
    for option in ("--train", "--eval", "--model-dir"):
        parser.add_argument(option, required=True)
    args = parser.parse_args()

    job = read_job(args.job)
    task, train, seed = TASKS[args.job](job), job["train"], job["run"]["tf_random_seed"]
    model = make_model(job, task, args.model_dir)

    def training_batches() -> Any:
        return task.batches(task.lines(args.train).shuffle(train["shuffle_buffer"], seed).repeat(), train["batch_size"])

    clock = Clock()
    model.train(training_batches, max_steps=train["max_steps"], hooks=[clock])
    metrics = model.evaluate(lambda: task.batches(task.lines(args.eval), EVAL_BATCH_SIZE))
    metrics["examples_per_sec"] = clock.steps_per_sec() * train["batch_size"]
    print(json.dumps({key: float(value) for key, value in metrics.items()}))


if __name__ == "__main__":
    main()
