"""Making tensors, and moving their elements about."""

import numpy as np
import tensorflow as tf

from calls.harness import in_graph, raises, v1
from calls.math_ops import CUBE, SHARES, WHOLE, open_batch, with_gradients

WORDS = np.array([["a", "bb", ""], ["c", "a", "dd"]], object)


def fed(value):
    """Not known while the graph is built."""
    return v1.placeholder_with_default(value, np.shape(value))


def with_shapes(tensors):
    return tensors, [x.shape for x in tf.nest.flatten(tensors)]


def case_constants():
    return (
        [tf.constant(value) for value in (1, 1.5, True, "a", [[1, 2.5]], [], 1 << 40, np.arange(3), WORDS)],
        [tf.constant(1, tf.float64), tf.constant(SHARES.astype(float), tf.float32), tf.constant(SHARES * 9, tf.int32)],
        [tf.constant(0.1, shape=[2, 2]), tf.constant([1, 2, 3, 4], shape=(2, 2)), tf.constant("a", shape=[2])],
        [v1.constant(0, tf.float32, [3]), tf.constant(tf.ones(2))],
        raises(TypeError, lambda: tf.constant(1.5, tf.int32)),
        raises(TypeError, lambda: tf.constant([1, 2], shape=[3])),
        raises(TypeError, lambda: v1.constant([1, 2], shape=[1, 2], verify_shape=True)),
    )


@in_graph
def case_what_needs_a_graph():
    return v1.constant([1, 2], shape=[2, 2]), tf.parallel_stack([[1.0]]), v1.constant(3, name="three").name


def case_filled():
    return (
        [
            tf.zeros(2),
            tf.zeros([]),
            tf.ones((1, 2), tf.int64),
            tf.zeros([2], tf.string),
            tf.ones(tf.shape(CUBE), tf.bool),
        ],
        [tf.fill([2, 1], 7), tf.fill(tf.TensorShape([2]), "a"), tf.zeros_like(WHOLE), tf.ones_like(WHOLE, tf.float32)],
        [v1.zeros_like(tensor=WORDS), v1.ones_like([1.0], optimize=False)],
        [tf.eye(2), tf.eye(2, 3, [2], tf.int32), tf.linalg.eye(2, dtype=tf.bool)],
    )


def case_ranges():
    return (
        [tf.range(3), tf.range(5, 0, -2), tf.range(1, 2, 0.25), tf.range(3, dtype=tf.float64), tf.range(np.int64(2))],
        [tf.range(tf.constant(3), dtype=tf.float32), tf.range(0, tf.constant(2, tf.int64)), tf.range(0)],
        [tf.linspace(0.0, 1.0, 4), tf.linspace(0, 3, 2), v1.lin_space(2.0, 5.0, 1)],
        [tf.linspace([0.0, 5.0], 10.0, 3, axis=axis) for axis in (0, -1)],
        [tf.meshgrid([1, 2, 3], [4, 5], [6]), tf.meshgrid([1.0, 2.0], [3.0], indexing="ij")],
    )


def case_one_hot_and_masks():
    return (
        [tf.one_hot([0, 2, -1], 3), tf.one_hot(WHOLE, 4, 5, -1, 0), tf.one_hot(1, tf.constant(2), dtype=tf.int64)],
        [tf.one_hot([1], 2, 0.9, 0.1, dtype=tf.float64), tf.one_hot([1], 2, True, False), tf.one_hot([0], 2, "y", "n")],
        [tf.sequence_mask([1, 3]), tf.sequence_mask([[1], [0]], 2, tf.float32)],
    )


