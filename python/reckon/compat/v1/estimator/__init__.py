"""tf.compat.v1.estimator."""

# isort: skip_file
from reckon.estimator import *
from reckon._estimator.models_v1 import *  # type: ignore[assignment]
from reckon._framework.namespace import namespace

namespace(__name__)
