"""Strings, files, images, flags and logging, where TensorFlow cannot be the judge."""

import io
import json
import logging
import pickle
import struct
import subprocess
import sys
import zlib

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import reckon as tf
import reckon.compat.v1 as v1

PIXELS = np.random.default_rng(0).integers(0, 256, (6, 9, 3), np.uint8)


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def run_script(tmp_path, code, *arguments):
    script = tmp_path / "script.py"
    script.write_text("import reckon.compat.v1 as tf\n" + code)
    return subprocess.run([sys.executable, script, *arguments], capture_output=True, text=True, timeout=60)


def test_app_run_passes_unknown_flags_on_and_logs_once(tmp_path):
    code = """
tf.flags.DEFINE_integer(flag_name="steps", default_value=1, docstring="How many.")
tf.app.flags.DEFINE_list("sizes", "1,2", "Of the layers.")
def main(argv):
    tf.logging.set_verbosity(tf.logging.INFO)
    tf.logging.info("at step %d", tf.flags.FLAGS.steps)
    print(argv[1:], tf.flags.FLAGS.sizes)
    return 3
tf.app.run()
"""
    done = run_script(tmp_path, code, "--steps=5", "--job-dir=x", "file")
    assert (done.returncode, done.stdout) == (3, "['--job-dir=x', 'file'] ['1', '2']\n")
    assert done.stderr.count("at step 5") == 1


def test_flags_parse_themselves_when_first_read(tmp_path):
    code = """
FLAGS = tf.flags.FLAGS
tf.flags.DEFINE_bool("fast", False, "")
tf.flags.DEFINE_float("rate", 0.1, "")
print(FLAGS.fast, FLAGS.flag_values_dict()["rate"], FLAGS["rate"].value, "rate" in FLAGS)
FLAGS.rate = 2.0
print(FLAGS.rate, "rate" in FLAGS.__flags)
"""
    done = run_script(tmp_path, code, "--fast", "--rate=0.5", "--other")
    assert done.stdout == "True 0.5 0.5 True\n2.0 True\n", done.stderr


def test_logging_counts_the_calls_of_each_line(caplog):
    with caplog.at_level(logging.INFO, "tensorflow"):
        assert v1.logging.get_verbosity() == v1.logging.INFO
        for step in range(3):
            v1.logging.log_every_n(v1.logging.INFO, "every %d", 2, step)
            v1.logging.log_first_n(v1.logging.WARN, "first %d", 1, step)
            v1.logging.log_if(v1.logging.ERROR, "if %d", step == 1, step)
            v1.logging.debug("hidden")
    assert caplog.messages == ["every 0", "first 0", "if 1", "every 2"]


def test_contrib_tables(tmp_path):
    lookup, path = v1.contrib.lookup, tmp_path / "words.txt"
    path.write_text("tea\njam\n")
    with tf.Graph().as_default(), v1.Session() as session:
        words, ids = tf.constant(["jam", "rum"]), tf.constant([1, 5], tf.int64)
        table = lookup.HashTable(lookup.KeyValueTensorInitializer({"jam": 4}.keys(), {"jam": 4}.values()), 0)
        table.init.run()
        results = session.run(
            [
                table.lookup(words),
                lookup.index_table_from_file(path, num_oov_buckets=1).lookup(words),
                lookup.index_table_from_tensor(mapping=tf.constant(["rum"]), default_value=9).lookup(words),
                lookup.index_table_from_tensor([5, 1], dtype=tf.int64).lookup(ids),
                lookup.index_to_string_table_from_file(str(path)).lookup(ids),
                lookup.index_to_string_table_from_tensor(["a", "b"], "?").lookup(ids),
            ]
        )
    assert [each.tolist() for each in results] == [[4, 0], [1, 2], [9, 0], [1, 0], [b"jam", b"UNK"], [b"b", b"?"]]


def test_a_gfile_serves_other_libraries(tmp_path):
    path, gfile = tmp_path / "file", tf.io.gfile.GFile
    frame = pd.DataFrame({"name": ["né", "b"], "age": [1, 2]})
    for mode, value, write, read in [
        ("", frame, lambda x, file: x.to_csv(file, index=False), pd.read_csv),
        ("", {"a": "é"}, json.dump, json.load),
        ("b", {"a": b"\r\n"}, pickle.dump, pickle.load),
        ("b", PIXELS, lambda x, file: np.save(file, x), np.load),
    ]:
        with gfile(path, "w" + mode) as file:
            write(value, file)
        with gfile(path, "r" + mode) as file:
            assert str(read(file)) == str(value)


