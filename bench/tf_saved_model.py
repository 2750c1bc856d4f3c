"""Times one row at a time through TensorFlow's own export of the census model, and prints one JSON object.

The model has had one step of training, which is enough for timing. The rows are tensors before the clock starts.
"""

import json
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import Any

import tensorflow as tf
import yaml

from tf_tasks import census

ROWS = 200
PASSES = 11


def calls_per_sec(model: Any, receiver_fn: Any, rows: list[dict[str, Any]]) -> float:
    """Of the median pass over the rows."""
    loaded = tf.saved_model.load(model.export_saved_model(f"{model.model_dir}/export", receiver_fn))
    predict, rates = loaded.signatures["predict"], []
    for _ in range(PASSES):
        start = time.perf_counter()
        for row in rows:
            predict(**row)
        rates.append(len(rows) / (time.perf_counter() - start))
    return median(rates)


def as_example(row: dict[str, Any]) -> dict[str, Any]:
    example = tf.train.Example()
    for key, cell in row.items():
        feature = example.features.feature[key]
        (feature.bytes_list if cell.dtype == tf.string else feature.float_list).value.extend(cell.numpy())
    return {"examples": tf.constant([example.SerializeToString()])}


def main() -> None:
    job = yaml.safe_load((Path(__file__).parent / "jobs/census.yaml").read_text())
    task = census(job)
    spec = tf.feature_column.make_parse_example_spec(task.wide + task.deep)

    def batches() -> Any:
        return task.lines(sys.argv[1]).take(ROWS).batch(1).map(task.parse)

    rows = [{key: features[key] for key in spec} for features, _ in batches()]
    with tempfile.TemporaryDirectory() as folder:
        model = tf.estimator.DNNLinearCombinedClassifier(
            folder,
            linear_feature_columns=task.wide,
            dnn_feature_columns=task.deep,
            dnn_hidden_units=job["model"]["dnn_hidden_units"],
        ).train(batches, steps=1)
        parsing = tf.estimator.export.build_parsing_serving_input_receiver_fn(spec)

        def raw() -> Any:
            inputs = {key: tf.compat.v1.placeholder(cell.dtype, [None]) for key, cell in rows[0].items()}
            return tf.estimator.export.ServingInputReceiver(inputs, inputs)

        figures = {
            "example_calls_per_sec": calls_per_sec(model, parsing, [as_example(row) for row in rows]),
            "raw_calls_per_sec": calls_per_sec(model, raw, rows),
        }
    print(json.dumps(figures))


if __name__ == "__main__":
    main()
