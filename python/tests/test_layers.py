"""What TensorFlow 2.15 cannot run, or does differently: tf.contrib's layers, refusals, and Keras in Estimators."""

import numpy as np
import pytest

import reckon as tf
import reckon.compat.v1 as v1
from reckon.contrib import eager, layers, rnn, seq2seq, slim

X = np.random.default_rng(0).normal(size=(8, 3)).astype(np.float32)
IMAGES = np.random.default_rng(1).normal(size=(2, 6, 6, 2)).astype(np.float32)
L = tf.keras.layers


@pytest.fixture
def run():
    with tf.Graph().as_default(), v1.Session() as session:

        def initialized(fetches):
            session.run(v1.global_variables_initializer())
            return session.run(fetches)

        initialized.again = session.run
        yield initialized


def names(variables):
    return [variable.op.name for variable in variables]


def test_fully_connected_has_a_relu_and_slims_names(run):
    y = slim.fully_connected(X, 2, weights_regularizer=layers.l2_regularizer(0.1))
    slim.stack(y, slim.fully_connected, [3, 1], biases_initializer=None, scope="fc")
    assert names(slim.get_model_variables()) == [
        "fully_connected/weights",
        "fully_connected/biases",
        "fc/fc_1/weights",
        "fc/fc_2/weights",
    ]
    result, weights, penalties = run(
        [y, slim.get_variables_by_name("weights")[0], v1.get_collection(v1.GraphKeys.REGULARIZATION_LOSSES)]
    )
    np.testing.assert_allclose(result, np.maximum(X @ weights, 0), atol=1e-6)
    np.testing.assert_allclose(penalties, [0.05 * np.sum(weights**2)], rtol=1e-5)
    assert names(slim.get_variables_to_restore(exclude=["fc"])) == ["fully_connected/weights", "fully_connected/biases"]


def test_arg_scope_gives_defaults_that_a_call_may_override(run):
    with slim.arg_scope([slim.conv2d], normalizer_fn=slim.batch_norm, padding="VALID") as scope:
        pass
    with slim.arg_scope(scope):
        y = slim.repeat(IMAGES, 2, slim.conv2d, 4, 2, scope="block")
        y = slim.max_pool2d(slim.conv2d(y, 3, 3, 1, "SAME", normalizer_fn=None), 2)
    y = slim.conv2d_transpose(slim.separable_conv2d(slim.avg_pool2d(y, 1, 1), 2, 1), 1, 3, 2)
    assert run(slim.softmax(slim.dropout(slim.flatten(y)))).shape == (2, 16)
    assert names(v1.trainable_variables())[:2] == ["block/block_1/weights", "block/block_1/BatchNorm/beta"]
    assert "Conv/biases" in names(v1.trainable_variables())
    assert len(v1.get_collection(v1.GraphKeys.UPDATE_OPS)) == 4
    with pytest.raises(ValueError, match="add_arg_scope"), slim.arg_scope([tf.nn.relu], name="x"):
        pass


def test_batch_norm_without_a_collection_updates_in_place(run):
    y = layers.batch_norm(X, decay=0.5, scale=True, updates_collections=None, scope="norm")
    again = layers.batch_norm(X, scale=True, is_training=False, reuse=True, scope="norm")
    np.testing.assert_allclose(run(y), (X - X.mean(0)) / np.sqrt(X.var(0) + 1e-3), atol=1e-5)
    np.testing.assert_allclose(run.again(again), (X - X.mean(0) / 2) / np.sqrt((1 + X.var(0)) / 2 + 1e-3), atol=1e-5)


