"""An image classifier as TensorFlow 1's tutorials wrote them: tf.layers, numpy_input_fn and a logging hook."""

import json
import os

import numpy as np
import tensorflow.compat.v1 as tf

tf.flags.DEFINE_string("folder", None, "Where the model goes.")
tf.flags.DEFINE_integer("steps", 120, "Training steps.")
FLAGS = tf.flags.FLAGS


def draw_bars(count, seed):
    rng = np.random.default_rng(seed)
    labels = rng.integers(0, 4, count).astype(np.int32)
    images = rng.normal(0, 0.2, (count, 12, 12)).astype(np.float32)
    for image, label in zip(images, labels, strict=True):
        (image if label < 2 else image.T)[2 + 6 * (label % 2)] += 1
    return images.reshape(count, -1), labels


def model_fn(features, labels, mode):
    net = tf.reshape(features["x"], [-1, 12, 12, 1])
    net = tf.layers.conv2d(inputs=net, filters=8, kernel_size=[3, 3], padding="same", activation=tf.nn.relu)
    net = tf.layers.max_pooling2d(inputs=net, pool_size=[2, 2], strides=2)
    net = tf.nn.lrn(net, 2, bias=1.0, alpha=1e-3, beta=0.75)
    net = tf.layers.dense(
        tf.reshape(net, [-1, 6 * 6 * 8]), 32, activation=tf.nn.relu, kernel_regularizer=tf.keras.regularizers.l2(1e-4)
    )
    net = tf.layers.dropout(inputs=net, rate=0.2, training=mode == tf.estimator.ModeKeys.TRAIN)
    logits = tf.layers.dense(inputs=net, units=4)
    predictions = {"classes": tf.argmax(input=logits, axis=1), "chances": tf.nn.softmax(logits, name="softmax_tensor")}
    if mode == tf.estimator.ModeKeys.PREDICT:
        outputs = {"classify": tf.estimator.export.PredictOutput(predictions)}
        return tf.estimator.EstimatorSpec(mode=mode, predictions=predictions, export_outputs=outputs)

    tf.losses.softmax_cross_entropy(onehot_labels=tf.one_hot(labels, depth=4), logits=logits, label_smoothing=0.01)
    loss = tf.losses.get_total_loss()
    if mode == tf.estimator.ModeKeys.TRAIN:
        step = tf.train.get_global_step()
        rate = tf.train.exponential_decay(0.01, step, 50, 0.5, staircase=True)
        average = tf.train.ExponentialMovingAverage(0.9, step)
        with tf.control_dependencies([tf.train.AdamOptimizer(rate).minimize(loss, step)]):
            train_op = average.apply(tf.trainable_variables())
        tf.summary.histogram("logits", logits)
        return tf.estimator.EstimatorSpec(mode=mode, loss=loss, train_op=train_op)

    matrix = tf.Variable(tf.zeros([4, 4], tf.int32), False, name="matrix", collections=[tf.GraphKeys.LOCAL_VARIABLES])
    counted = tf.assign_add(matrix, tf.confusion_matrix(labels, predictions["classes"], num_classes=4))
    metrics = {
        "accuracy": tf.metrics.accuracy(labels=labels, predictions=predictions["classes"]),
        "top_2": tf.metrics.mean(tf.nn.in_top_k(logits, labels, 2)),
        "sure": tf.metrics.mean(tf.reduce_max(predictions["chances"], 1) > 0),
        "confusion": (tf.convert_to_tensor(matrix), counted),
    }
    return tf.estimator.EstimatorSpec(mode=mode, loss=loss, eval_metric_ops=metrics)


def main(_):
    (x, y), (test_x, test_y) = draw_bars(400, 0), draw_bars(100, 1)
    model = tf.estimator.Estimator(model_fn=model_fn, model_dir=FLAGS.folder)
    hook = tf.train.LoggingTensorHook(tensors={"chances": "softmax_tensor"}, every_n_iter=100)
    feed = tf.estimator.inputs.numpy_input_fn
    model.train(feed(x={"x": x}, y=y, batch_size=50, num_epochs=None, shuffle=True), steps=FLAGS.steps, hooks=[hook])
    scores = model.evaluate(feed(x={"x": test_x}, y=test_y, num_epochs=1, shuffle=False))

    with tf.Graph().as_default():
        receiver = tf.estimator.export.build_raw_serving_input_receiver_fn(
            {"x": tf.placeholder(tf.float32, [None, 144])}
        )
    export = model.export_saved_model(os.path.join(FLAGS.folder, "export"), receiver)  # noqa: PTH118
    served = tf.saved_model.load_v2(export).signatures["classify"](x=tf.constant(test_x))["classes"]
    report = {
        "scores": {name: np.asarray(value).tolist() for name, value in scores.items() if name != "loss"},
        "variables": model.get_variable_names(),
        "served": bool((served.numpy() == test_y).all()),
        "export": type(export).__name__,
    }
    print(json.dumps(report))


if __name__ == "__main__":
    tf.logging.set_verbosity(tf.logging.INFO)
    tf.app.run()
