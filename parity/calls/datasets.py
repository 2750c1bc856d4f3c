"""tf.data."""

import collections
import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import tensorflow as tf

from calls.harness import raises, v1

Dataset, experimental = tf.data.Dataset, tf.data.experimental
Pair = collections.namedtuple("Pair", "left right")
SPARSE = {"indices": [[0, 1], [2, 0], [2, 3]], "values": [1, 2, 3], "dense_shape": [3, 5]}


def described(dataset):
    specs = [(type(spec).__name__, spec.shape, spec.dtype) for spec in tf.nest.flatten(dataset.element_spec)]
    return list(dataset), specs, dataset.cardinality()


def drained(session, fetches, feeds=None):
    results = []
    try:
        while True:
            results.append(session.run(fetches, feeds))
    except tf.errors.OutOfRangeError:
        return results


def stairs(count):
    return Dataset.range(1, count).map(tf.range)


def case_sources():
    frame = pd.DataFrame({"age": [3, 4], "height": [1.5, 2.5], "name": ["a", "bé"], "kind": pd.Categorical(["x", "y"])})
    sources = [
        Dataset.from_tensor_slices((dict(frame), frame["age"])),
        Dataset.from_tensor_slices(frame[["age", "height"]]),
        Dataset.from_tensor_slices([[1, 2], [3, 4]]),
        Dataset.from_tensors({"a": [1.0], "b": ("x", np.int64(2))}),
        Dataset.range(2, 9, 3, output_type=tf.float32),
        Dataset.counter(3, 2).take(2),
    ]
    return [described(each) for each in sources]


def case_counting_stages():
    numbers = Dataset.range(7)
    stages = [
        numbers.batch(3),
        numbers.batch(3, drop_remainder=True),
        numbers.repeat(2).skip(5).take(4),
        numbers.shard(3, 1).cache().prefetch(tf.data.AUTOTUNE).with_options(tf.data.Options()),
        numbers.take(2).concatenate(numbers.skip(6)).enumerate(5),
        numbers.filter(lambda x: x % 2 == 0).take_while(lambda x: x < 5),
        numbers.scan(np.int64(0), lambda total, x: (total + x, total)),
        Dataset.zip(({"a": numbers, "b": numbers.skip(4)}, numbers.repeat())),
    ]
    others = list(numbers.batch(2).rebatch(5).unbatch()), sorted(numbers.shuffle(7, seed=1).as_numpy_iterator())
    return [described(each) for each in stages], others, len(numbers.batch(2)), numbers.repeat().cardinality()


def case_structures_keep_their_types():
    rows = Dataset.from_tensor_slices(Pair([1, 2], collections.OrderedDict(z=[3, 4], a=[5, 6])))
    first = next(iter(rows.map(lambda pair: pair._replace(left=pair.left * 2)).batch(2)))
    listed = next(iter(rows.map(lambda pair: [pair.left, [pair.left, pair.left]])))
    return first, type(first).__name__, list(first.right), listed, type(listed).__name__


def case_sparse_and_ragged():
    rows = Dataset.from_tensor_slices(tf.SparseTensor(**SPARSE))
    words = Dataset.from_tensor_slices(["a b", "", "c d e"]).map(lambda line: v1.string_split([line]).values)
    ragged = Dataset.from_tensor_slices(tf.ragged.constant([[1], [], [2, 3]]))
    split = Dataset.from_tensor_slices(["a b", "c"]).batch(2).map(v1.string_split)
    sets = rows, rows.batch(2), rows.map(lambda row: row * 2).batch(3).unbatch(), ragged, ragged.batch(2), split
    return [list(each) for each in (*sets, words.ragged_batch(2))]


def case_batches_of_sparse_and_ragged_matrices():
    lines = Dataset.from_tensor_slices(["a b", "", "c d e"])
    pairs = lines.map(lambda line: ({"old": v1.string_split([line]), "new": tf.strings.split([line, "f"])}, line))
    return list(pairs.batch(2))


def case_generators():
    def count(limit, label):
        for i in range(limit):
            yield {"x": [i] * i, "name": label}, float(i)

    types, shapes = ({"x": tf.int64, "name": tf.string}, tf.float32), ({"x": [None], "name": []}, [])
    signature = tf.TensorSpec([2], tf.int32), tf.RaggedTensorSpec([None, None], tf.int32)
    return (
        described(Dataset.from_generator(count, types, shapes, args=(3, "n")).repeat(2).padded_batch(4)),
        described(Dataset.from_generator(lambda: [1.5, 2.5], tf.float64)),
        list(Dataset.from_generator(lambda: [((1, 2), tf.ragged.constant([[1], []]))], output_signature=signature)),
        list(Dataset.range(3).flat_map(lambda n: Dataset.from_generator(count, types, args=(n, "m")))),
    )


