"""Reads a census file record by record with TensorFlow 2.15, and prints one JSON object.

usage: tf_records.py adult.data

census_records.cc is its twin.
"""

import json
import sys
import time
from typing import Any

import tensorflow.compat.v1 as tf

BATCH_SIZE = 32
WARM_UP_BATCHES = 50
TIMED_BATCHES = 1000

FIELDS = {
    "age": 0, "employer": "", "sample_weight": 0, "degree": "", "school_years": 0, "marriage": "", "job": "",
    "household": "", "race": "", "sex": "", "gains": 0.0, "losses": 0.0, "hours": 0, "country": "", "income": "",
}  # fmt: skip


def is_record(line: Any) -> Any:
    return tf.logical_and(tf.not_equal(line, ""), tf.size(tf.string_split([line], ",").values) > 1)


def parse(line: Any) -> tuple[dict[str, Any], Any]:
    cells = tf.decode_csv(tf.strings.regex_replace(line, ", ", ","), [[blank] for blank in FIELDS.values()])
    person = dict(zip(FIELDS, cells, strict=True))
    return person, tf.equal(tf.strings.substr(person.pop("income"), 0, 1), ">")


def main(path: str) -> None:
    with tf.Graph().as_default(), tf.Session() as session:
        people = tf.data.TextLineDataset(path).filter(is_record).map(parse)
        _, labels = tf.data.make_one_shot_iterator(people.shuffle(1000).repeat().batch(BATCH_SIZE)).get_next()
        # The whole batch is made either way. Fetching only its labels keeps Python's share of the time small.
        next_labels = session.make_callable(labels)
        for _ in range(WARM_UP_BATCHES):
            next_labels()
        start = time.perf_counter()
        rich = sum(int(next_labels().sum()) for _ in range(TIMED_BATCHES))
        seconds = time.perf_counter() - start
    rows = TIMED_BATCHES * BATCH_SIZE
    print(json.dumps({"rows_per_sec": rows / seconds, "label_mean": rich / rows}))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
