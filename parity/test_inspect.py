"""`reckon inspect` says of TensorFlow's files what TensorFlow says."""

import json
import subprocess
from pathlib import Path

import tensorflow as tf

from command import PROGRAM


def inspect(path):
    return subprocess.run([PROGRAM, "inspect", path, "--json"], capture_output=True, encoding="utf-8", timeout=60)


class Scaler(tf.Module):
    def __init__(self):
        self.scale = tf.Variable([1.0, 2.0])
        self.half = tf.Variable(tf.ones([2, 3], tf.float16))
        Path("words.txt").write_text("a\nb\n")
        self.words = tf.saved_model.Asset("words.txt")

    @tf.function(input_signature=[tf.TensorSpec([None, 2], name="x")])
    def __call__(self, x):
        return {"y": x * self.scale}


def test_a_saved_model_is_described_with_the_way_to_export_again():
    model = Scaler()
    tf.saved_model.save(model, "base/7", signatures=model.__call__)
    result = inspect("base")
    found = json.loads(result.stdout)
    assert "reckon export" in result.stderr
    assert (found["kind"], found["versions"], found["written_by"]) == ("export", ["7"], f"TensorFlow {tf.__version__}")
    assert found["signatures"] == [
        {
            "name": "serving_default",
            "method": "tensorflow/serving/predict",
            "inputs": [{"name": "x", "dtype": "float32", "shape": [-1, 2]}],
            "outputs": [{"name": "y", "dtype": "float32", "shape": [-1, 2]}],
        }
    ]
    assert [(x["name"], x["shape"]) for x in found["variables"]] == tf.train.list_variables(
        "base/7/variables/variables"
    )
    assert (found["parameters"], found["assets"]) == (8, [{"name": "words.txt", "bytes": 4}])


def test_a_tensor_of_a_type_that_reckon_lacks_is_checked_too():
    tf.raw_ops.SaveV2(prefix="m", tensor_names=["half"], shape_and_slices=[""], tensors=[tf.ones([3], tf.float16)])
    assert json.loads(inspect("m").stdout)["tensors"][0]["shape"] == [3]
    Path("m.data-00000-of-00001").write_bytes(bytes(6))
    result = inspect("m")
    assert (result.returncode, result.stdout) == (1, "")
    assert '"half"' in result.stderr


def test_the_summaries_of_tensorflow_2_have_their_kinds():
    with tf.summary.create_file_writer("logs/train").as_default(step=3):
        tf.summary.scalar("a", 2.5)
        tf.summary.histogram("b", [1.0, 2.0])
        tf.summary.image("c", tf.zeros([1, 2, 2, 1]))
        tf.summary.text("d", "words")
    tags = [(x["run"], x["name"], x["type"], x["last_value"]) for x in json.loads(inspect("logs").stdout)["tags"]]
    kinds = [("a", "scalar", 2.5), ("b", "histogram", None), ("c", "image", None), ("d", "text", "words")]
    assert tags == [("train", *kind) for kind in kinds]
