"""Trains and evaluates a reference job with tf.estimator 2.15, and prints one JSON object.

examples_per_sec leaves out start-up, graph building, checkpoints and the first 20 steps.
"""

import argparse
import json
import time
from pathlib import Path
from typing import Any

import tensorflow as tf
import yaml

from tf_tasks import EVAL_BATCH_SIZE, TASKS, make_model

WARM_UP_STEPS = 20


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=TASKS)
    for option in ("--train", "--eval", "--model-dir"):
        parser.add_argument(option, required=True)
    args = parser.parse_args()

    job = read_job(args.job)
    task, train = TASKS[args.job](job), job["train"]
    model = make_model(job, task, args.model_dir)

    clock = Clock()
    model.train(lambda: task.training_batches(args.train, job), max_steps=train["max_steps"], hooks=[clock])
    metrics = model.evaluate(lambda: task.batches(task.lines(args.eval), EVAL_BATCH_SIZE))
    metrics["examples_per_sec"] = clock.steps_per_sec() * train["batch_size"]
    print(json.dumps({key: float(value) for key, value in metrics.items()}))


if __name__ == "__main__":
    main()
