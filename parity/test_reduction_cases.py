"""Reductions and products. The twins of cases/reduction.cc."""

import numpy as np
import tensorflow as tf

from twins import family


def over_axes(reduce):
    return lambda x: [reduce(x), reduce(x, 0), reduce(x, -1), reduce(x, [2, 0], keepdims=True)]


def contraction(equation):
    return lambda *operands: tf.einsum(equation, *operands)


TWINS = {
    "reduce_sum": over_axes(tf.reduce_sum),
    "reduce_mean": over_axes(tf.reduce_mean),
    "reduce_prod": over_axes(tf.reduce_prod),
    "reduce_max": over_axes(tf.reduce_max),
    "reduce_min": over_axes(tf.reduce_min),
    "reduce_logsumexp": over_axes(tf.reduce_logsumexp),
    "reduce_all": over_axes(tf.reduce_all),
    "reduce_any": over_axes(tf.reduce_any),
    "reduce_max_ties": over_axes(tf.reduce_max),
    "reduce_min_ties": over_axes(tf.reduce_min),
    "reduce_prod_zeros": over_axes(tf.reduce_prod),
    "reduce_logsumexp_large": over_axes(tf.reduce_logsumexp),
    "reduce_sum_ints": over_axes(tf.reduce_sum),
    "reduce_prod_ints": over_axes(tf.reduce_prod),
    "reduce_min_ints": over_axes(tf.reduce_min),
    "reduce_sum_empty": over_axes(tf.reduce_sum),
    "reduce_max_empty": over_axes(tf.reduce_max),
    "norm": lambda x: [tf.norm(x), tf.norm(x, axis=(0, 2)), tf.norm(x, axis=-1, keepdims=True)],
    "norm_orders": lambda x: [tf.norm(x, order, 1) for order in (1, 3, np.inf)],
    "l2_normalize": lambda x: [tf.math.l2_normalize(x), tf.math.l2_normalize(x, 1, 3)],
    "cumsum": lambda x: [tf.cumsum(x), tf.cumsum(x, 1, True), tf.cumsum(x, -1, True, True)],
    "cumsum_ints": lambda x: tf.cumsum(x, 2, reverse=True),
    "argmax": lambda x: [tf.argmax(x), tf.argmax(x, -1, tf.int32)],
    "argmax_nan": lambda x: tf.argmax(x, 1),
    "argmin": lambda x, y: [tf.argmin(x, 2), tf.argmin(y, 1)],
    "top_k": lambda x: tf.math.top_k(x, 2),
    "top_k_vector": lambda x: tf.math.top_k(x, 7).values,
    "in_top_k": lambda targets, scores: tf.math.in_top_k(targets, scores, 2),
    "unsorted_segment_sum": lambda x, ids: tf.math.unsorted_segment_sum(x, ids, 5),
    "matmul": tf.matmul,
    "matmul_transposed": lambda a, b: tf.matmul(a, b, True, True),
    "matmul_empty": tf.matmul,
    "matmul_batches": lambda a, b: tf.matmul(a, b, transpose_b=True),
    "matmul_broadcast": lambda a, b: tf.matmul(a, b, transpose_a=True),
    "matmul_batch_by_matrix": tf.matmul,
    "matmul_matrix_by_batch": tf.matmul,
    "matmul_empty_batch": tf.matmul,
    "tensordot": lambda a, b: tf.tensordot(a, b, [[0, -1], [2, 0]]),
    "tensordot_count": lambda a, b: [tf.tensordot(a, b, 2), tf.tensordot(a, b, 0)],
    "einsum bhqk,bhkd->bqhd": contraction("bhqk,bhkd->bqhd"),
    "einsum abc,cde->abde": contraction("abc,cde->abde"),
    "einsum ij,kj": contraction("ij,kj"),
    "einsum i,j->ji": contraction("i,j->ji"),
    "einsum i,i->": contraction("i,i->"),
    "einsum ijk->kj": contraction("ijk->kj"),
    "einsum iij->ji": contraction("iij->ji"),
    "einsum ii": contraction("ii"),
    "einsum ab,cd->b": contraction("ab,cd->b"),
    "einsum ...ij,j...->i...": contraction("...ij,j...->i..."),
    "einsum ab, bc, cd -> da": contraction("ab, bc, cd -> da"),
}

TestReduction = family("reduction", TWINS, tolerance=1e-4)
