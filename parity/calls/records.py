"""Examples, TFRecord files, parsing and tf.io.gfile."""

import copy
import pickle
from pathlib import Path

import numpy as np
import tensorflow as tf

from calls.harness import in_graph, raises, v1

train, io = tf.train, tf.io


def ints(*values):
    return train.Feature(int64_list=train.Int64List(value=values))


def example(ids, **more):
    record = train.Example(features=train.Features(feature={"ids": ints(*ids), **more}))
    record.features.feature["score"].float_list.value.extend(np.array(ids) / 10)
    record.features.feature["name"].bytes_list.value.append(b'a"\n\xff')
    return record


def sequence(steps):
    record = train.SequenceExample(context={"feature": {"user": ints(7)}})
    for step in range(steps):
        record.feature_lists.feature_list["pair"].feature.add().int64_list.value.extend([step, 1])
        record.feature_lists.feature_list["tags"].feature.append(ints(*range(step)))
    return record


def case_messages():
    record, other, feature = example([1, -(2**40)]), train.Example(), train.Feature()
    read = train.Example.FromString(record.SerializeToString())
    kinds = [len(feature.float_list.value), feature.WhichOneof("kind")]
    feature.float_list.value[:] = [1, 2.5]
    kinds += [feature.WhichOneof("kind"), feature.HasField("float_list"), feature.SerializeToString()]
    feature.int64_list.value.append(np.int32(4))
    other.CopyFrom(record)
    other.features.feature["ids"].CopyFrom(feature)
    steps = train.SequenceExample()
    return [
        kinds,
        str(record),
        str(other),
        record.SerializeToString(deterministic=True),
        [
            read == record,
            other == record,
            copy.deepcopy(record) == record,
            pickle.loads(pickle.dumps(record)) == record,
        ],
        [
            sorted(read.features.feature),
            "age" in read.features.feature,
            list(read.features.feature["score"].float_list.value),
        ],
        steps.ParseFromString(sequence(2).SerializeToString()),
        str(steps),
        raises(TypeError, lambda: train.BytesList(value=["text"])),
        raises(TypeError, lambda: train.Int64List(value=[1.5])),
        raises(TypeError, lambda: train.Feature(int64_list=train.FloatList())),
    ]


def case_record_files():
    results = []
    for options in (
        None,
        "GZIP",
        io.TFRecordOptions("ZLIB"),
        v1.python_io.TFRecordOptions(v1.python_io.TFRecordCompressionType.GZIP),
    ):
        with io.TFRecordWriter("a.tfrecord", options) as writer:
            writer.write(b"one")
            writer.write("")
            writer.flush()
            writer.write("three")
        results.append(list(v1.python_io.tf_record_iterator("a.tfrecord", options)))
    return results, raises(tf.errors.NotFoundError, lambda: list(v1.io.tf_record_iterator("b.tfrecord")))


def examples():
    records = [example([3, 1], age=ints(40)).SerializeToString(), example([2]).SerializeToString()]
    spec = {
        "age": io.FixedLenFeature([], tf.int64, default_value=-1),
        "absent": io.FixedLenFeature([2], tf.float32, [0, 1]),
        "name": io.FixedLenFeature((1,), tf.string),
        "ids": io.VarLenFeature(tf.int64),
        "score": io.FixedLenSequenceFeature([], tf.float32, allow_missing=True),
    }
    others = {
        "placed": io.SparseFeature("ids", "score", tf.float32, 5),
        "rows": io.RaggedFeature(tf.string, "name", row_splits_dtype=tf.int64),
    }
    single = v1.parse_single_example(records[0], spec)
    return [
        io.parse_example(records, spec),
        v1.parse_example(records, others),
        io.parse_single_example(records[0], others),
        single,
        tf.sparse.to_dense(single["ids"]),
        single["name"].shape,
    ]


def case_examples():
    return examples(), in_graph(examples)()