def shaped(x):
    rows = tf.shape(x)[0]
    return [
        [tf.shape(x), tf.shape(x, tf.int64), tf.size(x), tf.rank(x), v1.shape(x, "s", tf.int64), v1.size(x, "n")],
        [tf.shape_n([x, x[0]]), tf.zeros([rows, 2]), tf.ones(tf.shape(x)), tf.fill([rows], 1), tf.range(rows)],
        [tf.reshape(x, [-1, 4]), tf.reshape(x, [rows, tf.shape(x)[1], 2, 2]), tf.reshape(x, tf.shape(x))],
        [tf.reshape(x, tf.concat([tf.shape(x)[:-1], [2, 2]], 0)), tf.reshape(x, tf.stack([rows, 12]))],
        [
            tf.expand_dims(x, -1),
            v1.expand_dims(x, dim=[1]),
            tf.squeeze(x[:, :1], 1),
            v1.squeeze(x[:, :1], squeeze_dims=[1]),
        ],
        [
            tf.transpose(x),
            tf.transpose(x, [0, 2, 1]),
            v1.transpose(x, (1, 0, 2), "t"),
            tf.ensure_shape(x, [2, None, 4]),
        ],
        [tf.tile(x, [1, 2, 1]), tf.tile(x[0], [rows, 1]), tf.broadcast_to(x[0], [rows, 3, 4])],
        [tf.reverse(x, [1]), v1.reverse_v2(x, [0, -1]), tf.roll(x, 1, 2), tf.roll(x, [1, -4], [0, 1])],
        [tf.repeat(x, 2, 1), tf.repeat(x, [1, 0, 2], -2), tf.repeat(x[0], 2), tf.repeat(x, [2], 2)],
        [tf.reverse_sequence(x, [2, 3], 1), v1.reverse_sequence(x, [0, 1, 2, 2], seq_dim=0, batch_dim=2)],
        [tf.pad(x, [[0, 0], [1, 2], [0, 1]], mode, 3) for mode in ("CONSTANT", "reflect", "SYMMETRIC")],
        [v1.pad(x, tf.constant([[1, 0], [0, 0], [0, 0]]), "CONSTANT", "p"), tf.pad(x, [[0, 0], [0, rows], [1, 0]])],
        [tf.concat([x, x], 1), tf.concat((x, CUBE), -1), tf.concat([x], 0), tf.stack([x, x], 2), tf.stack([rows, 1])],
        [tf.unstack(x, axis=1), tf.unstack(x, 2), tf.split(x, 2, -1), tf.split(x, [1, -1], axis=1)],
        [tf.slice(x, [0, 1, 0], [-1, 2, -1]), tf.strided_slice(x, [0, 2], [0, 0], [1, -1], 1, 1)],
        [tf.gather(x, [2, 0], axis=1), tf.gather(x, 1), tf.gather_nd(x, [[0, 1], [1, 2]])],
        [tf.boolean_mask(x, [True, False]), v1.boolean_mask(x, [True, False, True], "m", 1)],
        [tf.identity(x), tf.identity_n([x, rows]), tf.stop_gradient(x), tf.tuple([x, rows]), v1.tuple([x], "t")],
    ]


def case_shapes():
    return shaped(tf.constant(CUBE))


@in_graph
def case_shapes_in_a_graph():
    return with_shapes(shaped(open_batch(CUBE)))


@in_graph
def case_arguments_that_come_with_the_run():
    x, one, two = tf.constant(CUBE), fed(1), fed(2)
    return [
        [tf.pad(x, fed([[0, 1], [2, 0], [1, 2]]), mode) for mode in ("CONSTANT", "REFLECT", "SYMMETRIC")],
        [tf.split(x, [one, -1, two], 2), tf.slice(x, [0, one, 0], [-1, two, -1]), tf.tile(x, fed([1, 2, 1]))],
        [
            tf.strided_slice(x, [one, 0], [two, two]),
            tf.roll(x, one, 1),
            tf.repeat(x, two, 1),
            tf.repeat(x, [one, two], 0),
        ],
        [tf.math.top_k(x, two), tf.one_hot([1], two), tf.eye(two), tf.linspace(0.0, 1.0, two + 1)],
        tf.slice(x, [0, 0, 1], [two, -1, -1]).shape[1:].is_compatible_with([3, 3]),
    ]


def case_other_dtypes():
    return (
        [tf.pad(WORDS, [[0, 0], [0, 1]]), tf.pad(WORDS, [[1, 0], [0, 0]], constant_values="-"), tf.tile(WORDS, [1, 2])],
        [tf.concat([[1], [2, 3]], 0), tf.stack([1, 2]), tf.stack(WHOLE), tf.unstack([1, 2])],
        tf.broadcast_dynamic_shape([2, 1, 3], [4, 1]),
        tf.broadcast_static_shape(tf.TensorShape([None, 1, 3]), tf.TensorShape([4, None])),
        tf.strided_slice(CUBE, [1, 0, 0, 0], [2, 0, 0, 3], None, 0, 0, 0b100, 0b10, 0b1),
        tf.unravel_index([5, 7], [2, 4]),
    )


def case_gathers():
    table = tf.Variable(CUBE[0])
    with tf.GradientTape() as tape:
        rows = tf.gather(table, [[2, 0], [2, 1]])
    gradient = tape.gradient(rows, table)
    return (
        [rows, gradient.values, tf.cast(gradient.indices, tf.int32), v1.gather(CUBE, [1], None, "g", 2)],
        [tf.gather(CUBE, [[2], [0]], batch_dims=1), tf.gather(CUBE, [3, 0], axis=2, batch_dims=1)],
        [v1.batch_gather(CUBE, [[2, 2], [0, 1]]), v1.gather_nd(WORDS, [[1, 2]])],
        [tf.gather_nd(CUBE, [[2, 3], [0, 1]], 1), tf.gather_nd(CUBE, np.ones([2, 3, 2, 1], np.int32), 2)],
        raises(tf.errors.InvalidArgumentError, lambda: tf.gather(CUBE, [2])),
    )


