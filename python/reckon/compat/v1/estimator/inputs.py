"""tf.compat.v1.estimator.inputs."""

from reckon._estimator.inputs import numpy_input_fn, pandas_input_fn
from reckon._framework.namespace import namespace

__all__ = ["numpy_input_fn", "pandas_input_fn"]

namespace(__name__)
