"""tf.debugging, and its TF 1 names."""

import functools

import numpy as np
import tensorflow as tf

from calls.harness import raises, v1

FAILURES = (tf.errors.InvalidArgumentError, ValueError, TypeError)


def outcomes(names, *argument_lists):
    def failures(check):
        return [raises(FAILURES, functools.partial(check, *given)) for given in argument_lists]

    return {
        name: [failures(getattr(where, f"assert_{name}")) for where in (tf.debugging, v1)] for name in names.split()
    }


def case_comparisons():
    return (
        outcomes(
            "equal none_equal less less_equal greater greater_equal near", ([1.0, 2.0], 2.0), (2.0, 2.0), (3.0, 2.0)
        ),
        outcomes("positive negative non_positive non_negative", ([1, 0],), (-1,), (1,)),
    )


def case_ranks_and_dtypes():
    x = tf.ones([2, 3])
    return (
        outcomes("rank rank_at_least", (x, 1), (x, 2), (x, 3)),
        outcomes("rank_in", (x, (1, 2)), (x, [3])),
        outcomes("scalar integer", (x,), (tf.constant(1),)),
        outcomes("type", (x, tf.float32), (x, tf.int32)),
        outcomes("same_float_dtype", ([x, x],), ([x], tf.float64)),
        [tf.debugging.is_numeric_tensor(x), tf.debugging.assert_equal(1, 1), tf.Assert(True, [x])],
    )


def case_numerics():
    checks = tf.debugging.check_numerics, tf.debugging.assert_all_finite, v1.verify_tensor_all_finite
    return [
        (check([1.0], "x"), [raises(FAILURES, lambda check=check, x=x: check([x], "x")) for x in (np.nan, np.inf)])
        for check in checks
    ]


def case_a_graph_checks_in_each_run():
    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.float32)
        with tf.control_dependencies([v1.assert_positive(x, message="Too low"), v1.assert_rank(x, 1)]):
            y = tf.identity(x)
        with tf.control_dependencies([tf.Assert(tf.reduce_all(x < 5), ["Too high:", x])]):
            y = v1.check_numerics(y + 1, "Odd")
        messages = []
        for value in ([0.0], [7.0], 1.0):
            try:
                session.run(y, {x: value})
            except tf.errors.InvalidArgumentError as error:
                messages.append(["Too low" in error.message, "Too high:" in error.message])
        return session.run(y, {x: [1.0]}), messages, raises(FAILURES, lambda: v1.assert_equal(1, 2))


def case_a_branch_that_is_not_taken_does_not_fail():
    def refuse():
        with tf.control_dependencies([tf.Assert(False, ["Never"])]):
            return tf.identity(0.0)

    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.placeholder(tf.float32, [])
        y = tf.cond(x > 0, lambda: x, refuse)
        return session.run(y, {x: 1}), raises(FAILURES, lambda: session.run(y, {x: 0}))


def case_a_datasets_function_checks_unasked():
    def small(x):
        tf.debugging.assert_less(x, tf.constant(2, tf.int64))
        return x

    return [raises(FAILURES, lambda count=count: list(tf.data.Dataset.range(count).map(small))) for count in (2, 3)]
