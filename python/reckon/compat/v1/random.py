"""tf.compat.v1.random, where it differs from tf.random."""

from reckon._framework.namespace import namespace
from reckon._ops.draws import set_seed as set_random_seed
from reckon._ops.v1 import multinomial

__all__ = ["multinomial", "set_random_seed"]

namespace(__name__)
