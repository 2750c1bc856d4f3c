"""Arithmetic, reductions, segments, products and clipping."""

import numpy as np
import tensorflow as tf

from calls.harness import in_graph, raises, v1, within

RANDOM = np.random.RandomState(0)
CUBE = RANDOM.uniform(-2, 2, (2, 3, 4)).astype(np.float32)
SHARES = RANDOM.uniform(0.1, 0.9, (2, 3)).astype(np.float32)
SQUARES = (RANDOM.uniform(-1, 1, (2, 3, 3)) + 2 * np.eye(3)).astype(np.float32)
WHOLE = np.int32([[7, -7, 3], [0, 4, -9]])


def with_gradients(function, *inputs):
    """The result, and the gradient of a weighted sum of it."""
    sources = [tf.constant(x) for x in inputs]
    with tf.GradientTape() as tape:
        tape.watch(sources)
        y = function(*sources)
        total = tf.reduce_sum(y * np.cos(np.arange(y.shape.num_elements())).reshape(y.shape))
    return y, [tf.convert_to_tensor(g) for g in tape.gradient(total, sources, unconnected_gradients="zero")]


def each_of(namespace, names, *inputs):
    return {name: getattr(namespace, name)(*inputs) for name in names.split()}


def open_batch(array):
    return v1.placeholder_with_default(array, [None, *np.shape(array)[1:]])


@within(1e-4)
def case_functions_of_one_float():
    names = """abs acos asin asinh atan atanh ceil cos cosh digamma erf erfc erfinv exp expm1 floor lgamma log log1p
        log_sigmoid log_softmax ndtri negative reciprocal reciprocal_no_nan rint round rsqrt sigmoid sign sin sinh
        softmax softplus softsign sqrt square tan tanh lbeta l2_normalize"""
    found = {name: with_gradients(getattr(tf.math, name), SHARES) for name in names.split()}
    return found, with_gradients(tf.acosh, SHARES + 1), tf.math.reciprocal_no_nan([0.0, 2.0])


def case_functions_of_two_floats():
    names = """add atan2 divide divide_no_nan floormod maximum minimum mod multiply multiply_no_nan pow
        squared_difference subtract truediv xdivy xlog1py xlogy"""
    return {name: with_gradients(getattr(tf.math, name), SHARES, SHARES[:1, ::-1] + 1) for name in names.split()}


def case_zeros_and_nans():
    odd = [np.nan, np.inf, 0.0, -1.0]
    return (
        each_of(tf.math, "xdivy xlogy xlog1py", [0.0, 0.0, 0.0, 0.0], odd),
        tf.math.multiply_no_nan(odd, 0.0),
        each_of(tf.math, "is_nan is_inf is_finite zero_fraction", odd),
        v1.div_no_nan(1.0, [0.0, 4.0]),
    )


def case_integers():
    names = "add div divide floor_div floordiv floormod mod truediv truncatediv truncatemod maximum"
    comparisons = "equal not_equal less less_equal greater greater_equal"
    return (
        each_of(v1, f"{names} {comparisons}", WHOLE, [2, 2, -4]),
        each_of(tf, "abs negative sign square round", WHOLE),
        each_of(tf.bitwise, "bitwise_and bitwise_or bitwise_xor left_shift right_shift", WHOLE, [2, 1, 5]),
        [tf.bitwise.invert(WHOLE), tf.bitwise.invert(np.uint8([3])), tf.pow(2, [3, 0]), tf.realdiv(1.0, 4)],
    )


def case_booleans_and_strings():
    flags = [True, True, False, False], [True, False, True, False]
    words = tf.constant(["a", "bc"])
    return (
        each_of(tf.math, "logical_and logical_or logical_xor equal", *flags),
        [tf.logical_not(flags[0]), tf.add(words, "x"), "y" + words, tf.equal(words, "a"), tf.argmax(flags[1])],
        tf.math.count_nonzero(["", "a"]),
    )


def case_literals_take_the_tensors_dtype():
    wide, long = tf.constant(0.1, tf.float64), tf.constant(5, tf.int64)
    return tf.add(wide, 1), tf.multiply(0.1, wide), tf.maximum(long, 7), tf.clip_by_value(long, 0, 2), tf.add(1, 2)


def case_sums_of_lists():
    variable = tf.Variable(SHARES)
    return (
        tf.add_n([variable, SHARES, tf.ones([2, 3])]),
        tf.math.accumulate_n([SHARES, SHARES], [2, 3]),
        tf.scalar_mul(2, variable),
        tf.scalar_mul(2.0, tf.IndexedSlices(tf.ones([1, 2]), [3])).values,
        tf.math.polyval([1.0, 2.0, 3.0], SHARES),
    )


