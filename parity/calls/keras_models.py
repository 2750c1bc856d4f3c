"""Keras's models: their variables' names and order, their training, and the Estimators made of them."""

import numpy as np
import tensorflow as tf

from calls.harness import in_graph, raises, v1, within
from calls.keras_layers import fill
from calls.layers import names
from calls.nn import data, patterned

keras = tf.keras
L, K = keras.layers, keras.backend


class Gain(L.Layer):
    def __init__(self, start=2.0, **kwargs):
        super().__init__(**kwargs)
        self.start = start

    def build(self, input_shape):
        self.gain = self.add_weight(
            "gain", [input_shape[-1]], initializer=keras.initializers.Constant(self.start), regularizer="l2"
        )
        self.calls = self.add_weight("calls", initializer="zeros", trainable=False)

    def call(self, inputs, training=None):
        self.add_loss(0.01 * tf.reduce_mean(inputs))
        return inputs * self.gain + (1 if training else 0)


class Subclass(keras.Model):
    def __init__(self):
        super().__init__()
        self.shift = tf.Variable(0.5, name="shift")
        self.blocks = [
            L.Dense(3, kernel_initializer=patterned, activity_regularizer="l1"),
            L.BatchNormalization(momentum=0.5),
        ]
        self.by_name = {"gain": Gain()}
        self.inner = keras.Sequential([L.Dense(2, kernel_initializer=patterned)])

    def call(self, x):
        for block in self.blocks:
            x = block(x)
        return self.inner(self.by_name["gain"](x)) + self.shift


def described(model):
    return [names(each) for each in (model.layers, model.weights, model.trainable_weights, model.non_trainable_weights)]


def case_subclass():
    K.clear_session()
    model, x = Subclass(), data(4, 3)
    found = [model(x), model(x.astype(np.float64), training=True), model.losses, described(model), model.count_params()]
    model.blocks[0].trainable = False
    copy = Gain.from_config(Gain(3.0, name="copy").get_config())
    return (
        found,
        described(model),
        copy.start,
        copy.name,
        L.Dense.from_config(L.Dense(3, "relu").get_config()).units,
        L.Dense(5).compute_output_shape([None, 2]),
    )


@in_graph
def case_subclass_in_a_graph():
    x = tf.constant(data(4, 3))
    with v1.variable_scope("outer"):
        model = Subclass()
        outputs = [model(x, training=True), L.Dense(1, kernel_initializer=patterned, trainable=False)(x)]
    counts = len(model.updates), len(model.get_updates_for(x)), len(v1.get_collection(v1.GraphKeys.UPDATE_OPS))
    return (
        outputs,
        names(v1.global_variables()),
        names(v1.trainable_variables()),
        counts,
        tf.add_n(model.losses),
        tf.add_n(model.get_losses_for(None) + model.get_losses_for(x)),
    )


def case_sequential():
    K.clear_session()
    ready = keras.Sequential([L.Dense(2, input_shape=(3,)), L.ReLU()])
    ready.add(L.Dense(1))
    late, built = keras.Sequential([L.Dense(2)]), keras.Sequential([L.Flatten(), L.Dense(2)])
    late(data(1, 3))
    built.build((None, 2, 2))
    found = (
        [described(each) for each in (ready, late, built)],
        fill(ready)(data(2, 3)),
        ready.input_names,
        ready.output_names,
        ready.output_shape,
    )
    ready.pop()
    return found, ready.predict(data(40, 3), verbose=0), keras.Sequential([keras.Input([4]), L.Dense(2)]).count_params()


def two_towers(with_ops=True):
    """TensorFlow makes no Estimator of one with ops."""
    words, sizes = keras.Input([2], name="words", dtype="int32"), keras.Input([3], name="sizes")
    shared = L.Dense(3, "tanh", kernel_regularizer="l2")
    text, numbers = L.Embedding(5, 3)(words), L.BatchNormalization(momentum=0.5)(sizes)
    if with_ops:
        joined = K.abs(tf.concat([shared(tf.reduce_mean(text, axis=1)), 2 * shared(numbers)[:, :2]], -1))
    else:
        joined = L.concatenate([shared(L.GlobalMaxPool1D()(text)), shared(numbers)])
    return keras.Model(
        [words, sizes], [L.Dense(1, "sigmoid", name="sold")(joined), L.Dense(3, "softmax", name="kind")(joined)]
    )


FEATURES = {"words": np.arange(16, dtype=np.int32).reshape(8, 2) % 5, "sizes": data(8, 3)}
LABELS = {"sold": np.float32(data(8) > 0), "kind": np.arange(8) % 3}


