"""The Python package: its import, whole scripts beside TensorFlow, and a job beside the command."""

import json
import os
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from statistics import median

import yaml

import measure
import report
from report import Target

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
SHARE_OF_TIME = Target(1 / 3, at_least=False, relative=True)


def python() -> tuple[str, dict[str, str]]:
    """The interpreter that has the package, and its environment."""
    path = os.pathsep.join(str(ROOT / folder) for folder in ("python", "build/release/python"))
    return os.environ["RECKON_PYTHON"], {**os.environ, "PYTHONPATH": path}


def compare_import(rounds: Iterable[int]) -> list[str]:
    interpreter, environment = python()
    code = "import {}.compat.v1 as tf; tf.estimator.Estimator, tf.feature_column, tf.data.Dataset, tf.keras.Model"
    ours, theirs = [], []
    for _ in rounds:
        ours.append({"import_s": measure.run([interpreter, "-c", code.format("reckon")], environment)["wall_s"]})
        theirs.append({"import_s": measure.run([sys.executable, "-c", code.format("tensorflow")])["wall_s"]})
    print("\nimport: a process that imports the package, and its estimator, feature_column, data and keras\n")
    return report.print_comparison(ours, theirs, {"import_s": Target(1, at_least=False)})


def compare_programs(data: Path, rounds: Iterable[int]) -> list[str]:
    """The programs beside the data, which take that folder as their argument, or else the project's own."""
    given = sorted((data.parent / "programs").glob("*.py"))
    programs = given or sorted((ROOT / "parity/scripts").glob("*.py"))
    interpreter, environment = python()
    times: dict[Path, tuple[list[float], list[float]]] = {program: ([], []) for program in programs}
    for _ in rounds:
        for program, (ours, theirs) in times.items():
            arguments = [str(data.resolve())] if given else ["--folder=model"]
            is_launcher = "TF_CONFIG" in program.read_text()  # It passes its argument on as a task's folder.
            script: measure.Command = [program, *([] if is_launcher else arguments)]
            with tempfile.TemporaryDirectory() as folder:
                ours.append(measure.run([interpreter, "-m", "reckon", "--v2", *script], environment, folder)["wall_s"])
            with tempfile.TemporaryDirectory() as folder:
                theirs.append(measure.run([sys.executable, *script], folder=folder)["wall_s"])

    print(f"\nprograms: seconds for each whole script of {programs[0].parent}, unedited\n")
    rows, missed = [["", "Reckon", "TensorFlow 2.15", "Ratio", "At most a third"]], []
    for program, sides in times.items():
        our_time, their_time = map(median, sides)
        if not SHARE_OF_TIME.is_met(our_time, their_time):
            missed.append(program.name)
        verdict = "MISSED" if program.name in missed else "met"
        rows.append([program.name, f"{our_time:.2f}", f"{their_time:.1f}", f"{our_time / their_time:.2f}x", verdict])
    report.print_table(rows)
    return missed


def compare_census(reckon: Path, train: Path, test: Path, source: str, rounds: Iterable[int]) -> list[str]:
    interpreter, environment = python()
    job = HERE / "jobs/census.yaml"
    script: measure.Command = [HERE / "python_census.py", json.dumps(yaml.safe_load(job.read_text())), train, test]
    command: measure.Command = [reckon, "train", job, f"--set=data.train={train}", f"--set=data.eval={test}", "--json"]
    scripted, commanded = [], []
    for _ in rounds:
        # One run is too short to tell a tenth apart, so a round is several turns.
        for _ in range(5):
            with tempfile.TemporaryDirectory() as folder:
                scripted.append(measure.run([interpreter, "-m", "reckon", *script, f"{folder}/script"], environment))
                commanded.append(measure.run([*command, "--model-dir", f"{folder}/command"]))
    print(f"\npython: the census job as a script, beside the command, on {source}\n")
    shown = [{key: run[key] for key in ("examples_per_sec", "wall_s", "auc")} for run in scripted]
    targets = {"examples_per_sec": Target(0.9, at_least=True, relative=True)}
    return report.print_comparison(shown, commanded, targets, sides=("Python", "Command"))
