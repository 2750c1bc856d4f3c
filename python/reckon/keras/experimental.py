"""tf.keras.experimental."""

from reckon._columns.dense_features import SequenceFeatures as SequenceFeatures
from reckon._framework.namespace import namespace

namespace(__name__)
