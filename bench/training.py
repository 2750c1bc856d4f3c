"""The reference jobs beside TensorFlow, JAX, PyTorch, Vowpal Wabbit and the machine's limit."""

import random
import sys
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import TextIO

import limit
import measure
import report
from report import Target
from workloads import BIN, HERE, Workload, cached, peer_python

RATE = "examples_per_sec"
TF, JAX, TORCH = "TensorFlow 2.15", "JAX, ids in memory", "PyTorch, ids in memory"
SPARE_MB = 250

Runs = dict[str, list[measure.Figures]]


def _times(factor: float) -> Target:
    return Target(factor, at_least=True, relative=True)


def _tensorflow(workload: Workload, batch_size: int, steps: int) -> measure.Figures:
    sizes = [f"--batch-size={batch_size}", f"--steps={steps}"]
    return measure.train([sys.executable, HERE / "tf_wide_deep.py", workload.name, "--train", workload.train, *sizes])


def _step_peers(job: str, batch_size: int, runs: Runs) -> None:
    for side, library in ((JAX, "jax"), (TORCH, "torch")):
        runs[side].append(measure.run([peer_python(), HERE / "peer_wide_deep.py", library, job, str(batch_size)]))


def _print_job(runs: Runs, rates: dict[str, Target], targets: dict[str, Target]) -> list[str]:
    missed = report.print_race(runs, RATE, rates)
    print()
    ours = measure.only(runs["Reckon"], "first_step_s", "wall_s", "peak_mb", "auc", "accuracy")
    return missed + report.print_comparison(ours, measure.only(runs[TF], "first_step_s", "peak_mb"), targets)


def compare_census(workload: Workload, batch_size: int, rounds: Iterable[int]) -> list[str]:
    steps, tf_steps, over_tf, over_jax = {40: (16_000, 2000, 10, 2), 512: (3000, 500, 5, 1.3)}[batch_size]
    runs: Runs = defaultdict(list)
    for _ in rounds:
        command = workload.command(f"train.batch_size={batch_size}", f"train.max_steps={steps}")
        runs["Reckon"].append(measure.train(command))
        _step_peers("census", batch_size, runs)
        runs[TF].append(_tensorflow(workload, batch_size, tf_steps))

    print(f"\ncensus: {steps:,} steps at batch {batch_size} (TensorFlow: {tf_steps:,}), on {workload.source}\n")
    targets = {"first_step_s": Target(1, at_least=False), "peak_mb": Target(0.5, at_least=False, relative=True)}
    if workload.least_auc:
        targets["auc"] = Target(workload.least_auc, at_least=True)
    return _print_job(runs, {TF: _times(over_tf), JAX: _times(over_jax)}, targets)


def compare_clicks(workload: Workload, rounds: Iterable[int]) -> list[str]:
    train, tf_steps = workload.job()["train"], 150
    runs: Runs = defaultdict(list)
    for _ in rounds:
        runs["Reckon"].append(measure.train(workload.command()))
        runs[TF].append(_tensorflow(workload, train["batch_size"], tf_steps))

    state_mb = runs["Reckon"][0]["checkpoint_mb"]
    print(
        f"\nclicks: {train['max_steps']} steps at batch {train['batch_size']} (TensorFlow: {tf_steps}), on "
        f"{workload.source}, with {state_mb:.0f} MB of weights and optimizer state\n"
    )
    return _print_job(runs, {TF: _times(5)}, {"peak_mb": Target(round(state_mb) + SPARE_MB, at_least=False)})


def compare_parsed(rounds: Iterable[int]) -> list[str]:
    runs: Runs = defaultdict(list)
    products: Runs = defaultdict(list)
    batch_size, widths = 512, [13 + 26 * 16, 256, 128, 64, 1]
    with limit.multipliers(batch_size, widths, fixed_inputs=13) as time_products:
        for _ in rounds:
            runs["Reckon"].append(measure.train([BIN / "clicks_parsed"]))
            for library, rate in time_products().items():
                products[library].append({RATE: rate})
            _step_peers("clicks", batch_size, runs)
    best_first = sorted(products, key=lambda library: -median(run[RATE] for run in products[library]))
    runs["The limit"] = products[best_first[0]]

    print(f"\nparsed: the clicks model at batch {batch_size}, with its ids hashed and in memory\n")
    missed = report.print_race(runs, RATE, {JAX: _times(1), "The limit": _times(0.75)})
    print("\nThe limit is the best rate of the model's matrix products alone:\n")
    return missed + report.print_race({library: products[library] for library in best_first}, RATE, {})


def compare_linear(workload: Workload, rounds: Iterable[int]) -> list[str]:
    ids = ", ".join(workload.job()["model"]["linear_feature_columns"])
    model = f"{{type: linear_classifier, feature_columns: [{ids}], optimizer: {{type: ftrl, learning_rate: 0.1}}}}"
    ours = workload.command(f"model={model}", "train.max_steps=null", "train.epochs=1", "export=false")
    theirs: measure.Command = [peer_python(), HERE / "peer_vw.py", *map(_for_vw, (workload.train, workload.eval))]
    runs: Runs = defaultdict(list)
    for _ in rounds:
        for _ in range(2):  # One pass takes only a second.
            runs["Reckon"].append(measure.train(ours))
            runs["VW"].append(measure.run(theirs))

    print(f"\nlinear: FTRL on 26 ids, for one pass over the text of {workload.source}\n")
    shown = measure.only(runs["Reckon"], RATE, "auc")
    return report.print_comparison(shown, runs["VW"], {RATE: _times(2)}, sides=("Reckon", "Vowpal Wabbit"))


def _for_vw(clicks: Path) -> Path:
    """The label and the ids alone, in one namespace, each after a letter for its field."""

    def write(file: TextIO) -> None:
        with clicks.open() as lines:
            for label, *cells in (line.rstrip("\n").split("\t") for line in lines):
                ids = " ".join(chr(ord("a") + field) + cell for field, cell in enumerate(cells[13:]) if cell)
                file.write(f"{2 * int(label) - 1} | {ids}\n")

    return cached(f"{clicks.stem}.vw", clicks, write)


def compare_buckets(workload: Workload, rounds: Iterable[int]) -> list[str]:
    spread = replace(workload, train=_with_random_last_id(workload.train))
    large: list[measure.Figures] = []
    small: list[measure.Figures] = []
    for _ in rounds:
        for side, buckets in ((large, 10**7), (small, 10**4)):
            command = spread.command(f"columns.C26.hash_bucket_size={buckets}", "data.eval=null", "export=false")
            side.append(measure.only([measure.train(command)], "step_ms", "checkpoint_mb", "peak_mb")[0])

    print("\nbuckets: clicks with a new random id in every row of one field, by the buckets in that field's table\n")
    targets = {"step_ms": Target(1.3, at_least=False, relative=True)}
    return report.print_comparison(large, small, targets, sides=("10,000,000", "10,000"))


def _with_random_last_id(clicks: Path) -> Path:
    def write(file: TextIO) -> None:
        ids = random.Random(1)
        with clicks.open() as lines:
            for kept, _, _ in (line.rpartition("\t") for line in lines):
                file.write(f"{kept}\t{ids.getrandbits(32):08x}\n")

    return cached(f"{clicks.stem}-spread.txt", clicks, write)
