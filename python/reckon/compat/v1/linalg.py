"""tf.compat.v1.linalg, where it differs from tf.linalg."""

from reckon._framework.namespace import namespace
from reckon._ops.matrices import matrix_transpose as transpose
from reckon._ops.v1 import norm

__all__ = ["norm", "transpose"]

namespace(__name__)