def case_where():
    return (
        [tf.where(WHOLE > 0), tf.where([0, 3, 1]), tf.where(WHOLE > 0, SHARES, 0), tf.where([True, False], 1, 2)],
        [tf.where([True, False, True], WORDS, "-"), v1.where_v2(WHOLE > 0, 1.0, SHARES), v1.where(WHOLE > 0)],
        [v1.where([True, False], CUBE, -CUBE), v1.where(WHOLE > 0, SHARES, -SHARES), v1.where(True, WHOLE, -WHOLE)],
        raises((tf.errors.InvalidArgumentError, ValueError), lambda: v1.where(WHOLE > 0, SHARES, 0.0)),
    )


@in_graph
def case_unknown_ranks():
    x = v1.placeholder_with_default(SHARES, None)
    return (
        [v1.where([True, False], x, -x), tf.transpose(x, [1, 0]), tf.tile(x, [2, 1]), tf.pad(x, [[1, 0], [0, 0]])],
        [
            tf.einsum("ij,kj->ik", x, x),
            tf.unstack(x, 2),
            tf.rank(x),
            tf.sort(x),
            v1.where(x[:, 0] > 0.5, SHARES, -SHARES),
            tf.reduce_mean(x, 1),
        ],
        [tf.concat([x, x], -1), tf.concat([x, SHARES], 0), tf.stack([x, x], 1), tf.split(x, [1, 2], 1)],
        [tf.one_hot(tf.argmax(x, 1), 3), tf.slice(x, [0, 1], [-1, 1]), tf.gradients(tf.concat([x, x * x], 1), x)],
    )


def case_scatters():
    places = [[1, 2], [0, 0], [1, 2]]
    updates = CUBE[0] + 0.5
    scatters = [getattr(tf, f"tensor_scatter_nd_{name}") for name in ("add", "sub", "max", "min")]
    return (
        [with_gradients(lambda x, y, f=f: f(x, places, y), CUBE, updates) for f in scatters],
        with_gradients(lambda x, y: tf.tensor_scatter_nd_update(x, places[:2], y), CUBE, updates[:2]),
        with_gradients(lambda y: tf.scatter_nd(places, y, [2, 3, 4]), updates),
        [v1.tensor_scatter_update(WORDS, [[0, 1]], ["z"]), tf.scatter_nd([[[2]], [[0]]], [[5], [6]], tf.constant([4]))],
        [tf.scatter_nd([[1]], [True], [2]), tf.math.invert_permutation([2, 0, 1])],
        tf.dynamic_partition(CUBE[0], [2, 0, 2], 3),
        tf.dynamic_stitch([[0, 2], 1, [[2]]], [[[1, 2], [3, 4]], [5, 6], [[[7, 8]]]]),
        raises(tf.errors.InvalidArgumentError, lambda: tf.scatter_nd([[2]], [1], [2])),
    )


def case_scatters_into_variables():
    variable = tf.Variable(WHOLE)
    v1.scatter_nd_update(variable, [[0, 1]], [50])
    v1.scatter_nd_add(variable, [[1]], [[1, 2, 3]])
    v1.scatter_nd_sub(variable, [[0, 0]], [1])
    return variable


def case_sorting():
    ties = np.float32([[2, 1, 2, 0], [1, 1, 3, 1]])
    options = [{}, {"axis": 0}, {"direction": "DESCENDING"}]
    return (
        [(tf.sort(ties, **each), tf.argsort(ties, stable=True, **each)) for each in options],
        with_gradients(lambda x: tf.sort(x, 1), CUBE),
        [tf.math.top_k(ties, 2), tf.math.top_k(WHOLE).indices, tf.math.in_top_k([0, 3], ties, 1)],
        [tf.searchsorted(np.sort(ties), [[2.0, 9], [1, 0]], side) for side in ("left", "right")],
        [tf.unique(x) for x in (WORDS.ravel(), ties[0], np.int64([]))],
        [tf.unique_with_counts([3, 1, 3], tf.int64), v1.setdiff1d([1, 2, 3, 2, 5], [5, 3, 9])],
    )


def case_ragged():
    ragged = tf.RaggedTensor.from_row_splits([1, 0, 2, 1], [0, 3, 3, 4])
    vectors = tf.gather(CUBE[0], ragged)
    return (
        [vectors, tf.gather(ragged, [2, 0, 1]), tf.gather(ragged, 0), tf.one_hot(ragged, 3)],
        [tf.concat([ragged, ragged], 0), tf.concat([[[7], [8], [9]], ragged], 1), tf.concat([vectors, vectors], -1)],
        [
            tf.squeeze(tf.expand_dims(ragged, 1), [1]),
            tf.expand_dims(ragged, -1),
            tf.squeeze(tf.expand_dims(vectors, 2), [2]),
        ],
    )
