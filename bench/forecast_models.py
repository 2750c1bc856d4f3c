"""Trains each estimator on all but the last steps of a table, and prints how it forecasts those.

usage: forecast_models.py TABLE HORIZON
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import reckon as tf
from reckon.contrib import timeseries as ts

RECKON = Path(__file__).resolve().parent.parent / "build/release/bin/reckon"


def periods_in(lines: list[str]) -> list[float]:
    """The clearest season of each value, as the command finds it in these lines alone."""
    command = [str(RECKON), "forecast", "-", "--horizon=1", "--backtest=0", "--json", "--no-plot"]
    printed = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True, check=True).stdout
    return [field["periods"][0] for field in json.loads(printed)["fields"] if field["periods"]]


def main(table: Path, horizon: int) -> None:
    lines = table.read_text().split()
    width = lines[0].count(",")
    series = ts.CSVReader(table, ["times", *["values"] * width]).read_full()
    past = ts.NumpyReader({key: each.numpy()[:-horizon] for key, each in series.items()})
    actual, periods = series["values"].numpy()[-horizon:], periods_in(lines[:-horizon])
    # Several values each bring a season, and their windows multiply the weights.
    harmonics, inputs, outputs = (6, 24, 6) if width == 1 else (1, 4, 2)
    scores = {}
    for name in ("ARRegressor", "ARRegressor, hidden layer", "LSTMAutoRegressor", "StructuralEnsembleRegressor"):
        with tempfile.TemporaryDirectory() as folder:
            config = tf.estimator.RunConfig(folder, tf_random_seed=1)
            windows, steps = ts.RandomWindowInputFn(past, inputs + outputs, 16), 400
            model: tf.estimator.Estimator
            if name.startswith("AR"):
                hidden = [16] if "hidden" in name else []
                model = ts.ARRegressor(
                    periods, inputs, outputs, width, None, harmonics, hidden_layer_sizes=hidden, config=config
                )
            elif name.startswith("LSTM"):
                model = ts.LSTMAutoRegressor(
                    periods, inputs, outputs, None, width, None, harmonics, num_units=8, config=config
                )
            else:
                model = ts.StructuralEnsembleRegressor(periods, width, 2 * harmonics, config=config)
                windows, steps = ts.RandomWindowInputFn(past, 64, 4), 150
            model.train(windows, steps=steps)
            evaluation = model.evaluate(ts.WholeDatasetInputFn(past))
            (forecast,) = model.predict(ts.predict_continuation_input_fn(evaluation, steps=horizon))
        inside = (forecast["lower"] <= actual) & (actual <= forecast["upper"])
        scores[name] = {"mae": float(np.abs(forecast["mean"] - actual).mean()), "coverage": float(inside.mean())}
    print(json.dumps({"models": scores}))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), int(sys.argv[2]))
