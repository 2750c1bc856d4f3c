"""The census job as a Python script, for the package. It prints one JSON object.

usage: python -m reckon python_census.py JOB_AS_JSON TRAIN EVAL MODEL_DIR

examples_per_sec is over the time between the first checkpoint and the last, as the command's is.
"""

import json
import sys
import time
from typing import Any

import tensorflow as tf

from tf_tasks import EVAL_BATCH_SIZE, census, make_model


class Clock(tf.estimator.CheckpointSaverListener):  # type: ignore[misc]
    seconds = 0.0
    _start: float | None = None

    def before_save(self, session: Any, global_step_value: int) -> None:
        if self._start is not None:
            self.seconds += time.perf_counter() - self._start

    def after_save(self, session: Any, global_step_value: int) -> None:
        self._start = time.perf_counter()


def main(job_text: str, train: str, test: str, model_dir: str) -> None:
    job = json.loads(job_text)
    task, steps, clock = census(job), job["train"]["max_steps"], Clock()
    model = make_model(job, task, model_dir)
    model.train(lambda: task.training_batches(train, job), max_steps=steps, saving_listeners=[clock])
    metrics = model.evaluate(lambda: task.batches(task.lines(test), EVAL_BATCH_SIZE))
    rate = steps * job["train"]["batch_size"] / clock.seconds
    print(json.dumps({"examples_per_sec": rate, "auc": float(metrics["auc"])}))


if __name__ == "__main__":
    main(*sys.argv[1:])
