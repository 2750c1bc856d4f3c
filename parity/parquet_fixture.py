"""Writes tests/formats/kinds.parquet, because the C++ tests have no pyarrow."""

import datetime as dt
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

PATH = Path(__file__).resolve().parent.parent / "tests/formats/kinds.parquet"


def kinds() -> pa.Table:
    """The second row has only nulls."""
    columns = {
        "count": pa.array([-7, None, 2**62], pa.int64()),
        "single": pa.array([0.1, None, float("nan")], pa.float32()),
        "double": pa.array([1e6, None, 0.1 + 0.2]),
        "price": pa.array([Decimal("12.50"), None, Decimal("-0.05")]),
        "flag": pa.array([True, None, False]),
        "city": pa.array([" Köln ", None, "a,b"]).dictionary_encode(),
        "day": pa.array([dt.date(2024, 2, 29), None, dt.date(1969, 12, 31)]),
        "moment": pa.array([dt.datetime(2024, 1, 31, 23, 59), None, dt.datetime(1969, 12, 31, 1, 2, 3, 40_000)]),
        "nothing": pa.nulls(3),
        "tags": pa.array([["a|b", None, "c"], None, ["d"]], pa.large_list(pa.string())),
        "point": pa.array([[1.5, 2], None, []], pa.list_(pa.float32())),
        "owner": pa.array([{"name": "x", "age": 1}, None, {"name": "y", "age": 2}]),
        "__index_level_0__": pa.array([4, None, 9], pa.uint8()),
    }
    return pa.table(columns)


if __name__ == "__main__":
    pq.write_table(kinds(), PATH, row_group_size=2, write_statistics=False)
