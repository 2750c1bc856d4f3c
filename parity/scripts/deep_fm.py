"""A click model as advertising teams wrote them: LIBSVM text, hand-made embeddings, and an optimizer by name."""

import argparse
import json
from pathlib import Path

import numpy as np
import tensorflow.compat.v1 as tf

FIELDS, IDS, WIDTH = 4, 40, 3


def write_log(path, rows, seed):
    rng = np.random.default_rng(seed)
    ids = rng.integers(0, 10, (rows, FIELDS)) + 10 * np.arange(FIELDS)
    clicked = (ids[:, 0] + ids[:, 1]) % 2 == 0
    lines = (f"{int(y)} " + " ".join(f"{i}:{1 + i % 3 / 4}" for i in row) for y, row in zip(clicked, ids, strict=True))
    path.write_text("\n".join(lines) + "\n")
    return str(path)


def input_fn(paths, epochs):
    def decode(line):
        cells = tf.string_split([line], " ")
        pairs = tf.string_split(cells.values[1:], ":")
        ids, values = tf.split(tf.reshape(pairs.values, pairs.dense_shape), num_or_size_splits=2, axis=1)
        features = {"ids": tf.string_to_number(ids, out_type=tf.int32), "values": tf.string_to_number(values)}
        return features, tf.string_to_number(cells.values[0], out_type=tf.float32)

    dataset = tf.data.TextLineDataset(paths).map(decode, num_parallel_calls=4).prefetch(500).repeat(epochs).batch(32)
    return tf.data.make_one_shot_iterator(dataset).get_next()


def fixed(seed):
    def initializer(shape, dtype=None, partition_info=None):
        return tf.constant(np.random.default_rng(seed).normal(0, 0.2, shape), dtype)

    return initializer


def model_fn(features, labels, mode, params):
    bias = tf.get_variable(name="fm_bias", shape=[1], initializer=tf.constant_initializer(0.0))
    weights = tf.get_variable(name="fm_w", shape=[IDS], initializer=fixed(1))
    factors = tf.get_variable(name="fm_v", shape=[IDS, WIDTH], initializer=fixed(2))
    ids = tf.reshape(features["ids"], shape=[-1, FIELDS])
    values = tf.reshape(features["values"], shape=[-1, FIELDS])

    with tf.variable_scope("First-order"):
        first = tf.reduce_sum(tf.multiply(tf.nn.embedding_lookup(weights, ids), values), 1)
    with tf.variable_scope("Second-order"):
        rows = tf.multiply(tf.nn.embedding_lookup(factors, ids), tf.expand_dims(values, -1))
        second = 0.5 * tf.reduce_sum(tf.subtract(tf.square(tf.reduce_sum(rows, 1)), tf.reduce_sum(rows**2, 1)), 1)
    with tf.variable_scope("Deep-part"):
        net = tf.reshape(rows, shape=[tf.shape(rows)[0], FIELDS * WIDTH])
        for index, units in enumerate(params["layers"]):
            net = tf.layers.dense(net, units, tf.nn.tanh, kernel_initializer=fixed(index + 3), name=f"mlp{index}")
            net = tf.layers.batch_normalization(net, momentum=0.9, training=mode == "train")
        deep = tf.reshape(tf.layers.dense(net, 1, kernel_initializer=fixed(9), name="out"), shape=[-1])
    logit = bias * tf.ones_like(deep, dtype=tf.float32) + first + second + deep
    predictions = {"prob": tf.sigmoid(logit)}
    if mode == tf.estimator.ModeKeys.PREDICT:
        return tf.estimator.EstimatorSpec(mode=mode, predictions=predictions)

    loss = tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(logits=logit, labels=labels))
    loss += 1e-4 * tf.nn.l2_loss(weights)
    if mode == tf.estimator.ModeKeys.EVAL:
        chosen = tf.round(predictions["prob"])
        metrics = {
            "auc": tf.metrics.auc(labels, predictions["prob"]),
            "precision": tf.metrics.precision(labels, chosen),
            "recall": tf.metrics.recall(labels, chosen),
        }
        return tf.estimator.EstimatorSpec(mode=mode, predictions=predictions, loss=loss, eval_metric_ops=metrics)

    optimizer = getattr(tf.train, params["optimizer"] + "Optimizer")(learning_rate=0.05)
    pairs = [(tf.clip_by_norm(g, 5.0), v) for g, v in optimizer.compute_gradients(loss) if g is not None]
    train_op = optimizer.apply_gradients(pairs, global_step=tf.train.get_global_step())
    train_op = tf.group([train_op, tf.get_collection(tf.GraphKeys.UPDATE_OPS)])
    return tf.estimator.EstimatorSpec(mode=mode, predictions=predictions, loss=loss, train_op=train_op)


def main(folder):
    tf.gfile.MakeDirs(str(folder))
    train, test = write_log(folder / "tr.libsvm", 640, 0), write_log(folder / "va.libsvm", 100, 1)
    report = {}
    for optimizer in ("Adagrad", "Ftrl", "Adadelta"):
        threads = tf.ConfigProto(device_count={"GPU": 0, "CPU": 2})
        config = tf.estimator.RunConfig().replace(session_config=threads, log_step_count_steps=50)
        params = {"layers": [8, 4], "optimizer": optimizer}
        model = tf.estimator.Estimator(model_fn, str(folder / optimizer), config, params)
        scores, _ = tf.estimator.train_and_evaluate(
            model,
            tf.estimator.TrainSpec(input_fn=lambda: input_fn(tf.gfile.Glob(train), 2)),
            tf.estimator.EvalSpec(input_fn=lambda: input_fn([test], 1), steps=None, start_delay_secs=1000),
        )
        chances = [float(row["prob"]) for row in model.predict(lambda: input_fn([test], 1), predict_keys="prob")]
        report[optimizer] = {"scores": {key: float(value) for key, value in scores.items()}, "chances": chances[:5]}
    print(json.dumps(report))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--folder", type=Path)
    main(parser.parse_args().folder)
