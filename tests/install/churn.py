"""The main job as an Estimator script, for checks.sh to run with an installed package."""

import csv
from pathlib import Path
from typing import Any

import reckon as tf

table = list(csv.DictReader(Path("train.csv").read_text().splitlines()))
features = {"age": [float(row["age"]) for row in table], "plan": [row["plan"] for row in table]}
labels = [row["churned"] for row in table]


def rows() -> Any:
    return tf.data.Dataset.from_tensor_slices((features, labels)).batch(50)


columns = [
    tf.feature_column.bucketized_column(tf.feature_column.numeric_column("age"), [41, 61]),
    tf.feature_column.categorical_column_with_hash_bucket("plan", 100),
]
model = tf.estimator.LinearClassifier(columns, model_dir="model", label_vocabulary=["no", "yes"])
model.train(lambda: rows().repeat(), steps=500)
print("accuracy", model.evaluate(rows)["accuracy"])
assert [row["classes"][0].decode() for row in model.predict(rows)] == labels

spec = tf.feature_column.make_parse_example_spec(columns)
export = model.export_saved_model("exports", tf.estimator.export.build_parsing_serving_input_receiver_fn(spec))
assert "predict" in tf.saved_model.load(export).signatures
