"""One pass of FTRL in Vowpal Wabbit, which reads its own text format natively. Prints one JSON object.

usage: peer_vw.py TRAIN TEST

It parses on a second thread. The rate is the better of the default queue between the two and a long one, and
leaves out start-up and saving.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from vowpalwabbit import Workspace

# 2^21 weights are the nearest to the job's 26 tables of 100,000.
OPTIONS = ["--ftrl", "--loss_function=logistic", "--bit_precision=21", "--holdout_off", "--quiet"]


def seconds_to_train(data: str, model: str, options: list[str]) -> float:
    start = time.perf_counter()
    Workspace(arg_list=OPTIONS + options)
    ready = time.perf_counter()
    learner = Workspace(arg_list=[*OPTIONS, *options, "--data", data])
    seconds = (time.perf_counter() - ready) - (ready - start)
    learner.save(model)
    learner.finish()
    return seconds


def labels_of(data: str) -> np.ndarray:
    with Path(data).open() as lines:
        return np.array([line.startswith("1") for line in lines])


def auc(labels: np.ndarray, scores: np.ndarray) -> float:
    negatives = np.sort(scores[~labels])
    below, not_above = np.searchsorted(negatives, scores[labels]), np.searchsorted(negatives, scores[labels], "right")
    return float(np.mean(below + not_above) / 2 / len(negatives))


def main(train: str, test: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        model, scores = f"{folder}/model", f"{folder}/scores"
        forms = (["--example_queue_limit=256"], ["--example_queue_limit=4096"])
        rates = [len(labels_of(train)) / seconds_to_train(train, model, options) for options in forms]
        Workspace(arg_list=["--quiet", "--testonly", "-i", model, "--data", test, "--predictions", scores]).finish()
        print(
            json.dumps(
                {"examples_per_sec": max(rates), "forms": rates, "auc": auc(labels_of(test), np.loadtxt(scores))}
            )
        )


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], sys.argv[2])
