"""What TensorFlow 2.15 cannot run, or does differently, of optimizers, metrics, checkpoints and summaries."""

import copy
import gc
import weakref

import numpy as np
import pytest

import reckon as tf
import reckon.compat.v1 as v1

X = np.array([[0.0], [1.0], [2.0], [3.0]], np.float32)


def lines():
    return tf.data.Dataset.from_tensors(({"x": X}, 2 * X + 1)).repeat()


@pytest.fixture
def session():
    with tf.Graph().as_default(), v1.Session() as opened:
        yield opened


def trained(folder, optimizer, estimators=tf.estimator):
    model = estimators.DNNRegressor([2], [tf.feature_column.numeric_column("x")], str(folder), optimizer=optimizer)
    return model.train(lines, steps=2).train(lines, steps=1)


def test_a_ready_made_model_makes_its_optimizer_in_each_graph(tmp_path):
    def optimizer():
        return v1.train.AdadeltaOptimizer(v1.train.exponential_decay(0.1, v1.train.get_global_step(), 10, 0.5))

    model = trained(tmp_path, optimizer, v1.estimator)
    assert model.get_variable_value("global_step") == 3
    assert "dnn/logits/bias/t_0/Adadelta_1" in model.get_variable_names()


def test_a_ready_made_model_takes_one_keras_optimizer_for_several_graphs(tmp_path):
    optimizer = tf.keras.optimizers.AdamW(tf.keras.optimizers.schedules.CosineDecay(0.1, 10), clipnorm=1.0)
    model = trained(tmp_path, optimizer)
    assert model.get_variable_value("global_step") == 3
    assert model.get_variable_value("training/Adam/dnn/logits/bias/m").any()


def test_a_ready_made_model_refuses_what_it_would_not_call(tmp_path):
    class Clipping(v1.train.AdamOptimizer):
        def compute_gradients(self, *args, **kwargs):
            return super().compute_gradients(*args, **kwargs)

    with pytest.raises(NotImplementedError, match="apply_gradients"):
        trained(tmp_path, Clipping())


def test_keras_metrics_and_a_checkpoint_in_an_estimator(tmp_path):
    def model_fn(features, labels, mode):
        net, step = tf.keras.layers.Dense(1), v1.train.get_global_step()
        optimizer, error = tf.keras.optimizers.Adam(0.1), tf.keras.metrics.MeanAbsoluteError()
        outputs = net(features["x"])
        loss = tf.keras.losses.MeanSquaredError()(labels, outputs)
        error.update_state(labels, outputs)
        optimizer.iterations = step
        return tf.estimator.EstimatorSpec(
            mode,
            loss=loss,
            train_op=optimizer.get_updates(loss, net.weights)[0],
            eval_metric_ops={"error": error, "each": v1.metrics.mean_tensor(tf.reshape(outputs, [4]))},
            scaffold=v1.train.Scaffold(saver=tf.train.Checkpoint(step=step, optimizer=optimizer, net=net)),
        )

    model = tf.estimator.Estimator(model_fn, str(tmp_path)).train(lines, steps=2).train(lines, steps=2)
    result = model.evaluate(lines, steps=3)
    net = tf.keras.layers.Dense(1)
    tf.train.Checkpoint(net=net).restore(model.latest_checkpoint())
    np.testing.assert_allclose(result["each"], net(X)[:, 0], rtol=1e-5)
    assert result["error"] == pytest.approx(np.abs(net(X) - 2 * X - 1).mean(), rel=1e-5)


@pytest.mark.parametrize(
    ("make", "remedy"),
    [
        (lambda: v1.train.SyncReplicasOptimizer(v1.train.AdamOptimizer(), 4), "MultiWorkerMirroredStrategy"),
        (lambda: v1.train.MomentumOptimizer(0.1, v1.placeholder(tf.float32, [])), "momentum.*constant"),
        (lambda: tf.keras.optimizers.Adam(use_ema=True), "ExponentialMovingAverage"),
        (lambda: tf.keras.metrics.AUC(multi_label=True), "each label"),
        (lambda: tf.train.latest_checkpoint(".", "best"), "folder of its own"),
    ],
)
def test_refusals(session, make, remedy):
    with pytest.raises(NotImplementedError, match=remedy):
        make()


