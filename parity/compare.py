"""What it means for Reckon's numbers to be TensorFlow's."""

import re

import numpy as np
import tensorflow as tf

from jobs import Arrays

TOLERANCE = 1e-4


def read_checkpoint(folder: str, step: int) -> Arrays:
    """Without the slots that hold one part of a partitioned variable, which TensorFlow's reader cannot read."""
    reader = tf.train.load_checkpoint(f"{folder}/model.ckpt-{step}")
    names = list(reader.get_variable_to_shape_map())
    split = tuple(match[1] for name in names if (match := re.match(r"(.*/)[a-z]*_1/", name)) and match[1][:-1] in names)
    return {name: np.asarray(reader.get_tensor(name)) for name in names if not name.startswith(split)}


def layout(checkpoint: Arrays) -> dict[str, str]:
    return {name: f"{array.dtype}{list(array.shape)}" for name, array in checkpoint.items()}


def assert_close(ours: Arrays, theirs: Arrays, tolerance: float = TOLERANCE) -> float:
    """Returns the largest difference. Integers and strings must be equal.

    An array of tiny numbers, such as Adam's second moments, would pass any absolute test, so it must also agree to a
    hundredth of its largest element.
    """
    assert {key: np.shape(x) for key, x in ours.items()} == {key: np.shape(x) for key, x in theirs.items()}
    largest = 0.0
    for key in sorted(theirs):
        actual, expected = np.asarray(ours[key]), np.asarray(theirs[key])
        if expected.dtype.kind != "f":
            np.testing.assert_array_equal(actual, expected, err_msg=key)
            continue
        actual = actual.astype(expected.dtype)
        limit = min(tolerance, np.abs(expected).max() / 100)
        np.testing.assert_allclose(actual, expected, rtol=0, atol=limit, equal_nan=False, err_msg=key)
        largest = max(largest, float(np.abs(actual - expected).max()))
    return largest


def assert_close_in_scale(ours: Arrays, theirs: Arrays) -> float:
    """The same, but relative for floats above 1, such as a loss that is summed over its batch."""
    scales = {key: np.abs(x).max() for key, x in theirs.items() if np.asarray(x).dtype.kind == "f"}

    def scaled(arrays: Arrays) -> Arrays:
        return {key: np.asarray(x) / scales[key] if scales.get(key, 0) > 1 else x for key, x in arrays.items()}

    return assert_close(scaled(ours), scaled(theirs))
