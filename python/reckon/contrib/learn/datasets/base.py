"""tf.contrib.learn.datasets.base."""

from reckon._estimator.learn.data import Dataset, Datasets, load_csv_with_header, load_csv_without_header
from reckon._framework.namespace import namespace

__all__ = ["Dataset", "Datasets", "load_csv_with_header", "load_csv_without_header"]

namespace(__name__)
