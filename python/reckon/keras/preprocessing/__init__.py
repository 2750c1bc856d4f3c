"""tf.keras.preprocessing."""

from typing import TYPE_CHECKING

from reckon._data.series import timeseries_dataset_from_array as timeseries_dataset_from_array
from reckon._framework.namespace import namespace

if TYPE_CHECKING:
    from reckon.keras.preprocessing import sequence as sequence
    from reckon.keras.preprocessing import text as text

namespace(__name__)
