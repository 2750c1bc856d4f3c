"""tf.compat.v1.linalg, where it differs from tf.linalg."""

from typing import TYPE_CHECKING

from reckon._framework.namespace import namespace
from reckon._ops.matrices import matrix_transpose as transpose
from reckon._ops.v1 import norm

__all__ = ["norm", "transpose"]

if TYPE_CHECKING:
    from reckon.linalg import *  # type: ignore[assignment]

namespace(__name__)
