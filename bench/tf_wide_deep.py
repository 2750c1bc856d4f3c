"""Trains a reference job with tf.estimator 2.15, and prints one JSON object.

examples_per_sec leaves out start-up, graph building, checkpoints and the first 20 steps.
"""

import argparse
import json
import time
from pathlib import Path
from typing import Any

import tensorflow as tf
import yaml

from tf_tasks import TASKS, make_model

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
    for option in ("--train", "--model-dir"):
        parser.add_argument(option, required=True)
    for option in ("--batch-size", "--steps"):
        parser.add_argument(option, type=int, required=True)
    args = parser.parse_args()

    job = read_job(args.job)
    job["train"]["batch_size"] = args.batch_size
    task, clock = TASKS[args.job](job), Clock()
    model = make_model(job, task, args.model_dir)
    model.train(lambda: task.training_batches(args.train, job), max_steps=args.steps, hooks=[clock])
    print(json.dumps({"examples_per_sec": clock.steps_per_sec() * args.batch_size}))


if __name__ == "__main__":
    main()
