"""tf.sparse, tf.sets, and the look-up of sparse ids."""

import numpy as np
import tensorflow as tf

from calls.harness import in_graph, raises, v1

TABLE = np.arange(15, dtype=np.float32).reshape(5, 3) / 4


def matrix(values=(1.0, -2.0, 3.0, 4.0)):
    return tf.SparseTensor([[0, 1], [0, 3], [2, 0], [2, 2]], list(values), [4, 4])


def cube():
    return tf.sparse.from_dense(np.array([[[0, 1], [2, 0], [0, 0]], [[0, 0], [3, 4], [0, 0]]], np.int64))


def conversions():
    x, s = matrix(), tf.sparse
    return [
        x.shape,
        x.dtype,
        x * 2.0,
        x / tf.constant([1.0, 2, 4, 8]),
        x.with_values([1, 2, 3, 4]),
        s.to_dense(x),
        s.to_dense(x).shape,
        s.to_dense(matrix("abcd"), "?"),
        s.to_dense(cube()),
        s.to_dense(tf.SparseTensor(np.zeros((0, 2), np.int64), [], [1, 2])),
        s.from_dense([["a", ""], ["", "b"]]),
        s.to_indicator(matrix([1, 1, 0, 4]), 5),
        s.eye(2, 3),
        s.map_values(tf.add, x, 1.0),
        v1.sparse_to_dense([[0, 1], [1, 0]], [2, 2], 1.0, 0.5),
        v1.sparse_to_dense([0, 2], [4], [7, 8]),
        v1.sparse_to_dense(1, [3], 1),
        v1.sparse_merge(matrix([3, 1, 0, 4]), x, 5),
    ]


def case_conversions():
    return conversions(), in_graph(conversions)()


def arranging():
    x, s = matrix(), tf.sparse
    return [
        s.reorder(tf.SparseTensor([[1, 0], [0, 1]], ["b", "a"], [2, 2])),
        s.retain(x, [True, False, False, True]),
        s.reshape(x, [2, -1]),
        v1.sparse_reshape(cube(), [-1]),
        s.reset_shape(x),
        s.reset_shape(x, [5, 6]),
        s.expand_dims(x),
        s.expand_dims(x, 0),
        s.transpose(x),
        s.transpose(cube(), [1, 0, 2]),
        s.concat(1, [x, x]),
        v1.sparse_concat(0, [x, s.eye(2)], expand_nonconcat_dim=True),
        s.slice(x, [0, 1], [3, 9]),
        s.split(x, 3, 1),
        v1.sparse_split(sp_input=x, num_split=2, axis=0),
        s.fill_empty_rows(x, 9.0),
        v1.sparse_fill_empty_rows(v1.string_split(["a b", ""]), "?"),
    ]


def case_arranging():
    return arranging(), in_graph(arranging)()


def arithmetic():
    x, s, dense = matrix(), tf.sparse, TABLE[:4]
    other = s.eye(4) * -3.0
    return [
        *(s.reduce_sum(cube(), axis) for axis in (None, 1, [0, -1])),
        s.reduce_sum(x, 1, keepdims=True, output_is_sparse=True),
        s.reduce_max(x, 0),
        v1.sparse_reduce_sum(x, reduction_axes=1, keep_dims=True),
        v1.sparse_reduce_max_sparse(x, 1),
        s.add(x, other),
        s.add(x, other, 2.5),
        v1.sparse_add(tf.ones([4, 4]), x),
        s.maximum(x, other),
        s.minimum(x, other),
        s.softmax(x),
        s.sparse_dense_matmul(x, dense),
        v1.sparse_tensor_dense_matmul(x, dense.T, adjoint_a=True, adjoint_b=True),
        s.sparse_dense_matmul(dense.T, x),
        *(f(TABLE, [4, 0, 1], [0, 0, 2]) for f in (s.segment_sum, s.segment_mean, s.segment_sqrt_n)),
        v1.sparse_segment_sum(TABLE, [1], [1], num_segments=3),
    ]


def case_arithmetic():
    return arithmetic(), in_graph(arithmetic)()


def case_crosses():
    inputs = [tf.constant([["x"], ["y"]]), v1.string_split(["a b", "c"]), tf.constant([[1, 2], [3, 4]], tf.int64)]
    ragged = [inputs[0], tf.ragged.constant([["a", "b"], []])]
    return [
        tf.sparse.cross(inputs[:2], separator="+"),
        tf.sparse.cross_hashed(inputs, 100),
        tf.sparse.cross_hashed(inputs, hash_key=7),
        tf.ragged.cross(ragged),
        tf.ragged.cross_hashed(ragged, 100),
    ]


def case_sets():
    a, b = tf.constant([[3, 1, 1], [5, 6, 7]]), tf.sparse.from_dense([[1, 9], [0, 0]])
    functions = tf.sets.union, tf.sets.intersection, tf.sets.difference, v1.sets.set_intersection
    return [*(f(a, b) for f in functions), tf.sets.difference(a, b, False), tf.sets.size(b), tf.sets.union(a, a)]


def embeddings():
    ids, weights, nn = matrix(np.array([1, 4, 0, 1])), matrix([1.0, 2, 0.5, 3]), tf.nn
    odd_ids, odd_weights = matrix(np.array([1, -1, 0, 1])), matrix([1.0, 2, -1, 3])
    table = tf.constant(TABLE)
    return [
        *(nn.embedding_lookup_sparse(table, ids, w, c) for w in (None, weights) for c in ("sum", "mean", "sqrtn")),
        v1.nn.embedding_lookup_sparse(table, ids, None, combiner="sum", max_norm=1.0),
        *(nn.safe_embedding_lookup_sparse(table, odd_ids, odd_weights, c) for c in ("sum", "mean", "sqrtn")),
        v1.nn.safe_embedding_lookup_sparse(table, odd_ids, default_id=3),
        nn.safe_embedding_lookup_sparse(table, cube()),
    ]


def case_embeddings():
    return embeddings(), in_graph(embeddings)()


def case_the_gradient_of_an_embedding_is_sparse():
    table = tf.Variable(TABLE)
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(tf.nn.embedding_lookup_sparse(table, matrix(np.array([1, 4, 0, 1])), None, "mean") ** 2)
    gradient = tape.gradient(loss, table)
    return isinstance(gradient, tf.IndexedSlices), tf.convert_to_tensor(gradient)


def case_feeding():
    with tf.Graph().as_default(), v1.Session() as session:
        x = v1.sparse_placeholder(tf.float32)
        value = v1.SparseTensorValue([[0, 1], [1, 0]], [1.0, 2.0], [2, 2])
        return session.run([tf.sparse.to_dense(x), tf.sparse.reorder(x)], {x: value})


def case_bad_indices():
    def dense(indices):
        return lambda: tf.sparse.to_dense(tf.SparseTensor(indices, [1, 2], [2, 2]))

    return [raises(tf.errors.InvalidArgumentError, dense(x)) for x in ([[0, 0], [0, 2]], [[0, 1], [0, 1]])]
