"""Jobs as dictionaries, and the tables that they read."""

import csv
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

Settings = dict[str, Any]
Arrays = dict[str, Any]
Table = Mapping[str, Sequence[object]]

SEPARATOR = "|"


def make_job(columns: Settings, model: Settings, tables: Mapping[str, Table], label: object = None) -> Settings:
    """Writes the tables, "train" and "eval", into the working directory. A cell is a value, a list or None."""
    data: Settings = {"label": label, "na_values": [""], "delimiter": ","}
    for role, table in tables.items():
        data[role] = _write_table(Path(f"{role}.csv"), table)
    fields = field_readers(columns, model)
    data["lists"] = {field: SEPARATOR for field in fields if isinstance(tables["eval"][field][0], list)}
    return {
        "data": data,
        "columns": columns,
        "model": model,
        "train": {"batch_size": 32, "max_steps": 100, "shuffle_buffer": 0},
        "eval": {"batch_size": 128},
        "run": {"tf_random_seed": 1},
    }


def until(job: Settings, step: int) -> Settings:
    return job | {"train": job["train"] | {"max_steps": step}}


def field_readers(columns: Settings, model: Settings) -> dict[str, Settings]:
    """For each field that the job mentions, a column that says how to read it."""
    declared: dict[str, Settings] = {}
    implied: dict[str, Settings] = {}
    for name, column in columns.items():
        if column["type"] == "crossed":
            implied |= {key["field"]: column for key in column["keys"] if not isinstance(key, str)}
        elif column["type"] == "weighted":
            declared[column["weight_feature_key"]] = {"dtype": "float32", **column}
        elif column["type"] not in ("bucketized", "indicator", "embedding"):
            declared[column.get("key", name)] = column
    if (weight := model.get("weight_column")) and weight not in columns:
        implied[weight] = {"type": "numeric"}
    return implied | declared


def _write_table(path: Path, table: Table) -> str:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(table)
        writer.writerows(map(_cell, row) for row in zip(*table.values(), strict=True))
    return str(path)


def _cell(value: object) -> str:
    if isinstance(value, list):
        return SEPARATOR.join(map(_cell, value))
    return "" if value is None else str(value)
