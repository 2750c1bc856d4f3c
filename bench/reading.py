"""csv_dataset beside the CSV readers of pandas and pyarrow: all fields parsed into batches, on one thread."""

import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import measure
import report
from report import Target

HERE = Path(__file__).resolve().parent
SHORT_BYTES = 20_000_000


def compare(program: Path, rows: Path, title: str, rounds: Iterable[int]) -> list[str]:
    """Times a table of 200 MB that repeats `rows`, and holds its memory against that of a tenth as much."""
    with tempfile.TemporaryDirectory() as scratch:
        short, long = Path(scratch, "short.csv"), Path(scratch, "long.csv")
        _repeat(rows, short, SHORT_BYTES)
        _repeat(rows, long, 10 * SHORT_BYTES)
        runs: dict[str, list[measure.Figures]] = {"short": [], "long": [], "pandas": [], "pyarrow": []}
        for _ in rounds:
            runs["short"].append(measure.run([program, short]))
            runs["long"].append(measure.run([program, long]))
            for peer in ("pandas", "pyarrow"):
                runs[peer].append(measure.run([sys.executable, HERE / "peer_csv.py", peer, long]))
    if len({run["rows"] for side in ("long", "pandas", "pyarrow") for run in runs[side]}) != 1:
        sys.exit(f"The readers found different numbers of rows in {title}.")

    def only(side: str, key: str) -> list[measure.Figures]:
        return [{key: run[key]} for run in runs[side]]

    print(f"\ncsv: {title}, {runs['long'][0]['rows']:,} rows\n")
    missed = []
    for peer, targets in (("pyarrow", {"mb_per_sec": Target(200, at_least=True)}), ("pandas", {})):
        missed += report.print_comparison(only("long", "mb_per_sec"), runs[peer], targets, sides=("Reckon", peer))
    same_memory = {"peak_mb": Target(1.05, at_least=False, relative=True)}
    missed += report.print_comparison(only("long", "peak_mb"), runs["short"], same_memory, sides=("200 MB", "20 MB"))
    return [f"{title}: {figure}" for figure in missed]


def _repeat(rows: Path, table: Path, size: int) -> None:
    """Line by line, since a child's peak memory starts at that of this process."""
    with rows.open() as source, table.open("w") as file:
        first = source.readline()
        delimiter = "\t" if "\t" in first else ","
        size -= file.write(delimiter.join(f"field_{i}" for i in range(first.count(delimiter) + 1)) + "\n")
        while size > 0:
            source.seek(0)
            for line in filter(str.strip, source):
                if size <= 0:
                    break
                size -= file.write(line)
