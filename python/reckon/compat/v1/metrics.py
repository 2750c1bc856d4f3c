"""tf.compat.v1.metrics."""

from typing import TYPE_CHECKING

from reckon._framework.namespace import namespace
from reckon._training.ranking_metrics import *
from reckon._training.v1_metrics import *

if TYPE_CHECKING:
    from reckon.metrics import *  # type: ignore[assignment]

namespace(__name__)
