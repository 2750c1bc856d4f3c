"""Training without an Estimator: the newer optimizers, fit's callbacks, tapes and summaries."""

from pathlib import Path

import numpy as np
import tensorflow as tf

from calls.harness import in_graph, raises, v1, within

keras, callbacks = tf.keras, tf.keras.callbacks
X = np.linspace(-1, 1, 16, dtype=np.float32).reshape(8, 2)
Y = np.float32([0, 1, 1, 0, 1, 0, 1, 1])[:, None]


def newer_optimizers():
    kinds = keras.optimizers
    return [
        kinds.SGD(0.1),
        kinds.SGD(0.1, 0.5),
        kinds.Adagrad(0.1, 1e-6),
        kinds.Adadelta(),
        kinds.Adam(0.1, amsgrad=True),
        kinds.Adamax(),
        kinds.Ftrl(),
        kinds.Lion(0.1),
        kinds.Nadam(0.1),
        kinds.RMSprop(0.1),
        kinds.RMSprop(0.1, momentum=0.5, centered=True),
        kinds.get("rmsprop"),
    ]


def descend(optimizer, weights, steps):
    """The gradients are so small that the place of epsilon matters."""
    for _ in range(steps):
        optimizer.minimize(lambda: 1e-3 * (weights[0] ** 2 + tf.reduce_sum(tf.gather(weights[1], [1, 1]))), weights)
    return weights


def fresh_weights():
    return [tf.Variable(1.0), tf.Variable([1.0, 2.0])]


@within(1e-4)
def case_newer_optimizers_step_and_resume():
    results = []
    for first, second in zip(newer_optimizers(), newer_optimizers(), strict=True):
        weights, restored = descend(first, fresh_weights(), 2), fresh_weights()
        path = tf.train.Checkpoint(weights=weights, optimizer=first).write("state")
        stored = {key: tf.train.load_variable(path, key) for key, _ in tf.train.list_variables(path)[1:]}
        status = tf.train.Checkpoint(weights=restored, optimizer=second).read(path)
        descend(second, restored, 2)
        status.assert_consumed()
        # TensorFlow fills the momentum that plain SGD never reads, and its Nadam loses count when it resumes.
        results.append(list(stored) if first.name == "SGD" and not first.momentum else stored)
        results.append([descend(first, weights, 2) if first.name == "Nadam" else restored, second.iterations])
    return results


def case_v1_has_the_legacy_optimizers():
    return v1.keras.optimizers.RMSprop is keras.optimizers.legacy.RMSprop


def case_optimizer_variables_made_in_a_cond():
    with tf.Graph().as_default():
        w = v1.get_variable("w", [])
        pairs = [(w * 2, w)]
        tf.cond(w > 0, lambda: tf.group(v1.train.AdamOptimizer().apply_gradients(pairs)), tf.no_op)
        with v1.name_scope("outside"):
            v1.train.AdamOptimizer().apply_gradients(pairs)
        return sorted(variable.name for variable in v1.global_variables())


def line():
    model = keras.Sequential([keras.layers.Dense(1, "tanh", kernel_initializer="ones", input_shape=(2,))])
    model.compile("sgd", "mse", ["mae"], run_eagerly=True)
    return model


def case_callbacks_hear_each_event():
    heard = []

    class Listener(callbacks.Callback):
        def on_train_begin(self, logs=None):
            heard.append(self.params)

        def on_batch_end(self, batch, logs=None):
            heard.append([batch, dict(logs)])

        on_test_batch_end = on_epoch_begin = on_batch_end

        def on_train_end(self, logs=None):
            heard.append(dict(logs))

        on_test_end = on_train_end

    model, epochs = line(), callbacks.LambdaCallback(on_epoch_end=lambda epoch, logs: heard.append(epoch))
    record = model.fit(X, Y, 4, 2, 0, [Listener(), epochs, callbacks.TerminateOnNaN()], 0.25, shuffle=False)
    return heard, record.epoch, record.history, model.history is record


