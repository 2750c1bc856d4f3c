"""What ten times the rows, or ten times the columns, cost."""

import itertools
import json
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import measure
import report
from report import Target
from workloads import BIN, Workload, cached, generate

ROWS = (200_000, 2_000_000)
COLUMNS = (30, 300, 3000)
WIDE_ROWS = 2000
IN_PROPORTION = Target(11, at_least=False, relative=True)
THE_SAME = Target(1.05, at_least=False, relative=True)


def compare_rows(workload: Workload, rounds: Iterable[int]) -> list[str]:
    tables = {rows: _repeated(workload.train, rows) for rows in ROWS}
    one_pass = ("train.max_steps=null", "train.epochs=1", "train.batch_size=512", "data.eval=null")
    runs: dict[str, dict[int, list[measure.Figures]]] = defaultdict(lambda: defaultdict(list))
    for _ in rounds:
        for rows, table in tables.items():
            with tempfile.TemporaryDirectory() as model:
                commands: dict[str, measure.Command] = {
                    "train": [*replace(workload, train=table).command(*one_pass), "--model-dir", model],
                    "evaluate": [BIN / "reckon", "evaluate", model, "--data", table, "--json"],
                    "predict": [BIN / "reckon", "predict", model, "--data", table, "--output", f"{model}/out.csv"],
                }
                for name, command in commands.items():
                    runs[name][rows] += measure.only([measure.run(command)], "wall_s", "peak_mb")

    missed = []
    for name, by_rows in runs.items():
        print(f"\nrows: reckon {name}, for one pass of the census job over copies of {workload.source}\n")
        figures = _print_tenfold(by_rows, "rows", {"wall_s": IN_PROPORTION, "peak_mb": THE_SAME})
        missed += [f"{name}, {figure}" for figure in figures]
    return missed


def compare_columns(rounds: Iterable[int]) -> list[str]:
    tables = {columns: generate("make_wide.py", WIDE_ROWS, columns, seed=1) for columns in COLUMNS}
    runs: dict[str, dict[int, list[measure.Figures]]] = defaultdict(lambda: defaultdict(list))
    for _ in rounds:
        for columns, table in tables.items():
            jobs: dict[str, measure.Command] = {
                "a job file": [_wide_job(table, columns)],
                "an inferred job": [table, "--label", "label", "--set=train.max_steps=300"],  # Before any stops early.
            }
            for name, job in jobs.items():
                figures = measure.train([BIN / "reckon", "train", *job, "--json"])
                runs[name][columns] += measure.only([figures], "step_ms", "first_step_s", "wall_s", "peak_mb")

    missed = []
    for name, by_columns in runs.items():
        print(f"\ncolumns: {name}, from launch to export, on {WIDE_ROWS:,} rows of numbers and categories\n")
        titles = _print_tenfold(by_columns, "columns", dict.fromkeys(("step_ms", "wall_s"), IN_PROPORTION))
        missed += [f"{name}, {title}" for title in titles]
    return missed


def _print_tenfold(runs: dict[int, list[measure.Figures]], unit: str, targets: dict[str, Target]) -> list[str]:
    missed = []
    for few, many in itertools.pairwise(runs):
        sides = (f"{many:,} {unit}", f"{few:,} {unit}")
        missed += [f"{sides[0]}, {title}" for title in report.print_comparison(runs[many], runs[few], targets, sides)]
    return missed


def _repeated(table: Path, rows: int) -> Path:
    lines = itertools.cycle(line for line in table.read_text().splitlines(keepends=True) if "," in line)
    return cached(f"{table.stem}-{rows}.txt", table, lambda file: file.writelines(itertools.islice(lines, rows)))


def _wide_job(table: Path, columns: int) -> Path:
    numbers, ids, embeddings = ([f"{kind}{i}" for i in range(columns // 2)] for kind in "nce")
    job = {
        "data": {"train": str(table), "eval": str(table), "label": "label"},
        "columns": {
            **{name: {"type": "numeric", "transform": "standardize"} for name in numbers},
            **{name: {"type": "hash_bucket", "hash_bucket_size": 100} for name in ids},
            **{
                name: {"type": "embedding", "categorical_column": f"c{name[1:]}", "dimension": 4} for name in embeddings
            },
        },
        "model": {
            "type": "dnn_linear_combined_classifier",
            "linear_feature_columns": numbers + ids,
            "dnn_feature_columns": numbers + embeddings,
            "dnn_hidden_units": [64, 32],
        },
        "train": {"batch_size": 128, "max_steps": 200},
        "run": {"tf_random_seed": 1},
    }
    return cached(f"{table.stem}.yaml", Path(__file__), lambda file: json.dump(job, file, indent=1))
