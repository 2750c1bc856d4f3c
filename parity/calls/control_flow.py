"""Branches, loops, and ops that call Python. Each runs eagerly and in a graph."""

import numpy as np
import tensorflow as tf

from calls.harness import in_graph, raises, v1

ROWS = np.arange(6, dtype=np.float32).reshape(3, 2)


def both_ways(case):
    return lambda: (case(), in_graph(case)())


def gradient(function, x):
    x = tf.constant(x)
    if not tf.executing_eagerly():
        return tf.convert_to_tensor(tf.gradients(function(x), x)[0])
    with tf.GradientTape() as tape:
        tape.watch(x)
        y = function(x)
    return tf.convert_to_tensor(tape.gradient(y, x))


@both_ways
def case_branches():
    x, number = tf.constant(2.0), tf.constant
    pairs = [(x > 3, lambda: number(1)), (x > 1, lambda: number(2)), (x > 0, lambda: number(3))]
    return (
        tf.cond(x > 1, lambda: {"a": x, "b": (x * 2, x)}, lambda: {"a": -x, "b": (x, x)}),
        v1.cond(x < 1, lambda: [x], lambda: [x + 1]),
        tf.cond(x > 1, lambda: tf.SparseTensor([[1]], [x], [2]), lambda: tf.SparseTensor([[0]], [-x], [2])),
        tf.case(pairs),
        tf.case(pairs[:1], default=lambda: number(9), exclusive=True),
        [tf.switch_case(number(i), [lambda: number(5), lambda: number(6)]) for i in (0, 1, 7)],
        gradient(lambda y: tf.cond(y > 0, lambda: y * y, lambda: -y), 3.0),
        tf.tuple([x, x + 1]),
    )


def case_a_branch_writes_only_if_it_runs():
    with tf.Graph().as_default(), v1.Session() as session:
        count, is_on = v1.get_variable("count", initializer=0, use_resource=True), v1.placeholder(tf.bool)
        step = tf.cond(is_on, lambda: tf.group(count.assign_add(1)), tf.no_op)
        session.run(count.initializer)
        for fed in (True, False, True):
            session.run(step, {is_on: fed})
        return session.run(count)


@both_ways
def case_while_loops():
    zero, shapes = tf.constant(0), [tf.TensorShape([]), tf.TensorShape([None])]
    return (
        tf.while_loop(lambda i: i < 3, lambda i: (i + 1,), [zero]),
        v1.while_loop(lambda i: i < 3, lambda i: i + 1, [zero]),
        tf.while_loop(
            lambda i, d: i < 9, lambda i, d: (i + 1, {"x": d["x"] * 2}), (0, {"x": 1.0}), maximum_iterations=zero + 4
        ),
        tf.while_loop(lambda i, x: i < 2, lambda i, x: [i + 1, tf.concat([x, x], 0)], [zero, tf.ones([1])], shapes),
        gradient(lambda x: tf.while_loop(lambda y: y < 50, lambda y: [y * x], [x])[0], 3.0),
    )


@both_ways
def case_loops_over_rows():
    rows = tf.constant(ROWS)
    doubled = tf.map_fn(lambda row: row * 2, rows)
    return (
        (doubled, doubled.shape),
        tf.map_fn(
            lambda pair: tf.cast(pair[0][0] + pair[1], tf.int32), (rows, rows[:, 1]), fn_output_signature=tf.int32
        ),
        tf.map_fn(lambda text: (text + "!", tf.strings.length(text)), tf.constant(["a", "bc"]), (tf.string, tf.int32)),
        tf.map_fn(tf.reduce_sum, tf.ragged.constant([[1], [2, 3]]), fn_output_signature=tf.int32),
        tf.map_fn(lambda row: tf.numpy_function(np.diag, [row], tf.float32), rows),
        tf.vectorized_map(lambda row: row > 2, rows),
        tf.scan(lambda total, row: total + row, rows),
        tf.scan(lambda total, row: total * 2 + row[0], rows, 1.0, reverse=True),
        tf.foldl(lambda total, row: total * 2 + row, rows),
        tf.foldr(lambda total, row: total * 2 + row, rows, tf.ones(2)),
        gradient(lambda x: tf.map_fn(tf.square, x), ROWS),
        gradient(lambda x: tf.scan(tf.multiply, x), ROWS),
    )


@both_ways
def case_tensor_arrays():
    def filled(x):
        empty = tf.TensorArray(tf.float32, 0, dynamic_size=True)
        return tf.while_loop(lambda i, _: i < 3, lambda i, array: (i + 1, array.write(i, x * x[i % 2])), (0, empty))[1]

    gaps = tf.TensorArray(tf.int32, 3, clear_after_read=False).write(2, [1, 2]).write(0, [3, 4])
    rows = tf.TensorArray(tf.float32, 3, clear_after_read=False).unstack(ROWS)
    x = tf.constant(ROWS[1])
    results = filled(x).stack(), filled(x).concat(), filled(x).size(), gradient(lambda y: filled(y).stack(), ROWS[1])
    return results, gaps.stack(), gaps.read(2), rows.read(1), rows.gather([2, 0])


@both_ways
def case_python_functions():
    def describe(text, numbers):
        return f"{np.asarray(text).item()} {numbers.dtype}", numbers.sum()

    return (
        tf.numpy_function(describe, [tf.constant("a"), ROWS], [tf.string, tf.float32]),
        v1.py_func(np.sqrt, [ROWS], tf.float32),
        tf.py_function(lambda x, n: x.numpy() * int(n), [ROWS, 2], tf.float32),
        gradient(lambda x: tf.py_function(lambda y: y * y, [x], tf.float32), ROWS),
    )


@both_ways
def case_custom_gradients():
    @tf.custom_gradient
    def reversed_product(x, y):
        return x * y, lambda upstream: (-upstream * y, None)

    return reversed_product(ROWS, ROWS), gradient(lambda x: reversed_product(x, x + 1) * 2, ROWS)


def case_refusals():
    with tf.Graph().as_default():
        x = tf.constant(1)
        return [
            raises(TypeError, lambda: tf.cond(x > 0, x, x)),
            raises((TypeError, ValueError), lambda: tf.cond(x > 0, lambda: x, lambda: tf.constant("a"))),
            raises(ValueError, lambda: tf.map_fn(tf.abs, x)),
        ]