def test_the_other_contrib_layers(run):
    normalized, rows, hot = run(
        [layers.layer_norm(X), layers.embed_sequence([[1, 2]], 3, 4), layers.one_hot_encoding([1], 2)]
    )
    np.testing.assert_allclose(normalized, (X - X.mean(1, keepdims=True)) / X.std(1, keepdims=True), atol=1e-5)
    assert rows.shape == (1, 2, 4)
    assert hot.tolist() == [[0, 1]]
    assert names(v1.global_variables()) == ["LayerNorm/beta", "LayerNorm/gamma", "EmbedSequence/embeddings"]
    penalty = layers.apply_regularization(layers.l1_l2_regularizer(2.0, 0.0), [tf.constant([1.0, -2.0])])
    assert run(penalty) == 6
    spread = run(layers.variance_scaling_initializer()([200, 300])).std()
    assert spread == pytest.approx(0.88 * np.sqrt(1.3 * 2 / 200), rel=0.03)


def test_a_bag_of_words_and_a_sequence_loss_leave_padding_out(run):
    bag = layers.bow_encoder([[1, 2, 0]], 8, 3, initializer=v1.constant_initializer(X))
    np.testing.assert_allclose(run(bag), [(X[1] + X[2]) / 2], atol=1e-6)
    loss = seq2seq.sequence_loss([[[0.0, 0.0], [9.0, 0.0]]], [[0, 1]], [[1.0, 0.0]])
    assert run(loss) == pytest.approx(np.log(2))
    y = layers.linear(X, 2, outputs_collections="ends", scope="last")
    assert slim.utils.convert_collection_to_dict("ends") == {"last": y}


def test_contribs_cells_agree_with_the_plain_ones(run):
    steps, lengths = tf.constant(IMAGES[0]), [6, 1, 2, 3, 4, 5]
    with v1.variable_scope("s", initializer=v1.constant_initializer(0.1)):
        fused = rnn.LSTMBlockFusedCell(2)
        ahead, _ = fused(steps, dtype=tf.float32, sequence_length=lengths)
        back, _ = rnn.TimeReversedFusedRNN(rnn.LSTMBlockFusedCell(2))(steps, dtype=tf.float32, sequence_length=lengths)
        both, _, _ = rnn.stack_bidirectional_dynamic_rnn(
            [rnn.LSTMCell(2)], [rnn.LSTMBlockCell(2)], steps, dtype=tf.float32, sequence_length=lengths, time_major=True
        )
        projected, _ = v1.nn.dynamic_rnn(rnn.OutputProjectionWrapper(rnn.GRUCell(3), 1), steps, dtype=tf.float32)
    np.testing.assert_allclose(*run([tf.concat([ahead, back], 2), both]), atol=1e-6)
    assert run(projected).shape == (6, 6, 1)
    assert names(v1.global_variables())[:3] == [
        "s/lstm_fused_cell/kernel",
        "s/lstm_fused_cell/bias",
        "s/lstm_fused_cell_1/kernel",
    ]


@pytest.mark.parametrize("steps", [3, None])
def test_a_cell_of_ones_own_makes_its_variables_once(run, steps):
    class Cell(rnn.RNNCell):
        state_size = output_size = 2

        def __call__(self, inputs, state, scope=None):
            output = v1.layers.dense(inputs + state * v1.get_variable("gain", []), 2)
            return output, output

    v1.nn.dynamic_rnn(Cell(), v1.placeholder(tf.float32, [None, steps, 2]), dtype=tf.float32)
    assert names(v1.global_variables()) == ["rnn/gain", "rnn/dense/kernel", "rnn/dense/bias"]


def test_a_store_keeps_the_variables_of_eager_layers():
    store, results = eager.EagerVariableStore(), []
    for _ in range(2):
        with store.as_default():
            results.append(v1.layers.dense(slim.fully_connected(X, 2), 1).numpy())
    np.testing.assert_array_equal(*results)
    assert len(store.trainable_variables()) == 4


def test_a_frozen_embedding_in_a_graph_starts_from_its_weights(run):
    assert run(L.Embedding(8, 3, weights=[X])(tf.constant([2]))).tolist() == [X[2].tolist()]


