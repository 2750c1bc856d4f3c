"""Keyed tables beside hashed ones of the same memory, where ids far outnumber the buckets."""

import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

import measure
import report
from report import Target
from workloads import BIN, Workload, generate

BUCKETS = 10_000
FLOAT_BYTES = 4
LINEAR_SLOTS, EMBEDDING_SLOTS = 2, 1  # Of FTRL and of Adagrad.


def compare(clicks: Workload, rounds: Iterable[int]) -> list[str]:
    """The label of clicks hardly depends on its rare ids, so that is only a test of speed, with 52 tables."""
    files = generate("make_visits.py", 2_000_000, seed=1), generate("make_visits.py", 200_000, seed=2)
    visits = Workload("visits", *files, "a generated log of visits")
    step = {"step_ms": Target(1.3, at_least=False, relative=True)}
    targets = {visits: step | {"auc": Target(1.001, at_least=True, relative=True)}, clicks: step}
    runs: dict[Workload, tuple[list[measure.Figures], list[measure.Figures]]] = {each: ([], []) for each in targets}
    for _ in rounds:
        for workload, (keyed, hashed) in runs.items():
            keyed.append(_train(_with_keys(_with_buckets(workload))))
            hashed.append(_train(_with_buckets(workload)))

    missed = []
    for workload, (keyed, hashed) in runs.items():
        print(f"\nkeyed: {workload.name}, with each table capped at the memory of {BUCKETS:,} hash buckets\n")
        titles = report.print_comparison(keyed, hashed, targets[workload], sides=("Keyed", "Hashed"))
        missed += [f"{workload.name}, {title}" for title in titles]
    return missed


def _train(job: Any) -> measure.Figures:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "job.yaml").write_text(yaml.safe_dump(job))
        return measure.only([measure.train([BIN / "reckon", "train", path, "--json"])], "step_ms", "peak_mb", "auc")[0]


def _with_buckets(workload: Workload) -> Any:
    """Embeddings start as a keyed column's do by default, so that only the tables differ."""
    job = workload.job() | {"export": False}
    job["data"] |= {"train": str(workload.train), "eval": str(workload.eval)}
    for column in job["columns"].values():
        if column["type"] == "hash_bucket":
            column["hash_bucket_size"] = BUCKETS
        elif column["type"] == "embedding":
            column["initializer"] = {"type": "truncated_normal", "stddev": 0.01}
    return job


def _with_keys(job: Any) -> Any:
    """A cap is for each table of a column, so a field's linear weights and its embedding get a column each."""

    def keyed(field: str, floats_in_row: int) -> dict[str, Any]:
        return {"type": "keyed", "key": field, "min_count": 2, "max_bytes": BUCKETS * floats_in_row * FLOAT_BYTES}

    columns = job["columns"]
    for embedding in [column for column in columns.values() if column["type"] == "embedding"]:
        field = embedding["categorical_column"]
        columns[field] = keyed(field, 1 + LINEAR_SLOTS)
        columns[f"{field}_deep"] = keyed(field, embedding["dimension"] * (1 + EMBEDDING_SLOTS))
        embedding["categorical_column"] = f"{field}_deep"
    return job
