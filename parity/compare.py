"""What it means for Reckon's numbers to be TensorFlow's."""

import numpy as np
import tensorflow as tf

from jobs import Arrays

TOLERANCE = 1e-4


def read_checkpoint(folder: str, step: int) -> Arrays:
    reader = tf.train.load_checkpoint(f"{folder}/model.ckpt-{step}")
    return {name: np.asarray(reader.get_tensor(name)) for name in reader.get_variable_to_shape_map()}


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