def test_an_estimator_of_a_keras_model_trains_resumes_and_exports(tmp_path):
    words = tf.keras.Input([None], dtype="int32", name="words")
    steps = L.Bidirectional(L.LSTM(4, dropout=0.1))(L.Embedding(4, 4, mask_zero=True)(words))
    model = tf.keras.Model(words, L.Dense(1, name="has_three")(tf.tanh(steps) * 2))
    model.compile(tf.keras.optimizers.Adam(0.05), tf.keras.losses.BinaryCrossentropy(from_logits=True))
    ids = np.random.default_rng(2).integers(0, 4, (64, 3), np.int32)
    before = model.get_weights()

    def input_fn():
        rows = tf.data.Dataset.from_tensor_slices(({"words": ids}, (ids == 3).any(1)))
        return rows.repeat().batch(32)

    estimator = tf.keras.estimator.model_to_estimator(model, model_dir=str(tmp_path))
    scores = estimator.train(input_fn, steps=30).train(input_fn, steps=30).evaluate(input_fn, steps=2)
    assert scores["global_step"] == 60
    assert scores["loss"] < 0.1
    assert all(np.array_equal(*pair) for pair in zip(before, model.get_weights(), strict=True))

    def receiver():
        fed = {"words": v1.placeholder(tf.int32, [None, None])}
        return tf.estimator.export.ServingInputReceiver(fed, fed)

    served = tf.saved_model.load(estimator.export_saved_model(str(tmp_path / "export"), receiver))
    logits = served.signatures["serving_default"](words=tf.constant([[1, 3], [2, 0]]))["has_three"].numpy()
    assert logits[0] > 0 > logits[1]


def test_an_estimator_of_a_model_with_feature_columns(tmp_path):
    ids = tf.feature_column.categorical_column_with_vocabulary_list("colour", ["red", "blue"])
    model = tf.keras.Sequential(
        [
            L.DenseFeatures([tf.feature_column.embedding_column(ids, 2)]),
            L.BatchNormalization(momentum=0.5),
            L.Dense(1, "sigmoid"),
        ]
    )
    model.compile(tf.keras.optimizers.SGD(1.0), "binary_crossentropy", ["accuracy"])
    estimator = tf.keras.estimator.model_to_estimator(
        model, model_dir=str(tmp_path), metric_names_map={"accuracy": "hits"}
    )

    def input_fn():
        return {"colour": tf.constant(["red", "blue"])}, tf.constant([1, 0])

    assert estimator.train(input_fn, steps=30).evaluate(input_fn, steps=1)["hits"] == 1
    assert any(name.endswith("colour_embedding/embedding_weights") for name in estimator.get_variable_names())


def test_summary_lists_the_layers():
    lines = []
    tf.keras.Sequential([L.Dense(2, input_dim=3, name="only")], "tiny").summary(print_fn=lines.append)
    assert lines[0] == 'Model: "tiny"'
    assert lines[3].split() == ["only", "(Dense)", "(None,", "2)", "8"]


@pytest.mark.parametrize(
    ("action", "remedy"),
    [
        (lambda: L.LSTM(2, stateful=True), "initial_state"),
        (lambda: v1.layers.batch_normalization(X, renorm=True), "renorm"),
        (lambda: tf.keras.Sequential().fit(X, callbacks=[object()]), "Callback"),
        (lambda: tf.keras.Sequential().save_weights("model.h5"), "checkpoint"),
        (lambda: tf.keras.Sequential().save, "export_saved_model"),
        (lambda: tf.keras.datasets, "downloads"),
        (lambda: tf.nn.embedding_lookup([X, X], [0]), "one variable"),
        (lambda: tf.convert_to_tensor([tf.keras.Input([1])]).numpy(), "no value"),
    ],
)
def test_a_refusal_names_a_remedy(action, remedy):
    with pytest.raises((tf.errors.OpError, AttributeError, TypeError), match=remedy):
        action()