def case_functional():
    K.clear_session()
    model = fill(two_towers())
    part = keras.Model(model.inputs, model.get_layer("dense").get_output_at(1))
    x = keras.Input([None, 4])
    flat = tf.reshape(x, [tf.shape(x)[0], -1])
    loose = keras.Model({"x": x}, {"y": flat, "z": L.GRU(2)(x)})
    loose.add_loss(tf.reduce_sum(flat))
    return (
        described(model)[1:],
        model(FEATURES),
        model([FEATURES["words"], FEATURES["sizes"]], training=True),
        part(FEATURES),
        model.input_names,
        model.output_shape,
        fill(loose)({"x": data(2, 3, 4)}),
        loose.losses,
        raises(ValueError, lambda: keras.Model(x, model.outputs)),
    )


@in_graph
def case_functional_in_a_graph():
    inputs = keras.Input(tensor=tf.constant(data(2, 3)))
    model = keras.Model(inputs, tf.square(L.Dense(2, kernel_initializer=patterned)(inputs)) + 1)
    return model.output, tf.reduce_sum(model.output), model(tf.ones([1, 3])), names(v1.global_variables())


@in_graph
def case_sequences_of_unknown_length():
    x = v1.placeholder_with_default(data(2, 11, 3), [None, None, 3])
    starts = {"kernel_initializer": patterned, "recurrent_initializer": patterned}
    mask = tf.constant(data(2, 11) > -0.5)
    return L.LSTM(2, return_sequences=True, return_state=True, **starts)(x, mask=mask), L.SimpleRNN(
        2, go_backwards=True, **starts
    )(x)


def case_checkpoint_keys():
    K.clear_session()
    model, subclass = fill(two_towers()), Subclass()
    subclass(data(1, 3))
    keys = [name for name, _ in tf.train.list_variables(tf.train.Checkpoint(a=model, b=subclass).write("both"))]
    model.save_weights("weights")
    other = two_towers()
    other.load_weights("weights")
    return keys, other(FEATURES)


def compiled_towers(optimizer):
    model = fill(two_towers(with_ops=False))
    losses = {"sold": "binary_crossentropy", "kind": keras.losses.SparseCategoricalCrossentropy()}
    model.compile(
        optimizer,
        losses,
        {"sold": ["accuracy", "mae"], "kind": "acc"},
        [1.0, 0.5],
    )
    return model


@within(1e-4)
def case_fit():
    K.clear_session()
    model, line = compiled_towers(keras.optimizers.legacy.Adam(0.01)), fill(keras.Sequential([L.Dense(1, input_dim=3)]))
    history = model.fit(FEATURES, LABELS, 3, 2, verbose=0, shuffle=False, validation_split=0.25).history
    line.compile("sgd", "mse", ["mae"])
    batches = tf.data.Dataset.from_tensor_slices((data(8, 3), data(8))).batch(4)
    return (
        history,
        model.evaluate(FEATURES, LABELS, verbose=0),
        model.metrics_names,
        line.fit(batches.repeat(), epochs=2, steps_per_epoch=3, verbose=0).history,
        line.train_on_batch(data(2, 3), data(2)),
        line.test_on_batch(data(2, 3), data(2)),
        line.predict_on_batch(data(2, 3)),
    )


def trained(estimator, features, labels):
    def input_fn():
        return tf.data.Dataset.from_tensor_slices((features, labels)).batch(4)

    estimator.train(input_fn).train(input_fn)
    return estimator.evaluate(input_fn), next(estimator.predict(input_fn))


@within(1e-4)
def case_estimator_of_a_functional_model():
    K.clear_session()
    model = compiled_towers(keras.optimizers.legacy.Adagrad(0.1))
    # TensorFlow's Estimator forgets the moving averages, and starts them anew.
    for average, start in zip(model.non_trainable_weights, (0, 1), strict=True):
        average.assign([start] * 3)
    return trained(keras.estimator.model_to_estimator(model, model_dir="model"), FEATURES, LABELS)


@within(1e-4)
def case_estimator_of_a_sequential_model():
    K.clear_session()
    model = fill(keras.Sequential([L.Dense(4, "relu", input_shape=(3,)), L.Dense(3)]))
    model.compile(
        v1.train.AdagradOptimizer(0.1), keras.losses.SparseCategoricalCrossentropy(from_logits=True), ["accuracy"]
    )
    estimator = v1.keras.estimator.model_to_estimator(model, model_dir="model")
    return trained(estimator, {"dense_input": FEATURES["sizes"]}, LABELS["kind"]), [
        name for name in estimator.get_variable_names() if name.startswith("dense")
    ]


@within(1e-4)
def case_estimator_of_a_model_that_is_not_built():
    K.clear_session()
    model = keras.Sequential([L.Dense(2, kernel_initializer="ones"), L.Dense(1, "sigmoid", kernel_initializer="ones")])
    model.compile(keras.optimizers.legacy.SGD(0.1), "binary_crossentropy", ["accuracy"])
    return trained(keras.estimator.model_to_estimator(model, model_dir="model"), FEATURES["sizes"], LABELS["sold"])