def case_casts():
    numbers = tf.constant([-300.7, -1.5, 0.0, 2.9, 1e10])
    return (
        each_of(v1, "to_float to_double to_int32 to_int64", numbers[:4]),
        [tf.cast(numbers, tf.bool), tf.cast([True, False], "float32"), tf.dtypes.cast(3, np.float64)],
        [tf.saturate_cast(numbers, tf.uint8), tf.dtypes.saturate_cast(np.int64([1 << 40, -3]), tf.dtypes.int32)],
        [tf.saturate_cast(numbers, tf.int32) > 0, v1.dtypes.as_string(1)],
        raises(tf.errors.UnimplementedError, lambda: tf.cast("1", tf.float32)),
    )


def reductions(x):
    names = "euclidean_norm logsumexp max mean min prod std sum variance"
    options = [{}, {"axis": 1}, {"axis": (0, -1), "keepdims": True}, {"axis": []}, {"axis": tf.constant([2])}]
    return [[getattr(tf.math, f"reduce_{name}")(x, **each) for each in options] for name in names.split()]


def case_reductions():
    return reductions(CUBE)


@in_graph
def case_reductions_in_a_graph():
    x = open_batch(CUBE)
    return reductions(x), tf.reduce_sum(x, tf.range(1, tf.rank(x))), tf.reduce_mean(x, [1]).shape


def case_reductions_of_other_dtypes():
    return (
        [[tf.reduce_mean(WHOLE, axis), tf.math.count_nonzero(WHOLE, axis)] for axis in (None, 0, 1)],
        [tf.reduce_all(WHOLE > 0, 0), tf.reduce_any(WHOLE > 3, keepdims=True), tf.reduce_mean([1, 2])],
        each_of(tf.math, "is_non_decreasing is_strictly_increasing", [1, 1, 2]),
    )


def case_old_arguments():
    names = "logsumexp max mean min prod sum"
    return (
        [getattr(v1, f"reduce_{name}")(CUBE, reduction_indices=[1], keep_dims=True) for name in names.split()],
        [v1.reduce_all(CUBE > 0, 0, True), v1.math.reduce_any(CUBE > 0, reduction_indices=2)],
        [v1.argmax(CUBE, dimension=1), v1.argmin(CUBE, 2, "best"), v1.arg_max(CUBE, 1), v1.arg_min(CUBE, 0, tf.int32)],
        [v1.count_nonzero(WHOLE, 1, keep_dims=True), v1.norm(CUBE, axis=1, keep_dims=True)],
        [v1.math.softmax(CUBE, dim=0), v1.math.log_softmax(CUBE, dim=1), tf.math.l2_normalize(CUBE, dim=1)],
        [v1.math.in_top_k(SHARES, [0, 2], 1), v1.confusion_matrix([0, 1], [1, 1], 3, tf.float32)],
        raises(ValueError, lambda: v1.reduce_sum(CUBE, axis=0, reduction_indices=0)),
    )


def case_scans():
    options = [{}, {"axis": 1, "exclusive": True}, {"axis": -1, "reverse": True}]
    return (
        [with_gradients(lambda x, f=f, o=o: f(x, **o), CUBE) for f in (tf.cumsum, tf.math.cumprod) for o in options],
        with_gradients(tf.math.cumprod, [2.0, 0.0, 3.0]),
        [tf.math.cumprod(WHOLE, 1), tf.argmax(CUBE), tf.argmin(CUBE, -1, tf.int32)],
    )


def case_segments():
    rows = np.float32([[1, 2], [1, 0], [-3, 5], [4, 0], [2, 7]])
    found = {}
    for name in ["sum", "mean", "prod", "max", "min", "sqrt_n"]:
        unsorted = getattr(tf.math, f"unsorted_segment_{name}")
        found[name] = [with_gradients(lambda x, f=unsorted: f(x, [2, 2, 0, -1, 2], 3), rows)]
        found[name].append(unsorted(CUBE, [[0, 1, 0], [3, 1, 1]], tf.constant(4)))
        if name != "sqrt_n":
            in_order = getattr(tf.math, f"segment_{name}")
            found[name] += [in_order(rows, [0, 0, 2, 2, 3]), in_order(WHOLE.T, [0, 0, 1])]
    return found


def case_counts():
    ids = np.int32([[1, 1, 4], [0, 4, 2]])
    return (
        [tf.math.bincount(ids), tf.math.bincount(ids, SHARES), tf.math.bincount(ids, minlength=7, dtype=tf.float32)],
        [tf.math.bincount(ids, maxlength=3), tf.math.bincount(ids, axis=-1, binary_output=True), v1.bincount([2])],
        tf.math.confusion_matrix([1, 2, 4], [2, 2, 4]),
        tf.math.confusion_matrix([[1], [0]], [1, 1], 2, [0.5, 2.0], tf.float32),
        each_of(tf, "histogram_fixed_width histogram_fixed_width_bins", CUBE, [-1.0, 1.0], 5),
        raises(tf.errors.InvalidArgumentError, lambda: tf.math.bincount([-1])),
        raises(tf.errors.InvalidArgumentError, lambda: tf.math.confusion_matrix([3], [0], 2)),
    )


