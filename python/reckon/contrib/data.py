"""tf.contrib.data, where tf.data and its experimental part began."""

from reckon._data.transformations import batch_and_drop_remainder as batch_and_drop_remainder
from reckon._data.transformations import padded_batch_and_drop_remainder as padded_batch_and_drop_remainder
from reckon._data.transformations import parallel_interleave as parallel_interleave
from reckon._data.transformations import sliding_window_batch as sliding_window_batch
from reckon._framework.namespace import namespace
from reckon.data import *
from reckon.data.experimental import *

sloppy_interleave = parallel_interleave

namespace(__name__)
