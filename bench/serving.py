"""The benchmarks of a census export in use: through a Predictor, and through `reckon serve`."""

import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from urllib.parse import urlsplit

import measure
import report
from report import Target

HERE = Path(__file__).resolve().parent
BIN = HERE.parent / "build/release/bin"

Comparison = Callable[[Path, Path, Iterable[int]], list[str]]


def compare_predictor(train: Path, test: Path, rounds: Iterable[int]) -> list[str]:
    ours, theirs = [], []
    with tempfile.TemporaryDirectory() as folder:
        export = _train(train, test, Path(folder), steps=1000)
        for _ in rounds:
            ours.append(measure.run([BIN / "census_predictor", export, test]))
            theirs.append(measure.run([sys.executable, HERE / "tf_saved_model.py", test]))
    keys = ("example_calls_per_sec", "raw_calls_per_sec")
    ours, theirs = ([{key: run[key] for key in keys} for run in side] for side in (ours, theirs))
    print("\npredictor: one census row a call, from one thread\n")
    return report.print_comparison(ours, theirs, dict.fromkeys(keys, Target(30, at_least=True, relative=True)))


def compare_serve(train: Path, test: Path, rounds: Iterable[int]) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        exports = [_train(train, test, Path(folder), steps) for steps in (1000, 2000)]
        runs = [_load(test, exports[0], exports[1]) for _ in rounds]
    predict, health = (
        [{key: run[f"{side}.{key}"] for key in ("requests_per_sec", "p50_ms", "p99_ms", "right_share")} for run in runs]
        for side in ("predict", "health")
    )
    print("\nserve: one census row a request, from 8 connections on loopback, with a change of version\n")
    targets = {"requests_per_sec": Target(5000, at_least=True), "p99_ms": Target(5, at_least=False)}
    missed = report.print_comparison(predict, health, targets, sides=("Predict", "Health route"))
    # A median would hide a round that lost one.
    return missed + (
        ["Requests were lost or wrongly answered"] if any(run["right_share"] < 1 for run in predict) else []
    )


def _train(train: Path, test: Path, folder: Path, steps: int) -> Path:
    settings = [f"--set={key}" for key in (f"data.train={train}", f"data.eval={test}", f"train.max_steps={steps}")]
    command = [str(BIN / "reckon"), "train", str(HERE / "jobs/census.yaml"), f"--model-dir={folder / str(steps)}"]
    done = subprocess.run([*command, *settings, "--json"], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return Path(json.loads(done.stdout)["export_dir"])


def _load(test: Path, first: Path, second: Path) -> measure.Figures:
    with tempfile.TemporaryDirectory() as folder:
        base, waiting = Path(folder, "base"), Path(folder, "2")
        shutil.copytree(first, base / "1")
        shutil.copytree(second, waiting)
        command: measure.Command = [BIN / "reckon", "serve", base, "--name", "census", "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert server.stdout
                port = urlsplit(server.stdout.readline().rpartition(" ")[2]).port
                return measure.run([BIN / "census_load", str(port), test, base, waiting])
            finally:
                server.terminate()
