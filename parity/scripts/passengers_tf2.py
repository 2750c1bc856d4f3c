"""Tabular models as TensorFlow 2's tutorials wrote them: pandas, make_csv_dataset, Keras optimizers and heads."""

import argparse
import json
from pathlib import Path

import numpy as np
import pandas as pd
import tensorflow as tf

fc = tf.feature_column


def passengers(count, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "sex": rng.choice(["male", "female"], count),
            "class": rng.choice(["First", "Second", "Third"], count),
            "siblings": rng.integers(0, 4, count),
            "age": rng.uniform(1, 70, count).round(1),
        }
    )
    odds = 2.0 * (frame["sex"] == "female") - 1.5 * (frame["class"] == "Third") - frame["age"] / 70
    return frame.assign(survived=(odds + rng.normal(0, 0.3, count) > 0).astype(int))


def from_frame(frame, epochs=1):
    def input_fn():
        dataset = tf.data.Dataset.from_tensor_slices((dict(frame.drop(columns="survived")), frame["survived"]))
        return dataset.batch(32).repeat(epochs)

    return input_fn


def model_fn(features, labels, mode, params):
    model = tf.keras.Sequential(
        [
            tf.keras.layers.DenseFeatures(params["columns"]),
            tf.keras.layers.Dense(16, activation="relu", kernel_regularizer=tf.keras.regularizers.L2(1e-4)),
            tf.keras.layers.Dense(1),
        ]
    )
    logits = model(features, training=mode == tf.estimator.ModeKeys.TRAIN)
    if mode == tf.estimator.ModeKeys.PREDICT:
        return tf.estimator.EstimatorSpec(mode, predictions=tf.sigmoid(logits))
    losses = tf.keras.losses.BinaryCrossentropy(from_logits=True, reduction=tf.keras.losses.Reduction.NONE)
    loss = tf.reduce_mean(losses(labels[:, None], logits)) + tf.add_n(model.losses)
    accuracy = tf.keras.metrics.BinaryAccuracy(threshold=0.0)
    accuracy.update_state(labels[:, None], logits)
    train_op = None
    if mode == tf.estimator.ModeKeys.TRAIN:
        optimizer = tf.keras.optimizers.legacy.Adam(0.02)
        optimizer.iterations = tf.compat.v1.train.get_or_create_global_step()
        train_op = optimizer.get_updates(loss, model.trainable_variables)[0]
    return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=train_op, eval_metric_ops={"accuracy": accuracy})


def main(folder):
    folder.mkdir()
    train, test = passengers(640, 0), passengers(200, 1)
    train.to_csv(folder / "train.csv", index=False)
    categories = [
        fc.categorical_column_with_vocabulary_list(name, sorted(train[name].unique()))
        for name in ("sex", "class", "siblings")
    ]
    age = fc.numeric_column("age", dtype=tf.float32, normalizer_fn=lambda x: (x - 35) / 20)
    wide = [*categories, age, fc.crossed_column(["sex", "class"], hash_bucket_size=50)]
    deep = [age, *map(fc.indicator_column, categories)]
    report = {"names": [column.name for column in wide + deep]}

    features, _ = next(iter(from_frame(train)()))
    report["dense"] = tf.keras.layers.DenseFeatures(deep)(features).numpy()[:2].tolist()

    def from_file():
        return tf.data.experimental.make_csv_dataset(
            str(folder / "train.csv"), batch_size=32, label_name="survived", num_epochs=3, shuffle=False
        )

    def more(labels, predictions):
        auc = tf.keras.metrics.AUC(curve="PR", name="pr")
        auc.update_state(y_true=labels, y_pred=predictions["logistic"][:, 0])
        return {"pr": auc}

    ftrl = tf.keras.optimizers.legacy.Ftrl(0.1, l1_regularization_strength=0.01)
    linear = tf.estimator.add_metrics(tf.estimator.LinearClassifier(wide, str(folder / "linear"), optimizer=ftrl), more)
    linear.train(from_file)
    report["linear"] = {key: float(value) for key, value in linear.evaluate(from_frame(test)).items()}
    report["chances"] = pd.Series([row["probabilities"][1] for row in linear.predict(from_frame(test))])[:3].tolist()
    report["weights"] = linear.get_variable_value("linear/linear_model/sex/weights").ravel().tolist()

    spec = fc.make_parse_example_spec(wide)
    path = linear.export_saved_model(
        str(folder / "out"), tf.estimator.export.build_parsing_serving_input_receiver_fn(spec)
    )
    example = tf.train.Example()
    example.features.feature["age"].float_list.value.extend([20.0])
    example.features.feature["sex"].bytes_list.value.append(b"female")
    example.features.feature["class"].bytes_list.value.append(b"First")
    loaded = tf.saved_model.load(path)
    answer = loaded.signatures["predict"](examples=tf.constant([example.SerializeToString()]))
    report["served"] = [sorted(loaded.signatures), answer["logistic"].numpy().tolist()]

    baseline = tf.compat.v1.estimator.BaselineClassifier(str(folder / "baseline")).train(from_frame(train))
    report["baseline"] = float(baseline.evaluate(from_frame(test))["average_loss"])

    def decayed():
        schedule = tf.keras.optimizers.schedules.ExponentialDecay(0.2, 100, 0.9)
        return tf.keras.optimizers.legacy.Adagrad(learning_rate=schedule)

    learners = {
        "head": tf.estimator.DNNEstimator(tf.estimator.BinaryClassHead(), [16], deep, str(folder / "dnn"), decayed),
        "custom": tf.estimator.Estimator(model_fn, str(folder / "custom"), params={"columns": deep}),
    }
    for name, model in learners.items():
        report[name] = bool(model.train(from_frame(train, 10)).evaluate(from_frame(test))["accuracy"] > 0.85)
    report["variables"] = [name for name in learners["custom"].get_variable_names() if name.startswith("sequential")]
    print(json.dumps(report))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--folder", type=Path)
    main(parser.parse_args().folder)
