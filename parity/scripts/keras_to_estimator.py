"""Keras models turned into estimators, on pictures that are stored as PNG files in TFRecords."""

import argparse
import json
from pathlib import Path

import numpy as np
import tensorflow as tf
from tensorflow import keras
from tensorflow.keras import layers

SPEC = {
    "png": tf.io.FixedLenFeature([], tf.string),
    "words": tf.io.VarLenFeature(tf.int64),
    "label": tf.io.FixedLenFeature([], tf.int64, default_value=0),
}


def write_records(path, count):
    rng = np.random.default_rng(count)
    with tf.io.TFRecordWriter(path, tf.io.TFRecordOptions(compression_type="GZIP")) as writer:
        for label in rng.integers(0, 3, count):
            picture = rng.integers(0, 150, (10, 10, 3)) + 100 * np.eye(3, dtype=int)[label]
            png = tf.io.encode_png(picture.astype(np.uint8)).numpy()
            feature = {
                "png": tf.train.Feature(bytes_list=tf.train.BytesList(value=[png])),
                "words": tf.train.Feature(int64_list=tf.train.Int64List(value=rng.integers(1, 9, rng.integers(1, 5)))),
                "label": tf.train.Feature(int64_list=tf.train.Int64List(value=[label])),
            }
            writer.write(tf.train.Example(features=tf.train.Features(feature=feature)).SerializeToString())
    return path


def records(path, epochs=1):
    @tf.function
    def parse(record):
        parsed = tf.io.parse_single_example(record, SPEC)
        picture = tf.image.resize(tf.io.decode_png(parsed["png"], channels=3), [8, 8]) / 255.0
        words = tf.sparse.to_dense(parsed["words"])
        words = tf.pad(words, [[0, 4 - tf.shape(words)[0]]])
        return {"picture": picture, "words": tf.reshape(words, [4])}, parsed["label"]

    files = tf.data.Dataset.list_files(path, shuffle=False)
    dataset = files.interleave(lambda name: tf.data.TFRecordDataset(name, "GZIP"), cycle_length=2)
    return dataset.map(parse, tf.data.AUTOTUNE).cache().repeat(epochs).batch(16).prefetch(tf.data.AUTOTUNE)


def build():
    picture, words = keras.Input((8, 8, 3), name="picture"), keras.Input((4,), dtype="int64", name="words")
    seen = layers.GlobalAveragePooling2D()(layers.Conv2D(4, 3, activation="tanh")(picture))
    read = layers.GlobalAveragePooling1D()(layers.Embedding(9, 2, mask_zero=True)(words))
    outputs = layers.Dense(3, activation="softmax", name="kind")(layers.concatenate([seen, read]))
    model = keras.Model(inputs=[picture, words], outputs=outputs)
    rng = np.random.default_rng(0)
    model.set_weights([rng.normal(0, 0.3, weight.shape) for weight in model.get_weights()])
    model.compile(keras.optimizers.legacy.SGD(0.3, momentum=0.5), "sparse_categorical_crossentropy", ["accuracy"])
    return model


def main(folder):
    folder.mkdir()
    train, test = write_records(str(folder / "train.gz"), 96), write_records(str(folder / "test.gz"), 32)
    model = build()
    features, _ = next(iter(records(test)))
    report = {"parameters": model.count_params(), "before": model(features).numpy()[0].tolist()}
    estimator = keras.estimator.model_to_estimator(keras_model=model, model_dir=str(folder / "model"))
    estimator.train(lambda: records(train, 5))
    report["scores"] = {key: float(value) for key, value in estimator.evaluate(lambda: records(test)).items()}
    report["after"] = {key: row.tolist() for key, row in next(estimator.predict(lambda: records(test))).items()}
    print(json.dumps(report))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--folder", type=Path)
    main(parser.parse_args().folder)