def case_nested_datasets():
    repeated = Dataset.range(1, 5).interleave(lambda n: Dataset.from_tensors(n).repeat(n), 2, 2)
    parallel = Dataset.range(4).apply(experimental.parallel_interleave(lambda n: Dataset.range(n, 4).take(2), 4))
    chosen = Dataset.choose_from_datasets([Dataset.range(2), Dataset.range(5, 9)], Dataset.range(2).repeat())
    mixed = Dataset.sample_from_datasets([Dataset.range(3), Dataset.range(5, 9), Dataset.range(1)], [0.3, 0.7, 0.0])
    return list(repeated), sorted(parallel.as_numpy_iterator()), list(chosen), sorted(mixed.as_numpy_iterator())


def case_windows():
    series = Dataset.range(9)
    pairs = Dataset.zip((series, series.map(lambda x: -x))).window(3, 2, drop_remainder=True)
    return (
        described(
            series.window(4, 1, drop_remainder=True).flat_map(lambda w: w.batch(4)).map(lambda w: (w[:-1], w[-1]))
        )[:2],
        [[list(window) for window in series.window(*options)] for options in [(4,), (2, 3, 2), (3, 1, 3, True)]],
        list(pairs.flat_map(lambda a, b: Dataset.zip((a.batch(3), b.batch(3))))),
        list(series.window(3).map(lambda w: w.reduce(np.int64(0), lambda total, x: total + x))),
        len(series.window(4, 2)),
    )


def case_padding_and_buckets():
    pairs = stairs(8).map(lambda ids: ({"ids": ids}, tf.size(ids)))

    def length(features, _):
        return tf.shape(features["ids"])[0]

    by_parity = experimental.group_by_window(
        lambda ids: tf.cast(tf.size(ids), tf.int64) % 2,
        lambda key, rows: rows.padded_batch(key + 2),
        None,
        lambda key: key + 2,
    )
    return (
        described(pairs.padded_batch(4, ({"ids": [9]}, []), ({"ids": np.int64(-1)}, 0))),
        described(stairs(4).padded_batch(2, tf.TensorShape([None]), np.int64(7), drop_remainder=True)),
        list(pairs.bucket_by_sequence_length(length, [3, 6], [2, 2, 3])),
        list(
            pairs.apply(experimental.bucket_by_sequence_length(length, [4, 9], [2, 3, 1], pad_to_bucket_boundary=True))
        ),
        list(stairs(8).apply(by_parity)),
    )


def case_record_files():
    Path("a.txt").write_text("1\n2\n3\n")
    Path("b.txt").write_text("4\n5\n")
    Path("c.gz").write_bytes(gzip.compress(b"6\n"))
    with tf.io.TFRecordWriter("d.rec") as writer:
        writer.write(b"record")
    files = Dataset.list_files("*.txt", shuffle=False).map(lambda path: tf.strings.regex_replace(path, r"^\./", ""))
    sets = [
        files,
        tf.data.TextLineDataset(files),
        tf.data.TextLineDataset(["a.txt", "b.txt"], num_parallel_reads=2),
        files.flat_map(lambda path: tf.data.TextLineDataset(path).skip(1)),
        tf.data.TextLineDataset(tf.constant("c.gz"), "GZIP"),
        Dataset.from_tensors("d.rec").interleave(tf.data.TFRecordDataset),
        tf.data.FixedLengthRecordDataset("a.txt", 2, header_bytes=2),
    ]
    return [list(each) for each in sets]


def case_tables():
    Path("t.csv").write_text('id,big,price,note\n1,9000000000,1.5,"a,\n""b"""\n2,3,,c\n3,4,2,?\n')
    once = {"num_epochs": 1, "shuffle": False}
    made = experimental.make_csv_dataset("t.csv", 2, label_name="id", na_value="?", **once)
    chosen = experimental.make_csv_dataset(
        "t.csv", 3, select_columns=["price", "id"], column_defaults=[tf.int64, [7.0]], **once
    )
    rows = experimental.CsvDataset("t.csv", [tf.int32, "none"], header=True, select_cols=[0, 3])
    endless = experimental.make_csv_dataset("t.csv", 2)
    return list(made), list(next(iter(made))[0]), list(chosen), list(rows), endless.element_spec["id"].shape


