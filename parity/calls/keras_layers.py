"""Keras's layers, activations, regularizers, constraints, backend and utilities."""

import numpy as np
import tensorflow as tf

from calls.harness import raises, v1, within
from calls.nn import data

keras = tf.keras
L, K = keras.layers, keras.backend


def fill(layer):
    layer.set_weights(
        [
            0.5 * abs(data(*w.shape, seed=i)) if "variance" in w.name else 0.5 * data(*w.shape, seed=i)
            for i, w in enumerate(layer.weights)
        ]
    )
    return layer


def results(layers, *inputs, **options):
    """Each layer's output with weights that are the same everywhere, and their names."""
    found = []
    for layer in layers:
        layer(*inputs, **options)
        found.append([fill(layer)(*inputs, **options), [(w.name, w.shape.as_list()) for w in layer.weights]])
    return found


def case_basic_layers():
    K.clear_session()
    layers = [
        L.Dense(2, "softmax"),
        L.Dense(3, use_bias=False),
        L.Activation("gelu"),
        L.ReLU(0.5, 0.1, 0.2),
        L.LeakyReLU(),
        L.ELU(0.5),
        L.PReLU(shared_axes=[1]),
        L.ThresholdedReLU(0.3),
        L.Softmax(1),
        L.Dropout(0.5),
        L.SpatialDropout1D(0.5),
        L.GaussianNoise(1.0),
        L.GaussianDropout(0.5),
        L.Identity(),
        L.ActivityRegularization(0.1),
        L.Rescaling(2.0, 1.0),
        L.Lambda(lambda x, k: x * k, arguments={"k": 3}),
        L.Flatten(),
        L.Flatten("channels_first"),
        L.Reshape([-1, 2, 2]),
        L.Permute([2, 1]),
        L.UpSampling1D(),
        L.ZeroPadding1D((1, 2)),
        L.Cropping1D((1, 0)),
        L.BatchNormalization(),
        L.LayerNormalization(),
        L.LayerNormalization([1, 2]),
        L.Normalization(mean=data(4), variance=data(4) ** 2 + 1),
        L.TimeDistributed(L.Dense(2)),
    ]
    return (
        results(layers, data(2, 3, 4)),
        results([L.RepeatVector(2), L.Embedding(5, 2)], np.float32([[1, 4]])),
        [layer.name for layer in layers],
    )


def case_windows():
    K.clear_session()
    for_steps = [
        L.Conv1D(2, 3, padding="causal", dilation_rate=2),
        L.Conv1DTranspose(2, 3, 2),
        L.SeparableConv1D(2, 2),
        L.DepthwiseConv1D(2),
        L.MaxPool1D(),
        L.AveragePooling1D(3, 1, "same"),
        L.GlobalMaxPooling1D(),
        L.GlobalAveragePooling1D(keepdims=True),
    ]
    for_images = [
        L.Conv2D(2, 3, 2, "same", activation="relu"),
        L.Conv2D(4, (1, 2), groups=2),
        L.Conv2DTranspose(2, 3, 2, "same"),
        L.Conv2DTranspose(1, 3, 2, output_padding=1),
        L.DepthwiseConv2D(2, depth_multiplier=2),
        L.SeparableConv2D(3, 2),
        L.MaxPooling2D(),
        L.AvgPool2D(3, 2, "same"),
        L.GlobalMaxPool2D("channels_first"),
        L.GlobalAveragePooling2D(),
        L.ZeroPadding2D(((1, 0), (0, 2))),
        L.ZeroPadding2D(1),
        L.Cropping2D((1, 2)),
        L.UpSampling2D((1, 2)),
        L.UpSampling2D(interpolation="bilinear"),
        L.SpatialDropout2D(0.5),
    ]
    return results(for_steps, data(2, 6, 3)), results(for_images, data(2, 4, 5, 4))


def case_merges():
    pair = [data(2, 3, 4), data(2, 3, 4, seed=1)]
    functions = L.add, L.subtract, L.multiply, L.average, L.maximum, L.minimum, L.concatenate
    return (
        [merge(pair) for merge in functions],
        L.Concatenate(1)(pair),
        L.dot(pair, 2),
        L.Dot(1, True)([data(2, 3), data(2, 3, seed=1)]),
        L.Add()([pair[0], data(2, 4)]),
    )


def case_training_mode():
    norm, x = L.BatchNormalization(momentum=0.5), data(4, 3)
    outputs = [norm(x, training=True), norm(x)]
    norm.trainable = False
    adapted = L.Normalization()
    adapted.adapt(x)
    return (
        outputs,
        norm(x, training=True),
        norm.get_weights(),
        len(norm.trainable_weights),
        np.unique(L.Dropout(0.5)(np.ones((20, 20)), training=True)),
        adapted(x),
    )


@within(1e-4)
def case_recurrent():
    K.clear_session()
    both = {"return_sequences": True, "return_state": True}
    layers = [
        L.SimpleRNN(2, **both),
        L.LSTM(2, **both),
        L.GRU(2, **both),
        L.GRU(2, reset_after=False, go_backwards=True),
        L.LSTM(2, dropout=0.5, recurrent_dropout=0.5),
        L.Bidirectional(L.LSTM(2, name="both", **both)),
        L.Bidirectional(L.GRU(2, name="sum"), "sum"),
        v1.keras.layers.LSTM(2),
        v1.keras.layers.GRU(2),
    ]
    x, mask = data(2, 4, 3), tf.constant([[True, True, False, False], [False, True, True, True]])
    stacked = L.RNN([L.LSTMCell(3), L.GRUCell(2), L.SimpleRNNCell(2)])
    stacked(x)
    fresh = L.LSTM(2)
    fresh(x)
    return (
        results(layers, x),
        [layer(x, mask=mask) for layer in layers],
        layers[1](x, initial_state=[tf.ones([2, 2]), tf.zeros([2, 2])]),
        fill(stacked)(x),
        fresh.get_weights()[2],
        layers[4](x, training=True).shape,
    )


