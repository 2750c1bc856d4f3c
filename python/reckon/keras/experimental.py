"""tf.keras.experimental."""

from reckon._columns.dense_features import SequenceFeatures as SequenceFeatures
from reckon._framework.namespace import namespace
from reckon.keras.optimizers.schedules import CosineDecay as CosineDecay
from reckon.keras.optimizers.schedules import CosineDecayRestarts as CosineDecayRestarts

namespace(__name__)
