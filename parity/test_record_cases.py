"""Files of records, in both directions, and the ops that parse them. The twins of cases/record.cc."""

import gzip
import os
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

from elements import reading
from twins import family

COMPRESSIONS = {"GZIP": "GZIP", "ZLIB": "ZLIB", "plain": ""}
SPEC = {
    "id": tf.io.FixedLenFeature([], tf.int64, 7),
    "xy": tf.io.FixedLenFeature([2, 1], tf.float32, [8, 9]),
    "name": tf.io.FixedLenFeature([1], tf.string, "none"),
    "tags": tf.io.VarLenFeature(tf.string),
    "n": tf.io.VarLenFeature(tf.int64),
}


def example(row):
    message = tf.train.Example()
    features = message.features.feature
    features["id"].int64_list.value.append(-(7**row))
    features["tags"].bytes_list.value.extend([b"t" * 40 * row] * (row % 3))
    features["n"].int64_list.value.extend(range(row))
    if row % 2:
        features["xy"].float_list.value.extend([row / 3, -row])
    else:
        features["name"].Clear()  # A feature without a list counts as missing.
    return message.SerializeToString()


@pytest.fixture(scope="module", autouse=True)
def files_by_tensorflow(tmp_path_factory):
    folder = tmp_path_factory.mktemp("records")
    (folder / "lines.gz").write_bytes(gzip.compress(b"one\r\ntwo\n!"))
    for name, compression in COMPRESSIONS.items():
        with tf.io.TFRecordWriter(str(folder / f"{name}.tfrecord"), compression) as writer:
            for row in range(6):
                writer.write(example(row))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TF_RECORDS", str(folder))
        yield


def from_tf(name):
    return str(Path(os.environ["TF_RECORDS"]) / name)


def file_of(contents):
    tf.io.write_file(from_tf("file"), contents)
    return from_tf("file")


def all_three_in_turn():
    files = [tf.data.TFRecordDataset(from_tf(f"{name}.tfrecord"), kind) for name, kind in COMPRESSIONS.items()]
    return tf.data.Dataset.zip(*files).map(lambda *records: tf.stack(records)).unbatch()


def with_ragged_rows(features):
    def rows(x):
        return tf.RaggedTensor.from_sparse(x if x.shape.rank == 2 else tf.sparse.expand_dims(x, 0))

    return {key: rows(x) if isinstance(x, tf.SparseTensor) else x for key, x in features.items()}


def each_or_refusal(first_default, **options):
    def decode(record):
        try:
            return tf.io.decode_csv(record, [first_default, "d"], **options)
        except tf.errors.InvalidArgumentError:
            return -1

    return lambda records: [decode(record) for record in records]


DATASETS = {
    "text_lines": lambda x: tf.data.TextLineDataset(file_of(x)),
    "text_lines_gzip": lambda: tf.data.TextLineDataset(from_tf("lines.gz"), "GZIP"),
    "fixed_length": lambda x: tf.data.FixedLengthRecordDataset(file_of(x), 3, 2, 1),
    "fixed_length_gzip": lambda: tf.data.FixedLengthRecordDataset(from_tf("lines.gz"), 2, 1, 1, None, "GZIP"),
    "list_files": lambda: tf.data.Dataset.list_files(from_tf("*.tfrecord"), shuffle=False),
    "tensorflow_wrote": all_three_in_turn,
    "we_wrote_plain": lambda x: tf.data.TFRecordDataset(file_of(x)),
    "we_wrote_gzip": lambda x: tf.data.TFRecordDataset(file_of(x), "GZIP"),
    "we_wrote_zlib": lambda x: tf.data.TFRecordDataset(file_of(x), "ZLIB"),
}

OPS = {
    "tensorflow_serialized": lambda: with_ragged_rows(tf.io.parse_example([example(row) for row in range(6)], SPEC)),
    "read_file": tf.io.read_file,
    "parse_example": lambda x: with_ragged_rows(tf.io.parse_example(x, SPEC)),
    "parse_single_example": lambda x: with_ragged_rows(tf.io.parse_single_example(x, SPEC)),
    "decode_csv": lambda x: tf.io.decode_csv(x, [-1, 0.5, "d", np.zeros(0, np.int64)], na_value="?"),
    "decode_csv_scalar": lambda x: tf.io.decode_csv(x, ["", 0], "\t", False, select_cols=[1, 2]),
    "csv_int32": each_or_refusal(9),
    "csv_int64": each_or_refusal(tf.zeros([0], tf.int64)),
    "csv_float32": each_or_refusal(9.0),
    "csv_float64": each_or_refusal(tf.zeros([0], tf.float64)),
    "csv_quotes": each_or_refusal("c"),
    "csv_no_quotes": each_or_refusal("c", use_quote_delim=False),
    "csv_selected": each_or_refusal("c", select_cols=[0, 2]),
    "decode_raw": lambda x: [
        *(tf.io.decode_raw(x, dtype) for dtype in (tf.uint8, tf.float32, tf.int64)),
        tf.io.decode_raw(x, tf.int32, little_endian=False),
    ],
    "decode_raw_fixed": lambda x: tf.io.decode_raw(x, tf.int32, fixed_length=8),
}

TestRecord = family("record", {name: reading(make) for name, make in DATASETS.items()} | OPS)
