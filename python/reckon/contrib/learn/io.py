"""tf.contrib.learn.io."""

from reckon._estimator.learn.data import numpy_input_fn, pandas_input_fn
from reckon._estimator.learn.reading import read_batch_examples, read_batch_features, read_batch_record_features
from reckon._framework.namespace import namespace

__all__ = [
    "numpy_input_fn",
    "pandas_input_fn",
    "read_batch_examples",
    "read_batch_features",
    "read_batch_record_features",
]

namespace(__name__)
