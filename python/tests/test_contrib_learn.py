"""The estimators of tf.contrib, which TensorFlow 2 cannot run."""

import numpy as np
import pytest

import reckon.compat.v1 as tf

learn, extras = tf.contrib.learn, tf.contrib.estimator
X = np.random.default_rng(0).normal(size=(90, 2))
KINDS, SIZES = (X[:, 0] > 0) + (X[:, 1] > 0).astype(int), X @ [2, -1] + 1


def constant_input():
    return {"x": tf.constant(X)}, tf.constant(SIZES)


def test_classifier_on_arrays(tmp_path):
    table = tmp_path / "table.csv"
    np.savetxt(table, np.column_stack([X, KINDS]), ["%f", "%f", "%d"], ",", header="90,2")
    data = learn.datasets.base.load_csv_with_header(table, target_dtype=int, features_dtype=np.float32)
    columns = learn.infer_real_valued_columns_from_input(data.data)
    config = learn.RunConfig(tf_random_seed=1, save_checkpoints_steps=50)
    model = learn.DNNClassifier([20], columns, tmp_path / "model", n_classes=3, config=config, gradient_clip_norm=5)
    with pytest.raises(learn.NotFittedError):
        model.predict(data.data)

    hits = {"hits": learn.MetricSpec(tf.metrics.accuracy, prediction_key=learn.PredictionKey.CLASSES)}
    monitor = learn.monitors.ValidationMonitor(
        *data, metrics=hits, early_stopping_rounds=400, early_stopping_metric="hits"
    )
    scores = model.fit(x=data.data, y=data.target, steps=5000, monitors=[monitor]).evaluate(*data, metrics=hits)
    assert monitor.early_stopped
    assert scores.keys() == {"loss", "accuracy", "hits", "global_step"}
    assert scores["hits"] == scores["accuracy"] == pytest.approx(np.mean(list(model.predict(X)) == KINDS))
    assert scores["accuracy"] > 0.8
    assert model.predict_proba(X, as_iterable=False).shape == (90, 3)
    assert len(list(model.predict_classes(input_fn=lambda: X[:2]))) == 2
    assert learn.SKCompat(model).predict(X, batch_size=7)["classes"].shape == (90,)


def test_regressors_on_constant_input(tmp_path):
    columns = [tf.contrib.layers.real_valued_column("x", 2)]
    linear = learn.LinearRegressor(columns, tmp_path / "linear", optimizer=tf.train.GradientDescentOptimizer(0.1))
    linear.fit(input_fn=constant_input, steps=100)
    assert list(linear.predict_scores(input_fn=constant_input)) == pytest.approx(SIZES, abs=1e-3)
    assert linear.get_variable_value("linear/x/weight").ravel() == pytest.approx([2, -1], abs=1e-3)
    both = learn.DNNLinearCombinedRegressor(
        tmp_path / "both", None, columns, dnn_feature_columns=columns, dnn_hidden_units=[4]
    )
    assert both.fit(input_fn=constant_input, steps=3).evaluate(input_fn=constant_input, steps=1)["global_step"] == 3


def test_binary_metrics_have_their_old_names(tmp_path):
    feed = learn.io.numpy_input_fn({"x": X}, X[:, 0] > 0, num_epochs=20)
    model = learn.LinearClassifier([tf.feature_column.numeric_column("x", 2)], tmp_path).fit(input_fn=feed)
    scores = model.evaluate(input_fn=feed)
    assert scores["auc"] > 0.95
    assert scores["labels/actual_label_mean"] == pytest.approx(np.mean(X[:, 0] > 0))


def old_model(inputs, targets, mode, params):
    guess = tf.reduce_sum(tf.cast(inputs["x"], tf.float32) * tf.get_variable("slopes", [2]), 1)
    if mode == learn.ModeKeys.INFER:
        return guess, None, None
    loss = tf.losses.mean_squared_error(targets, guess)
    optimizer = extras.TowerOptimizer(tf.tpu.CrossShardOptimizer(tf.train.AdamOptimizer(params.rate)))
    return learn.ModelFnOps(mode, guess, loss, optimizer.minimize(loss, tf.train.get_global_step()))


