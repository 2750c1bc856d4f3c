"""Streams a table through pandas or pyarrow on one thread, and prints the rate as JSON.

usage: peer_csv.py pandas|pyarrow TABLE
"""

import json
import sys
import time
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.csv


def main(reader: str, table: Path) -> None:
    with table.open() as file:
        delimiter = "\t" if "\t" in file.readline() else ","
    pa.set_cpu_count(1)
    start = time.perf_counter()
    if reader == "pandas":
        batches = pd.read_csv(table, sep=delimiter, skipinitialspace=True, chunksize=65_536)
    else:
        options = pa.csv.ReadOptions(use_threads=False)
        batches = pa.csv.open_csv(table, options, pa.csv.ParseOptions(delimiter=delimiter))
    rows = sum(map(len, batches))
    print(json.dumps({"rows": rows, "mb_per_sec": table.stat().st_size / 1e6 / (time.perf_counter() - start)}))


if __name__ == "__main__":
    if len(sys.argv) != 3 or sys.argv[1] not in ("pandas", "pyarrow"):
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]))
