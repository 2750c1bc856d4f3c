"""tf.compat.v1.estimator."""

# isort: skip_file
from typing import TYPE_CHECKING

if not TYPE_CHECKING:
    from reckon.estimator import *
from reckon._estimator.models_v1 import *
from reckon._framework.namespace import namespace

if TYPE_CHECKING:
    from reckon.estimator import export as export
    from reckon.compat.v1.estimator import experimental as experimental
    from reckon.compat.v1.estimator import inputs as inputs
    from reckon.compat.v1.estimator import tpu as tpu
    from reckon.estimator import *  # type: ignore[assignment]

namespace(__name__)
