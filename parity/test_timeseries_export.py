"""TensorFlow runs the exports of the time series models, whose loops and checks it gets as its own ops."""

from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

from package import run_with_reckon

SCRIPT = """
import sys
import numpy as np
import tensorflow as tf

ts, folder = tf.contrib.timeseries, sys.argv[1]
random = np.random.default_rng(1)
data = {"times": np.arange(300), "values": random.normal(size=(300, 2)).cumsum(0).astype("f"),
        "price": random.normal(size=300).astype("f")}
data["values"][[7, 288], 0] = np.nan
columns, config = [tf.feature_column.numeric_column("price")], tf.estimator.RunConfig(folder + "/model", 1)
model = ts.%s
model.train(ts.RandomWindowInputFn(ts.NumpyReader(data), 16, 4), steps=10)
export = model.export_saved_model(folder + "/export", model.build_raw_serving_input_receiver_fn())
inputs = {key: x[None, : 290 if key == "values" else 300] for key, x in data.items()}
np.savez(folder + "/inputs.npz", **inputs)
np.savez(folder + "/outputs.npz", **tf.contrib.predictor.from_saved_model(export)(inputs))
"""
MODELS = {
    "autoregressive": "ARRegressor(7, 6, 3, 2, columns, hidden_layer_sizes=[4], config=config)",
    "lstm": "LSTMAutoRegressor(7, 6, 3, None, 2, columns, num_units=4, config=config)",
    "structural": "StructuralEnsembleRegressor(7, 2, exogenous_feature_columns=columns, config=config)",
}


@pytest.mark.parametrize("name", MODELS)
def test_tensorflow_forecasts_alike(name: str, tmp_path: Path) -> None:
    (tmp_path / "train.py").write_text(SCRIPT % MODELS[name])
    run_with_reckon(tmp_path / "train.py", tmp_path)
    inputs, ours = dict(np.load(tmp_path / "inputs.npz")), dict(np.load(tmp_path / "outputs.npz"))
    loaded = tf.saved_model.load(str(next((tmp_path / "export").iterdir())))
    state = {key: x for key, x in ours.items() if key.startswith("model_state")}
    future = {key: inputs[key][:, 290:] for key in ("times", "price")}
    for signature, given in (("serving_default", inputs), ("from_state:serving_default", state | future)):
        theirs = loaded.signatures[signature](**{key: tf.constant(x) for key, x in given.items()})
        assert theirs.keys() == ours.keys()
        for key, expected in ours.items():
            np.testing.assert_allclose(theirs[key], expected, rtol=1e-3, atol=1e-3, err_msg=key)
