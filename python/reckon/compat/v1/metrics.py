"""tf.compat.v1.metrics."""

from reckon._framework.namespace import namespace
from reckon._training.ranking_metrics import *
from reckon._training.v1_metrics import *

namespace(__name__)