def test_a_setting_that_would_be_ignored_is_refused():
    optimizer, x = tf.keras.optimizers.SGD(0.1), tf.Variable(1.0)
    optimizer.momentum = 0.5
    assert copy.deepcopy(optimizer).momentum == 0.5
    optimizer.minimize(lambda: x * x, [x])
    with pytest.raises(NotImplementedError, match="momentum"):
        optimizer.momentum = 0.9


def test_an_optimizer_is_freed():
    optimizer, x = tf.keras.optimizers.Adam(), tf.Variable(1.0)
    optimizer.apply_gradients([(1.0, x)])
    alive = weakref.ref(optimizer)
    del optimizer
    gc.collect()
    assert alive() is None


def test_one_replica_has_nothing_to_wait_for(session):
    x, optimizer = tf.Variable(1.0), v1.train.SyncReplicasOptimizer(v1.train.GradientDescentOptimizer(0.25), 1)
    step = optimizer.minimize(x * x, v1.train.get_or_create_global_step())
    session.run(v1.global_variables_initializer())
    session.run(step)
    assert session.run(x) == 0.5


def test_optimize_loss(session):
    x, count = tf.Variable([3.0, 4.0], name="x"), tf.Variable(0, trainable=False)
    v1.add_to_collection(v1.GraphKeys.UPDATE_OPS, count.assign_add(1))
    step = v1.train.get_or_create_global_step()
    train = v1.contrib.layers.optimize_loss(
        tf.reduce_sum(x * x), step, 1.0, "SGD", clip_gradients=5.0, learning_rate_decay_fn=lambda rate, _: rate / 2
    )
    session.run(v1.global_variables_initializer())
    assert session.run(train) == 25
    assert session.run([count, step]) == [1, 1]
    np.testing.assert_allclose(session.run(x), [1.5, 2], rtol=1e-6)


def test_contrib_optimizers():
    def after_two_rows(optimizer):
        table = tf.Variable([[1.0], [1.0]])
        for row in range(2):
            optimizer.minimize(lambda row=row: tf.gather(table, [row]))
        return table.numpy()[0, 0]

    assert after_two_rows(v1.contrib.opt.LazyAdamOptimizer(0.1)) == pytest.approx(0.9)
    assert after_two_rows(v1.contrib.opt.MomentumWOptimizer(0.5, 0.1, 0.9)) == pytest.approx(0.4)
    assert after_two_rows(v1.contrib.opt.AdamWOptimizer(0.5, 0.1)) < 0.4


def test_contrib_metrics(session):
    scores, labels, metrics = [0.1, 0.4, 0.35, 0.8], [0, 0, 1, 1], v1.contrib.metrics
    values, updates = metrics.aggregate_metric_map(
        {
            "recall": metrics.streaming_recall([1, 1, 1, 0], labels),
            "auc": metrics.streaming_auc(scores, labels),
            "f1": metrics.f1_score(labels, scores),
            "pearson": metrics.streaming_pearson_correlation(scores, labels),
            "top": metrics.streaming_recall_at_k([[0.1, 0.9], [0.2, 0.8]], [1, 0], 1),
        }
    )
    session.run(v1.local_variables_initializer())
    session.run(updates)
    expected = {"recall": 0.5, "auc": 0.75, "f1": 0.8, "pearson": np.corrcoef(scores, labels)[0, 1], "top": 0.5}
    assert session.run(values) == pytest.approx(expected, abs=1e-5)


def test_a_graph_writes_v2_summaries(session, tmp_path):
    step, summary = v1.train.get_or_create_global_step(), v1.contrib.summary
    writer = summary.create_file_writer(tmp_path)
    with writer.as_default(), summary.record_summaries_every_n_global_steps(2):
        summary.scalar("tens", step * 10)
    session.run(step.initializer)
    for _ in range(4):
        session.run([summary.all_summary_ops(), step.assign_add(1)])
    session.run(writer.flush())
    events = list(v1.train.summary_iterator(next(tmp_path.iterdir())))[1:]
    assert [(event.step, tf.make_ndarray(event.summary.value[0].tensor)) for event in events] == [(0, 0), (2, 20)]


def test_bytes_that_are_no_summary():
    with pytest.raises(ValueError, match="no Summary"):
        v1.Summary.FromString(b"\x0a\x7fshort")