def case_masks():
    ids = np.int32([[3, 1, 0, 0], [2, 0, 0, 0]])
    tails = [
        [L.Dropout(0.5), L.Dense(2), L.GlobalAveragePooling1D()],
        [L.Bidirectional(L.GRU(2, return_sequences=True)), L.LSTM(2)],
        [L.Conv1D(2, 1), L.SimpleRNN(2)],
    ]
    models = [keras.Sequential([L.Embedding(4, 3, mask_zero=True), *tail]) for tail in tails]
    masked = keras.Sequential([L.Masking(input_shape=(None, 1)), L.SimpleRNN(2)])
    return [fill(model)(ids) for model in models], fill(masked)(ids[..., None])


def case_attention():
    K.clear_session()
    query, value = data(2, 3, 4), data(2, 5, 4)
    return (
        results(
            [L.MultiHeadAttention(2, 3), L.MultiHeadAttention(2, 2, 3, output_shape=2)],
            query,
            value,
            attention_mask=data(2, 3, 5) > -0.5,
            return_attention_scores=True,
        ),
        results([L.MultiHeadAttention(1, 2)], query, query, use_causal_mask=True),
        results([L.Attention(True), L.AdditiveAttention()], [query, value]),
    )


def case_activations_regularizers_and_constraints():
    x, R, C = tf.constant(3 * data(3, 4)), keras.regularizers, keras.constraints
    names = "linear relu elu selu softmax sigmoid hard_sigmoid exponential gelu mish softplus softsign swish tanh"
    return (
        [keras.activations.get(name)(x) for name in names.split()],
        keras.activations.relu(x, 0.1, 1.0, 0.5),
        keras.activations.serialize(keras.activations.tanh),
        [each(x) for each in (R.l1(), R.l2(0.5), R.l2(l=0.2), R.l1_l2(), R.L1L2(0.1), R.get("l2"), R.get("l1_l2"))],
        [each(x) for each in (C.max_norm(), C.MinMaxNorm(3, 4, 0.5, 1), C.unit_norm(), C.get("non_neg"))],
    )


def case_backend():
    x, y = tf.constant(data(2, 3)), tf.constant(data(2, 3, 4))
    unary = "abs sign round square exp sin cos sqrt sum prod max min mean var std any all argmax argmin"
    unary += " relu sigmoid softmax tanh flatten batch_flatten transpose zeros_like ones_like"
    unary += " shape expand_dims int_shape ndim dtype eval l2_normalize cumsum"
    variable = K.variable([1, 2])
    K.set_value(variable, [3, 4])
    return (
        [getattr(K, name)(x) for name in unary.split()],
        K.sum(y, 1, True),
        K.mean(x > 0, -1),
        K.dot(x, tf.constant(data(3, 2))),
        K.dot(y, tf.constant(data(4, 2))),
        K.batch_dot(x, y, 1),
        K.batch_dot(y, K.permute_dimensions(y, [0, 2, 1])),
        K.clip(x, 0, 0.5),
        K.pow(x, 2),
        K.concatenate([x, x]),
        K.repeat(x, 2),
        K.repeat_elements(x, 2, 1),
        K.tile(x, [1, 2]),
        K.squeeze(x[:, :1], 1),
        K.cast(x, "int32"),
        K.arange(3),
        K.constant([1]),
        K.switch(x > 0, x, -x),
        K.in_train_phase(x, -x),
        K.in_train_phase(x, -x, True),
        K.get_value(variable),
        K.ones([2]),
        K.epsilon(),
        K.floatx(),
        K.image_data_format(),
        K.binary_crossentropy(K.ones_like(x), abs(x)),
        K.categorical_crossentropy(abs(x), x, True),
        K.sparse_categorical_crossentropy(tf.constant([0, 2]), x, True),
    )


def case_utilities():
    pad, rows = keras.preprocessing.sequence.pad_sequences, [[1, 2, 3], [], [4]]
    return (
        keras.utils.to_categorical([[1], [0]]),
        keras.utils.to_categorical([[1, 2]], 4, "int32"),
        keras.utils.normalize(data(2, 3)),
        pad(rows),
        pad(rows, 2, padding="post", truncating="post", value=-1),
        keras.utils.pad_sequences(rows, 2, "float32"),
    )


def case_tokenizer():
    found, texts = [], ["The cat, the hat.", "A cat sat!", "so unseen a word"]
    for options in ({}, {"num_words": 4, "oov_token": "?"}, {"char_level": True, "num_words": 5}):
        tokenizer = keras.preprocessing.text.Tokenizer(**options)
        tokenizer.fit_on_texts(texts[:2])
        ids = tokenizer.texts_to_sequences(texts)
        matrices = [tokenizer.texts_to_matrix(texts, mode) for mode in ("binary", "count", "freq", "tfidf")]
        found.append([tokenizer.word_index, ids, tokenizer.sequences_to_texts(ids), matrices])
    return found


def case_mistakes():
    dense = L.Dense(2)
    dense(data(2, 3))
    return [
        raises(ValueError, lambda: dense(data(2, 4))),
        raises(ValueError, lambda: dense.set_weights([])),
        raises(ValueError, lambda: L.Conv2D(1, 1)(data(2, 3))),
        raises(ValueError, lambda: L.Dense(1, "nothing")),
        raises(TypeError, lambda: L.Dense(1, colour=2)),
        raises(ValueError, lambda: L.Reshape([5])(keras.Input([3]))),
    ]
