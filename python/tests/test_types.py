"""What a type checker sees of the namespaces, which load on first use."""

import os
import subprocess
import sys
from pathlib import Path

import _reckon
from reckon._framework.namespace import V1, load, twin_of
from reckon._framework.nearest import namespaces

SCRIPT = """
import reckon
import reckon as tf

def input_fn() -> tf.data.Dataset:
    return tf.data.Dataset.from_tensor_slices([1.0]).batch(1)

def model_fn(features: tf.Tensor, mode: str) -> tf.estimator.EstimatorSpec:
    hidden = tf.compat.v1.nn.dropout(tf.nn.relu(features), keep_prob=0.5)
    loss = tf.compat.v1.reduce_sum(hidden, keep_dims=False)
    return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=tf.compat.v1.train.AdamOptimizer().minimize(loss))

estimator: tf.estimator.Estimator = tf.estimator.Estimator(model_fn).train(input_fn, steps=1)
estimator.train(input_fn, steps="1")  # type: ignore[arg-type]
tf.estimatr  # type: ignore[attr-defined]
"""


def every_name():
    for module in namespaces():
        twin = load(twin_of(module.__name__)) if module.__name__.startswith(V1) else None
        yield module.__name__
        for name in {*module.__all__, *(twin.__all__ if twin else ())}:
            yield f"{module.__name__}.{name}"


def test_a_typed_script_passes_mypy_and_can_use_every_name(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT + "\n".join(sorted(every_name())))
    folders = Path(__file__).resolve().parents[1], Path(_reckon.__file__).parent
    done = subprocess.run(
        [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent", "script.py"],
        cwd=tmp_path,
        env=os.environ | {"MYPYPATH": os.pathsep.join(map(str, folders)), "PYTHONPATH": ""},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, f"{done.stdout}Import a new namespace under TYPE_CHECKING in the one around it."
