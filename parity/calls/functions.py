"""tf.function, and Python's control flow on the tensors of a graph."""

import functools

import numpy as np
import tensorflow as tf

from calls.harness import in_graph, raises, v1


def mapped(function, count=5):
    return list(tf.data.Dataset.range(count).map(function))


def sign(x):
    if x > 0:
        return 1
    return -1 if x < 0 else 0


def case_branches_in_a_map():
    limit = 2

    def choose(x, scale=10):
        if x == 0:
            return x - 1, sign(x)
        if x > limit and not x > 3:
            x = x * scale
            unused = "text"
        else:
            unused = 1.5  # noqa: F841
        with tf.name_scope("end"):
            return (x if x < 2 or x > 9 else -x), sign(x - 2)

    def change(x):
        features = {"a": x, "b": x}
        if x % 2 == 0:
            features["a"] += 100
            features["c"] = 1.0
        else:
            features["c"] = 2.0
        return features

    kept = tf.data.Dataset.range(9).filter(lambda x: x > 2 and x < 6)
    kept = kept.filter(lambda x: not x == 4)  # noqa: SIM201
    return mapped(choose), mapped(functools.partial(choose, scale=3)), mapped(change), list(kept)


def case_loops_in_a_map():
    def steps(n):
        n, count = n + 1, 0
        while n != 1:
            n = n // 2 if n % 2 == 0 else 3 * n + 1
            count += 1
        return count

    def skipping(n):
        total, squares = 0, tf.TensorArray(tf.int32, 0, dynamic_size=True)
        for i in range(int(n) + 3):
            squares = squares.write(i, i * i)
            if i == 1:
                continue
            if i > 4:
                break
            for j in (1, 2):
                total += i * j
        return total, squares.stack(), float(len(tf.range(n)))

    def endless(n):
        while n < 100:
            n += 3
            if n > 7:
                break
        return n

    return mapped(steps), mapped(skipping), mapped(endless)


@in_graph
def case_functions_and_layers_in_a_graph():
    @tf.function
    def huber(error):
        if tf.abs(error) < 1:
            return error * error
        return tf.abs(error)

    class Gate(tf.keras.layers.Layer):
        def call(self, x):
            self.add_loss(tf.reduce_sum(x))
            if tf.reduce_sum(x) > 0:
                x = super().call(x) * 2.0
            return x

    x = v1.placeholder_with_default(0.5, [])
    gate = Gate()
    return huber(x), huber(x * 6), tf.gradients(huber(x), x), gate(x[None]), gate(-x[None]), gate.losses


def case_writes_keep_their_order():
    with tf.Graph().as_default(), v1.Session() as session:
        count = tf.Variable(0)

        @tf.function
        def advance(x):
            count.assign_add(1)
            if x > 0:
                count.assign(count * 10)
            for _ in tf.range(x):
                count.assign_add(2)
            return count + 0

        results = advance(tf.constant(0)), advance(tf.constant(2))
        session.run(count.initializer)
        return [session.run(each) for each in (*results, count)]


def case_arguments_and_results():
    class Scaler(tf.Module):
        @tf.function(input_signature=[tf.TensorSpec([None], tf.float32), tf.TensorSpec([], tf.float32)])
        def scale(self, x, by):
            return {"scaled": x * tf.sqrt(by), "count": 3}

    plain = tf.function(lambda x, flag: (tf.is_tensor(x), tf.is_tensor(flag), None))
    scaler = Scaler()
    return (
        scaler.scale([1, 2], by=4),
        scaler.scale.get_concrete_function()(tf.ones([1]), tf.constant(9.0)),
        raises(TypeError, lambda: scaler.scale([[1.0]], 1.0)),
        plain(np.ones(2), True),
        tf.autograph.to_graph(sign)(-4),
        tf.autograph.experimental.do_not_convert(sign)(4),
    )
