"""The ready-made models and the heads. A network starts from random weights, so those are set by a warm start."""

import numpy as np
import tensorflow as tf

from calls.harness import in_graph, raises, within

v1 = tf.compat.v1
est, fc = tf.estimator, tf.feature_column
FEATURES = {
    "x": np.float32([[1, 2], [3, 1], [0, 4], [2, 2]]),
    "word": ["a", "b", "c", "a"],
    "w": np.float32([1, 2, 1, 3]),
}
CLASSES, NUMBERS = np.int64([0, 1, 1, 0]), np.float32([1, 2, 0.5, 3])
LOGITS = np.float32([[1, -1, 0.5], [0, 2, 1], [-2, 0.25, 0], [1, 1, 3]])


def columns():
    return [
        fc.numeric_column("x", 2),
        fc.indicator_column(fc.categorical_column_with_vocabulary_list("word", ["a", "b"])),
    ]


def results(model, labels):
    def input_fn():
        return tf.data.Dataset.from_tensor_slices((FEATURES, labels)).batch(2)

    return model.train(input_fn).evaluate(input_fn), next(model.predict(input_fn)), model.get_variable_names()


def fixed_weights():
    with v1.Session(graph=tf.Graph()) as session:
        tf.Variable(np.arange(8, dtype=np.float32).reshape(4, 2) / 8 - 0.2, name="dnn/hiddenlayer_0/kernel")
        tf.Variable([[0.5], [-0.25]], name="dnn/logits/kernel")
        session.run(v1.global_variables_initializer())
        return est.WarmStartSettings(v1.train.Saver().save(session, "start/weights"), "dnn/.*/kernel")


@within(1e-4)
def case_linear():
    return [
        results(est.LinearClassifier(columns(), "a", weight_column="w"), CLASSES),
        results(v1.estimator.LinearClassifier(columns(), "b", 3, label_vocabulary=["a", "b", "c"]), FEATURES["word"]),
        results(est.LinearRegressor(columns(), "c", optimizer=lambda: tf.keras.optimizers.legacy.Adam(0.1)), NUMBERS),
    ]


@within(1e-4)
def case_deep_and_combined():
    start = fixed_weights()
    halves = {"linear_feature_columns": columns(), "dnn_feature_columns": columns(), "dnn_hidden_units": [2]}
    return [
        results(est.DNNRegressor([2], columns(), "a", activation_fn=tf.tanh, warm_start_from=start), NUMBERS),
        results(v1.estimator.DNNClassifier([2], columns(), "b", warm_start_from=start), CLASSES),
        results(est.DNNLinearCombinedClassifier("c", **halves, warm_start_from=start), CLASSES),
        results(v1.estimator.DNNLinearCombinedRegressor("d", **halves, warm_start_from=start), NUMBERS),
        raises(ValueError, est.DNNLinearCombinedClassifier),
    ]


@within(1e-4)
def case_baseline_and_own_heads():
    def mean_logit(predictions, features):
        metric = tf.keras.metrics.Mean()
        metric.update_state(predictions["logits"], features["w"])
        return {"logit": metric}

    two = est.MultiHead([est.PoissonRegressionHead(name="size"), est.BinaryClassHead(name="kind")], [1, 2])
    return [
        results(est.add_metrics(v1.estimator.BaselineClassifier("a"), mean_logit), CLASSES),
        results(v1.estimator.BaselineRegressor("b"), NUMBERS),
        results(est.LinearEstimator(two, columns(), "c"), {"size": NUMBERS, "kind": CLASSES})[:2],
    ]


def case_heads_eagerly():
    def weighted_error(labels, logits, features):
        return tf.abs(labels - logits) * features["w"][:, None]

    one, many = tf.constant(LOGITS[:, :1]), tf.constant(LOGITS)
    uses = [
        (est.BinaryClassHead("w", loss_reduction=tf.losses.Reduction.SUM), one, CLASSES[:, None]),
        (est.MultiClassHead(3), many, CLASSES[:, None]),
        (est.MultiLabelHead(3), many, (LOGITS > 0.75).astype(np.int64)),
        (est.RegressionHead(loss_fn=weighted_error, inverse_link_fn=tf.exp), one, NUMBERS[:, None]),
        (est.LogisticRegressionHead(name="share"), one, NUMBERS[:, None] / 4),
    ]
    return [
        [head.name, head.logits_dimension, head.predictions(logits), head.loss(labels, logits, FEATURES)]
        for head, logits, labels in uses
    ]


