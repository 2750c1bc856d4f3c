"""One task of tf.estimator 2.15's cluster on the census job. The chief prints one JSON object.

examples_per_sec is that of all trainers, from when each has made 20 steps.
"""

import argparse
import json
import time
from typing import Any

import tensorflow as tf

import tf_tasks
import tf_wide_deep


class GlobalClock(tf.estimator.SessionRunHook):  # type: ignore[misc]
    def __init__(self) -> None:
        self._own_steps = 0
        self._ticks: list[tuple[int, float]] = []

    def begin(self) -> None:
        self._step = tf.compat.v1.train.get_global_step()

    def before_run(self, context: Any) -> Any:
        return tf.estimator.SessionRunArgs(self._step)

    def after_run(self, context: Any, values: Any) -> None:
        self._own_steps += 1
        if min(self._own_steps, values.results - self._own_steps) > tf_wide_deep.WARM_UP_STEPS:
            self._ticks.append((int(values.results), time.perf_counter()))

    def steps_per_sec(self) -> float:
        (first_step, start), (last_step, end) = self._ticks[0], self._ticks[-1]
        return (last_step - first_step) / (end - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("--train", "--eval", "--model-dir"):
        parser.add_argument(option, required=True)
    for option in ("--batch-size", "--steps"):
        parser.add_argument(option, type=int, required=True)
    args = parser.parse_args()

    job = tf_wide_deep.read_job("census")
    task = tf_tasks.census(job)
    # A worker would otherwise sleep for 5 s before it starts.
    model = tf_tasks.make_model(job, task, args.model_dir, {"experimental_max_worker_delay_secs": 1})

    def training_batches() -> Any:
        return task.batches(task.lines(args.train).shuffle(job["train"]["shuffle_buffer"]).repeat(), args.batch_size)

    def test_batches() -> Any:
        return task.batches(task.lines(args.eval), tf_tasks.EVAL_BATCH_SIZE)

    clock = GlobalClock()
    train_spec = tf.estimator.TrainSpec(training_batches, args.steps, [clock])
    tf.estimator.train_and_evaluate(model, train_spec, tf.estimator.EvalSpec(test_batches))
    if model.config.is_chief:
        auc = float(model.evaluate(test_batches)["auc"])
        print(json.dumps({"examples_per_sec": clock.steps_per_sec() * args.batch_size, "auc": auc}))


if __name__ == "__main__":
    main()