def case_examples():
    with tf.io.TFRecordWriter("e.rec") as writer:
        for i in range(3):
            ids, label = tf.train.Int64List(value=range(i)), tf.train.FloatList(value=[i])
            feature = {"ids": tf.train.Feature(int64_list=ids), "y": tf.train.Feature(float_list=label)}
            writer.write(tf.train.Example(features=tf.train.Features(feature=feature)).SerializeToString())
    spec = {"ids": tf.io.VarLenFeature(tf.int64), "y": tf.io.FixedLenFeature([], tf.float32)}
    records = tf.data.TFRecordDataset("e.rec")
    return (
        list(experimental.make_batched_features_dataset("e.rec", 2, spec, label_key="y", num_epochs=1, shuffle=False)),
        list(records.apply(experimental.map_and_batch(lambda x: tf.io.parse_single_example(x, spec), 2))),
        list(records.batch(3).apply(experimental.parse_example_dataset(spec))),
        len(list(records.apply(experimental.shuffle_and_repeat(2, 3)))),
    )


def case_errors_are_passed_over():
    cells = Dataset.from_tensor_slices(["1", "x", "y", "4"])
    plain, parallel = cells.map(tf.strings.to_number), cells.map(tf.strings.to_number, 2).prefetch(2)
    fails = raises(tf.errors.InvalidArgumentError, lambda: list(plain))
    return fails, list(plain.apply(experimental.ignore_errors())), list(parallel.ignore_errors())


def case_reading_eagerly():
    iterator = v1.data.make_one_shot_iterator(Dataset.range(1))
    total = Dataset.range(5).reduce({"n": 0}, lambda state, _: {"n": state["n"] + 1})
    several = raises(tf.errors.InvalidArgumentError, Dataset.range(2).get_single_element)
    only = experimental.get_single_element(Dataset.range(3).batch(3))
    return iterator.get_next(), raises(tf.errors.OutOfRangeError, iterator.get_next), total, several, only


def case_initializable_iterators():
    with tf.Graph().as_default(), v1.Session() as session:
        rows, factor = v1.placeholder(tf.float32, [None]), v1.placeholder_with_default(1.0, [])
        size = v1.placeholder(tf.int64, [])
        dataset = v1.data.Dataset.from_tensor_slices(rows).map(lambda x: x * factor).cache().repeat(2).batch(size)
        iterator = dataset.make_initializable_iterator()
        batch = iterator.get_next()
        results = [raises(tf.errors.FailedPreconditionError, lambda: session.run(batch)), batch.shape]
        for feeds in ({rows: [1, 2, 3], size: 4}, {rows: [4], size: 1, factor: 3}):
            session.run(tf.group(iterator.initializer), feeds)
            results.append(drained(session, batch))
        return results, dataset.output_types, dataset.output_shapes, raises(ValueError, dataset.make_one_shot_iterator)


def case_iterators_for_several_datasets():
    with tf.Graph().as_default(), v1.Session() as session:
        sparse = Dataset.from_tensor_slices(tf.SparseTensor(**SPARSE))
        train, test = (Dataset.zip((Dataset.range(n), sparse)).batch(2) for n in (3, 1))
        getters = v1.data.get_output_types, v1.data.get_output_shapes, v1.data.get_output_classes
        types, shapes, classes = (get(train) for get in getters)
        shared = v1.data.Iterator.from_structure(types, shapes, output_classes=classes)
        batch, results = shared.get_next(), []
        for dataset in (train, test):
            session.run(shared.make_initializer(dataset))
            results.append(drained(session, batch))

        handle = v1.placeholder(tf.string, [])
        number = v1.data.Iterator.from_string_handle(handle, tf.int64, []).get_next()
        first, second = (
            v1.data.make_one_shot_iterator(Dataset.range(5)),
            v1.data.make_initializable_iterator(Dataset.range(7, 9)),
        )
        handles = session.run([first.string_handle(), second.string_handle()])
        session.run(second.initializer)
        return results, [session.run(number, {handle: handles[i]}) for i in (0, 1, 0, 1)]


def case_sparse_batches_of_dense_rows():
    rows = tf.data.Dataset.range(3).map(lambda size: tf.fill([size, 2], size - 1))
    batches = [*rows.sparse_batch(2, [4, 3]), *rows.apply(tf.data.experimental.dense_to_sparse_batch(3, [None, 2]))]
    too_large = raises(tf.errors.OpError, lambda: list(rows.sparse_batch(2, [1, 2])))
    return [(batch.indices, batch.values, batch.dense_shape) for batch in batches], too_large