class Hinge(est.Head):
    name, logits_dimension, loss_reduction = "hinge", 1, "sum"

    def loss(self, labels, logits, features=None, mode=None, regularization_losses=None):
        return tf.reduce_sum(tf.nn.relu(1 - (2 * tf.cast(labels, tf.float32) - 1) * logits[:, 0]))

    def predictions(self, logits, keys=None):
        return {"side": logits > 0}

    def metrics(self, regularization_losses=None):
        return {}

    def update_metrics(self, eval_metrics, features, logits, labels, mode=None, regularization_losses=None):
        return eval_metrics


def case_head_in_model_fn():
    def model_fn(features, labels, mode):
        logit_fn = v1.estimator.experimental.linear_logit_fn_builder(1, columns())
        logits = est.experimental.call_logit_fn(logit_fn, features, mode, None, None)
        optimizer = tf.keras.optimizers.legacy.SGD(0.1)
        optimizer.iterations = v1.train.get_or_create_global_step()
        penalties = [Hinge().loss(labels, logits)] if labels is not None else None
        variables = v1.trainable_variables()
        return est.BinaryClassHead(thresholds=[0.3]).create_estimator_spec(
            features, mode, logits, labels, optimizer, variables, regularization_losses=penalties
        )

    return results(est.Estimator(model_fn, "model"), CLASSES)[:2]


@in_graph
def case_dnn_logit_fn():
    build = v1.estimator.experimental.dnn_logit_fn_builder(3, [5], columns(), tf.nn.relu, None, None, False)
    return tf.shape(build(FEATURES, "train")), [variable.name for variable in v1.trainable_variables()]


def case_parsing_export():
    spec = est.classifier_parse_example_spec(columns(), "label", weight_column="w")
    other = est.regressor_parse_example_spec(columns()[:1], "label", label_dimension=3)
    model = est.LinearClassifier(columns()[:1], "model")
    results(model, CLASSES)
    parsing = est.export.build_parsing_serving_input_receiver_fn(fc.make_parse_example_spec(columns()[:1]))
    with tf.Graph().as_default():
        raw = est.export.build_raw_serving_input_receiver_fn({"x": v1.placeholder(tf.float32, [1, 2], name="x")})
    loaded = [tf.saved_model.load(model.export_saved_model("export", each)) for each in (parsing, raw)]
    example = tf.train.Example()
    example.features.feature["x"].float_list.value.extend([1, 2])
    return [
        [{key: [type(each).__name__, each.dtype] for key, each in made.items()} for made in (spec, other)],
        [list(spec["label"].shape), list(other["label"].shape)],
        [sorted(each.signatures) for each in loaded],
        loaded[0].signatures["classification"](inputs=tf.constant([example.SerializeToString()])),
        loaded[1].signatures["predict"](x=tf.constant(FEATURES["x"])),
    ]


@within(1e-4)
def case_weights_are_not_needed_to_predict():
    weights = fc.numeric_column("w", normalizer_fn=lambda w: 2 * w)
    model = v1.estimator.LinearRegressor(columns()[:1], "weighted", weight_column=weights)
    model.train(lambda: tf.data.Dataset.from_tensors((FEATURES, NUMBERS)))
    receiver = est.export.build_parsing_serving_input_receiver_fn(fc.make_parse_example_spec(columns()[:1]))
    model.export_saved_model("exports", receiver)
    return next(model.predict(lambda: tf.data.Dataset.from_tensors({"x": FEATURES["x"]}))), losses_written("weighted")


def losses_written(folder):
    events = (event for name in tf.io.gfile.glob(f"{folder}/events*") for event in v1.train.summary_iterator(name))
    return {value.tag: value.simple_value for event in events for value in event.summary.value if "loss" in value.tag}


def case_named_head_and_unusable_checkpoints():
    seeds = []

    def model(folder, name, warm_start=None):
        def model_fn(features, labels, mode):
            seeds.append(v1.get_default_graph().seed)
            logits = features["x"][:, :1] * v1.get_variable(name, initializer=1.0)
            step = v1.train.get_global_step().assign_add(1)
            head = est.RegressionHead(name="size")
            return head.create_estimator_spec(features, mode, logits, labels, train_op_fn=lambda _: step)

        return est.Estimator(model_fn, folder, est.RunConfig(tf_random_seed=4), warm_start_from=warm_start)

    def input_fn():
        return tf.data.Dataset.from_tensors((FEATURES, NUMBERS))

    trained = model("named", "w").train(input_fn, steps=1)
    return [
        losses_written("named"),
        seeds[0],
        raises(tf.errors.NotFoundError, lambda: model("named", "v").train(input_fn)),
        raises(tf.errors.NotFoundError, lambda: next(model("named", "v").predict(input_fn))),
        raises(ValueError, lambda: model("b", "v", "named").train(input_fn)),
        raises(ValueError, lambda: trained.evaluate(input_fn, checkpoint_path="named/none")),
    ]