def case_products():
    return (
        [tf.matmul(SHARES, SHARES, transpose_b=True), tf.matmul(CUBE, CUBE, adjoint_a=True), tf.matmul(WHOLE, WHOLE.T)],
        [tf.linalg.matvec(CUBE, [1.0, 2, 3, 4]), tf.linalg.matvec(CUBE, SHARES, transpose_a=True)],
        [tf.einsum("abc,ab->ac", CUBE, SHARES), tf.einsum("ij,kj", WHOLE, WHOLE), tf.linalg.cross(SHARES, SHARES**2)],
        [tf.tensordot(SHARES, SQUARES, axes) for axes in (0, [1, 2], [[0, 1], [0, 2]])],
        [tf.tensordot(SHARES, CUBE, 2), tf.tensordot([1, 2], [3, 4], 1), tf.constant(WHOLE) @ WHOLE.T],
    )


def case_norms():
    return (
        [tf.norm(CUBE, order, axis) for order in ("euclidean", 1, 2, 3, np.inf) for axis in (None, 1)],
        [tf.norm(CUBE, order, (-2, -1), keep) for order in ("fro", 1, np.inf) for keep in (False, True)],
        tf.linalg.normalize(CUBE, axis=1),
    )


def matrix_parts(x):
    return (
        [tf.linalg.band_part(x, *band) for band in ((-1, 0), (0, 1), (tf.constant(1), -1))],
        [tf.linalg.diag_part(x, k=k) for k in (0, 2, -1)],
        [tf.linalg.diag(x[:, 0], k=k, padding_value=9) for k in (0, 1, -2)],
        [tf.linalg.diag(x[:, 0], num_cols=6), tf.linalg.set_diag(x, x[:, :, 0])],
        [tf.linalg.set_diag(x, x[:, :2, 0], k=-1), tf.linalg.set_diag(x, x[:, :2, 0], k=2)],
        each_of(tf.linalg, "trace matrix_transpose adjoint", x),
    )


def case_parts_of_matrices():
    return matrix_parts(tf.constant(CUBE)), v1.diag(WHOLE), v1.diag_part(v1.diag(WHOLE)), v1.matrix_diag([3])


@in_graph
def case_parts_of_matrices_in_a_graph():
    found = matrix_parts(open_batch(CUBE))
    return found, [x.shape for x in tf.nest.flatten(found)]


@within(1e-4)
def case_square_matrices():
    return (
        [with_gradients(f, SQUARES) for f in (tf.linalg.inv, tf.linalg.det, lambda x: v1.matrix_inverse(x, True))],
        with_gradients(tf.linalg.solve, SQUARES, CUBE),
        [v1.matrix_determinant([[0.0, 1.0], [1.0, 0.0]]), tf.linalg.det(tf.ones([2, 2]))],
        raises(tf.errors.InvalidArgumentError, lambda: tf.linalg.inv(tf.ones([2, 2]))),
    )


def case_clipping():
    slices = tf.IndexedSlices(tf.constant(SHARES), tf.constant([4, 4]), tf.constant([5, 3]))
    mixed = (tf.constant(CUBE), None, slices)
    found = [tf.clip_by_global_norm(mixed, 1), tf.clip_by_global_norm(mixed, 2.0, use_norm=tf.constant(8.0))]
    return (
        [(dense, nothing, sparse.values, sparse.indices, norm) for (dense, nothing, sparse), norm in found],
        [tf.linalg.global_norm(mixed), v1.clip_by_average_norm(CUBE, 0.1), tf.clip_by_norm(CUBE, 1.5, axes=[1])],
        [tf.clip_by_norm(slices, 1).values, tf.clip_by_value(slices, 0.3, 0.5).values],
        with_gradients(lambda x: tf.clip_by_value(x, -1, 1), CUBE),
    )


def case_sparse_and_ragged():
    sparse = tf.SparseTensor([[0, 1], [2, 0]], [-4.0, 9.0], [3, 2])
    ragged = tf.RaggedTensor.from_row_splits([1.0, -2.0, 3.0, 5.0], [0, 3, 3, 4])
    vectors = tf.RaggedTensor.from_row_splits(CUBE[0], [0, 2, 3])
    return (
        each_of(tf, "abs negative sign square tanh shape size rank identity", sparse),
        each_of(tf, "exp size rank zeros_like ones_like identity reduce_sum reduce_max", ragged),
        [tf.cast(sparse, tf.int32), tf.cast(ragged, tf.int64), tf.add(ragged, 1), tf.multiply(ragged, ragged)],
        [
            tf.subtract([[1.0], [2.0], [3.0]], ragged),
            tf.multiply(vectors, CUBE[0, 0]),
            tf.maximum(ragged, tf.abs(ragged)),
        ],
        [tf.where(tf.greater(ragged, 0), ragged, 0.0), tf.clip_by_value(ragged, 0, 2)],
        each_of(tf, "reduce_sum reduce_mean reduce_prod reduce_max reduce_min", vectors, 1),
        each_of(tf, "reduce_any reduce_all", tf.less(ragged, 2), -1),
        [tf.reduce_sum(vectors, 2), tf.reduce_sum(ragged, 1, keepdims=False), tf.reduce_mean(ragged)],
    )
