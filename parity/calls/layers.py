"""TF 1's tf.layers, and tf.Module."""

import tensorflow as tf

from calls.harness import in_graph, raises, v1
from calls.nn import data, patterned


def names(variables):
    return [variable.name for variable in variables]


@in_graph
def case_functions():
    layers, images, steps = v1.layers, tf.constant(data(2, 6, 5, 3)), tf.constant(data(2, 7, 3))
    with v1.variable_scope("net", initializer=patterned):
        results = [
            layers.dense(steps, 4, tf.nn.relu),
            layers.dense(inputs=steps, units=2, use_bias=False),
            layers.conv1d(steps, 2, 3, 2, "same", activation=tf.tanh),
            layers.conv2d(images, 2, [3, 2], padding="SAME", dilation_rate=2, name="wide"),
            layers.conv2d(images, 2, 1, 2, trainable=False),
            layers.conv2d_transpose(images, 2, 3, 2, "same"),
            layers.separable_conv2d(images, 4, 2, depth_multiplier=2),
            layers.separable_conv1d(steps, 4, 2),
            layers.max_pooling2d(images, [2, 2], 2),
            layers.average_pooling2d(images, 3, 1, "same"),
            layers.max_pooling1d(steps, 2, 1),
            layers.average_pooling1d(steps, 2, 2),
            layers.flatten(images),
            layers.dropout(steps, 0.5),
            layers.dropout(steps, 0.5, training=v1.placeholder_with_default(False, [])),
            layers.batch_normalization(images),
            layers.batch_normalization(steps, training=True),
            layers.dense(tf.cast(steps, tf.float64), 1, kernel_initializer=v1.ones_initializer()),
        ]
    return results, names(v1.global_variables()), names(v1.trainable_variables())


@in_graph
def case_sharing():
    x, penalty = tf.constant(data(2, 3)), tf.keras.regularizers.l2(0.1)

    def tower(reuse):
        with v1.variable_scope("tower", reuse=reuse, initializer=patterned):
            return v1.layers.dense(v1.layers.dense(x, 3, kernel_regularizer=penalty), 2, activity_regularizer=penalty)

    results = [tower(None), tower(True), tower(v1.AUTO_REUSE), raises(ValueError, lambda: tower(False))]
    results += [v1.layers.dense(x, 2, kernel_initializer=patterned, name="own", reuse=reuse) for reuse in (None, True)]
    first, second = (v1.layers.Dense(2, kernel_initializer=patterned, name="twice") for _ in range(2))
    results += [first(x), first.apply(x), second(x), names(second.variables), second.scope_name]
    return results, names(v1.global_variables()), v1.get_collection(v1.GraphKeys.REGULARIZATION_LOSSES)


def case_batch_normalization_updates():
    with tf.Graph().as_default(), v1.Session() as session:
        training = v1.placeholder(tf.bool, [])
        outputs = [
            v1.layers.batch_normalization(tf.constant(data(2, 3, 3, 2)), momentum=0.5, training=True),
            v1.layers.batch_normalization(
                tf.constant(data(2, 3, 3, 2)), momentum=0.5, training=True, fused=False, scale=False
            ),
            v1.layers.batch_normalization(tf.constant(data(4, 3, 2)), 1, 0.5, training=training),
            v1.layers.batch_normalization(tf.constant(data(4, 3)), training=True, trainable=False),
        ]
        updates = v1.get_collection(v1.GraphKeys.UPDATE_OPS)
        session.run(v1.global_variables_initializer())
        results = [session.run([outputs, updates], {training: flag})[0] for flag in (True, False)]
        return results, len(updates), session.run(v1.global_variables())


def case_tracked_variables():
    class Tracked(tf.keras.layers.Layer):
        @v1.keras.utils.track_tf1_style_variables
        def call(self, inputs):
            with v1.variable_scope("inner"):
                gain = v1.get_variable("gain", [], initializer=v1.ones_initializer(), regularizer=tf.square)
                return gain * v1.layers.dense(inputs, 2, kernel_initializer=patterned, name="out")

    layer, inputs = Tracked(), tf.keras.Input([3])
    model = tf.keras.Model(inputs, Tracked()(inputs))
    return (
        layer(data(2, 3)),
        layer(data(2, 3)),
        sorted(names(layer.weights)),
        layer.losses,
        model(data(2, 3)),
        len(model.weights),
    )


def case_module():
    class Scale(tf.Module):
        @tf.Module.with_name_scope
        def __call__(self, x):
            self.w = tf.Variable(2.0, name="w")
            return self.w * x

    class Outer(tf.Module):
        def __init__(self):
            super().__init__()
            self.parts = [Scale(), {"b": Scale("second")}]
            self.z, self.count = tf.Variable(1.0, name="z"), tf.Variable(0, trainable=False, name="count")

    outer = Outer()
    results = outer.parts[0](3.0), outer.parts[1]["b"](1.0)
    return (
        results,
        outer.name,
        names(outer.variables),
        names(outer.trainable_variables),
        names(outer.non_trainable_variables),
        names(outer.submodules),
    )
