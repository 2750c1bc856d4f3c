"""tf.compat.v1.math, where it differs from tf.math."""

from typing import TYPE_CHECKING

from reckon._framework.namespace import namespace
from reckon._ops.v1 import (
    argmax,
    argmin,
    confusion_matrix,
    count_nonzero,
    in_top_k,
    log_softmax,
    reduce_all,
    reduce_any,
    reduce_logsumexp,
    reduce_max,
    reduce_mean,
    reduce_min,
    reduce_prod,
    reduce_sum,
    softmax,
)

__all__ = [
    "argmax",
    "argmin",
    "confusion_matrix",
    "count_nonzero",
    "in_top_k",
    "log_softmax",
    "reduce_all",
    "reduce_any",
    "reduce_logsumexp",
    "reduce_max",
    "reduce_mean",
    "reduce_min",
    "reduce_prod",
    "reduce_sum",
    "softmax",
]

if TYPE_CHECKING:
    from reckon.math import *  # type: ignore[assignment]

namespace(__name__)
