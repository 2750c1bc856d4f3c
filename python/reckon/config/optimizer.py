"""tf.config.optimizer."""

from reckon._estimator.devices import changes_no_result as set_experimental_options
from reckon._estimator.devices import changes_no_result as set_jit
from reckon._framework.namespace import namespace

__all__ = ["set_experimental_options", "set_jit"]

namespace(__name__)
