"""TensorFlow reads Reckon's summaries, and Reckon reads TensorFlow's. Reckon's side is cases/events.cc."""

import json
import subprocess
from pathlib import Path

import numpy as np
import tensorflow as tf

from twins import PROGRAM

v1 = tf.compat.v1


def run_cases():
    cases = json.loads(subprocess.run([PROGRAM, "events"], capture_output=True, check=True, timeout=60).stdout)
    return {case["name"]: case for case in cases}


def plain(value):
    """Two encoders may compress the same pixels differently."""
    if value.HasField("image"):
        image = value.image
        return (
            image.height,
            image.width,
            image.colorspace,
            tf.io.decode_png(image.encoded_image_string).numpy().tolist(),
        )
    if value.HasField("tensor"):
        return value.metadata.plugin_data.plugin_name, tf.make_ndarray(value.tensor).tolist()
    return value


def test_each_kind_of_summary_is_tensorflows():
    images = [np.array(x["values"], x["dtype"]).reshape(x["shape"]) for x in run_cases()["write"]["inputs"]]
    (path,) = Path("reckon").iterdir()
    _, ours = v1.train.summary_iterator(str(path))

    with tf.Graph().as_default(), v1.Session() as session:
        v1.summary.scalar("scalar", 1.5)
        v1.summary.histogram("histogram", images[0])
        v1.summary.text("line", tf.constant("*café*"))
        v1.summary.text("table", tf.constant([["a", "b"], ["", "d"]]))
        for i, batch in enumerate(images):
            v1.summary.image(str(i), batch, max_outputs=3 if i else 1)
        theirs = v1.Summary.FromString(session.run(v1.summary.merge_all()))

    assert ours.step == 7
    assert [(x.tag, plain(x)) for x in ours.summary.value] == [(x.tag, plain(x)) for x in theirs.value]


def test_reckon_reads_the_files_of_both_versions():
    with tf.Graph().as_default(), v1.Session() as session, v1.summary.FileWriter("tf", session.graph) as writer:
        v1.summary.scalar("a", 1.5)
        v1.summary.histogram("h", [1, 2, 4])
        v1.summary.image("i", tf.zeros([1, 2, 3, 1]))
        v1.summary.text("t", tf.constant(["x", "y"]))
        for step in (1, 2):  # Only a tag's first value says that it is text.
            writer.add_summary(session.run(v1.summary.merge_all()), step)
    with tf.summary.create_file_writer("tf").as_default(step=3):
        tf.summary.scalar("b", 2.5)
        tf.summary.text("u", "z")

    ((_, result),) = run_cases()["read"]["ways"]
    old = [f"{step} {line}" for step in (1, 2) for line in ("a 1.500000", "h 7.000000", "i/image/0 3", "t x y")]
    assert sorted(result["outputs"][0]["values"]) == [*old, "3 b 2.500000", "3 u z"]