def sequences():
    records = [sequence(steps).SerializeToString() for steps in (3, 2)]
    context = {"user": io.FixedLenFeature([], tf.int64)}
    lists = {"pair": io.FixedLenSequenceFeature([2], tf.int64), "tags": io.VarLenFeature(tf.int64)}
    ragged = {"tags": io.RaggedFeature(tf.int64, row_splits_dtype=tf.int64)}
    return [
        v1.parse_single_sequence_example(records[0], context, lists),
        io.parse_sequence_example(records, context, lists),
        io.parse_sequence_example(records[::-1], sequence_features=ragged),
    ]


def case_sequences():
    return sequences(), in_graph(sequences)()


def decoding():
    values = [tf.constant([[1.5, 2]]), tf.constant(["a", ""]), tf.constant(True), tf.zeros([0, 2], tf.int64)]
    return [
        io.decode_csv(['1,"a,b",', "2,?,0.5"], [[0], ["none"], [1.0]], na_value="?"),
        v1.decode_csv("1|2|3", [tf.constant([], tf.int64), []], "|", select_cols=[0, 2]),
        io.decode_raw([b"\x01\x02", b"\x03\x04"], tf.uint8),
        v1.decode_raw(np.float32([1, 2]).tobytes(), tf.float32),
        io.decode_raw(b"\x01", tf.int32, fixed_length=8),
        io.encode_base64([b"\xfb\xff", b""]),
        io.decode_base64(io.encode_base64(b"\xfb\xff", pad=True)),
        [io.serialize_tensor(x) for x in values],
        [io.parse_tensor(io.serialize_tensor(x), x.dtype) for x in values],
    ]


def case_decoding():
    return decoding(), in_graph(decoding)()


def case_file_ops():
    io.write_file("in/a.txt", "one")
    with tf.Graph().as_default(), v1.Session() as session:
        session.run(v1.write_file("in/b.txt", v1.read_file("in/a.txt")))
    return io.read_file("in/b.txt"), io.matching_files("in/*.txt")


def case_reading_and_writing():
    with io.gfile.GFile("a.txt", "w") as out:
        out.write("né\r\n")
        out.write(b"two\n")
    with v1.gfile.Open("a.txt", "a") as out:
        out.write("three")
    with v1.gfile.FastGFile(Path("a.txt"), "rb") as source:
        source.seek(2)
        parts = [source.read(3), source.tell(), source.size(), source.readline()]
    return [
        parts,
        io.gfile.GFile("a.txt").read(),
        list(io.gfile.GFile("a.txt")),
        io.gfile.GFile("a.txt", "rb").readlines(),
        raises(tf.errors.NotFoundError, io.gfile.GFile("b.txt").read),
        raises(tf.errors.PermissionDeniedError, lambda: io.gfile.GFile("a.txt").write("x")),
    ]


def case_folders():
    new, old = io.gfile, v1.gfile
    old.MakeDirs("top/inner")
    new.makedirs("top/inner")
    old.MkDir("top/other")
    new.mkdir("top/other")
    Path("top/a.csv").write_text("abc")
    old.Copy("top/a.csv", "top/inner/b.csv")
    new.copy("top/a.csv", "top/c.csv")
    old.Rename("top/c.csv", "top/.d.csv")
    seen = [
        [old.Exists("top"), new.exists(Path("none")), old.IsDirectory("top"), new.isdir("top/a.csv"), new.exists("")],
        [sorted(old.ListDirectory("top")), sorted(new.glob("top/*.csv")), old.Glob(["top/*/b.*", "none/*"])],
        [new.stat("top/a.csv").length, old.Stat("top").is_directory, new.join("top", "a")],
        sorted((top, sorted(folders), sorted(files)) for top, folders, files in old.Walk("top")),
        raises(tf.errors.AlreadyExistsError, lambda: new.copy("top/a.csv", "top/.d.csv")),
        raises(tf.errors.NotFoundError, lambda: new.listdir("none")),
        raises(tf.errors.NotFoundError, lambda: old.DeleteRecursively("none")),
    ]
    new.rename("top/a.csv", "top/.d.csv", overwrite=True)
    old.Remove("top/.d.csv")
    new.rmtree("top/inner")
    return seen, new.listdir("top")