def case_callbacks_steer_training():
    model, stopper = line(), callbacks.EarlyStopping("loss", min_delta=5, patience=3, restore_best_weights=True)
    steering = [
        callbacks.LearningRateScheduler(lambda epoch, rate: rate * 2),
        callbacks.ReduceLROnPlateau("loss", 0.1, patience=1, min_delta=5, cooldown=2),
        callbacks.ModelCheckpoint("kept/{epoch:02d}", "loss", save_best_only=True, save_weights_only=True),
        stopper,
    ]
    history = model.fit(X, Y, 8, 9, 0, steering).history
    kept = sorted(path.name for path in Path("kept").glob("*.index")), tf.train.latest_checkpoint("kept")
    return history, stopper.stopped_epoch, model.get_weights(), kept, model.layers[0].get_config()["activation"]


def case_own_train_step():
    class Counting(keras.Model):
        def __init__(self):
            super().__init__()
            self.mean = keras.metrics.Mean("mean")

        def train_step(self, data):
            self.mean.update_state(data[0] + tf.cast(self.optimizer.iterations.assign_add(1), tf.float32) * data[1])
            return {"mean": self.mean.result()}

    model = Counting()
    model.compile("sgd", run_eagerly=True)
    return model.fit(X, Y, 4, 2, 0, shuffle=False).history


def case_jacobians():
    x, w = tf.constant(X[:2]), tf.Variable([[1.0, 2, 3], [4, 5, 6]])
    with tf.GradientTape(persistent=True) as tape, tf.GradientTape() as once:
        tape.watch(x)
        y = tf.tanh(x @ w / 9)
    return tape.jacobian(y, {"x": x, "none": tf.Variable(1.0)}), tape.batch_jacobian(y, x), once.jacobian(y, w)


def case_scatter_nd_methods():
    v = tf.Variable([[1, 2], [3, 4]])
    v.scatter_nd_update([[0, 1]], [7])
    v.scatter_nd_add([[1]], [[1, 1]])
    v.scatter_nd_sub([[0, 0]], [5])
    return v


def case_summaries_hold_tensors():
    with tf.summary.create_file_writer("log").as_default(step=1):
        tf.summary.histogram("spread", X, buckets=4)
        tf.summary.histogram("same", [2, 2])
        tf.summary.image("pictures", tf.ones([3, 2, 4, 1]), max_outputs=2)
    events = v1.train.summary_iterator(str(next(Path("log").iterdir())))
    values = [value for event in events for value in event.summary.value]
    spread, same, pictures = (tf.make_ndarray(value.tensor) for value in values)
    names = [(value.tag, value.metadata.plugin_data.plugin_name) for value in values]
    return names, spread, same, pictures[:2], [tf.io.decode_png(each) for each in pictures[2:]]


def case_generator():
    generator, twin = tf.random.Generator.from_seed(1), tf.random.Generator.from_seed(1)
    first, checkpoint = generator.normal([3]), tf.train.Checkpoint(generator=generator)
    path, second = checkpoint.write("state"), generator.truncated_normal([3])
    checkpoint.read(path)
    left, right = (each.uniform([9], 0, 1000, tf.int32) for each in generator.split(2))
    checkpoint.read(path)
    same = first == twin.normal([3]), second == generator.truncated_normal([3]), first == twin.normal([3])
    return same, tf.reduce_all(left == right), left.dtype, generator.make_seeds(3).shape


def case_unique_random_and_listed_elements():
    data = tf.data.Dataset
    drawn = [list(map(int, data.random(seed).take(5))) for seed in (1, 1, 2)]
    return (
        list(data.from_tensor_slices([1, 3, 1, 2, 3]).unique().repeat(2)),
        list(tf.data.experimental.from_list(["a", "b", "a"]).apply(tf.data.experimental.unique())),
        raises(TypeError, data.from_tensors(1.0).unique),
        [drawn[0] == drawn[1], drawn[0] == drawn[2], len(set(drawn[0])), data.random().element_spec.dtype],
    )


@in_graph
def case_unique_in_a_graph():
    return v1.data.make_one_shot_iterator(tf.data.Dataset.range(9).map(lambda i: i % 3).unique().batch(9)).get_next()


def case_ragged_axes():
    rows = tf.ragged.constant([[1.0, 2, 3], [], [4, 5]])
    deep = tf.ragged.constant([[[1.0, 2], [3]], [[4]]])
    return [
        [tf.tile(rows, [2, 2]), tf.reverse(rows, [0, 1]), tf.nn.softmax(rows), tf.stack([rows, rows]).to_list()],
        [tf.cumsum(rows, 1, reverse=True), tf.cumsum(deep, -1), tf.cumsum(deep, 1), tf.reverse(deep, [-1])],
    ]
