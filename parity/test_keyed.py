"""TensorFlow reads the checkpoints of keyed tables, and runs their exports."""

from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

from package import run_with_reckon
from saved_models import loaded

SCRIPT = """
import sys
import numpy as np
import tensorflow as tf

fc, folder, min_count = tf.feature_column, sys.argv[1], int(sys.argv[2])
random = np.random.default_rng(1)
def draw(rows):
    users = np.array([f"u{int(300 ** x)}" for x in random.random(rows)], object)
    users[::7] = ""
    return {"user": users, "seen": random.integers(-3, 30, (rows, 3))}
user = fc.categorical_column_with_keys("user", min_count=min_count, max_ids=40)
seen = fc.categorical_column_with_keys("seen", tf.int64, min_count, max_ids=20)
deep = [fc.embedding_column(user, 3), fc.embedding_column(seen, 2, "sqrtn", max_norm=0.1)]
model = tf.estimator.DNNLinearCombinedClassifier(folder + "/model", [user], "Ftrl", deep, "SGD", [4], tf.tanh)
data = draw(800), random.integers(0, 2, 800)
model.train(lambda: tf.data.Dataset.from_tensor_slices(data).batch(16))
def receive():
    v1 = tf.compat.v1
    inputs = {"user": v1.placeholder(tf.string, [None]), "seen": v1.placeholder(tf.int64, [None, 3])}
    return tf.estimator.export.ServingInputReceiver(inputs, inputs)
export, inputs = model.export_saved_model(folder + "/export", receive), draw(100)
ours = tf.contrib.predictor.from_saved_model(export, "predict")(inputs)
np.savez(folder + "/rows.npz", user=inputs["user"].astype(str), seen=inputs["seen"], logits=ours["logits"])
"""


@pytest.mark.parametrize(("min_count", "rows_held"), [(2, 40), (60_000, 0)])
def test_tensorflow_predicts_alike(min_count: int, rows_held: int, tmp_path: Path) -> None:
    (tmp_path / "train.py").write_text(SCRIPT)
    run_with_reckon(tmp_path / "train.py", tmp_path, str(min_count))
    inputs = dict(np.load(tmp_path / "rows.npz"))
    logits = inputs.pop("logits")
    with loaded(str(next((tmp_path / "export").iterdir()))) as runners:
        for run in runners.values():
            np.testing.assert_allclose(run("predict", inputs)["logits"], logits, atol=1e-6)

    checkpoint = tf.train.load_checkpoint(str(tmp_path / "model"))
    stored = {name: checkpoint.get_tensor(name) for name in checkpoint.get_variable_to_shape_map()}
    keys = stored["linear/linear_model/user/weights_keys"]
    assert stored["linear/linear_model/user/weights"].shape == (len(keys), 1) == (rows_held, 1)
    assert set(keys) <= set(tf.strings.to_hash_bucket_fast([f"u{i}" for i in range(300)], 2**63 - 1).numpy())
