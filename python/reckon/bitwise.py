"""tf.bitwise."""

import _reckon as core
from reckon._framework.namespace import namespace
from reckon._ops.elementwise import binary, unary

__all__ = ["bitwise_and", "bitwise_or", "bitwise_xor", "invert", "left_shift", "right_shift"]

bitwise_and = binary("bitwise_and", core.bitwise_and)
bitwise_or = binary("bitwise_or", core.bitwise_or)
bitwise_xor = binary("bitwise_xor", core.bitwise_xor)
invert = unary("invert", lambda x: core.bitwise_xor(x, -core.ones_like(x)))
left_shift = binary("left_shift", core.left_shift)
right_shift = binary("right_shift", core.right_shift)

namespace(__name__)
