"""Keyed columns, which TensorFlow lacks."""

import numpy as np
import pytest

import reckon as tf

v1 = tf.compat.v1
fc = tf.feature_column

USERS = np.array([f"user {i % 40}" for i in range(640)])
LIKES = np.array([i % 40 % 3 == 0 for i in range(640)], np.int64)
USER = fc.categorical_column_with_keys("user", min_count=2, max_bytes=1e5)
VECTOR = fc.embedding_column(USER, 4)


def visits():
    return tf.data.Dataset.from_tensor_slices(({"user": USERS}, LIKES)).repeat(4).batch(32)


def test_a_ready_made_model_learns_each_id_and_is_exported(tmp_path):
    model = tf.estimator.DNNLinearCombinedClassifier(tmp_path / "model", [USER], "Ftrl", [VECTOR], "Adam", [4])
    model.train(visits)
    assert model.evaluate(visits)["auc"] > 0.99
    keys = model.get_variable_value("linear/linear_model/user/weights_keys")
    assert set(keys) == set(tf.strings.to_hash_bucket_fast(USERS, 2**63 - 1).numpy())

    receiver = tf.estimator.export.build_parsing_serving_input_receiver_fn(fc.make_parse_example_spec([VECTOR]))
    predictor = tf.contrib.predictor.from_saved_model(model.export_saved_model(tmp_path / "export", receiver))
    examples = [tf.train.Example() for _ in range(3)]
    for example, user in zip(examples, [b"user 0", b"nobody", b"nobody else"], strict=True):
        example.features.feature["user"].bytes_list.value.append(user)
    known, *unknown = predictor({"inputs": [example.SerializeToString() for example in examples]})["scores"][:, 1]
    assert known > unknown[0] == unknown[1]


def test_keras_layers_in_a_model_function_train_their_table(tmp_path):
    def model_fn(features, labels, mode):
        network = tf.keras.Sequential([tf.keras.layers.DenseFeatures([VECTOR]), tf.keras.layers.Dense(1)])
        loss = tf.reduce_mean(tf.square(network(features)[:, 0] - tf.cast(labels, tf.float32)))
        optimizer = tf.keras.optimizers.legacy.Adam(0.03, global_clipnorm=1.0)
        optimizer.iterations = v1.train.get_or_create_global_step()
        train_op = optimizer.get_updates(loss, network.trainable_variables)[0]
        return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=train_op)

    model = tf.estimator.Estimator(model_fn, tmp_path)
    assert model.train(visits).evaluate(visits)["loss"] < 0.01


def test_eager_code_trains_a_table_and_a_checkpoint_holds_it(tmp_path):
    layer, optimizer = tf.keras.layers.DenseFeatures([VECTOR]), tf.keras.optimizers.legacy.Adagrad(1.0)
    features = {"user": tf.constant(["a", "a", "b"])}
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(layer(features))
    optimizer.apply_gradients(
        zip(tape.gradient(loss, layer.trainable_variables), layer.trainable_variables, strict=True)
    )
    rows = layer(features).numpy()
    assert (rows[0] < -0.9).all()
    assert not rows[2].any()

    saved = tf.train.Checkpoint(layer=layer).save(str(tmp_path / "layer"))
    other = tf.keras.layers.DenseFeatures([VECTOR])
    other(features)
    tf.train.Checkpoint(layer=other).restore(saved)
    np.testing.assert_array_equal(other(features), rows)


def test_a_session_initializes_and_trains_a_table():
    with tf.Graph().as_default(), v1.Session() as session:
        sums = v1.feature_column.linear_model({"user": ["a", "a", "b"]}, [USER])
        step = v1.train.GradientDescentOptimizer(1.0).minimize(tf.reduce_sum(sums))
        session.run(v1.global_variables_initializer())
        session.run(step)
        assert session.run(sums)[:, 0].tolist() == [-5, -5, -3]


def test_a_rule_in_python_is_refused():
    class Mine(v1.train.Optimizer):
        def _apply_sparse(self, grad, var):
            return var.scatter_sub(grad)

    with tf.Graph().as_default():
        loss = tf.reduce_sum(v1.feature_column.input_layer({"user": ["a"]}, [VECTOR]))
        with pytest.raises(tf.errors.UnimplementedError, match=r"keyed table .*user_embedding.* with Mine"):
            Mine(False, "Mine").minimize(loss)


def test_weight_decay_takes_only_the_rows_of_the_batch():
    with tf.Graph().as_default(), v1.Session() as session:
        users = v1.placeholder(tf.string, [None])
        column = fc.embedding_column(fc.categorical_column_with_keys("user"), 1, initializer=tf.ones_initializer())
        rows = v1.feature_column.input_layer({"user": users}, [column])
        optimizer = tf.keras.optimizers.AdamW(1.0, weight_decay=0.5)
        step = optimizer.get_updates(0 * tf.reduce_sum(rows), v1.trainable_variables())
        session.run(v1.global_variables_initializer())
        for batch in (["a", "b"], ["a", "a"]):
            session.run(step, {users: batch})
        assert session.run(rows, {users: ["a", "b"]})[:, 0].tolist() == [0.5, 1]


def eager_step(kind):
    layer, features = tf.keras.layers.DenseFeatures([VECTOR]), {"user": tf.constant(["a", "a"])}
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(layer(features))
    getattr(tf.keras.optimizers, kind)(1.0).minimize(loss, layer.trainable_variables, tape=tape)
    return layer(features).numpy()


@pytest.mark.parametrize("kind", ["SGD", "Adadelta", "Adagrad", "Adam", "AdamW", "Adamax", "Ftrl"])
def test_the_newer_optimizers_train_a_table_eagerly(kind):
    assert eager_step(kind).all()


@pytest.mark.parametrize("kind", ["Lion", "Nadam", "RMSprop"])
def test_those_that_are_made_of_ops_are_refused(kind):
    with pytest.raises(tf.errors.UnimplementedError, match=f"keyed table .* with {kind}"):
        eager_step(kind)


def test_a_gradient_has_a_histogram_and_what_needs_all_rows_names_the_table():
    with tf.Graph().as_default():
        loss = tf.reduce_sum(v1.feature_column.input_layer({"user": ["a"]}, [VECTOR]))
        (gradient,) = tf.gradients(loss, v1.trainable_variables())
        v1.summary.histogram("gradient", gradient)
        with pytest.raises(ValueError, match="keyed table"):
            tf.square(gradient)
        with pytest.raises(tf.errors.UnimplementedError, match=r"moving average of the keyed table .*user_embedding"):
            tf.train.ExponentialMovingAverage(0.9).apply()


def test_model_to_estimator_is_refused(tmp_path):
    model = tf.keras.Sequential([tf.keras.layers.DenseFeatures([VECTOR]), tf.keras.layers.Dense(1)])
    model.compile("adam", "mse")
    with pytest.raises(tf.errors.UnimplementedError, match=r"model_to_estimator with the keyed table .*user_embedding"):
        tf.keras.estimator.model_to_estimator(model, model_dir=tmp_path).train(visits)
