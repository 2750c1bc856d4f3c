"""Inferred jobs beside scikit-learn: how good a model is with no tuning."""

import math
import sys
from pathlib import Path
from statistics import mean, stdev
from typing import Any

import measure
import report

HERE = Path(__file__).resolve().parent
TINY_ROWS, LARGE_ROWS = 2_000, 10_000
CENSUS_AUC, CENSUS_SECONDS = 0.92, 15


def compare(reckon: Path, clicks: Path, data: Path) -> list[str]:
    print("infer: training on each table", file=sys.stderr)
    found: dict[str, Any] = measure.run([sys.executable, HERE / "sklearn_scores.py", reckon, clicks, data])
    rows, missed = [["", "Rows", "Metric", "Reckon", "Linear", "Trees", "Seconds", "Target"]], []
    for name, table in found["tables"].items():
        splits = table["splits"]
        ours, linear, trees, seconds = (mean(s[key] for s in splits) for key in ("reckon", "linear", "trees", "wall_s"))
        bound = linear
        if table["rows"] > LARGE_ROWS:
            bound += max(trees - linear, 0) * 2 / 3
        elif table["rows"] < TINY_ROWS:
            bound -= 2 * stdev(s["reckon"] - s["linear"] for s in splits) / math.sqrt(len(splits))
        bound, limit = (max(bound, CENSUS_AUC), CENSUS_SECONDS) if name == "census" else (bound, math.inf)
        if ours < bound or seconds > limit:
            missed.append(name)
        target = f"at least {bound:.4f}{f' in {limit} s' if name == 'census' else ''}"
        scores = (f"{score:.4f}" for score in (ours, linear, trees))
        verdict = f"{target}: {'MISSED' if name in missed else 'met'}"
        rows.append([name, f"{table['rows']:,}", table["metric"], *scores, f"{seconds:.1f}", verdict])

    print("\ninfer: reckon train TABLE --label, beside scikit-learn's linear model and boosted trees\n")
    report.print_table(rows)
    if "census" not in found["tables"]:
        print(f"\n{data} has no census files. For the real tables, name their folder with --data.")
    return missed
