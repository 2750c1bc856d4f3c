"""Runs Reckon and its peers in turn, on the same files. Exits with 1 if a target is missed."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import checkpointing
import clustering
import forecasting
import growth
import inferring
import keying
import measure
import networking
import predicting
import reading
import recommending
import report
import scripting
import serving
import training
from report import Target
from workloads import BIN, DEFAULT_DATA, HERE, Workload, census, clicks, generate


def counted(name: str, rounds: int) -> Iterator[int]:
    for number in range(1, rounds + 1):
        print(f"{name}: round {number} of {rounds}", file=sys.stderr)
        yield number


def compare_records(workload: Workload, rounds: int) -> list[str]:
    ours, theirs = [], []
    for _ in counted("records", rounds):
        ours.append(measure.run([BIN / "census_records", workload.train]))
        theirs.append(measure.run([sys.executable, HERE / "tf_records.py", workload.train]))
    for figures in ours + theirs:
        del figures["wall_s"]  # The two read different numbers of rows.
    print(f"\nrecords: lines, filter, map(decode_csv), shuffle, repeat, batch(32), on {workload.source}\n")
    return report.print_comparison(ours, theirs, {"rows_per_sec": Target(20, at_least=True, relative=True)})


def compare_custom(workload: Workload, rounds: int) -> list[str]:
    runs = []
    for _ in counted("custom", rounds):
        with tempfile.TemporaryDirectory() as folder:
            runs.append(measure.run([BIN / "census_custom", workload.train, workload.eval, folder]))
    custom, ready_made = (
        [{key: run[f"{side}.{key}"] for key in ("examples_per_sec", "auc")} for run in runs]
        for side in ("custom", "ready_made")
    )
    print(f"\ncustom: the census model from a model function, on {workload.source}\n")
    targets = {
        "examples_per_sec": Target(0.9, at_least=True, relative=True),
        "auc": Target(0.98, at_least=True, relative=True),
    }
    return report.print_comparison(custom, ready_made, targets, sides=("Custom", "Ready-made"))


def compare_predict(workload: Workload, rounds: int) -> list[str]:
    return predicting.compare(
        BIN / "reckon", workload.train, workload.eval, workload.source, counted("predict", rounds)
    )


def compare_csv(data: Path | None, rounds: int) -> list[str]:
    tables = {
        "census": census(data).train,
        "click log": generate("make_clicks.py", 50_000, seed=2),
        "floats": generate("make_floats.py", 50_000, seed=1),
    }
    return [
        figure
        for title, rows in tables.items()
        for figure in reading.compare(BIN / "csv_reading", rows, title, counted("csv", rounds))
    ]


def compare_cluster(workload: Workload, rounds: int) -> list[str]:
    auc = Target(workload.least_auc, at_least=True) if workload.least_auc else None
    return clustering.compare_speed(
        BIN / "reckon", workload.train, workload.eval, workload.source, auc, counted("cluster", rounds)
    )


def compare_python(workload: Workload, rounds: int) -> list[str]:
    return scripting.compare_census(
        BIN / "reckon", workload.train, workload.eval, workload.source, counted("python", rounds)
    )


def compare_serving(compare: serving.Comparison, name: str, workload: Workload, rounds: int) -> list[str]:
    return compare(workload.train, workload.eval, counted(name, rounds))


BENCHMARKS: dict[str, Callable[[Path | None, int], list[str]]] = {
    "census": lambda data, rounds: training.compare_census(census(data), 40, counted("census", rounds)),
    "census512": lambda data, rounds: training.compare_census(census(data), 512, counted("census512", rounds)),
    "clicks": lambda _, rounds: training.compare_clicks(clicks(), counted("clicks", rounds)),
    "parsed": lambda _, rounds: training.compare_parsed(counted("parsed", rounds)),
    "linear": lambda _, rounds: training.compare_linear(clicks(), counted("linear", rounds)),
    "buckets": lambda _, rounds: training.compare_buckets(clicks(), counted("buckets", rounds)),
    "networks": lambda _, rounds: networking.compare(counted("networks", rounds)),
    "checkpoint": lambda _, rounds: checkpointing.compare(clicks(), counted("checkpoint", rounds)),
    "rows": lambda data, rounds: growth.compare_rows(census(data), counted("rows", rounds)),
    "columns": lambda _, rounds: growth.compare_columns(counted("columns", rounds)),
    "keyed": lambda _, rounds: keying.compare(clicks(), counted("keyed", rounds)),
    "recommending": lambda _, rounds: recommending.compare(clicks(), counted("recommending", rounds)),
    "forecast": lambda data, _: forecasting.compare(BIN / "reckon", data or DEFAULT_DATA),
    "cluster": lambda data, rounds: compare_cluster(census(data), rounds),
    "traffic": lambda _, rounds: clustering.compare_traffic(BIN / "reckon", clicks().train, counted("traffic", rounds)),
    "recovery": lambda data, rounds: clustering.time_recovery(
        BIN / "reckon", census(data).train, counted("recovery", rounds)
    ),
    "csv": compare_csv,
    "custom": lambda data, rounds: compare_custom(census(data), rounds),
    "predict": lambda data, rounds: compare_predict(census(data), rounds),
    "records": lambda data, rounds: compare_records(census(data), rounds),
    "predictor": lambda data, rounds: compare_serving(serving.compare_predictor, "predictor", census(data), rounds),
    "serve": lambda data, rounds: compare_serving(serving.compare_serve, "serve", census(data), rounds),
    "import": lambda _, rounds: scripting.compare_import(counted("import", rounds)),
    "programs": lambda data, rounds: scripting.compare_programs(data or DEFAULT_DATA, counted("programs", rounds)),
    "python": lambda data, rounds: compare_python(census(data), rounds),
    "infer": lambda data, _: inferring.compare(
        BIN / "reckon", generate("make_clicks.py", 50_000, seed=2), data or DEFAULT_DATA
    ),
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(BENCHMARKS)} (default: all)")
    parser.add_argument("--rounds", type=int, default=3, metavar="N", help="runs of each program (default: 3)")
    parser.add_argument(
        "--data",
        type=Path,
        metavar="DIR",
        help="holds census/adult.data and census/adult.test (default: ../shared/data, or else a generated table)",
    )
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    for name in args.names:
        if name not in BENCHMARKS:
            parser.error(f"there is no benchmark {name}; choose from {', '.join(BENCHMARKS)}")

    print(f"{report.hardware()}. Rounds: {args.rounds}. Each figure is the median, with the range if it varied.")
    missed = [
        f"{name}: {title}" for name in args.names or BENCHMARKS for title in BENCHMARKS[name](args.data, args.rounds)
    ]
    if missed:
        sys.exit(f"\nMissed: {'; '.join(missed)}.")


if __name__ == "__main__":
    main()
