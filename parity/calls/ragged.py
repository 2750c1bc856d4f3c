"""RaggedTensor and tf.ragged."""

import numpy as np
import tensorflow as tf

from calls.harness import in_graph, raises, v1

Ragged = tf.RaggedTensor
ROWS = [[3, 1, 4, 1], [], [5, 9, 2], [6]]
NESTED = [[[1, 2], [3]], [], [[], [4, 5, 6]]]


def making():
    values = tf.range(5)
    return [
        tf.ragged.constant(NESTED),
        tf.ragged.constant([["a"], []]),
        tf.ragged.constant([[[1.0, 2]], []], ragged_rank=1),
        tf.ragged.constant([np.array([1, 2]), np.array([3])], tf.int64),
        tf.ragged.constant([[], []]),
        tf.ragged.constant([1, 2]),
        Ragged.from_row_splits(values, [0, 2, 5]),
        Ragged.from_row_lengths(values, [0, 5]),
        Ragged.from_row_starts(values, [0, 4]),
        Ragged.from_row_limits(values, [1, 5]),
        Ragged.from_value_rowids(values, [0, 0, 2, 2, 2], nrows=4),
        Ragged.from_uniform_row_length(values[:4], 2),
        Ragged.from_nested_row_lengths(values, [[2, 1], [1, 1, 3]]),
        Ragged.from_tensor([[1, 0, 2, 0], [0, 0, 0, 0]], padding=0),
        Ragged.from_tensor(tf.ones([2, 3, 2]), lengths=[1, 5]),
        Ragged.from_sparse(v1.string_split(["a b", "", "c"])),
        Ragged.from_sparse(tf.SparseTensor([[1, 0]], [7], [3, 2])),
        tf.ragged.range([2, 0, 3]),
        tf.ragged.range([5, 1], 0, -2),
        tf.ragged.row_splits_to_segment_ids([0, 2, 2, 3]),
        tf.ragged.segment_ids_to_row_splits([0, 0, 2]),
    ]


def case_making():
    return making(), in_graph(making)()


def looking():
    x, nested = tf.ragged.constant(ROWS), tf.ragged.constant(NESTED)
    pairs = tf.ragged.constant([[[1, 2]], [], [[3, 4], [5, 6]]], ragged_rank=1)
    return [
        *([t.shape, t.dtype, t.ragged_rank, t.flat_values, t.nrows(), t.bounding_shape()] for t in (x, nested, pairs)),
        *(
            [t.to_tensor(), t.to_sparse(), t.row_lengths(-1), t.merge_dims(0, 1), t.merge_dims(1, -1)]
            for t in (x, nested, pairs)
        ),
        [x.row_starts(), x.row_limits(), x.value_rowids(), nested.nested_row_lengths(), x.bounding_shape(1)],
        x.to_tensor(-1, shape=[None, 2]),
        x.to_tensor(shape=[None, 2]).shape,
        x.to_tensor(shape=[5, 6]),
        nested.to_tensor(9, shape=[2, 3, 1]),
        pairs.to_tensor([7, 8]),
        pairs.to_tensor(shape=[None, 1, 2]),
    ]


def case_looking():
    return looking(), in_graph(looking)()


def indexing():
    x, nested = tf.ragged.constant(ROWS), tf.ragged.constant(NESTED)
    return [
        [
            x[0],
            x[-2, 1],
            x[1:],
            x[::-2],
            x[:, :2],
            x[:, -2:],
            x[:, ::-1],
            x[:, 3:0:-2],
            x[None],
            x[:, None],
            x[..., None],
        ],
        [nested[2], nested[0, 1], nested[..., :1], nested[:, 1:], nested[tf.constant(2), 1, 1:]],
    ]


def case_indexing():
    return indexing(), in_graph(indexing)()


def computing():
    x, nested = tf.ragged.constant(ROWS), tf.ragged.constant(NESTED)
    return [
        [x + 1, 10 - x, x * x, x / 2, x // 2, x % 2, -x, abs(x), x > 2, ~(x > 2) | (x < 2), x + tf.range(4)[:, None]],
        tf.ragged.map_flat_values(tf.add, x, x),
        tf.ragged.boolean_mask(x, x > 2),
        tf.ragged.boolean_mask(nested, [True, False, True]),
        tf.ragged.boolean_mask([[1, 2], [3, 4]], [[True, False], [True, True]]),
        tf.ragged.stack([tf.range(2), tf.range(3)]).to_tensor(),
        tf.ragged.stack([x, x[:1]]),
        tf.ragged.stack([x, x], 1),
        tf.ragged.stack_dynamic_partitions(["a", "b", "c"], tf.constant([2, 0, 2], tf.int64), 4),
    ]


def case_computing():
    return computing(), in_graph(computing)()


def case_values():
    x = tf.ragged.constant(ROWS)
    return [
        x.to_list(),
        list(x.numpy()),
        tf.ragged.constant([[1], [2]]).numpy(),
        list(x),
        repr(x),
        x == 1,
        raises(ValueError, lambda: x[:, 0]),
        raises(IndexError, lambda: x[4]),
        raises((ValueError, tf.errors.InvalidArgumentError), lambda: Ragged.from_row_splits([1, 2], [0, 3])),
    ]


def case_feeding():
    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.ragged.placeholder(tf.int32, 2, [])
        return session.run(x + 1, {x: v1.ragged.constant_value(NESTED)}).to_list()