@pytest.mark.parametrize("schedule", [None, "continuous_train_and_eval"])
def test_experiment(tmp_path, schedule):
    from reckon.contrib.learn.python.learn import learn_runner
    from reckon.contrib.learn.python.learn.utils import saved_model_export_utils

    def serving_input_fn():
        fed = {"x": tf.placeholder(tf.float32, [None, 2])}
        return learn.InputFnOps(fed, None, fed)

    def experiment_fn(run_config, hparams):
        model = learn.Estimator(old_model, config=run_config, params=hparams)
        export = saved_model_export_utils.make_export_strategy(serving_input_fn)
        return learn.Experiment(model, constant_input, constant_input, None, 100, 1, export_strategies=[export])

    settings = {"run_config": learn.RunConfig(model_dir=tmp_path), "hparams": tf.contrib.training.HParams(rate=0.1)}
    scores, (folder,) = learn_runner.run(experiment_fn, schedule=schedule, **settings)
    assert scores["global_step"] == 100
    guesses = tf.contrib.predictor.from_saved_model(folder)({"x": X})["output"]
    assert np.mean((guesses - SIZES) ** 2) == pytest.approx(scores["loss"], rel=1e-3)
    assert max(extras.read_eval_metrics(next(tmp_path.glob("eval*")))) == 100


def test_clipping_and_forwarded_features(tmp_path):
    optimizer = extras.clip_gradients_by_norm(tf.train.GradientDescentOptimizer(1.0), 0.5)
    columns = [tf.feature_column.numeric_column("x", 2)]
    model = extras.LinearEstimator(extras.regression_head(), columns, tmp_path, optimizer).train(
        constant_input, steps=1
    )
    moved = [model.get_variable_value(name).ravel() for name in model.get_variable_names() if "weights" in name]
    assert np.linalg.norm(np.concatenate(moved)) == pytest.approx(0.5)

    forwarding = extras.forward_features(model, "x")
    assert next(forwarding.predict(constant_input))["x"] == pytest.approx(X[0])
    receiver = tf.estimator.export.build_raw_serving_input_receiver_fn({"x": tf.constant(X)})
    assert tf.contrib.predictor.from_estimator(forwarding, receiver, "predict")({"x": X}).keys() == {"x", "predictions"}


def test_strategies_serve_a_run_config(tmp_path):
    strategies = tf.contrib.distribute
    for strategy in (strategies.MirroredStrategy(num_gpus=0), strategies.CollectiveAllReduceStrategy()):
        config = tf.estimator.RunConfig(tmp_path, train_distribute=strategy)
        model = extras.BaselineEstimator(extras.regression_head(), config=config).train(constant_input, steps=1)
    assert model.get_variable_value("global_step") == 2


def test_hparams():
    params = tf.contrib.training.HParams(rate=0.1, layers=[8, 4], name="a", deep=False, act=abs, later=None)
    params.parse("rate=1,layers[1]=2,name=b,deep=true").parse_json('{"later": 3}')
    assert params.values() == {"rate": 1.0, "layers": [8, 2], "name": "b", "deep": True, "act": abs, "later": 3}
    assert isinstance(params.rate, float)
    assert "act" not in params.to_json()
    for wrong in ("rat=1", "layers=[0.5]", "rate"):
        with pytest.raises(ValueError):
            params.parse(wrong)
    with pytest.raises(ValueError, match="type float"):
        params.set_hparam("rate", "fast")


def test_vocabulary_processor(tmp_path):
    texts = ["b a b", "it's a b, too"]
    processor = learn.preprocessing.VocabularyProcessor(4)
    assert np.array(list(processor.fit_transform(texts))).tolist() == [[1, 2, 1, 0], [3, 2, 1, 4]]
    learn.preprocessing.VocabularyProcessor(3, min_frequency=1).fit(texts).save(tmp_path / "words")
    restored = learn.preprocessing.VocabularyProcessor.restore(tmp_path / "words")
    assert list(restored.reverse(restored.transform(["a too b a"]))) == ["a <UNK> b"]


def test_real_valued_columns_have_their_old_fields():
    column = tf.contrib.layers.real_valued_column("x", dimension=3)
    assert (column.column_name, column.dimension) == ("x", 3)


def test_eager_metrics():
    mean, accuracy = tf.contrib.eager.metrics.Mean(), tf.contrib.eager.metrics.Accuracy()
    assert mean(3.0) == 3.0
    mean([1.0, 2.0])
    accuracy([1, 2], [1, 3], [3.0, 1.0])
    assert (mean.result().numpy(), accuracy.result().numpy()) == (2, 0.75)
    assert tf.contrib.eager.num_gpus() == len(tf.config.list_physical_devices("GPU"))
