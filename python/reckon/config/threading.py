"""tf.config.threading."""

from reckon._estimator.devices import (
    get_intra_op_parallelism_threads,
    set_inter_op_parallelism_threads,
    set_intra_op_parallelism_threads,
)
from reckon._framework.namespace import namespace

__all__ = ["get_intra_op_parallelism_threads", "set_inter_op_parallelism_threads", "set_intra_op_parallelism_threads"]

namespace(__name__)