def test_text_is_not_cut_inside_a_character(tmp_path):
    (tmp_path / "file").write_text("né!")
    with tf.io.gfile.GFile(tmp_path / "file") as file:
        assert [file.read(2), file.read(2), file.read(2)] == ["né", "!", ""]


def test_an_empty_path_is_not_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "kept").touch()
    with pytest.raises(tf.errors.NotFoundError):
        tf.io.gfile.rmtree("")
    assert (tmp_path / "kept").exists()


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA"])
def test_each_kind_of_png(mode):
    picture = Image.fromarray(PIXELS).convert(mode)
    for channels, wanted in ((3, "RGB"), (4, "RGBA")):
        np.testing.assert_array_equal(tf.io.decode_png(saved(picture, "PNG"), channels), picture.convert(wanted))


@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
def test_each_kind_of_jpeg(mode):
    file = saved(Image.fromarray(PIXELS).convert(mode), "JPEG", progressive=True)
    ours = tf.io.decode_jpeg(file, 3, dct_method="INTEGER_ACCURATE")
    np.testing.assert_allclose(ours.numpy().astype(int), np.array(Image.open(io.BytesIO(file)).convert("RGB")), atol=1)


def test_a_picture_is_measured_before_it_is_unpacked():
    png = bytearray(tf.io.encode_png(PIXELS).numpy())
    png[16:24] = struct.pack(">II", 100_000, 100_000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    with pytest.raises(tf.errors.InvalidArgumentError, match="100000 by 100000 pixels"):
        tf.io.decode_png(bytes(png))


def test_random_changes_vary_and_stay_in_bounds():
    flips = {tf.image.random_flip_left_right(PIXELS, seed=1).numpy().tobytes() for _ in range(40)}
    assert len(flips) == 2
    boxes = set()
    for _ in range(20):
        begin, size, _ = tf.image.sample_distorted_bounding_box([60, 90, 3], [[[0, 0, 0.5, 0.5]]], 0, 0.5)
        (top, left, _), (height, width, _) = begin.numpy(), size.numpy()
        assert tf.slice(tf.zeros([60, 90, 3]), begin, size).shape == (height, width, 3)
        assert (min(top + height, 30) - top) * (min(left + width, 45) - left) >= 30 * 45 / 2
        boxes.add((top, left, height, width))
    assert len(boxes) > 10


@pytest.mark.parametrize(
    ("action", "words"),
    [
        (lambda: tf.io.gfile.exists("gs://bucket/data.csv"), "gs://.*not supported"),
        (lambda: tf.io.decode_image(saved(Image.fromarray(PIXELS), "GIF")), "PNG and JPEG.*GIF"),
        (lambda: tf.image.resize(PIXELS, [2, 2], "lanczos3"), "lanczos3.*bicubic"),
        (lambda: tf.image.resize(PIXELS, [2, 2], antialias=True), "antialias"),
        (lambda: tf.image.resize(PIXELS, [0, 2]), "size 0"),
        (lambda: tf.strings.unicode_split([b"\x80a"], "UTF-8"), "UTF-8"),
        (lambda: tf.ragged.constant([[1]], row_splits_dtype=tf.int32), "row_splits_dtype"),
        (lambda: tf.ragged.constant([[1], 2]), "equally deep"),
        (lambda: tf.ragged.constant([[1], []]) + tf.ragged.constant([[], [1]]), "rows"),
        (lambda: tf.io.parse_tensor(tf.io.serialize_tensor([1]), tf.float32), "int32.*float32"),
        (lambda: tf.io.parse_tensor(tf.io.serialize_tensor([1, 2]).numpy()[:-1], tf.int32), "not a tensor"),
        (lambda: tf.train.Example.FromString(b"text"), "not a serialized Example"),
    ],
)
def test_a_refusal_names_its_cause(action, words):
    with pytest.raises((tf.errors.OpError, ValueError), match=words):
        action()
