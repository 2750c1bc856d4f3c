"""`reckon predict` beside TensorFlow's Estimator.predict: one checkpoint, the same file in and the same file out."""

import csv
import math
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import measure
import report
from report import Target

HERE = Path(__file__).resolve().parent
COPIES = 20


def compare(reckon: Path, train: Path, test: Path, source: str, rounds: Iterable[int]) -> list[str]:
    """Times whole processes, on the test file and on one so long that start-up matters little."""
    with tempfile.TemporaryDirectory() as scratch:
        model, long, our_file, their_file = (Path(scratch, name) for name in ("model", "long", "ours", "theirs"))
        files = ["--set", f"data.train={train}", "--set", "data.eval=null", "--set", "train.max_steps=2000"]
        measure.run([reckon, "train", HERE / "jobs/census.yaml", "--model-dir", model, *files, "--json"])
        lines = [line for line in test.read_text().splitlines(keepends=True) if "," in line]
        with long.open("w") as file:
            for _ in range(COPIES):
                file.writelines(lines)

        def time(*command: str | Path) -> measure.Figures:
            short_run, long_run = (measure.run([*command, "--data", data]) for data in (test, long))
            return short_run | {
                "rows_per_sec": len(lines) * COPIES / long_run["wall_s"],
                "peak_mb": long_run["peak_mb"],
            }

        ours, theirs = [], []
        for _ in rounds:
            ours.append(time(reckon, "predict", model, "--output", our_file))
            theirs.append(time(sys.executable, HERE / "tf_predict.py", model, "--output", their_file))
        _expect_the_same(our_file, their_file)

    print(
        f"\npredict: a whole run on {len(lines):,} rows, and the rate of one on {COPIES} times as many, on {source}\n"
    )
    targets = {
        "rows_per_sec": Target(10, at_least=True, relative=True),
        "wall_s": Target(0.1, at_least=False, relative=True),
    }
    return report.print_comparison(ours, theirs, targets)


def _expect_the_same(our_file: Path, their_file: Path) -> None:
    with our_file.open() as ours, their_file.open() as theirs:
        for our_row, their_row in zip(csv.DictReader(ours), csv.DictReader(theirs), strict=True):
            chances = (float(row["probabilities_1"]) for row in (our_row, their_row))
            if list(our_row) != list(their_row) or not math.isclose(*chances, abs_tol=1e-4):
                sys.exit(f"The predictions differ: {our_row} and {their_row}.")
