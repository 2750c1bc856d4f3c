"""tf.data. Its `Iterator` is TF 1's, since TF 2's cannot be made directly."""

from typing import TYPE_CHECKING

from reckon._data.counts import AUTOTUNE, INFINITE_CARDINALITY, UNKNOWN_CARDINALITY
from reckon._data.dataset import Dataset
from reckon._data.elements import DatasetSpec
from reckon._data.files import FixedLengthRecordDataset, TextLineDataset, TFRecordDataset
from reckon._data.iterators import Iterator, NumpyIterator
from reckon._data.options import Options, ThreadingOptions
from reckon._data.transformations import (
    get_output_classes,
    get_output_shapes,
    get_output_types,
    make_initializable_iterator,
    make_one_shot_iterator,
)
from reckon._framework.namespace import namespace

if TYPE_CHECKING:
    from reckon.data import experimental as experimental

__all__ = [
    "AUTOTUNE",
    "INFINITE_CARDINALITY",
    "UNKNOWN_CARDINALITY",
    "Dataset",
    "DatasetSpec",
    "FixedLengthRecordDataset",
    "Iterator",
    "NumpyIterator",
    "Options",
    "TFRecordDataset",
    "TextLineDataset",
    "ThreadingOptions",
    "get_output_classes",
    "get_output_shapes",
    "get_output_types",
    "make_initializable_iterator",
    "make_one_shot_iterator",
]


namespace(__name__)
