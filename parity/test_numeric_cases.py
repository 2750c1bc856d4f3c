"""Special functions, bits, sorting, segments and square matrices. The twins of cases/numeric.cc."""

import tensorflow as tf

from twins import family

BITWISE = ["bitwise_and", "bitwise_or", "bitwise_xor", "left_shift", "right_shift"]

TWINS = {
    "angles": lambda x, y: [tf.tan(x), tf.asin(x), tf.acos(x), tf.atan(x), tf.atan2(x, y)],
    "hyperbolic": lambda x: [tf.sinh(x), tf.cosh(x), tf.asinh(x), tf.acosh(x + 1), tf.atanh(x)],
    "special": lambda x: [tf.math.erfc(x), tf.math.erfinv(x), tf.math.lgamma(x), tf.math.digamma(x)],
    "bits": lambda x, y: [getattr(tf.bitwise, name)(x, y) for name in BITWISE],
    "argsort": lambda x: [tf.cast(tf.argsort(x, -1, way, True), tf.int64) for way in ("ASCENDING", "DESCENDING")],
    "sort": lambda x: tf.sort(x, 1),
    "searchsorted": lambda rows, values: [tf.searchsorted(rows, values, side, tf.int64) for side in ("left", "right")],
    "unique_with_counts": lambda x: tf.unique_with_counts(x, tf.int64),
    "segments": lambda x, ids: [
        tf.math.unsorted_segment_max(x, ids, 2),
        tf.math.unsorted_segment_min(x, ids, 2),
        tf.math.unsorted_segment_prod(x, ids, 3),
    ],
    "cumprod": lambda x: [tf.math.cumprod(x), tf.math.cumprod(x, -1, True, True)],
    "square_matrices": lambda x: [tf.linalg.inv(x), tf.linalg.det(x)],
    "stateless_uniform": lambda: tf.round(tf.reduce_mean(tf.random.stateless_uniform([100_000], [1, 2])) * 20),
    "checked_and_printed": tf.identity,
}

TestNumeric = family("numeric", TWINS, tolerance=1e-4)
