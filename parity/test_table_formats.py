"""Files that pandas, pyarrow and TensorFlow write give the model of the same rows in CSV."""

import json
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import tensorflow as tf
import yaml

import parquet_fixture
from command import PROGRAM

ROWS = 3000
JOB = {
    "data": {"label": "label", "types": {"member": "boolean", "joined": "date"}},
    "columns": {
        "income": {"type": "numeric", "transform": "standardize"},
        "member": {"type": "numeric"},
        "joined": {"type": "numeric", "transform": "standardize"},
        "point": {"type": "numeric", "shape": [2]},
        "rooms": {"type": "identity", "num_buckets": 5},
        "city": {"type": "vocabulary_list"},
        "tags": {"type": "hash_bucket", "hash_bucket_size": 20},
        "scored": {"type": "weighted", "categorical_column": "tags", "weight_feature_key": "scores"},
    },
    "model": {
        "type": "linear_classifier",
        "feature_columns": ["income", "member", "joined", "point", "rooms", "city", "scored"],
    },
    "train": {"batch_size": 100, "max_steps": 50, "shuffle_buffer": 200},
    "run": {"tf_random_seed": 1},
}


def reckon(*arguments):
    result = subprocess.run([PROGRAM, *arguments], capture_output=True, encoding="utf-8", timeout=120)
    assert result.returncode == 0, result.stderr
    return result.stdout


def weights(folder, table, *settings):
    Path("job.yaml").write_text(yaml.safe_dump(JOB))
    options = [word for setting in (f"data.train={table}", *settings) for word in ("--set", setting)]
    reckon("train", "job.yaml", "--model-dir", folder, *options)
    return Path(tf.train.latest_checkpoint(folder) + ".data-00000-of-00001").read_bytes()


def customers():
    random = np.random.default_rng(1)
    tags = [list(random.choice(["a", "b", "c d"], random.integers(0, 4))) for _ in range(ROWS)]
    columns = {
        "income": np.where(random.random(ROWS) < 0.1, np.nan, random.lognormal(12, 2, ROWS)).astype(np.float32),
        "member": random.random(ROWS) < 0.5,
        "joined": pd.to_datetime(random.integers(-(10**8), 10**9, ROWS), unit="s"),
        "point": list(random.normal(size=(ROWS, 2)).astype(np.float32)),
        "rooms": random.integers(0, 5, ROWS).astype(np.int8),
        "city": pd.Categorical(random.choice(["Köln", "Paris, TX", None], ROWS)),
        "tags": tags,
        "scores": [random.random(len(items)).astype(np.float32) for items in tags],
        "label": random.integers(0, 2, ROWS),
    }
    return pd.DataFrame(columns, index=random.permutation(ROWS))


def as_example(row):
    example = tf.train.Example()
    features = example.features.feature
    for name in ("income", "point", "scores"):
        features[name].float_list.value.extend(x for x in np.ravel(row[name]) if not np.isnan(x))
    for name in ("member", "rooms", "label"):
        features[name].int64_list.value.append(int(row[name]))
    features["joined"].bytes_list.value.append(str(row["joined"]).encode())
    features["tags"].bytes_list.value.extend(tag.encode() for tag in row["tags"])
    if isinstance(row["city"], str):
        features["city"].bytes_list.value.append(row["city"].encode())
    return example.SerializeToString()


def test_every_format_gives_the_same_model():
    frame = customers()
    lists = ["point", "tags", "scores"]
    frame.assign(**{name: ["|".join(map(str, items)) for items in frame[name]] for name in lists}).to_csv("t.csv")
    expected = weights("csv", "t.csv", "data.lists=" + json.dumps(dict.fromkeys(lists, "|")))
    scores = reckon("predict", "csv", "--data", "t.csv", "--keep", "tags")

    frame.to_parquet("pandas.parquet", row_group_size=1100)
    weights("resumed", "pandas.parquet", "train.max_steps=17")
    assert weights("resumed", "pandas.parquet") == expected
    assert reckon("predict", "resumed/export/final", "--data", "t.csv", "--keep", "tags") == scores

    table = pa.Table.from_pandas(frame)
    for name, kind in {"point": pa.list_(pa.float32(), 2), "tags": pa.large_list(pa.large_string())}.items():
        table = table.set_column(table.schema.get_field_index(name), name, table[name].cast(kind))
    pq.write_table(table[:1000], "part-0.parquet", compression="zstd", data_page_version="2.0")
    pq.write_table(table[1000:1000], "part-1.parquet")
    pq.write_table(table[1000:], "part-2.parquet", compression="gzip", flavor="spark")
    assert weights("parts", "part-*.parquet") == expected

    with tf.io.TFRecordWriter("t.tfrecord", "GZIP") as writer:
        for row in frame.to_dict("records"):
            writer.write(as_example(row))
    assert weights("examples", "t.tfrecord") == expected
    for other in ("part-*.parquet", "t.tfrecord"):
        assert reckon("predict", "csv", "--data", other, "--keep", "tags") == scores


def test_rarer_types():
    cells = {
        "18446744073709551615": pa.array([2**64 - 1], pa.uint64()),
        "0.5": pa.array([np.float16(0.5)], pa.float16()),
        "ab": pa.array([b"ab"], pa.binary(2)),
        "01:02:03.500": pa.array([3_723_500], pa.time32("ms")),
        "1.5": pa.array([1500], pa.duration("ms")),
        "1970-01-02": pa.array([86_400_000], pa.date64()),
        "1970-01-01 00:00:00.000000001Z": pa.array([1], pa.timestamp("ns", "Europe/Paris")),
    }
    pq.write_table(pa.table({**cells, "x": [0], "y": [0]}), "t.parquet")
    Path("job.yaml").write_text(
        "{data: {train: t.parquet, label: y}, columns: {x: {type: numeric}}, export: false,"
        " model: {type: linear_regressor, feature_columns: [x]}}"
    )
    reckon("train", "job.yaml", "--model-dir", "model")
    row = json.loads(reckon("predict", "model", "--data", "t.parquet", "--json", *(f"--keep={name}" for name in cells)))
    assert [row[name] for name in cells] == list(cells)


def test_the_fixture_is_what_its_script_writes():
    assert str(pq.read_table(parquet_fixture.PATH).to_pylist()) == str(parquet_fixture.kinds().to_pylist())
