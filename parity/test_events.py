"""TensorFlow and TensorBoard read Reckon's summaries, and Reckon reads TensorFlow's. Our side is cases/events.cc."""

import json
import subprocess
from pathlib import Path

import numpy as np
import tensorflow as tf
from tensorboard.backend.event_processing import event_accumulator, plugin_event_accumulator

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


def weight_after(steps):
    return 32 - 32 / 2**steps


# Each run logs its first step, with the values from before that step's update, and then every second one.
TRAINING = {step: weight_after(step - 1) for step in (1, 3, 4, 6)}
EVALUATION = {step: weight_after(step) for step in (3, 6)}


def picture(w):
    return [[[int(w * (3 * row + column + 1))] for column in range(3)] for row in range(2)]


def test_tensorboard_reads_a_training_that_was_resumed():
    assert "error" not in run_cases()["train"]["ways"][0][1]
    keep_all = event_accumulator.STORE_EVERYTHING_SIZE_GUIDANCE
    train, evaluation = (event_accumulator.EventAccumulator(x, keep_all).Reload() for x in ("model", "model/eval"))

    for run, weights in ((train, TRAINING), (evaluation, EVALUATION)):
        assert run.file_version == 2
        assert {"loss", "w"} <= set(run.Tags()["scalars"]) <= {"loss", "w", "global_step/sec"}
        assert [(x.step, x.value) for x in run.Scalars("w")] == [*weights.items()]
        assert [(x.step, x.value) for x in run.Scalars("loss")] == [(n, (w - 32) ** 2) for n, w in weights.items()]
        histograms = [(x.step, x.histogram_value) for x in run.Histograms("spread")]
        assert [(n, h.min, h.max, h.sum, sum(h.bucket)) for n, h in histograms] == [
            (n, w, 4 * w, 7 * w, 3) for n, w in weights.items()
        ]
    images = [(x.step, tf.io.decode_png(x.encoded_image_string)) for x in train.Images("picture/image/0")]
    assert [(n, pixels.numpy().tolist()) for n, pixels in images] == [(n, picture(w)) for n, w in TRAINING.items()]


def test_tensorboards_plugins_each_get_their_tags():
    run_cases()
    train, evaluation = (plugin_event_accumulator.EventAccumulator(x).Reload() for x in ("model", "model/eval"))

    def series(run, plugin, tag):
        assert tag in run.PluginTagToContent(plugin)
        return {x.step: tf.make_ndarray(x.tensor_proto) for x in run.Tensors(tag)}

    assert series(train, "scalars", "w") == TRAINING
    assert series(evaluation, "scalars", "w") == EVALUATION
    assert series(train, "text", "words") == {n: b"%d" % w for n, w in TRAINING.items()}
    paths = series(evaluation, "text", "checkpoint_path")
    assert {n: Path(path.item().decode()).name for n, path in paths.items()} == {3: "model.ckpt-3", 6: "model.ckpt-6"}
    edges = {n: (buckets[0, 0], buckets[-1, 1]) for n, buckets in series(train, "histograms", "spread").items()}
    assert edges == {n: (w, 4 * w) for n, w in TRAINING.items()}
    width, height, png = series(train, "images", "picture/image/0")[6]
    assert (width, height, tf.io.decode_png(png).numpy().tolist()) == (b"3", b"2", picture(TRAINING[6]))
