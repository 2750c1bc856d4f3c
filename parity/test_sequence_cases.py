"""SequenceExamples, and features of an Example that come in steps. The twins of cases/sequence.cc."""

import pytest
import tensorflow as tf

from twins import family

Steps = tf.io.FixedLenSequenceFeature

CONTEXT = {"id": tf.io.FixedLenFeature([], tf.int64, 7), "score": tf.io.VarLenFeature(tf.float32)}
LISTS = {"words": Steps([], tf.string), "xy": Steps([2, 1], tf.float32, True), "ids": tf.io.VarLenFeature(tf.int64)}
PADDED = {
    "id": tf.io.FixedLenFeature([], tf.int64, 7),
    "none": Steps([3], tf.int64, True),
    "words": Steps([], tf.string, True, "pad"),
    "xy": Steps([2], tf.float32, True, -1.0),
}


def sequence_example(row):
    """As TFX writes them, a missing value is a feature with no kind set."""
    message = tf.train.SequenceExample()
    context, lists = message.context.feature, message.feature_lists.feature_list
    context["id"].int64_list.value.append(-(7**row))
    if row % 3:
        context["score"].float_list.value.append(row / 3)
    else:
        context["score"].Clear()
    lists["words"].Clear()
    for step in range(row % 4):
        lists["words"].feature.add().bytes_list.value.append(b"w" * 70 * step)
        ids = lists["ids"].feature.add()
        if step != 1:
            ids.int64_list.value.extend(range(row))
        if row % 2:
            lists["xy"].feature.add().float_list.value.extend([row, step])
    return message.SerializeToString()


RECORDS = [sequence_example(row) for row in range(9)]


@pytest.fixture(scope="module", autouse=True)
def file_by_tensorflow(tmp_path_factory):
    path = str(tmp_path_factory.mktemp("sequences") / "sequences.gz")
    with tf.io.TFRecordWriter(path, "GZIP") as writer:
        for record in RECORDS:
            writer.write(record)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TF_SEQUENCES", path)
        yield


def as_rows(x):
    """Reckon has a ragged row for each place on all but the last axis of TensorFlow's SparseTensor."""
    if not isinstance(x, tf.SparseTensor):
        return x
    counts = tf.reduce_sum(tf.sparse.to_dense(x.with_values(tf.ones_like(x.values, tf.int64))), axis=-1)
    return tf.RaggedTensor.from_row_lengths(x.values, tf.reshape(counts, [-1]))


def parse_batch(records):
    context, lists, lengths = tf.io.parse_sequence_example(records, CONTEXT, LISTS)
    # TensorFlow gives no lengths for a VarLenFeature.
    messages = [tf.train.SequenceExample.FromString(x) for x in tf.reshape(records, [-1]).numpy()]
    steps = tf.constant([len(x.feature_lists.feature_list["ids"].feature) for x in messages], tf.int64)
    return tf.nest.map_structure(as_rows, (context, lists, lengths | {"ids": tf.reshape(steps, tf.shape(records))}))


def parse_one(record):
    return tf.nest.map_structure(as_rows, tf.io.parse_single_sequence_example(record, CONTEXT, LISTS))


TestSequence = family(
    "sequence",
    {
        "batch": parse_batch,
        "empty_batch": parse_batch,
        "scalar_as_batch": parse_batch,
        "single": parse_one,
        "single_without_steps": parse_one,
        "padded": lambda x: tf.io.parse_example(x, PADDED),
        "padded_single": lambda x: tf.io.parse_single_example(x, PADDED),
        "tensorflow_wrote": lambda: parse_batch(RECORDS),
        "tensorflow_wrote_each": lambda: [parse_one(record) for record in RECORDS],
        "rewritten": lambda: parse_batch(RECORDS),
    },
)
