"""Forecasts of the last fifth of public series, beside the seasonal-naive forecast."""

import sys
from pathlib import Path
from statistics import mean
from typing import Any

import measure
import report
import scripting

HERE = Path(__file__).resolve().parent
STEPS = {"airline-passengers.csv": 144, "period_trend.csv": 500, "multivariate_periods.csv": 100}


def compare(reckon: Path, data: Path) -> list[str]:
    interpreter, environment = scripting.python()
    rows, missed = [["", "Forecast", "MAE", "Seasonal naive", "In the 90% interval", "Beats it"]], []
    for name, steps in STEPS.items():
        path, horizon = data / "timeseries" / name, str(round(steps / 5))
        if not path.exists():
            print(f"forecast: there is no {path}. Name its data folder with --data.", file=sys.stderr)
            continue
        print(f"forecast: {name}", file=sys.stderr)
        printed: dict[str, Any] = measure.run([reckon, "forecast", path, "--horizon", horizon, "--json", "--no-plot"])
        tests = [field["backtest"] for field in printed["fields"]]
        naive = mean(test["seasonal_naive_mae"] for test in tests)
        scores = {"reckon forecast": {key: mean(test[key] for test in tests) for key in ("mae", "coverage")}}
        trained: dict[str, Any] = measure.run([interpreter, HERE / "forecast_models.py", path, horizon], environment)
        for model, score in (scores | trained["models"]).items():
            if not (beats := score["mae"] < naive):
                missed.append(f"{name}: {model}")
            figures = f"{score['mae']:.3f}", f"{naive:.3f}", f"{score['coverage']:.0%}"
            rows.append([name, model, *figures, "met" if beats else "MISSED"])

    print("\nforecast: the last fifth of each series, from the rest\n")
    report.print_table(rows)
    return missed
